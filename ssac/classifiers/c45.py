"""The C4.5 decision tree."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from ssac.attributes.numbering import number_cells
from ssac.classifiers.c45_grow import grow, nonzero_cells
from ssac.classifiers.c45_tree import N_CHILDREN, Rows, log_probabilities, prune
from ssac.core.parameters import Allowed, between, whole
from ssac.core.scans import cells_of
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.estimator import Classifier

_NORMAL = NormalDist()


class C45(Classifier):
    """The C4.5 decision tree, as Weka's J48 builds it.

    It splits by gain ratio, gives a nominal attribute one branch per level, sends a row with a gap down every
    branch in part, and prunes by expected error, with subtree raising. Of two equally good splits it takes
    the one in the earlier column. Unlike J48 it tells apart values closer than 1e-5, so that an attribute's
    unit does not matter. Rows without a label are ignored.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of the error estimates, up to 0.5. A smaller one prunes more.
    min_rows : int, default=2
        A split must leave at least this many rows in two of its branches.
    unlabeled : object, default=-1
        The value of `y` that means no label, beside None and NaN.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    tree_ : tuple of ndarray
        By node, the root first: (column, first child, number of children); the threshold, or NaN for a
        nominal test; and the training weight of each class.
    n_leaves_ : int
        The number of leaves after pruning.

    See Also
    --------
    NaiveBayes : The other base learner.

    References
    ----------
    J. R. Quinlan, *C4.5: Programs for Machine Learning*, Morgan Kaufmann, 1993.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from ssac.classifiers import C45
    >>> C45().fit(*load_iris(return_X_y=True)).n_leaves_
    5
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {"confidence": between(1e-9, 0.5), "min_rows": whole(1)}

    def __init__(self, confidence: float = 0.25, min_rows: int = 2, unlabeled: Any = -1) -> None:
        self.confidence = confidence
        self.min_rows = min_rows
        self.unlabeled = unlabeled

    def fit_codes(self, X: Matrix, y: Ints, n_classes: int, n_levels: Ints) -> Self:
        """Learn from an encoded matrix and class codes, with no checks."""
        rows, y = _as_rows(X), np.array(y, dtype=np.intp)
        cells, values = number_cells(*nonzero_cells(*rows), len(y), X.shape[1], for_tree=True)
        tree = grow(cells, values, y, n_classes, n_levels, float(self.min_rows))
        self.tree_ = prune(tree, rows, y, float(self.confidence), -_NORMAL.inv_cdf(self.confidence))
        return self

    def score_codes(self, X: Matrix) -> Floats:
        """`log_scores` of an encoded matrix, with no checks."""
        return log_probabilities(*self.tree_, _as_rows(X))

    @property
    def n_leaves_(self) -> int:
        return int((self.tree_[0][:, N_CHILDREN] == 0).sum())

    def _fit(self, X: Matrix, y: Ints) -> None:
        if y.min() < 0:
            X, y = X[y >= 0], y[y >= 0]
        self.fit_codes(X, y, len(self.classes_), self.columns_.n_levels)

    def _log_scores(self, X: Matrix) -> Floats:
        return self.score_codes(X)


def _as_rows(X: Matrix) -> Rows:
    if sparse.issparse(X) and not X.has_sorted_indices:
        X = X.sorted_indices()
    return *cells_of(X), X.shape[1]
