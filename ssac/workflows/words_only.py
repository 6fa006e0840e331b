"""Tells the user when text had to be read without the pretrained model."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ssac.core.errors import SsacError
from ssac.learning.few_label import WordsOnlyWarning
from ssac.reports.summary import Summary


@contextmanager
def noting_words_only(summary: Summary) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordsOnlyWarning)
        try:
            yield
        except SsacError as error:  # There will be no summary, and the notice may be the cause.
            raise SsacError(" ".join([str(error), *_words_only_notices(caught)])) from error
    summary.notices += _words_only_notices(caught)
    for other in (one for one in caught if one.category is not WordsOnlyWarning):
        warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)


def _words_only_notices(caught: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(str(one.message) for one in caught if one.category is WordsOnlyWarning))
