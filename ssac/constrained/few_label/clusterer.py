"""The estimator."""

import os
from collections.abc import Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ssac.constrained.base import CLUSTER_COUNT, checked_count, generator, warn_of_empty_clusters
from ssac.constrained.constraints.conflicts import ConstraintConflict
from ssac.constrained.constraints.supervision import Pairs, Supervision
from ssac.constrained.engine.assignment import AssignmentRule, HardConstraints, SoftConstraints
from ssac.constrained.few_label.assignment import assign
from ssac.constrained.few_label.count import MOST_COUNTED, counts_to_try, weigh_counts
from ssac.constrained.few_label.gap import GapStatistic
from ssac.constrained.few_label.reader import GroupClassifier
from ssac.constrained.few_label.search import GroupSearch
from ssac.constrained.few_label.seeded import fit_seeded
from ssac.constrained.few_label.spaces import LEAST_AXES, SpaceLearner, main_axes
from ssac.core.files import write_bytes
from ssac.core.parameters import Allowed, one_of
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Floats, Ints, Matrix, Seed
from ssac.encoding.estimator import Estimator
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.representation import Representation, evenly
from ssac.learning.few_label.self_training import LinearScores
from ssac.learning.few_label.subjects import encode_subjects, independent_labels

COUNT_DOUBT = 0.2  # The share of the rows that another number of groups would place otherwise.
_SOME_COUNTS = (2, 5, 10)  # A table may have groups, though not as many as were asked for.
_UNKNOWN_COUNT = 4  # Sets the detail of the graphs while the number of groups is open.


class FewLabelClusterer(ClusterMixin, Estimator):
    """Clusters rows from a few seeds or pairs, or from none, and learns from them which columns matter.

    It reads a table as `FewLabelClassifier` does: text, vectors, counts, measurements and levels, in any units.

    Parameters
    ----------
    n_clusters : int, "auto" or None, default=None
        None means the number of classes among the seeds, or "auto" with fewer than two. "auto" weighs 1 to 20, and
        gives 1 if the rows form no groups beyond chance and nothing parts them.
    hard : bool, default=True
        Whether every pair must be kept. If not, a pair may be broken at a price in proportion to its weight.
        Seeds are kept either way.
    kinds : mapping, default=None
        The kind of some of a frame's columns, as for `FewLabelClassifier`.
    text_model : str or path, default="auto"
        The pretrained model that reads text, as for `FewLabelClassifier`.
    unlabeled : object, default=-1
        Marks a row of `y` that is no seed, as None and NaN do.
    random_state : int, RandomState or None, default=0
        Seeds the graphs, the starts and the simulated tables.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster. Cluster `i` is that of `classes_[i]`; any later ones have no seed.
    confidence_ : ndarray of shape (n_samples,)
        The probability of each row's cluster, given its seed and pairs.
    classes_ : ndarray
        The classes among the seeds.
    names_ : ndarray of shape (n_clusters,)
        The clusters' names as text: the classes, and then "new 1" and so on, or without seeds "1" and so on.
    n_clusters_ : int
        The number of clusters.
    counts_ : DataFrame or None
        With "auto", the evidence for each number: its `gap`, the share of `pairs_kept` by fits that had not seen
        them, and its `support`, which sums to 1. Numbers that hard constraints rule out are absent.
    beyond_chance_ : bool or None
        Whether the rows form groups that are tighter than chance. None if the seeds gave every cluster.
    left_out_seeds_ : tuple of two ints, or None
        If the seeds gave every cluster: how many get their own cluster when left out, and of how many that have a
        fellow seed. The seeds that a subject shares count as one.
    space_ : str
        In words, what the distance between rows was measured on.
    broken_pairs_ : ndarray of shape (n_broken, 2)
        The soft pairs that `labels_` breaks.
    sample_ : ndarray of shape (n_sampled,)
        The rows that the clusters were fitted to: up to 3,000, and every seed and row in a pair.
    embedding_ : ndarray of shape (n_sampled, n_axes)
        Their coordinates on the main axes of that space, for a map.
    classifier_ : FewLabelClassifier
        Gives new rows one of `names_`. Its `drivers` say what marks each cluster.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had any.

    See Also
    --------
    COPKMeans : Takes the columns as they are.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, classes = load_wine(return_X_y=True)
    >>> model = FewLabelClusterer().fit(X, must_link=[(0, 30), (60, 100)], cannot_link=[(0, 60), (60, 170)])
    >>> model.n_clusters_
    3
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "n_clusters": CLUSTER_COUNT | one_of("auto"),
        "hard": one_of(True, False),
        **{name: FewLabelClassifier._allowed[name] for name in ("kinds", "text_model")},
    }

    def __init__(
        self,
        n_clusters: int | str | None = None,
        *,
        hard: bool = True,
        kinds: Mapping[Any, str] | None = None,
        text_model: str | os.PathLike[str] = "auto",
        unlabeled: object = -1,
        random_state: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.hard = hard
        self.kinds = kinds
        self.text_model = text_model
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, must_link: Any = None, cannot_link: Any = None, groups: Any = None) -> Self:
        """Cluster the rows of `X`. `y` holds seeds, and a pair is two row positions, with or without a weight.

        `groups` names each row's subject, such as a patient. Seeds that go with a subject count as one.
        """
        self._check_fit(X, y)
        rng = generator(self.random_state)
        reader = GroupClassifier(kinds=self.kinds, text_model=self.text_model, random_state=int(rng.integers(2**31)))
        rows = reader.read(X)
        n_rows = rows.matrix.shape[0]
        seeds = self._fit_labels(
            np.full(n_rows, np.nan) if y is None else y, n_rows, bool(self.n_clusters) or y is None
        )
        n_classes, subjects = len(self.classes_), encode_subjects(X, groups, n_rows)
        supervision = Supervision(seeds, n_classes, Pairs.read(must_link, cannot_link, n_rows))
        asked = self.n_clusters or (n_classes if n_classes > 1 else "auto")
        k = 0 if isinstance(asked, str) else checked_count(int(asked), n_rows, n_classes)
        if self.hard and len(supervision.pairs):
            HardConstraints(supervision, max(k, 1), rng)  # A contradiction shows before the work starts.
        n_groups = k or max(n_classes, _UNKNOWN_COUNT)
        table = reader.represent(rows, supervision.rows(), n_groups)
        table.subjects = subjects
        spaces = SpaceLearner(table, rows.matrix, _sample(table, supervision, n_groups), n_groups)
        try:
            with single_threaded_blas():
                scores, doubt, points = self._find(spaces, supervision, k, rng)
        except ConstraintConflict as conflict:
            raise ConstraintConflict(conflict.template, spaces.rows[list(conflict.rows)].tolist()) from None
        reader.adopt(table, scores, doubt, group_names(list(map(str, self.classes_.tolist())), self.n_clusters_))
        probabilities = softmax(reader.predictor_.log_scores(table.parts), axis=1)
        self.labels_, self.confidence_ = assign(probabilities, supervision, self.hard, rng)
        broken = supervision.pairs[supervision.pairs.broken(self.labels_)]
        self.broken_pairs_ = np.column_stack([broken.first, broken.second])
        self.sample_, self.embedding_ = spaces.rows, points @ main_axes(points, LEAST_AXES)
        warn_of_empty_clusters(self.labels_, self.n_clusters_)
        return self._adopt(reader)

    def fit_predict(
        self, X: Any, y: Any = None, must_link: Any = None, cannot_link: Any = None, groups: Any = None
    ) -> Ints:
        """Fit, with seeds, pairs and subjects as in `fit`, and return `labels_`."""
        return self.fit(X, y, must_link, cannot_link, groups).labels_

    def memberships(self, X: Any) -> Floats:
        """Probabilities, rows by clusters, from the rows' attributes alone."""
        check_is_fitted(self, "classifier_")
        return self.classifier_.predict_proba(X)

    def predict(self, X: Any) -> Ints:
        """The cluster of each row, by its attributes alone."""
        return self.memberships(X).argmax(axis=1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `ssac.load` and `ssac predict` read. It holds no code."""
        from ssac.constrained.few_label.model_file import GroupsFile  # That module makes clusterers.

        check_is_fitted(self, "classifier_")
        write_bytes(Path(path), GroupsFile.of(self).to_bytes())

    def _adopt(self, classifier: FewLabelClassifier) -> Self:
        self.classifier_, self.names_, self.n_clusters_ = classifier, classifier.classes_, len(classifier.classes_)
        self.n_features_in_ = classifier.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(classifier, "feature_names_in_"):
            self.feature_names_in_ = classifier.feature_names_in_
        return self

    def _find(
        self, spaces: SpaceLearner, supervision: Supervision, k: int, rng: np.random.Generator
    ) -> tuple[LinearScores, float, Matrix]:
        """The clusters' log odds, the doubt, and the sample's coordinates. `k` is 0 if it is to be chosen."""
        (y, shared), n_classes = independent_labels(supervision.seeds, spaces.table), supervision.n_classes
        search = GroupSearch(spaces, supervision.within(spaces.rows), rng, y[spaces.rows] if shared else None)
        self.counts_: pd.DataFrame | None = None
        self.beyond_chance_: bool | None = None
        self.left_out_seeds_: tuple[int, int] | None = None
        if not k:
            gap = GapStatistic.of(spaces, counts_to_try(len(spaces.rows), n_classes), rng)
            self.counts_ = weigh_counts(search, gap, self.hard)
            self.beyond_chance_, k = search.n_clumps > 1 or gap.is_beyond_chance, int(self.counts_["support"].idxmax())
        elif k > max(n_classes, 1):
            counts = sorted({min(k, MOST_COUNTED), *_SOME_COUNTS})
            self.beyond_chance_ = search.n_clumps > 1 or GapStatistic.of(spaces, counts, rng).is_beyond_chance
        self.n_clusters_, known = k, search.supervision
        if k == n_classes > 1:
            fit = fit_seeded(spaces, supervision.seeds, k, search.seeded_clumps())
            scores, doubt, space, self.left_out_seeds_ = fit.scores, fit.doubt, fit.space, (fit.n_right, fit.n_left_out)
        else:
            rule = AssignmentRule(known)
            if len(search.pairs):
                rule = HardConstraints(known, k, rng) if self.hard else SoftConstraints(known, 1)
            scores, doubt, space = search.scores(k, rule, bool(self.beyond_chance_))
        if self.counts_ is not None:
            doubt += (1 - doubt) * COUNT_DOUBT * (1 - self.counts_.loc[k, "support"])
        self.space_ = space.name
        return scores, doubt, space.points


def _sample(table: Representation, supervision: Supervision, n_groups: int) -> Ints:
    """In the table's own order, so that the order of the rows in a file decides little."""
    is_kept = np.zeros(len(table.order), bool)
    for rows in table.sample, supervision.rows(), evenly(table.order, 3 * n_groups):
        is_kept[rows] = True
    return table.order[is_kept[table.order]]


def group_names(classes: list[str], n_groups: int) -> np.ndarray:
    """Seeded groups bear their seeds' name, and the others are numbered."""
    numbered = (f"new {i}" if classes else str(i) for i in count(1))
    free = (name for name in numbered if name not in map(str.casefold, classes))
    return np.array([*classes, *islice(free, n_groups - len(classes))], object)
