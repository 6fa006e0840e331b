"""Decides, from validation errors, how much each source of predictions counts in each column."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from ssac.core.types import Bools, Floats, Ints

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
    """Each source's predictions for some cells, which are all numeric or all nominal.

    For numbers `scores` is cells by sources, and holds values. For levels it is cells by options by sources, and
    `options` holds the levels scored. Values are rounded where `is_whole`.
    """

    scores: Floats
    is_whole: Bools
    options: Floats | None = None

    def blend(self, shares: Floats) -> Floats:
        """Each cell's value under its own shares of the sources."""
        if self.options is not None:
            best = np.einsum("cos,cs->co", self.scores, shares).argmax(axis=1)
            return self.options[np.arange(len(best)), best]
        values = np.einsum("cs,cs->c", self.scores, shares)
        return np.where(self.is_whole, values.round(), values)

    def errors(self, shares: Floats, truth: Floats) -> Floats:
        """Absolute for a number; 0 or 1 for a level."""
        return abs(self.blend(shares) - truth) if self.options is None else 1.0 * (self.blend(shares) != truth)

    def all_errors(self, blends: Floats, truth: Floats) -> Floats:
        """Blends by cells."""
        if self.options is not None:
            best = (blends @ self.scores.transpose(0, 2, 1)).argmax(axis=2)
            return 1.0 * np.take_along_axis(self.options != truth[:, None], best, axis=1).T
        values = blends @ self.scores.T
        if self.is_whole.any():
            np.rint(values, out=values, where=self.is_whole)
        values -= truth
        return np.abs(values, out=values)


def blends_of(sources: Bools) -> Floats:
    """The rows of `BLENDS` that use no other sources."""
    return BLENDS[BLENDS @ ~sources == 0]


def _likelihoods(errors: Floats, n_cells: Floats) -> Floats:
    """The likelihood of each blend's mean error as if the errors were Laplace, up to a factor."""
    errors = errors + errors[..., :1] / np.maximum(n_cells, 1)[..., None] ** 2 + 1e-300
    return (errors.min(axis=-1, keepdims=True) / errors) ** (_TEMPERING * n_cells[..., None])


def choose(blends: Floats, errors: Floats, n_cells: Floats) -> Floats:
    """Columns by sources: the posterior mean of the `blends`, under a prior learnt from the columns of the group.

    `errors` is groups by columns by blends.
    """
    by_column, prior = _likelihoods(errors, n_cells), np.ones(len(blends))
    for _ in range(_EM_STEPS):
        posterior = by_column * prior
        posterior /= posterior.sum(axis=2, keepdims=True)
        prior = posterior.sum(axis=1, keepdims=True) + 1 / len(blends)
    shares = posterior.reshape(-1, len(blends)) @ blends
    shares[shares < _LEAST_SHARE] = 0
    return shares / shares.sum(axis=1, keepdims=True)


def gain_scores(gains: Floats, columns: Ints, n_columns: int) -> Floats:
    """By how many standard errors each column's sum of its cells' `gains` is above 0."""
    gains = gains / np.maximum(np.bincount(columns, abs(gains), n_columns), 1e-300)[columns]
    return np.bincount(columns, gains, n_columns) / np.sqrt(np.bincount(columns, gains**2, n_columns) + 1e-300)


def beats_baseline(gains: Floats, is_related: Bools) -> Bools:
    """Groups by columns: those whose blend is used, and not just their typical value.

    Related columns and blend were picked on the validation cells, so a small gain proves nothing by itself.
    """
    is_clear = (is_related & (gains > 0)) | (gains > _CLEAR_GAIN)
    return is_clear | ((gains > _LIKELY_GAIN) & (is_clear.mean(axis=1, keepdims=True) >= _MANY_CLEAR))
