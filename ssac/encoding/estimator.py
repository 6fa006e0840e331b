"""The bases of every estimator: input is checked once here, and subclasses hold only the algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Container, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags

from ssac.core.containers import as_table, is_polars
from ssac.core.errors import SsacError
from ssac.core.labels import check_row_count, check_row_order, encode_labels
from ssac.core.matrices import log_odds
from ssac.core.parameters import Allowed
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.frames import fit_matrix, new_matrix


class Estimator(BaseEstimator):
    """Takes arrays, sparse matrices and mixed frames, with gaps."""

    _allowed: ClassVar[Mapping[str, Allowed]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass lists only the parameters that it adds."""
        super().__init_subclass__(**options)
        cls._allowed = {**getattr(super(cls, cls), "_allowed", {}), **cls._allowed}

    def _fit_matrix(self, X: Any, y: Any) -> Matrix:
        self._check_fit(X, y)
        return fit_matrix(self, X)

    def _check_fit(self, X: Any, y: Any) -> None:
        """Check the parameters, and that `y` is in the order of `X`."""
        for name, allowed in self._allowed.items():
            if not allowed.accepts(value := getattr(self, name)):
                raise SsacError(f"{type(self).__name__}: {name} must be {allowed.description}, not {value!r}.")
        check_row_order(X, y)

    def _fit_labels(self, y: Any, n_rows: int, allow_one_class: bool = False) -> Ints:
        """Note `classes_`, and return each row's index among them: -1 where it has no label."""
        self.classes_, codes = encode_labels(y, self.unlabeled, allow_one_class=allow_one_class)
        check_row_count(n_rows, codes)
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


class Transformer(TransformerMixin, Estimator):
    """Gives back the kind of container that came in, unless `set_output` asks for another."""

    _container: str | None = None  # scikit-learn has no public way to read what `set_output` was given.

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of the output: "default", "pandas" or "polars". None changes nothing."""
        self._container = transform or self._container
        return super().set_output(transform=transform)

    def _output_container(self) -> str:
        return self._container or get_config()["transform_output"]

    def _for_output(self, result: Any, nominal: Container[int]) -> Any:
        """scikit-learn keeps the types of columns only if it is handed a pandas frame, or the kind that it wants."""
        container = self._output_container()
        if container == "default" or (container == "polars" and is_polars(result)):
            return result
        return as_table(result, nominal)

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        return twin.set_output(transform=self._container) if self._container else twin


class ScoringClassifier(ClassifierMixin, Estimator, ABC):
    """Answers in log scores. Needs an `unlabeled` parameter."""

    @abstractmethod
    def log_scores(self, X: Any) -> Floats:
        """Log probabilities, rows by `classes_`, up to a constant for each row. The other answers follow from them."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = self.log_scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities, rows by `classes_`."""
        # Classes by rows, since NumPy is slow to sum many short rows.
        return softmax(np.ascontiguousarray(self.log_scores(X).T), axis=0).T

    def decision_function(self, X: Any) -> Floats:
        """Log odds of each class, or of the second of two. Unlike probabilities, they never saturate."""
        odds = log_odds(self.log_scores(X))
        return odds[:, 1] if odds.shape[1] == 2 else odds

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the rows that have a label."""
        from sklearn.metrics import accuracy_score  # Slow to import.

        classes, codes = encode_labels(y, self.unlabeled, allow_one_class=True)
        predicted, labelled = self.predict(X), codes >= 0
        weights = np.ones(len(predicted)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        for name, given, values in ("y", y, codes), ("sample_weight", sample_weight, weights):
            check_row_order(X, given, name)
            check_row_count(len(predicted), values, name)
        if not labelled.any():
            raise SsacError("No row has a label, so there is nothing to score. In a search, use cv=LabeledKFold().")
        if not weights[labelled].any():
            raise SsacError("Every labelled row has a sample_weight of zero, so there is nothing to score.")
        return float(accuracy_score(classes[codes[labelled]], predicted[labelled], sample_weight=weights[labelled]))


class Classifier(ScoringClassifier):
    """Learns from one matrix and class codes."""

    @abstractmethod
    def _fit(self, X: Matrix, y: Ints) -> None:
        """Learn from the encoded matrix and the indices into `classes_`, -1 for no label."""

    @abstractmethod
    def _log_scores(self, X: Matrix) -> Floats:
        """Finite log probabilities, rows by classes, up to a constant for each row."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`. A row has no label where `y` is None, NaN or `unlabeled`."""
        matrix = self._fit_matrix(X, y)
        codes = self._fit_labels(y, matrix.shape[0])
        if not len(self.classes_):
            raise SsacError("No row has a label. Label at least one row of each class.")
        self._fit(matrix, codes)
        return self

    def log_scores(self, X: Any) -> Floats:
        """Log probabilities, rows by `classes_`, up to a constant for each row. The other answers follow from them."""
        return self._log_scores(new_matrix(self, X))
