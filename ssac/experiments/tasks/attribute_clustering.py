"""How near attribute clusters from a few labels come to those from all: sections 2.3.1 and 3.2 of the thesis."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
from sklearn.metrics import adjusted_rand_score

from ssac.attributes.linkage import ATTRIBUTES_PER_CLUSTER
from ssac.attributes.similarity import similarity
from ssac.attributes.ties import TieBreaker
from ssac.core.types import Ints
from ssac.datasets.dataset import Dataset
from ssac.experiments.cluster_exhibits import BestAttributes, cluster_exhibits
from ssac.experiments.method import Method
from ssac.experiments.protocol import EncodedDataset, Protocol, Trial, draw_split
from ssac.experiments.task import Draw, FitScores, Responses, Settings, Task
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.result import Exhibit, Metric, Result

OURS = "ssac.learning.attribute_clusterer.AttributeClusterer"
RIVALS = "ssac.learning.one_pass"


class AttributeSettings(Settings):
    protocol: Protocol = "strict"
    labels: int = Field(5, ge=2)
    attributes: int = Field(50, ge=2, le=500)
    folds: int = Field(5, ge=2, le=100)
    # Also draw each data set's clusters, links and selected attributes, with all its labels and with none.
    picture: bool = False

    def companions(self) -> list[Settings]:
        return [self.model_copy(update={"protocol": "strict"})] if self.protocol == "published" else []


class AttributeMethod(Method):
    # Give it must-link and cannot-link attributes, as many of each as there are labels.
    links: bool = False
    # Give it every training label: an upper bound, not a rival.
    all_labels: bool = False


class AttributeTrial:
    """The chosen attributes of one training fold, and the clusters that all its labels give."""

    def __init__(self, trial: Trial, n_labels: int) -> None:
        self.inputs, self.y_train, self.y_true, self.n_labels = trial.chosen, trial.y_train, trial.y_true, n_labels
        self.X = self.inputs.framed()[0]
        self.n_clusters = max(2, round(self.X.shape[1] / ATTRIBUTES_PER_CLUSTER))
        self.reference = AttributeClusterer(self.n_clusters, mode="supervised").fit(self.X, self.y_true).labels_

    def cluster(self, method: AttributeMethod, seed: int, y: Ints) -> Ints:
        links = self._links(y) if method.links else {}
        return method.build(seed, n_clusters=self.n_clusters, **links).fit(self.X.copy(), y.copy()).labels_

    def _links(self, y: Ints) -> dict[str, list[Any]]:
        """The most and the least alike pairs, by the labelled rows alone."""
        order = TieBreaker(self.inputs.train).column_order
        alike = similarity(self.inputs.train[:, order], y, self.inputs.n_levels[order])
        places = np.triu_indices(len(order), 1)
        pairs = order[np.transpose(places)[alike[places].argsort(kind="stable")]].tolist()
        count = min(self.n_labels, len(pairs) // 2)
        return {"must_link": pairs[len(pairs) - count :], "cannot_link": pairs[:count]}


class AttributeClustering(Task[AttributeSettings, AttributeMethod, AttributeTrial]):
    settings_model = AttributeSettings
    method_model = AttributeMethod
    gives_clusters = True
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "Simple": {"estimator": OURS, "params": {"mode": "supervised"}},
        "UnSup": {"estimator": OURS, "params": {"mode": "unsupervised"}},
        "Self": {"estimator": f"{RIVALS}.SelfTrainingClusterer"},
        "Quinzan": {"estimator": f"{RIVALS}.MixedDistanceClusterer"},
        "Frigui": {"estimator": f"{RIVALS}.LinkedAttributeClusterer", "links": True},
        "Niu": {"estimator": f"{RIVALS}.ClassProfileClusterer"},
        "Ours": {"estimator": OURS, "params": {"mode": "iterative"}},
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "agreement": Metric("Adjusted Rand index against the clusters from all labels"),
        "own-agreement": Metric("Adjusted Rand index against the same method with all labels"),
    }

    @cached_property
    def encoded(self) -> EncodedDataset:
        return EncodedDataset(self.dataset)

    def prepare(self, settings: AttributeSettings, draw: Draw) -> AttributeTrial:
        split = draw_split(self.dataset.y, settings.folds, settings.labels, draw)
        return AttributeTrial(Trial(self.encoded, split, settings.protocol, settings.attributes), settings.labels)

    def score(self, trial: AttributeTrial, method: AttributeMethod, seed: int) -> dict[str, float]:
        found = trial.cluster(method, seed, trial.y_true if method.all_labels else trial.y_train)
        scores = {"agreement": adjusted_rand_score(trial.reference, found)}
        # A method that gets no label, or every one, would only agree with itself.
        if not method.all_labels and method.params.get("mode") != "unsupervised":
            scores["own-agreement"] = adjusted_rand_score(trial.cluster(method, seed, trial.y_true), found)
        return FitScores(scores, Responses(trial.reference, {"predict": found}))

    @classmethod
    def exhibits(cls, result: Result, load: Callable[[str], Dataset]) -> list[Exhibit]:
        exhibits = []
        for number, name in enumerate(result.datasets if result.settings["picture"] else [], start=1):
            exhibits += cluster_exhibits(number, name, BestAttributes.of(load(name), result.settings["attributes"]))
        return exhibits


TASK = AttributeClustering
