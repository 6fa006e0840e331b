"""The bases of every estimator: input is checked once here, and subclasses hold only the algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from ssac.core.columns import fit_matrix, new_matrix
from ssac.core.errors import SsacError
from ssac.core.labels import encode_labels
from ssac.core.types import Floats, Ints, Matrix


@dataclass(frozen=True)
class Allowed:
    """The values that a parameter may take."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(f"{self.description} or {other.description}", lambda v: self.accepts(v) or other.accepts(v))


def whole(least: int) -> Allowed:
    return Allowed(f"a whole number from {least} up", lambda v: isinstance(v, Integral) and int(v) >= least)


def between(low: float, high: float = np.inf) -> Allowed:
    return Allowed(f"a number from {low} to {high}", lambda v: isinstance(v, Real) and low <= float(v) <= high)


def one_of(*choices: Any) -> Allowed:
    return Allowed(" or ".join(map(repr, choices)), lambda v: (v is None or np.isscalar(v)) and v in choices)


class Estimator(BaseEstimator):
    """Takes arrays, sparse matrices and mixed frames, with gaps."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {}

    def _fit_matrix(self, X: Any) -> Matrix:
        """Check the parameters, and encode `X`."""
        for name, allowed in self._allowed.items():
            if not allowed.accepts(value := getattr(self, name)):
                raise SsacError(f"{type(self).__name__}: {name} must be {allowed.description}, not {value!r}.")
        return fit_matrix(self, X)

    def _fit_labels(self, y: Any, n_rows: int) -> Ints:
        """Note `classes_`, and return each row's index among them: -1 where it has no label."""
        self.classes_, codes = encode_labels(y, self.unlabeled)
        if len(codes) != n_rows:
            raise SsacError(f"X and y have inconsistent numbers of samples: {n_rows} and {len(codes)}.")
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


class Classifier(ClassifierMixin, Estimator, ABC):
    """Learns from class codes and answers in log scores. Needs an `unlabeled` parameter."""

    @abstractmethod
    def _fit(self, X: Matrix, y: Ints) -> None:
        """Learn from the encoded matrix and the indices into `classes_`, -1 for no label."""

    @abstractmethod
    def _log_scores(self, X: Matrix) -> Floats:
        """Finite log probabilities, rows by classes, up to a constant for each row."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`. A row has no label where `y` is None, NaN or `unlabeled`."""
        matrix = self._fit_matrix(X)
        codes = self._fit_labels(y, matrix.shape[0])
        if not len(self.classes_):
            raise SsacError("No row has a label. Label at least one row of each class.")
        self._fit(matrix, codes)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = self._log_scores(new_matrix(self, X)).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities, rows by `classes_`."""
        # Classes by rows, since NumPy is slow to sum many short rows.
        return softmax(np.ascontiguousarray(self._log_scores(new_matrix(self, X)).T), axis=0).T

    def decision_function(self, X: Any) -> Floats:
        """Log odds of each class, or of the second of two. Unlike probabilities, they never saturate."""
        odds = log_odds(self._log_scores(new_matrix(self, X)))
        return odds[:, 1] if odds.shape[1] == 2 else odds


def log_odds(log_scores: Floats) -> Floats:
    """Each class against all the others."""
    n_classes = log_scores.shape[1]
    if n_classes <= 2:
        return log_scores - log_scores[:, ::-1]
    others = np.full((2, *log_scores.shape), -np.inf)
    others[0, :, 1:] = np.logaddexp.accumulate(log_scores[:, :-1], axis=1)
    others[1, :, :-1] = np.logaddexp.accumulate(log_scores[:, :0:-1], axis=1)[:, ::-1]
    return log_scores - np.logaddexp(*others)
