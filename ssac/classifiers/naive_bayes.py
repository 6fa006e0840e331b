"""Naive Bayes as Weka has it."""

from typing import Any, Self

import numpy as np

from ssac.attributes.extents import dense_extents
from ssac.attributes.tally import Tally
from ssac.classifiers.bayes_model import BayesModel
from ssac.core.scans import writable
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.estimator import Classifier


class NaiveBayes(Classifier):
    """Naive Bayes for numeric and nominal attributes with gaps, in agreement with Weka's.

    A numeric attribute is rounded to the mean gap between its distinct training values, and its likelihood is
    the normal mass of that interval. Nominal counts and class priors add one. A gap is left out of the product.

    Parameters
    ----------
    unlabeled : object, default=-1
        The value of `y` that marks a row to ignore, besides None and NaN.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    model_ : BayesModel
        Priors, precisions, means and deviations.

    References
    ----------
    G. H. John and P. Langley, "Estimating continuous distributions in Bayesian classifiers", UAI 1995.

    Examples
    --------
    >>> from ssac.classifiers import NaiveBayes
    >>> NaiveBayes().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"]).predict([[7]]).tolist()
    ['high']
    """

    def __init__(self, *, unlabeled: Any = -1) -> None:
        self.unlabeled = unlabeled

    def fit_codes(self, X: Matrix, y: Ints, n_classes: int, n_levels: Ints) -> Self:
        """Fit to input that is already encoded and checked, and in which every row has a label."""
        columns, y = np.arange(X.shape[1]), np.array(y, dtype=np.intp)
        if isinstance(X, np.ndarray):
            X = writable(X)  # Once, for both passes.
            extents = dense_extents(X)
        else:
            tally = Tally(X, n_classes, n_levels)
            tally.add(np.arange(len(y)), y)
            extents = tally.extents(columns)
        self.model_ = BayesModel.fit(X, y, n_classes, n_levels, columns, extents)
        return self

    def score_codes(self, X: Matrix) -> Floats:
        """`log_scores` of an encoded matrix, with no checks."""
        return self.model_.log_scores(X, np.arange(X.shape[0]), np.ones((1, X.shape[1])))[0].T

    def _fit(self, X: Matrix, y: Ints) -> None:
        rows = np.flatnonzero(y >= 0)
        self.fit_codes(X if len(rows) == len(y) else X[rows], y[rows], len(self.classes_), self.columns_.n_levels)

    def _log_scores(self, X: Matrix) -> Floats:
        return self.score_codes(X)
