"""Other people's few-label learners, each behind the scaling that its users would give it."""

import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.utils import check_random_state

from ssac.core.types import Floats, Ints, Matrix, Seed

COMPONENTS = 50
NEIGHBOURS = 10
ROUNDS = 10


class Preprocessor:
    """Sublinear TF-IDF for counts, and standard scores, with gaps at the mean, for the rest."""

    _last: ClassVar[dict[str, "Preprocessor"]] = {}

    def __init__(self, X: Matrix) -> None:
        self.is_text = sparse.issparse(X)
        self._scaler = (TfidfTransformer(sublinear_tf=True) if self.is_text else StandardScaler()).fit(X)
        self._train = self.scaled(X)

    @classmethod
    def of(cls, X: Matrix) -> "Preprocessor":
        """The peers of one split follow each other, and share the principal components."""
        if (key := joblib.hash(X)) not in cls._last:
            cls._last = {key: cls(X)}
        return cls._last[key]

    def scaled(self, X: Matrix) -> Matrix:
        return self._scaler.transform(X) if self.is_text else np.nan_to_num(self._scaler.transform(X))

    def reduced(self, X: Matrix) -> Floats:
        """The leading components of a wide table, for peers that need short, dense rows."""
        rows = self.scaled(X)
        if not self.is_text and rows.shape[1] <= 2 * COMPONENTS:
            return rows
        return normalize(self._svd.transform(rows)) if self.is_text else self._svd.transform(rows)

    @cached_property
    def _svd(self) -> TruncatedSVD:
        return TruncatedSVD(min(COMPONENTS, *self._train.shape), n_iter=2, random_state=0).fit(self._train)


class Peer(ClassifierMixin, BaseEstimator, ABC):
    """Takes raw counts or measurements, and class codes from 0, with -1 for no label."""

    reduces: ClassVar[bool] = False

    def __init__(self, random_state: Seed = None) -> None:
        self.random_state = random_state

    def fit(self, X: Matrix, y: Ints) -> Self:
        self.preprocessor_ = Preprocessor.of(X)
        self.classes_ = np.unique(y[y >= 0])
        with warnings.catch_warnings():
            # Both follow from the fixed numbers of rounds and of pooled rows.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "Poolsize|y contains no unlabeled")
            self.model_ = self._learn(self._rows(X), y)
        return self

    def _rows(self, X: Matrix) -> Matrix:
        return self.preprocessor_.reduced(X) if self.reduces else self.preprocessor_.scaled(X)

    @abstractmethod
    def _learn(self, rows: Matrix, y: Ints) -> Any: ...


class ProbabilisticPeer(Peer):
    def predict_proba(self, X: Matrix) -> Floats:
        with np.errstate(invalid="ignore"):  # LabelSpreading divides 0 by 0 where no label arrives.
            return np.nan_to_num(self.model_.predict_proba(self._rows(X)), nan=1 / len(self.classes_))

    def predict(self, X: Matrix) -> Ints:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _logistic(self) -> LogisticRegression:
        """Rows of unit length need a weaker penalty than standard scores."""
        return LogisticRegression(C=10 if self.preprocessor_.is_text else 1, class_weight="balanced")


class ScoringPeer(Peer):
    """Gives no probabilities, and so has no Brier score. `model_` maps rows to scores."""

    def decision_function(self, X: Matrix) -> Floats:
        scores = self.model_(self._rows(X))
        return scores - scores.mean(axis=1, keepdims=True)

    def predict(self, X: Matrix) -> Ints:
        return self.classes_[self.decision_function(X).argmax(axis=1)]


class Logistic(ProbabilisticPeer):
    """Logistic regression on the labelled rows."""

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        return self._logistic().fit(rows[y >= 0], y[y >= 0])


class SelfTraining(ProbabilisticPeer):
    """scikit-learn's self-training of logistic regression, at its default threshold."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        return SelfTrainingClassifier(self._logistic(), max_iter=ROUNDS).fit(rows, y)


class Spreading(ProbabilisticPeer):
    """scikit-learn's LabelSpreading. Its default alpha of 0.2 would leave most rows unreached."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        return LabelSpreading(kernel="knn", n_neighbors=NEIGHBOURS, alpha=0.9).fit(rows, y)


class SphericalKMeans(ScoringPeer):
    """K-means by cosine, from the labelled rows' class means."""

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        rows, assigned = normalize(rows), y
        for _ in range(ROUNDS):
            centres = normalize(rows.T @ (assigned[:, None] == self.classes_).astype(float), axis=0)
            assigned = np.where(y >= 0, y, (rows @ centres).argmax(axis=1))
        return lambda new: normalize(new) @ centres


class Poisson(ScoringPeer):
    """graphlearning's Poisson learning. A new row takes the mean score of its neighbours."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        scores, search = poisson_learning(rows, y)
        return lambda new: scores[search.kneighbors(new, return_distance=False)].mean(axis=1)


def poisson_learning(rows: Matrix, y: Ints) -> tuple[Floats, NearestNeighbors]:
    """The scores of rows by classes, and the search that made the graph."""
    import graphlearning

    search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(rows)
    distances, neighbours = search.kneighbors(rows)
    # The kernel divides by the last distance, which is 0 among copies of a row.
    weights = graphlearning.weightmatrix.knn(None, NEIGHBOURS, knn_data=(neighbours, distances + 1e-9))
    model = graphlearning.ssl.poisson(weights, solver="gradient_descent")
    return model.fit(np.flatnonzero(y >= 0), y[y >= 0]), search


class CoTraining(ProbabilisticPeer):
    """sslearn's co-training of logistic regressions, on two random halves of the columns."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        from sslearn import wrapper

        halves = np.array_split(check_random_state(self.random_state).permutation(rows.shape[1]), 2)
        model = wrapper.CoTraining(self._logistic(), max_iterations=ROUNDS, random_state=self.random_state)
        return model.fit(rows, y, features=halves)


class Rasco(ProbabilisticPeer):
    """sslearn's co-training of logistic regressions, on six random subspaces."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        from sslearn import wrapper

        return wrapper.Rasco(self._logistic(), ROUNDS, 6, random_state=self.random_state).fit(rows, y)


class TriTraining(ProbabilisticPeer):
    """sslearn's tri-training of logistic regressions."""

    reduces = True

    def _learn(self, rows: Matrix, y: Ints) -> Any:
        from sslearn import wrapper

        return wrapper.TriTraining(self._logistic(), random_state=self.random_state).fit(rows, y)
