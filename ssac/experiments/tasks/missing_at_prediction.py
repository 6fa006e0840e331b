"""Gaps in the test rows: section 5.2 of the thesis."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ssac.core.matrices import dense
from ssac.core.types import Floats
from ssac.encoding.estimator import Estimator
from ssac.experiments.gaps import gaps_in_each_row, impute
from ssac.experiments.method import Method
from ssac.experiments.protocol import EncodedDataset, Protocol, TrainTest, Trial, draw_split
from ssac.experiments.scoring import classifier_scores
from ssac.experiments.task import Draw, Settings, Task
from ssac.missing.reduced_feature import ReducedFeatureClassifier
from ssac.reports.result import Metric


class PredictionSettings(Settings):
    protocol: Protocol = "strict"
    labels: Annotated[int, Field(ge=2)] | Literal["all"] = "all"
    attributes: int = Field(50, ge=1)
    # In each test row.
    gaps: int = Field(5, ge=0)
    folds: int = Field(5, ge=2, le=100)

    def companions(self) -> list[Settings]:
        return [self.model_copy(update={"protocol": "strict"})] if self.protocol == "published" else []


@dataclass
class MaskedTrial:
    """A split, and its test rows with gaps."""

    split: Trial
    test: Floats

    @cached_property
    def model(self) -> ReducedFeatureClassifier:
        """The one multi-view learner that Ideal, Reduced and every imputer hand their rows to."""
        return ReducedFeatureClassifier().fit(self.split.chosen.framed()[0], self.split.y_train)


class MissingAtPrediction(Task[PredictionSettings, Method, MaskedTrial]):
    """A method of the user's is an imputer, or a classifier that takes gaps."""

    settings_model = PredictionSettings
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "Central": {"estimator": "ssac.missing.common_value.CommonValueImputer"},
        "KNN": {"estimator": "sklearn.impute.KNNImputer"},
        "ClusterImputer": {"estimator": "ssac.missing.cluster_imputer.ClusterImputer"},
        "Reduced": {},
        "Ideal": {},
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "auc": Metric("AUC"),
        "balanced-accuracy": Metric("Balanced accuracy"),
        "brier": Metric("Brier score", higher_is_better=False),
    }

    @cached_property
    def encoded(self) -> EncodedDataset:
        return EncodedDataset(self.dataset)

    def prepare(self, settings: PredictionSettings, draw: Draw) -> MaskedTrial:
        split = draw_split(self.dataset.y, settings.folds, None if settings.labels == "all" else settings.labels, draw)
        trial = Trial(self.encoded, split, settings.protocol, settings.attributes)
        test = dense(trial.chosen.test)
        hidden = gaps_in_each_row(test.shape, np.arange(test.shape[1]), settings.gaps, draw.rng("gaps"))
        return MaskedTrial(trial, np.where(hidden, np.nan, test))

    def score(self, trial: MaskedTrial, method: Method, seed: int) -> dict[str, float]:
        chosen, y = trial.split.chosen, trial.split.y_train
        train, n_levels = chosen.train, chosen.n_levels
        own = method.build(seed) if method.estimator else None
        test = chosen.test if method.builtin == "Ideal" else trial.test
        if own is not None and hasattr(own, "predict"):
            inputs = TrainTest(train.copy(), test.copy(), n_levels)
            train, test = inputs.framed() if isinstance(own, Estimator) else inputs.one_hot()
            rows = slice(None) if isinstance(own, Estimator) else y >= 0
            return classifier_scores(own.fit(train[rows], y[rows]), test, trial.split.y_test, len(self.dataset.classes))
        if own is not None:
            test = impute(own, train, y, n_levels, new=test)
        test = TrainTest(test, test, n_levels).framed()[1]
        return classifier_scores(trial.model, test, trial.split.y_test, len(self.dataset.classes))


TASK = MissingAtPrediction
