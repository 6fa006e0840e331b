"""The one error for a text model that cannot be had."""

from collections.abc import Iterator
from contextlib import contextmanager

from ssac.core.errors import SsacError


class TextModelUnavailable(SsacError):
    """The model cannot be found, downloaded or run, or is not the one that a saved model recorded."""


@contextmanager
def unavailable_on_error(failure: str, remedy: str) -> Iterator[None]:
    """The libraries that load models share no base error, and tokenizers raises a bare `Exception`."""
    try:
        yield
    except TextModelUnavailable:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise TextModelUnavailable(f"{failure} ({cause}). {remedy}") from error
