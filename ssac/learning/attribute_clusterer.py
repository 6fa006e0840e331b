"""Attribute clustering as a tool of its own."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin

from ssac.attributes import distances
from ssac.attributes.dendrogram import MOST_LEAVES, draw_dendrogram
from ssac.attributes.extraction import Extraction
from ssac.attributes.hierarchy import build_hierarchy
from ssac.attributes.relevance import rank_attributes
from ssac.attributes.ties import TieBreaker
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.containers import like, take_columns
from ssac.core.errors import SsacError, did_you_mean
from ssac.core.matrices import dense
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.estimator import Transformer
from ssac.encoding.frames import new_matrix, new_table
from ssac.learning.loop import grow_labels
from ssac.learning.strategies import Reclustering
from ssac.learning.training_set import TrainingSet

# Each measure's distance, and whether it is taken given the class.
MEASURES: Mapping[str, tuple[type[distances.Distance], bool]] = {
    "auto": (distances.CorrelationDistance, True),
    "correlation": (distances.CorrelationDistance, False),
    "signed-correlation": (distances.SignedCorrelationDistance, False),
    "partial-correlation": (distances.CorrelationDistance, True),
    "mutual-information": (distances.InformationDistance, True),
    "euclidean": (distances.EuclideanDistance, False),
}
MOST_LANDMARKS = 10_000  # Each matrix of their distances takes 800 MB.


class AttributeClusterer(Transformer):
    """Clusters the columns of a table and, as a transformer, keeps one attribute for each cluster.

    Parameters
    ----------
    n_clusters : int, default=None
        None picks the cut of the tree with the best silhouette.
    measure : {"auto", "correlation", "signed-correlation", "partial-correlation", "mutual-information", \
"euclidean"}, default="auto"
        Partial correlation and mutual information are taken given the class. "auto" is partial correlation if
        there are labels, and absolute correlation if not.
    mode : {"auto", "unsupervised", "supervised", "iterative"}, default="auto"
        Ignore `y`; use the labelled rows; or first label the other rows by Algorithm 2, which reclusters in
        each round. "auto" is iterative if some rows have labels and some do not.
    output : {"select", "extract"}, default="select"
        `transform` keeps each cluster's representative, or gives the mean of its standardised members.
    max_landmarks : int, default=500
        The tree is built over this many attributes at most, or four for each cluster asked for. Each of the
        rest joins the nearest cluster, so that time and memory are linear in the attributes.
    unlabeled : object, default=-1
        The value of `y` that marks a row with no label, besides None and NaN.

    Attributes
    ----------
    labels_ : ndarray of shape (n_features_in_,)
        Each attribute's cluster, or -1 if it is constant or empty. With labels, cluster 0 is the most relevant.
    n_clusters_ : int
    representatives_ : ndarray of shape (n_clusters_,)
        Each cluster's most relevant attribute or, without labels, its most central.
    relevance_ : ndarray of shape (n_features_in_,)
        Cramér's V against the class; 0 without labels.
    spreads_ : ndarray of shape (n_features_in_,)
        Each attribute's mean distance to its cluster's landmarks.
    landmarks_ : ndarray
        The attributes in the tree.
    distances_, linkage_ : ndarray
        The distances among the landmarks, and their tree in SciPy's form.

    References
    ----------
    F. Seifi, "Improving Classification and Attribute Clustering", chapter 3.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from ssac import AttributeClusterer
    >>> table = load_breast_cancer(as_frame=True).data
    >>> AttributeClusterer().fit(table).replacements("mean radius", 2)
    ['mean perimeter', 'mean area']
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": whole(1) | one_of(None),
        "measure": one_of(*MEASURES),
        "mode": one_of("auto", "unsupervised", "supervised", "iterative"),
        "output": one_of("select", "extract"),
        "max_landmarks": whole(2),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        measure: str = "auto",
        mode: str = "auto",
        output: str = "select",
        max_landmarks: int = 500,
        unlabeled: Any = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.measure = measure
        self.mode = mode
        self.output = output
        self.max_landmarks = max_landmarks
        self.unlabeled = unlabeled

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the columns of `X`. A row has no label where `y` is None, NaN or `unlabeled`."""
        matrix = self._fit_matrix(X, None if self.mode == "unsupervised" else y)
        codes, n_levels, ties = self._codes(matrix, y), self.columns_.n_levels, TieBreaker(matrix)
        if codes is None:
            order, self.relevance_ = ties.column_order, np.zeros(matrix.shape[1])
        else:
            order, self.relevance_ = rank_attributes(matrix, codes, n_levels)
        order = order[ties.column_varies[order]]
        is_landmark = self._choose_landmarks(order, ties, ranked=codes is not None)
        self.landmarks_ = order[is_landmark]

        distance = self._distance(matrix.tocsc() if sparse.issparse(matrix) else matrix, codes)
        hierarchy = build_hierarchy(distance, self.landmarks_, order[~is_landmark], self.n_clusters)
        self.labels_, self.spreads_ = hierarchy.by_column(matrix.shape[1]), hierarchy.spreads
        self.distances_, self.linkage_ = hierarchy.distances, hierarchy.linkage
        if codes is None:
            order = order[self.spreads_[order].argsort(kind="stable")]
        self.representatives_ = order[np.unique(self.labels_[order], return_index=True)[1]]
        self.n_clusters_ = len(self.representatives_)
        if self.output == "extract":
            self.extraction_ = Extraction.fit(matrix, n_levels, self.labels_, self.representatives_)
        return self

    def transform(self, X: Any) -> Any:
        """One column for each cluster, in the clusters' order."""
        table = new_table(self, X)
        matrix, chosen = new_matrix(self, X), self.representatives_
        if self.output == "extract":
            return self._for_output(like(X, self.extraction_.apply(matrix), self.get_feature_names_out()), ())
        if not isinstance(table, pd.DataFrame):
            return dense(table)[:, chosen] if self.columns_.levels else matrix[:, chosen]
        return self._for_output(take_columns(X, chosen), np.flatnonzero(self.columns_.n_levels[chosen]).tolist())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The representatives' names. An extracted attribute is named `<representative>_cluster`."""
        names = self._names(input_features)[self.representatives_]
        return names + "_cluster" if self.output == "extract" else names

    def replacements(self, attribute: int | str, n: int | None = None) -> list[Any]:
        """The attribute's cluster mates, nearest first: names if it is given by name, else positions.

        Where some mates are not landmarks, the most central come first.
        """
        names = self._names()
        column = self._position(attribute)
        mates = np.flatnonzero((self.labels_ == self.labels_[column]) & (self.labels_ >= 0))
        places = pd.Index(self.landmarks_).get_indexer(mates)
        nearness = self.distances_[places[mates == column], places] if (places >= 0).all() else self.spreads_[mates]
        mates = mates[nearness.argsort(kind="stable")]
        mates = mates[mates != column][:n]
        return (names[mates] if isinstance(attribute, str) else mates).tolist()

    def plot_dendrogram(self, ax: Any = None, names: Any = None) -> Any:
        """Draw the tree on Matplotlib axes, new ones by default, and return them. `names` label the columns."""
        shown = (self._names() if names is None else np.asarray(names, dtype=object))[self.landmarks_]
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=(7, 1 + 0.16 * min(len(shown), MOST_LEAVES)), layout="constrained").gca()
        draw_dendrogram(ax, self.linkage_, self.labels_[self.landmarks_], list(map(str, shown)))
        return ax

    def _codes(self, X: Matrix, y: Any) -> Ints | None:
        """The labels to cluster by, or None for no labels."""
        codes = None if y is None or self.mode == "unsupervised" else self._fit_labels(y, X.shape[0])
        if codes is not None and len(self.classes_) > 1:
            return codes if self.mode == "supervised" or codes.min() >= 0 else self._grow(X, codes)
        if self.mode in ("supervised", "iterative") or self.measure == "partial-correlation":
            raise SsacError(
                f"mode={self.mode!r} with measure={self.measure!r} needs labels of two classes or more. "
                "Give them, or leave both at 'auto'."
            )
        return None

    def _grow(self, X: Matrix, codes: Ints) -> Ints:
        training = TrainingSet(X, len(self.classes_), self.columns_.n_levels)
        return grow_labels(_ByDistance(training, self._distance), codes, training.ties).labels

    def _distance(self, X: Matrix, codes: Ints | None) -> distances.Distance:
        kind, given_class = MEASURES[self.measure]
        y = codes if given_class and codes is not None else np.zeros(X.shape[0], dtype=np.intp)
        return kind(X, y, self.columns_.n_levels)

    def _choose_landmarks(self, order: Ints, ties: TieBreaker, ranked: bool) -> np.ndarray:
        """Which of `order` go into the tree: a sample and, for half the places, the most relevant."""
        count = min(len(order), max(self.max_landmarks, 4 * (self.n_clusters or 0)))
        if count > MOST_LANDMARKS:
            raise SsacError(f"The tree takes {MOST_LANDMARKS:,} attributes at most. Lower n_clusters or max_landmarks.")
        keys = ties.column_sampling_keys[order]
        if ranked:
            keys[: count // 2] = -1
        return keys.argsort(kind="stable").argsort() < count

    def _names(self, input_features: Any = None) -> np.ndarray:
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)

    def _position(self, attribute: int | str) -> int:
        names = self._names().tolist()
        if attribute in names:
            return names.index(attribute)
        if isinstance(attribute, str):
            raise SsacError(f"There is no attribute {attribute!r}. {did_you_mean(attribute, names)}")
        if not 0 <= attribute < len(names):
            raise SsacError(f"There is no attribute {attribute}. Give a position from 0 to {len(names) - 1}.")
        return attribute


class _ByDistance(Reclustering):
    """Algorithm 2, reclustering by any measure."""

    def __init__(self, training: TrainingSet, distance: Callable[[Matrix, Ints], distances.Distance]) -> None:
        super().__init__(training, NaiveBayes())
        self.distance = distance

    def similarity(self, columns: Ints) -> Floats:
        return 1 - self.distance(self.training.X, self.training.y).among(columns)
