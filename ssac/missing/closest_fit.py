"""The closest fit methods of the thesis's section 5.1."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ssac.attributes.linkage import cluster_attributes
from ssac.attributes.similarity import similarity
from ssac.attributes.ties import TieBreaker
from ssac.core.errors import SsacError
from ssac.core.labels import as_vector
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.scans import ColumnSummary, summarise
from ssac.core.types import Floats, Ints, Matrix
from ssac.missing.donors import Donors
from ssac.missing.imputer import Imputer

MAX_CLUSTERED = 4000  # Clustering holds the similarity of every two columns.


class ClosestFitImputer(Imputer):
    """Fills a gap with the value of the closest training row that has one.

    The distance is a sum over columns: a difference of numbers over the column's range, 0 or 1 for levels, and 1
    for a gap. Equally close rows are averaged, or vote. The search is exact, so its time can grow with the square
    of the rows: it refuses more than 50 million cells, more than 10**12 comparisons (rows with gaps times training
    cells), and to cluster more than 4,000 columns.

    Parameters
    ----------
    method : {"GCF", "CCF", "LGCF", "LCCF"}, default="LGCF"
        Global (G) methods search all rows. Concept (C) methods search the row's own class, in `fit_transform`; a
        row with no label, and so any row in `transform`, searches all. Limited (L) methods measure distance only
        over the cluster of the gap's column.
    clusters : int or array-like of shape (n_features,), default=None
        The number of clusters, or each column's cluster. None means one for every five columns. They are found
        from correlation given the class, or from plain correlation without classes.
    unlabeled : object, default=-1
        The value of `y` that means no label, besides None and NaN.

    Attributes
    ----------
    clusters_ : ndarray of shape (n_features_in_,)
        Each column's cluster, or -1 for one that does not vary. 0 throughout for GCF and CCF.
    n_filled_ : ndarray of shape (n_features_in_,)
        The gaps of the training table that get a value.
    empty_columns_ : ndarray
        The positions of the columns with no known cell. They are kept as gaps, with an `EmptyColumnWarning`.

    See Also
    --------
    ssac.ClusterImputer : The recommended imputer, which is more accurate and has no such limits.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", section 5.1.1.

    Examples
    --------
    >>> from ssac import ClosestFitImputer
    >>> ClosestFitImputer("GCF").fit_transform([[1, 10], [2, None], [9, 90]])[1].tolist()
    [2.0, 10.0]
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "method": one_of("GCF", "CCF", "LGCF", "LCCF"),
        "clusters": whole(1) | Allowed("a cluster for each column", lambda v: np.ndim(v) == 1) | one_of(None),
    }

    def __init__(self, method: str = "LGCF", *, clusters: Any = None, unlabeled: Any = -1) -> None:
        self.method = method
        self.clusters = clusters
        self.unlabeled = unlabeled

    def fill_codes(self, X: Floats, y: Ints) -> Floats:
        """The search alone, with no check of the input: `X` is encoded, and `y` holds class codes or -1."""
        return self._fill(X, y)

    def _uses_labels(self, y: Any) -> bool:
        if self.method == "LGCF":  # It can do without classes, so it may precede a regressor.
            values = as_vector(y)
            return not (values.dtype.kind == "f" and (values % 1 > 0).any())
        return self.method != "GCF"

    def _fit(self, X: Matrix, y: Ints) -> Ints:
        summary = summarise(X)
        self._donors = Donors(X, y, self.columns_.n_levels, summary)
        if not self.method.startswith("L"):
            self.clusters_ = np.zeros(X.shape[1], dtype=np.intp)
        elif np.ndim(self.clusters) == 0:
            self.clusters_ = find_clusters(X, y, self.columns_.n_levels, summary, self.clusters)
        elif len(self.clusters) == X.shape[1]:
            self.clusters_ = np.unique(self.clusters, return_inverse=True)[1]
        else:
            raise SsacError(f"clusters has {len(self.clusters)} entries. Give one for each of {X.shape[1]} columns.")
        return summary.n_known

    def _check_work(self, n_rows: int) -> None:
        self._donors.check_work(n_rows)

    def _fill(self, block: Floats, y: Ints) -> Floats:
        filled = self._donors.fill(block, self.clusters_, y if self.method.endswith("CCF") else None)
        # Where a class has no value for a column, all rows are searched.
        unfilled = np.isnan(filled) & (self.n_filled_ > 0)
        return np.where(unfilled, self._donors.fill(block, self.clusters_), filled) if unfilled.any() else filled


def find_clusters(X: Matrix, y: Ints, n_levels: Ints, summary: ColumnSummary, n_clusters: int | None) -> Ints:
    """Cluster the columns by correlation: given the class, unless too few rows have one to measure it.

    Columns that do not vary are set apart, as cluster -1.
    """
    order = TieBreaker(X).column_order
    order, clusters = order[(summary.highs > summary.lows)[order]], np.full(X.shape[1], -1)
    if len(order) > MAX_CLUSTERED:
        raise SsacError(
            f"Closest fit clusters up to {MAX_CLUSTERED:,} columns, not {len(order):,}. Use ClusterImputer."
        )
    if len(order):
        similarities = similarity(X[:, order], y if np.count_nonzero(y >= 0) > y.max() + 2 else None, n_levels[order])
        clusters[order] = cluster_attributes(similarities, n_clusters).labels
    return clusters
