"""The estimator."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ssac.attributes.sketch import sketch_clusters
from ssac.core.errors import SsacError
from ssac.core.indicators import one_hot
from ssac.core.labels import UNLABELED
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.types import Bools, Floats, Ints, Matrix, Seed
from ssac.encoding.estimator import Classifier
from ssac.encoding.frames import new_matrix
from ssac.learning.few_label.drivers import Driver, class_drivers
from ssac.learning.few_label.features import Representation
from ssac.learning.few_label.model import fit_labels, fit_process
from ssac.learning.few_label.posterior import Posterior

CHUNK_ROWS, CHUNK_CELLS = 8192, 2_000_000  # New rows are scaled this many at a time, which bounds the memory.


class FewLabelClassifier(Classifier):
    """Learns from a few labelled rows and many unlabelled ones.

    Give it raw counts or measurements: it picks a scale for each kind of column. It clusters the attributes,
    scores every row on the clusters, and joins rows with like scores in a graph. The labels then weigh the
    graph, the clusters and the single attributes in one regression.

    Parameters
    ----------
    count_columns : "auto" or array-like of int or bool, default="auto"
        The columns that count words or like events. "auto" takes the numeric columns of a wide table that
        is mostly zeros. Name them when counts stand beside ordinary columns.
    unlabeled : object, default=-1
        Marks a row with no label, as None and NaN always do.
    random_state : int, RandomState or None, default=0
        Seeds the first attribute clusters and the anchors of the graph.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes that have a label.
    transduction_ : ndarray of shape (n_samples,)
        The class of each fitted row. Given labels are kept.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        The probabilities of each fitted row: 0 and 1 where its label was given.
    clusters_ : ndarray of shape (n_features,)
        The cluster of each attribute, or -1 if it varies too little to be in one.
    predictor_ : Predictor
        The scales, clusters, graph and weights.
    posterior_ : Posterior
        The labelled rows and a sample of the rest, for `suggest` and `stability`.
    columns_ : Columns
        The levels of the nominal columns.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had any.

    See Also
    --------
    MultiViewClassifier : The thesis's algorithm.
    ssac.learning.few_label.suggest_rows : Rows to label before two classes have a label.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_wine
    >>> from ssac import FewLabelClassifier
    >>> X, classes = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 30 == 0, classes, -1)
    >>> model = FewLabelClassifier().fit(X, y)
    >>> bool((model.transduction_ == classes).mean() > 0.85)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "count_columns": one_of("auto") | Allowed("a list of positions", lambda value: np.ndim(value) == 1)
    }
    _cluster = staticmethod(sketch_clusters)

    def __init__(self, count_columns: Any = "auto", unlabeled: Any = -1, random_state: Seed = 0) -> None:
        self.count_columns = count_columns
        self.unlabeled = unlabeled
        self.random_state = random_state

    def suggest(self, n: int = 10) -> Ints:
        """Positions in the fitted table of the `n` unlabelled rows most worth labelling, best first."""
        return self._posterior().suggest(self.label_distributions_, _checked(n))

    def is_novel(self, X: Any) -> Bools:
        """Whether each row fits no labelled class: no label reaches it, or no fitted row is like it."""
        return self._by_chunks(new_matrix(self, X), self.predictor_.novelty.flags)

    def stability(self, X: Any) -> Floats:
        """For each row, the share of the labels that can be left out, one at a time, with no change of class."""
        posterior, scores = self._posterior(), self.predictor_.log_scores
        return self._by_chunks(
            new_matrix(self, X), lambda rows, links: posterior.stability(rows, links, scores(rows, links))
        )

    def drivers(self, n: int = 5) -> list[Driver]:
        """For each class in turn, up to `n` attribute clusters that speak for it, strongest first."""
        check_is_fitted(self)
        known = self.predictor_.embedding.clusters, self.predictor_.scaling, self.columns_
        return [
            driver
            for label, covariances in zip(self.classes_.tolist(), self.predictor_.class_covariances.T, strict=True)
            for driver in islice(class_drivers(label, covariances, *known), _checked(n))
        ]

    @property
    def clusters_(self) -> Ints:
        clusters, labels = self.predictor_.embedding.clusters, np.full(self.n_features_in_, -1)
        order = np.argsort(np.abs(clusters.loadings))  # A nominal column goes with its strongest level.
        labels[self.predictor_.scaling.sources[clusters.members[order]]] = clusters.labels[order]
        return labels

    def _represent(self, X: Matrix) -> Representation:
        random = check_random_state(self.random_state)
        return Representation.of(X, self.columns_.n_levels, self.count_columns, self._cluster, random)

    def _fit(self, X: Matrix, y: Ints) -> None:
        self.predictor_, self.posterior_, probabilities = fit_labels(self._represent(X), y, len(self.classes_))
        probabilities[y >= 0] = one_hot(y[y >= 0], len(self.classes_))
        self.label_distributions_ = probabilities
        self.transduction_ = self.classes_[probabilities.argmax(axis=1)]

    def _log_scores(self, X: Matrix) -> Floats:
        return self._by_chunks(X, self.predictor_.log_scores)

    def _by_chunks(self, X: Matrix, answer: Callable[[Matrix, Matrix], np.ndarray]) -> np.ndarray:
        step = CHUNK_ROWS if sparse.issparse(X) else min(CHUNK_ROWS, 1 + CHUNK_CELLS // X.shape[1])
        chunks = [X] if X.shape[0] <= step else (X[at : at + step] for at in range(0, X.shape[0], step))
        return np.concatenate([answer(*self.predictor_.transform(chunk)) for chunk in chunks])

    def _posterior(self) -> Posterior:
        check_is_fitted(self)
        if not hasattr(self, "posterior_"):
            raise SsacError("A saved model holds no rows to suggest or leave out. Fit it on the table again.")
        return self.posterior_


def suggest_rows(
    X: Any,
    y: Any = None,
    n: int = 10,
    *,
    count_columns: Any = "auto",
    unlabeled: Any = UNLABELED,
    random_state: Seed = 0,
) -> Ints:
    """The `n` rows most worth labelling while no class, or only one, has a label.

    They stand for the largest groups of rows that no label reaches yet. The parameters are those of
    `FewLabelClassifier`, whose `suggest` takes over once two classes have a label.
    """
    model = FewLabelClassifier(count_columns, unlabeled, random_state)
    matrix = model._fit_matrix(X, y)
    known = np.zeros(matrix.shape[0], dtype=bool)
    if y is not None:
        known = model._fit_labels(y, len(known), allow_one_class=True) >= 0
    table, codes = model._represent(matrix), np.where(known, 0, UNLABELED)
    return Posterior.of(table, codes, fit_process(table, codes, 1)).suggest(np.zeros((len(known), 1)), _checked(n))


def _checked(n: int) -> int:
    if not whole(0).accepts(n):
        raise SsacError(f"n must be a whole number from 0 up, not {n!r}.")
    return n
