"""Decides, from validation errors, how much each source of predictions counts in each column."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from ssac.core.types import Bools, Floats

# The sources: the median or mode, the linear model of the column's cluster, that of all its group, and the
# nearest rows.
TYPICAL, CLUSTER, WIDE, NEAREST = range(4)
# Every way to share four quarters among them. The first is the typical value alone.
BLENDS = np.array([np.bincount(picks, minlength=4) for picks in combinations_with_replacement(range(4), 4)]) / 4
_TEMPERING = 0.5  # Validation cells share their models, so each is worth less than an independent one.
_LEAST_SHARE = 0.04  # A source with less is dropped: it is not worth a search.
_CLEAR_GAIN, _LIKELY_GAIN = 3.0, 1.0  # In standard errors.
# With this share of the columns beyond doubt, the table has structure, and a likely gain is believed.
_MANY_CLEAR = 0.2
_EM_STEPS = 6  # Few, since EM run to its end would put the prior on a handful of blends.


@dataclass
class SourceScores:
    """Each source's predictions for some cells of one column.

    For a numeric column `scores` is cells by sources, and holds values. For a nominal one it is cells by options
    by sources, and `options` holds the levels scored.
    """

    scores: Floats
    options: Floats | None = None

    def blend(self, blends: Floats) -> Floats:
        """Cells by blends."""
        blended = self.scores @ blends.T
        if self.options is None:
            return blended
        return np.take_along_axis(self.options, blended.argmax(axis=1), axis=1)

    def errors(self, values: Floats, truth: Floats) -> Floats:
        """Absolute for a number; 0 or 1 for a level."""
        return abs(values - truth[:, None]) if self.options is None else (values != truth[:, None]).astype(float)


def likelihoods(errors: Floats) -> Floats:
    """The likelihood of each of `BLENDS`, from its errors as if they were Laplace, up to a factor."""
    totals = errors.sum(axis=0)
    totals += totals[0] / len(errors) ** 2 + 1e-300
    return (totals.min() / totals) ** (_TEMPERING * len(errors))


def choose(by_column: Floats) -> Floats:
    """Columns by sources: the mean blend for each column's `likelihoods`, under a prior learnt from all the columns."""
    prior = np.ones(len(BLENDS))
    for _ in range(_EM_STEPS):
        posterior = by_column * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = posterior.sum(axis=0) + 1 / len(BLENDS)
    shares = posterior @ BLENDS
    shares[shares < _LEAST_SHARE] = 0
    return shares / shares.sum(axis=1, keepdims=True)


def gain_score(errors: Floats, baseline: Floats) -> float:
    """How many standard errors the errors lie below the baseline's."""
    gains = baseline - errors
    if not gains.any():
        return 0.0
    gains /= abs(gains).max()
    return float(gains.sum() / np.sqrt(gains @ gains))


def beats_baseline(gains: Floats, is_related: Bools) -> Bools:
    """The columns whose blend is used, and not just their typical value.

    Related columns and blend were picked on the validation cells, so a small gain proves nothing by itself.
    """
    is_clear = (is_related & (gains > 0)) | (gains > _CLEAR_GAIN)
    return is_clear | ((gains > _LIKELY_GAIN) & (is_clear.mean() >= _MANY_CLEAR))
