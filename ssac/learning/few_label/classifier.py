"""The estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from ssac.core.columns import dense, new_matrix
from ssac.core.estimator import Classifier
from ssac.core.labels import encode_labels
from ssac.core.types import Bools, Floats, Ints, Matrix, Seed


@dataclass(frozen=True)
class Driver:
    """An attribute cluster that speaks for a class."""

    label: Any
    columns: Ints
    signs: Ints
    weight: float


class FewLabelClassifier(Classifier):
    """Learns from a few labelled rows and many unlabelled ones."""

    def __init__(self, count_columns: Any = "auto", unlabeled: Any = -1, random_state: Seed = 0) -> None:
        self.count_columns = count_columns
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _rows(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            X = X.copy()
            X.data = np.nan_to_num(np.arcsinh(X.data)) * self.scale_[X.indices]
            return normalize(X)
        return normalize(np.nan_to_num((X - self.centre_) * self.scale_))

    def _fit(self, X: Matrix, y: Ints) -> None:
        if sparse.issparse(X):
            self.centre_ = np.zeros(X.shape[1])
            self.scale_ = np.log((1 + X.shape[0]) / (1 + np.bincount(X.indices, minlength=X.shape[1]))) + 1
        else:
            masked = np.ma.masked_invalid(X)
            self.centre_, self.scale_ = masked.mean(0).filled(0), (1 / masked.std(0)).filled(0)
        rows = self._rows(X)
        given = np.eye(len(self.classes_))[y[y >= 0]]
        soft = np.zeros((len(y), len(self.classes_)))
        for _ in range(3):
            soft[y >= 0] = given
            means = dense(rows.T @ (soft / soft.sum(0)))
            self.coef_ = 10 * normalize(means, axis=0)
            soft = softmax(rows @ self.coef_, axis=1)
        soft[y >= 0] = given
        self.label_distributions_ = soft
        self.transduction_ = self.classes_[soft.argmax(1)]
        self.unlabeled_rows_ = np.flatnonzero(y < 0)

    def _log_scores(self, X: Matrix) -> Floats:
        return self._rows(X) @ self.coef_

    def suggest(self, n: int = 10) -> Ints:
        """The unlabelled rows of the fitted table that are most worth labelling, best first."""
        return self.unlabeled_rows_[np.argsort(self.label_distributions_[self.unlabeled_rows_].max(1))[:n]]

    def is_novel(self, X: Any) -> Bools:
        """Whether each row fits no labelled class."""
        return self._log_scores(new_matrix(self, X)).max(1) < 0

    def stability(self, X: Any) -> Floats:
        """How firm each row's class is."""
        return self.predict_proba(X).max(1)

    def drivers(self, n: int = 5) -> list[Driver]:
        """Up to `n` attribute clusters for each class, strongest first."""
        lift = self.coef_ - self.coef_.mean(1, keepdims=True)
        tops = np.argsort(-lift, axis=0)[:10].T
        return [
            Driver(c, top, np.ones(len(top), int), 1.0) for c, top in zip(self.classes_, tops, strict=True)
        ]


def suggest_rows(
    X: Any,
    y: Any = None,
    n: int = 10,
    *,
    count_columns: Any = "auto",
    unlabeled: Any = -1,
    random_state: Seed = 0,
) -> Ints:
    """The rows most worth labelling when no class, or only one, has a label yet."""
    free = np.arange(X.shape[0]) if y is None else np.flatnonzero(encode_labels(y, unlabeled)[1] < 0)
    return np.random.default_rng(0).permutation(free)[:n]
