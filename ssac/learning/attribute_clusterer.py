"""Attribute clustering as a tool of its own.

Compiled code is imported where it is used: modules need none, and so do not wait for Numba to load.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin

from ssac.attributes.dendrogram import MOST_LEAVES, Branches, draw_dendrogram, mark_modules
from ssac.attributes.measures import MEASURES
from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.find import AttributeModules, class_relevance, modules_of
from ssac.attributes.modules.outline import module_tree, outline
from ssac.attributes.modules.table import SearchedTable
from ssac.core.containers import like, take_columns
from ssac.core.errors import SsacError, did_you_mean
from ssac.core.matrices import count_nonzero, dense
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.estimator import Transformer
from ssac.encoding.frames import new_matrix, new_table

if TYPE_CHECKING:
    from ssac.attributes.distances import Distance
    from ssac.attributes.extraction import Extraction
    from ssac.attributes.ties import TieBreaker

MOST_LANDMARKS = 10_000  # Each matrix of their distances takes 800 MB.
KEPT_LIMITS = 50, 1000  # `transform` has room for one attribute in no module for every two rows, within these.
TRUSTED_LABELS = 50  # With this many, relevance counts as much as membership in choosing a representative.


class AttributeClusterer(Transformer):
    """Clusters the columns of a table and, as a transformer, keeps one attribute for each cluster.

    By default the clusters are modules: groups that follow one factor, beyond chance. Other attributes are in none.
    Giving `n_clusters`, a `measure`, or a `mode` that needs labels cuts the thesis's tree of all attributes instead.

    Parameters
    ----------
    n_clusters : int, default=None
        Cut the tree into this many. For a tree, None picks the cut with the best silhouette.
    measure : {"auto", "correlation", "signed-correlation", "partial-correlation", "mutual-information", \
"euclidean"}, default="auto"
        The tree's distance. Partial correlation and mutual information are taken given the class. "auto" is partial
        correlation in the modes "supervised" and "iterative", and absolute correlation otherwise.
    mode : {"auto", "unsupervised", "supervised", "iterative"}, default="auto"
        Ignore `y`; use the labelled rows; or first label the other rows by Algorithm 2, which reclusters in
        each round. With "auto", labels rank and seed modules, and a tree is iterative if only some rows have them.
    output : {"select", "extract"}, default="select"
        `transform` keeps each cluster's representative, or gives its score: the mean of its standardised members.
    remove_background : bool, default=True
        Before finding modules, take off what moves nearly all attributes: library size, batches or response style.
    max_unclustered : int, default=None
        How many attributes in no module `transform` keeps; 0 leaves them out. None keeps all those of a narrow table
        and few of a wide one, besides those that go with the class beyond chance.
    max_landmarks : int, default=500
        The tree is built over this many attributes at most, or four for each cluster asked for. Each of the
        rest joins the nearest cluster, so that time and memory are linear in the attributes. Modules do not
        depend on it.
    unlabeled : object, default=-1
        The value of `y` that marks a row with no label, besides None and NaN.

    Attributes
    ----------
    labels_ : ndarray of shape (n_features_in_,)
        Each attribute's cluster, or -1 for none. With labels, cluster 0 is the most relevant.
    n_clusters_ : int
    representatives_ : ndarray of shape (n_clusters_,)
        Each cluster's most central attribute, or its most relevant as far as the labels show.
    selected_ : ndarray
        The attributes behind the columns of `transform`: the representatives, then the best of those in no module.
    membership_ : ndarray of shape (n_features_in_,)
        Modules only. Each attribute's signed correlation with the rest of its module; 0 in none.
    association_, p_values_ : ndarray of shape (n_clusters_,)
        Modules only. How closely each score goes with the class, from 0 to 1 with chance taken off, and its p-value,
        allowing for the number of modules. 0 and 1 without labels.
    modules_ : AttributeModules or None
        The whole record, with `has_background`; None for a tree.
    relevance_ : ndarray of shape (n_features_in_,)
        Each attribute's association with the class, from 0 to 1, and 0 without labels. For a tree, Cramér's V.
    spreads_ : ndarray of shape (n_features_in_,)
        Each attribute's mean distance to its cluster's landmarks; in a module, 1 - abs(membership).
    landmarks_ : ndarray
        The attributes in the tree.
    correlations_ : ndarray
        Modules only. Among the landmarks, as the search saw them: scaled, and with any background taken off.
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
    ['mean area', 'mean perimeter']
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": whole(1) | one_of(None),
        "measure": one_of(*MEASURES),
        "mode": one_of("auto", "unsupervised", "supervised", "iterative"),
        "output": one_of("select", "extract"),
        "remove_background": one_of(True, False),
        "max_unclustered": whole(0) | one_of(None),
        "max_landmarks": whole(2),
    }
    _follows_thesis: ClassVar[bool] = False  # Whatever the mode.

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        measure: str = "auto",
        mode: str = "auto",
        output: str = "select",
        remove_background: bool = True,
        max_unclustered: int | None = None,
        max_landmarks: int = 500,
        unlabeled: Any = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.measure = measure
        self.mode = mode
        self.output = output
        self.remove_background = remove_background
        self.max_unclustered = max_unclustered
        self.max_landmarks = max_landmarks
        self.unlabeled = unlabeled

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the columns of `X`. A row has no label where `y` is None, NaN or `unlabeled`."""
        matrix = self._fit_matrix(X, None if self.mode == "unsupervised" else y)
        has_modules = self.n_clusters is None and self.measure == "auto" and not self._is_thesis()
        codes = self._codes(matrix, y, grow=not has_modules)
        self.modules_: AttributeModules | None = None
        if has_modules:
            self._fit_modules(matrix, codes)
        else:
            self._fit_tree(matrix, codes)
        return self

    def transform(self, X: Any) -> Any:
        """One column for each cluster, in the clusters' order, then those kept of the attributes in no module."""
        table = new_table(self, X)
        matrix, chosen = new_matrix(self, X), self.selected_
        if self.output == "extract":
            return self._for_output(like(X, self._extract(matrix), self.get_feature_names_out()), ())
        if not isinstance(table, pd.DataFrame):
            return dense(table)[:, chosen] if self.columns_.levels else matrix[:, chosen]
        return self._for_output(take_columns(X, chosen), np.flatnonzero(self.columns_.n_levels[chosen]).tolist())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of `selected_`. A cluster's score is named `<representative>_cluster`."""
        names = self._names(input_features)[self.selected_]
        if self.output == "extract":
            names[: self.n_clusters_] += "_cluster"
        return names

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
        columns, linkage, clusters = self.branches()
        shown = (self._names() if names is None else np.asarray(names, dtype=object))[columns]
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=(7, 1 + 0.16 * min(len(shown), MOST_LEAVES)), layout="constrained").gca()
        leaves = draw_dendrogram(ax, linkage, clusters, list(map(str, shown)))
        if self.modules_ is not None:
            mark_modules(ax, clusters[leaves], self.labels_)
        return ax

    def branches(self, most: int = MOST_LEAVES) -> Branches:
        """The tree to draw. Of modules it holds `most` attributes: the strongest members of the first ones."""
        clusters = self.labels_[self.landmarks_]
        if self.modules_ is None:
            return Branches(self.landmarks_, self.linkage_, clusters)
        places = outline(clusters, most)
        linkage = module_tree(self.distances_[np.ix_(places, places)], clusters[places])
        return Branches(self.landmarks_[places], linkage, clusters[places])

    def _fit_modules(self, X: Matrix, codes: Ints | None) -> None:
        table = SearchedTable.of(X, self.columns_.n_levels, self.columns_.levels, self.remove_background)
        self.modules_ = modules = modules_of(table, X, codes)
        self.relevance_, explained = np.zeros((2, X.shape[1]))
        if codes is not None:
            self.relevance_, explained = class_relevance(table, modules, X, codes)
        order = _best_first(X, table.columns, explained)
        self.labels_, self.membership_, self.n_clusters_ = modules.labels, modules.membership, modules.n_modules
        self.association_, self.p_values_ = np.zeros(self.n_clusters_), np.ones(self.n_clusters_)
        if modules.association is not None:
            self.association_, self.p_values_ = modules.association.strength, modules.association.p_values
        self.spreads_ = 1 - abs(self.membership_)

        weight = 0 if codes is None else np.count_nonzero(codes >= 0) / TRUSTED_LABELS
        order = order[(self.spreads_ - weight * self.relevance_)[order].argsort(kind="stable")]
        members, others = order[self.labels_[order] >= 0], order[self.labels_[order] < 0]
        self.representatives_ = members[np.unique(self.labels_[members], return_index=True)[1]]
        kept = np.sort(others[: self._n_kept(others, X.shape[0])])
        self.selected_ = np.append(self.representatives_, kept)
        if self.output == "extract" and len(kept):
            alone = np.arange(len(kept))
            self.extraction_ = _extraction(X[:, kept], self.columns_.n_levels[kept], alone, alone)

        # What is drawn, then whole modules from the smallest, for `replacements`.
        keys = np.append(np.bincount(self.labels_[members]), len(members) + 1)[self.labels_[order]]
        keys[outline(self.labels_[order], MOST_LEAVES)] = 0
        count = min(self.max_landmarks, MOST_LANDMARKS, np.count_nonzero(keys <= len(members)))
        self.landmarks_ = order[np.sort(np.lexsort((self.labels_[order], keys))[:count])]
        self.correlations_ = table.columns.among(self.landmarks_)
        self.distances_ = 1 - abs(self.correlations_)
        np.fill_diagonal(self.distances_, 0)
        self.linkage_ = module_tree(self.distances_, self.labels_[self.landmarks_])

    def _n_kept(self, others: Ints, n_rows: int) -> int:
        """A narrow table keeps all its columns in no module. In a wide one, most would only add noise."""
        if self.max_unclustered is not None:
            return self.max_unclustered
        room = int(np.clip(n_rows // 2, *KEPT_LIMITS))
        return min(
            max(-(-(room**2) // max(len(others), 1)), int(np.count_nonzero(self.relevance_[others]))), KEPT_LIMITS[1]
        )

    def _fit_tree(self, X: Matrix, codes: Ints | None) -> None:
        from ssac.attributes.hierarchy import build_hierarchy
        from ssac.attributes.relevance import rank_attributes
        from ssac.attributes.ties import TieBreaker

        ties = TieBreaker(X)
        if codes is None:
            order, self.relevance_ = ties.column_order, np.zeros(X.shape[1])
        else:
            order, self.relevance_ = rank_attributes(X, codes, self.columns_.n_levels)
        order = order[ties.column_varies[order]]
        is_landmark = self._choose_landmarks(order, ties, ranked=codes is not None)
        self.landmarks_ = order[is_landmark]
        distance = self._distance(X.tocsc() if sparse.issparse(X) else X, codes)
        hierarchy = build_hierarchy(distance, self.landmarks_, order[~is_landmark], self.n_clusters)
        self.labels_, self.spreads_ = hierarchy.by_column(X.shape[1]), hierarchy.spreads
        self.distances_, self.linkage_ = hierarchy.distances, hierarchy.linkage
        if codes is None:
            order = order[self.spreads_[order].argsort(kind="stable")]
        self.selected_ = self.representatives_ = order[np.unique(self.labels_[order], return_index=True)[1]]
        self.n_clusters_ = len(self.representatives_)
        if self.output == "extract":
            self.extraction_ = _extraction(X, self.columns_.n_levels, self.labels_, self.representatives_)

    def _extract(self, X: Matrix) -> Floats:
        if self.modules_ is None:
            return self.extraction_.apply(X)
        scores, kept = self.modules_.scores(X), self.selected_[self.n_clusters_ :]
        return np.hstack([scores, self.extraction_.apply(X[:, kept])]) if len(kept) else scores

    def _is_thesis(self) -> bool:
        return self._follows_thesis or self.mode in ("supervised", "iterative")

    def _codes(self, X: Matrix, y: Any, grow: bool) -> Ints | None:
        """The labels to cluster by, or None for no labels."""
        codes = None if y is None or self.mode == "unsupervised" else self._fit_labels(y, X.shape[0])
        if codes is not None and len(self.classes_) > 1:
            return self._grow(X, codes) if grow and self.mode != "supervised" and codes.min() < 0 else codes
        if self.mode in ("supervised", "iterative") or self.measure == "partial-correlation":
            raise SsacError(
                f"mode={self.mode!r} with measure={self.measure!r} needs labels of two classes or more. "
                "Give them, or leave both at 'auto'."
            )
        return None

    def _grow(self, X: Matrix, codes: Ints) -> Ints:
        from ssac.learning.by_distance import grow_by_distance

        return grow_by_distance(X, codes, len(self.classes_), self.columns_.n_levels, self._distance)

    def _distance(self, X: Matrix, codes: Ints | None) -> "Distance":
        from ssac.attributes import distances

        kind, given_class = MEASURES[self.measure]
        given_class &= self.measure != "auto" or self._is_thesis()
        y = codes if given_class and codes is not None else np.zeros(X.shape[0], dtype=np.intp)
        return getattr(distances, kind)(X, y, self.columns_.n_levels)

    def _choose_landmarks(self, order: Ints, ties: "TieBreaker", ranked: bool) -> np.ndarray:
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


def _best_first(X: Matrix, columns: UnitColumns, explained: Floats) -> Ints:
    """The searched columns or, if there is none, all: nearest the class first, then fullest, then least skewed."""
    skews = np.full(X.shape[1], np.inf)
    np.minimum.at(skews, columns.sources, abs(columns.skews).round(4))
    order = np.lexsort((skews, -count_nonzero(X), -explained.round(9)))
    return order[np.isfinite(skews[order])] if len(columns) else order


def _extraction(X: Matrix, n_levels: Ints, clusters: Ints, representatives: Ints) -> "Extraction":
    from ssac.attributes.extraction import Extraction

    return Extraction.fit(X, n_levels, clusters, representatives)
