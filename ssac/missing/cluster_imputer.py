"""The recommended imputer."""

from itertools import product

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ssac.attributes.ties import TieBreaker
from ssac.core.matrices import dense
from ssac.core.scans import ColumnSummary
from ssac.core.threads import in_parts, single_threaded_blas
from ssac.core.types import Floats, Ints, Matrix
from ssac.missing.blending.group_model import GroupModel, column_groups
from ssac.missing.imputer import Imputer

# The models learn from a sample, so their time and memory are bounded: fewer rows on a wide table, down to a floor.
_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 8192, 512, 1 << 22
_ROWS_AT_ONCE = 4096  # One thread's batch, which bounds its working arrays.
_RARE = 0.25  # The sample favours the rows that know a column which is known in a smaller share of them.


class ClusterImputer(Imputer):
    """Fills each gap from the related columns of its row, and from the nearest rows.

    Four sources predict a gap: the column's median or mode, a linear model of the column's cluster, one of all
    the related columns, and the rows that are nearest in those. Each column blends them by how well they predict
    its known cells, and a column that is related to no other keeps its median or mode. It needs no labels and no
    settings, and draws nothing at random. Time and memory are linear in rows and columns.

    A fill lies within the column's known range, is a whole number if all known cells are, and is a level that
    the column has. A fitted imputer keeps up to 8,192 of the training rows.

    Attributes
    ----------
    n_filled_ : ndarray of shape (n_features_in_,)
        The gaps of the training table that get a value.
    expected_error_ : ndarray of shape (n_features_in_,)
        The mean absolute error on known cells that were predicted as if they were gaps, in the column's unit.
        For a nominal column, the share that were wrong. NaN with fewer than two known cells.
    baseline_error_ : ndarray of shape (n_features_in_,)
        The same for the column's median or mode.
    empty_columns_ : ndarray
        The positions of the columns with no known cell. They are kept as gaps, with an `EmptyColumnWarning`.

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

    def _fit(self, X: Matrix, y: Ints, summary: ColumnSummary) -> None:
        sample = dense(X[_sample_rows(X, summary.n_known)])
        # A column that is known only outside the sample, where it is very rare, gets its least value.
        self._fallbacks = summary.lows
        columns = np.flatnonzero(~np.isnan(sample).all(axis=0))
        sample, n_levels, is_whole = sample[:, columns], self.columns_.n_levels[columns], summary.is_whole[columns]
        errors = np.full((X.shape[1], 2), np.nan)
        self._groups: list[tuple[Ints, Ints, GroupModel]] = []
        with single_threaded_blas():
            for members, n_targets in column_groups(sample, n_levels) if len(columns) else ():
                model = GroupModel(sample[:, members], n_levels[members], is_whole[members], n_targets)
                self._groups.append((columns[members], columns[members[:n_targets]], model))
                errors[columns[members[:n_targets]]] = model.errors
        self.expected_error_, self.baseline_error_ = errors.T

    def _fill(self, block: Floats, y: Ints) -> Floats:
        is_gap = np.isnan(block)
        filled, has_gap = np.where(is_gap, self._fallbacks, block), np.asarray(is_gap.any(axis=0))
        groups = [(columns, targets, model) for columns, targets, model in self._groups if has_gap[targets].any()]
        batches = list(product(groups, gen_batches(len(block), _ROWS_AT_ONCE)))

        def work(part: slice) -> None:
            for (columns, targets, model), rows in batches[part]:
                filled[rows, targets] = model.fill(block[rows].take(columns, axis=1))

        with single_threaded_blas():
            in_parts(work, len(batches), block.size)
        return filled


def _sample_rows(X: Matrix, n_known: Ints) -> Ints:
    """Rows at even steps through an order that follows from their content, favouring those that know a rare column."""
    order = TieBreaker(X).row_keys.argsort(kind="stable")
    size = np.clip(_MOST_CELLS // X.shape[1], _LEAST_ROWS, _MOST_ROWS)
    if len(order) <= size:
        return order
    chances = np.full(len(order), 1 / len(order))
    rare = np.flatnonzero((n_known > 0) & (n_known < _RARE * len(order)))
    for j, column in zip(rare, (X.tocsc() if sparse.issparse(X) else X)[:, rare].T, strict=True):
        chances = np.maximum(chances, np.where(np.isnan(dense(column).ravel()), 0, 1 / n_known[j]))
    steps = chances[order].cumsum()
    return order[np.unique(steps.searchsorted((np.arange(size) + 0.5) / size * steps[-1]))]
