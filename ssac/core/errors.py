"""Mistakes that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class SsacError(ValueError):
    """A user's mistake. The message is one line that names the place and the remedy."""


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to `name`."""
    by_folded = {choice.casefold(): choice for choice in valid}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
