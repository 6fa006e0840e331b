"""The recommended imputer."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from ssac.core.files import write_bytes
from ssac.core.matrices import dense, nearest_of
from ssac.core.parameters import Allowed, one_of
from ssac.core.threads import in_parts, single_threaded_blas
from ssac.core.types import Bools, Floats, Ints, Matrix, Seed
from ssac.core.wording import some
from ssac.encoding.frames import new_matrix
from ssac.missing.blending.groups import fit_groups
from ssac.missing.blending.sample import MOST_CELLS, sample_rows
from ssac.missing.draws import N_ITER, draw_tables
from ssac.missing.frame_columns import blanked
from ssac.missing.imputer import Imputer
from ssac.missing.later_errors import later_errors
from ssac.missing.skip_search import find_skips
from ssac.missing.skips import SkipPatterns, SkipPatternWarning

ENOUGH_KNOWN = 20
_ROWS_AT_ONCE, _GAPS_AT_ONCE = 12288, 1 << 15  # One thread's batch, which bounds its working arrays.


class ClusterImputer(Imputer):
    """Fills each gap from the related columns of its row, and from the nearest rows.

    Four sources predict a gap: the column's median or mode, a linear model of the column's cluster, one of all
    the related columns, and the rows that are nearest in those. Each column blends them by how well they predict
    its known cells, and a column that is related to no other keeps its median or mode. It needs no labels and no
    settings, and draws nothing at random. Time and memory are linear in rows and columns.

    A fill lies within the column's known range, is a whole number if all known cells are, and is a level that
    the column has. A fitted imputer keeps up to 8,192 of the training rows.

    Parameters
    ----------
    fill_skipped : "auto" or bool, default="auto"
        Whether to fill gaps that another column fully explains, as sex explains a man's blank number of
        pregnancies. "auto" leaves them blank, with a `SkipPatternWarning`, unless `fit` is given a `y`: a pipeline
        does that on the way to a predictor, which needs every cell. The values of `y` are never used.

    Attributes
    ----------
    skip_rules_ : dict
        By name, the rule for each column with gaps that stay, such as {"pregnancies": "sex is male"}.
    skips_ : object
        The same rules, by the columns' positions.
    n_skipped_ : ndarray of shape (n_features_in_,)
        The gaps of the training table that stay by those rules.
    n_stored_rows_ : int
        The training rows that it keeps.
    n_filled_ : ndarray of shape (n_features_in_,)
        The gaps of the training table that get a value.
    expected_error_ : ndarray of shape (n_features_in_,)
        The mean absolute error on known cells that were hidden as the real gaps are, in the column's unit.
        For a nominal column, the share that were wrong. NaN with fewer than two known cells.
    baseline_error_ : ndarray of shape (n_features_in_,)
        The same for the column's median or mode.
    empty_columns_ : ndarray
        The positions of the columns with no known cell. They are kept as gaps, with an `EmptyColumnWarning`.
    passed_columns_ : ndarray
        The positions of a frame's free text, dates and identifiers, which are neither used nor filled.
    draws_ : object
        After `draw`: the record of the draws.

    See Also
    --------
    ssac.ClosestFitImputer : The thesis's methods.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", section 5.1, for the idea of limiting the
    search to a column's cluster.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ssac import ClusterImputer
    >>> X = load_iris().data
    >>> X[0, 2] = float("nan")  # It was 1.4.
    >>> bool(1.3 < ClusterImputer().fit_transform(X)[0, 2] < 1.6)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"fill_skipped": one_of("auto", True, False)}

    def __init__(self, *, fill_skipped: bool | Literal["auto"] = "auto") -> None:
        self.fill_skipped = fill_skipped

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `ssac.load` and `ssac predict` read. It holds training rows, and no code."""
        from ssac.missing.imputer_file import ImputerFile  # That module makes imputers.

        check_is_fitted(self)
        write_bytes(Path(path), ImputerFile(self).pack())

    def draw(self, X: Any, n: int, *, n_iter: int = N_ITER, random_state: Seed = None) -> list[Any]:
        """Fit `X`, and give `n` completed copies of it for multiple imputation.

        Analyse each copy, and combine the results with `ssac.stats.pool`. Each takes `n_iter` iterations of chained
        equations. Every drawn cell is a value that its column has. `draws_` records how they were made.
        """
        matrix, _ = self._learn(X, None)
        self.draws_ = draw_tables(matrix, self.columns_.n_levels, self.skips_, n, n_iter, random_state)
        return [self._like(X, self.draws_.completed(matrix, draw)) for draw in range(n)]

    def measure_errors(self, X: Any) -> tuple[Floats, Floats]:
        """`expected_error_` and `baseline_error_` for another table, from its known cells, hidden as its gaps are.

        They are NaN for a column with fewer than 20 such cells. Rows that the imputer keeps do not count.
        """
        check_is_fitted(self)
        matrix, typical = new_matrix(self, blanked(X, self.passed_columns_)), np.full(self.n_features_in_, np.nan)
        for members, model in self._groups:
            typical[members] = model.features.typical
        stored, fill = self.stored_columns(range(len(typical))), partial(self._fill, y=np.empty(0, np.intp))
        errors, baseline = later_errors(matrix, stored, fill, typical, self.columns_.n_levels > 0)
        return errors, baseline

    def _learn(self, X: Any, y: Any) -> tuple[Matrix, Ints]:
        self._fills_skipped = y is not None if self.fill_skipped == "auto" else bool(self.fill_skipped)
        learnt = super()._learn(X, None)
        self.n_filled_ -= self.n_skipped_
        if self.fill_skipped == "auto" and self.skip_rules_:
            rules = some([f"{name!r} where {rule}" for name, rule in self.skip_rules_.items()], 3)
            remedy = (
                "ClusterImputer(fill_skipped=True) fills them, and fill_skipped=False accepts this. "
                "Leave out a column that only records who dropped out."
            )
            warnings.warn(f"Gaps that another column explains stay: {rules}. {remedy}", SkipPatternWarning, 3)
        return learnt

    @property
    def skip_rules_(self) -> dict[str, str]:
        if not self.skips_.rules:
            return {}
        names = self.get_feature_names_out()
        return {names[j]: rule for j, rule in self.skips_.describe(names, self.columns_.levels).items()}

    @property
    def n_stored_rows_(self) -> int:
        return self._groups[0][1].values.shape[1] if self._groups else 0

    def stored_columns(self, columns: Sequence[int]) -> Floats:
        """The training rows that it keeps, in the columns at these positions. Levels are codes, and gaps are NaN."""
        cells = np.full((self.n_stored_rows_, len(columns)), np.nan)
        places = np.full(self.n_features_in_, -1)
        places[list(columns)] = np.arange(len(columns))
        for members, model in self._groups:
            own = places[members[model.target_columns]]
            cells[:, own[own >= 0]] = np.where(model.is_known[own >= 0], model.values[own >= 0], np.nan).T
        return cells

    def _fit(self, X: Matrix, y: Ints) -> Ints:
        n_known, n_levels = X.shape[0] - _count_gaps(X), self.columns_.n_levels
        self.skips_ = SkipPatterns() if self._fills_skipped else find_skips(X, n_levels)
        sample = dense(X[sample_rows(X, n_known)])
        wanted = np.isnan(sample)
        columns = np.flatnonzero(~wanted.all(axis=0))
        # A column that is known only outside the sample, where it is very rare, gets its least value.
        self._fallbacks = np.full(X.shape[1], np.nan)
        for j in np.flatnonzero(wanted.all(axis=0) & (n_known > 0)):
            self._fallbacks[j] = np.nanmin(dense(X[:, [j]]))
        if self.skips_.rules:
            wanted &= ~self.skips_.cells(sample)
        with single_threaded_blas():
            self._groups = fit_groups(sample, wanted, n_levels, columns) if len(columns) else []
        errors = np.full((X.shape[1], 2), np.nan)
        for members, model in self._groups:
            errors[members[model.target_columns]] = model.errors
        # A few cells can all be predicted well by luck, so their figure moves towards that of the median or mode.
        errors[:, 0] += np.maximum(1 - n_known / ENOUGH_KNOWN, 0) * (errors[:, 1] - errors[:, 0])
        for f in {rule.filter for rule in self.skips_.rules if wanted[:, rule.filter].any()}:
            implied = self.skips_.implied(sample, f)
            errors[f, 0] = _with_rules(errors[f], abs(implied - sample[:, f]), implied[wanted[:, f]], n_levels[f] > 0)
        self.expected_error_, self.baseline_error_ = errors.T
        self.n_skipped_ = self._count_skipped(X)
        return n_known

    def _fill(self, block: Floats, y: Ints) -> Floats:
        wanted = np.isnan(block)
        if self.skips_.rules:
            wanted &= ~self.skips_.cells(block)
        filled = self._predict(block, wanted)
        return self.skips_.apply(block, filled)

    def _predict(self, block: Floats, wanted: Bools) -> Floats:
        filled, n_gaps, batches = np.where(wanted, self._fallbacks, block), wanted.sum(axis=0), []
        for members, model in self._groups:
            if count := int(n_gaps[members[model.target_columns]].sum()):
                n_batches = math.ceil(max(len(block) / _ROWS_AT_ONCE, count / _GAPS_AT_ONCE))
                ends = [len(block) * k // n_batches for k in range(n_batches + 1)]
                batches += [(members, model, slice(*rows)) for rows in pairwise(ends)]

        def work(part: slice) -> None:
            for members, model, rows in batches[part]:
                targets = members[model.target_columns]
                at, which, values = model.fill(block[rows].take(members, axis=1), wanted[rows].take(targets, axis=1))
                filled[rows.start + at, targets[which]] = values

        with single_threaded_blas():
            in_parts(work, len(batches), block.size)
        # A filter gets a value that occurs, since its rule says nothing of those between.
        if filters := list({rule.filter for rule in self.skips_.rules if n_gaps[rule.filter]}):
            for j, cells in zip(filters, self.stored_columns(filters).T, strict=True):
                if len(known := np.unique(cells[~np.isnan(cells)])):
                    filled[wanted[:, j], j] = nearest_of(known, filled[wanted[:, j], j])
        return filled

    def _count_skipped(self, X: Matrix) -> Ints:
        """A filter that is a gap decides by its fill, so those gaps alone are predicted."""
        counts, is_filter = np.zeros(X.shape[1], np.intp), np.zeros(X.shape[1], bool)
        is_filter[[rule.filter for rule in self.skips_.rules]] = True
        for rows in gen_batches(X.shape[0], max(16, MOST_CELLS // X.shape[1])) if self.skips_.rules else ():
            block = dense(X[rows])
            filled = self._predict(block, np.isnan(block) & is_filter & ~self.skips_.cells(block))
            self.skips_.reconcile(block, filled)
            counts += self.skips_.cells(block, filled).sum(axis=0)
        return counts


def _with_rules(errors: Floats, apart: Floats, implied: Floats, is_nominal: bool) -> float:
    """The expected error of a filter, given its blend's and its typical value's. Skip rules decide some of its gaps.

    `implied` holds their fills, and `apart` their errors on known cells. Both have NaN where they decide nothing.
    """
    if not len(apart := apart[~np.isnan(apart)]):
        return float(errors[0])
    # All of the blend's errors may lie in the open gaps, but it does no worse there than the typical value.
    share = np.mean(~np.isnan(implied))
    return float(share * np.mean(apart > 0 if is_nominal else apart) + min(errors[0], (1 - share) * errors[1]))


def _count_gaps(X: Matrix) -> Ints:
    if sparse.issparse(X):
        return np.bincount(X.indices[np.isnan(X.data)], minlength=X.shape[1])
    return np.isnan(X).sum(axis=0)
