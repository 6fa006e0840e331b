"""The simplest ways with gaps (thesis section 5.1.2): drop the row, or use the column's common value."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ssac.core.containers import as_table
from ssac.core.indicators import level_counts
from ssac.core.matrices import dense
from ssac.core.parameters import Allowed, one_of
from ssac.core.scans import summarise
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.frames import read_matrix
from ssac.missing.imputer import Imputer, rows_with_gaps


class CommonValueImputer(Imputer):
    """Fills a gap with its column's mean, or its commonest level.

    Parameters
    ----------
    method : {"GCA", "CCA"}, default="GCA"
        GCA takes the value from all rows. CCA takes it from the rows of the same class, in `fit_transform`; a row
        with no label, and so any row in `transform`, gets GCA's value.
    unlabeled : object, default=-1
        The value of `y` that means no label, besides None and NaN.

    Attributes
    ----------
    statistics_ : ndarray of shape (n_features_in_,)
        Each column's mean, or the position of its commonest level.
    n_filled_ : ndarray of shape (n_features_in_,)
        The gaps of the training table that get a value.
    empty_columns_ : ndarray
        The positions of the columns with no known cell. They are kept as gaps, with an `EmptyColumnWarning`.

    See Also
    --------
    ssac.ClusterImputer : The recommended imputer.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", section 5.1.2.

    Examples
    --------
    >>> from ssac.missing import CommonValueImputer
    >>> CommonValueImputer("CCA").fit_transform([[1], [None], [9]], ["a", "a", "b"]).ravel().tolist()
    [1.0, 1.0, 9.0]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"method": one_of("GCA", "CCA")}

    def __init__(self, method: str = "GCA", *, unlabeled: Any = -1) -> None:
        self.method = method
        self.unlabeled = unlabeled

    def _uses_labels(self, y: Any) -> bool:
        return self.method == "CCA"

    def _fit(self, X: Matrix, y: Ints) -> Ints:
        summary = summarise(X)
        n_levels = self.columns_.n_levels
        self.statistics_ = common_values(X, n_levels)
        # The last row serves the label -1.
        table = np.array([*(common_values(X[y == c], n_levels) for c in range(y.max() + 1)), self.statistics_])
        self._by_class = np.where(np.isnan(table), self.statistics_, table)
        return summary.n_known

    def _fill(self, block: Floats, y: Ints) -> Floats:
        return np.where(np.isnan(block), self._by_class[y], block)


def common_values(X: Matrix, n_levels: Ints) -> Floats:
    """Each column's mean or commonest level; NaN if it has no known cell."""
    values = summarise(X).means
    for j in np.flatnonzero((n_levels > 0) & ~np.isnan(values)):
        values[j] = level_counts(dense(X[:, [j]]).ravel()).argmax()
    return values


def complete_rows(X: Any) -> Ints:
    """The positions of the rows with no gap: the thesis's NMV trains on these alone."""
    matrix = read_matrix(as_table(X))[1]
    return np.setdiff1d(np.arange(matrix.shape[0]), rows_with_gaps(matrix))
