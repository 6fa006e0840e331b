"""The job of `ssac label`: given every row and a few labels of each class, label the rest.

As in `classification`, what is slow to import waits for the first fit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.experiments.method import Method
from ssac.experiments.task import Draw, Settings, Task
from ssac.reports.result import Metric

FEW_LABEL = "ssac.FewLabelClassifier"
PEERS = "ssac.experiments.text_peers"


class LabellingSettings(Settings):
    # Of each class.
    labels: int = Field(2, ge=0)
    rows: int = Field(3000, ge=2)


class LabellingMethod(Method):
    # Give it the class names. With "only", it can use no label.
    names: bool | Literal["only"] = False
    # Fit on the labelled rows alone.
    supervised: bool = False
    # Give it word counts where others get text.
    counts: bool = False

    def can_run(self, has_labels: bool) -> bool:
        return self.names != "only" if has_labels else bool(self.names)


@dataclass(frozen=True)
class PartlyLabelled:
    """Row numbers in a random order, and their classes, with -1 where the label is hidden."""

    rows: Ints
    y: Ints


class Labelling(Task[LabellingSettings, LabellingMethod, PartlyLabelled]):
    settings_model = LabellingSettings
    method_model = LabellingMethod
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "FewLabel": {"estimator": FEW_LABEL},
        "FewLabelNames": {"estimator": FEW_LABEL, "names": True},
        "FewLabelWords": {"estimator": FEW_LABEL, "params": {"text_model": "words"}},
        "NearestName": {"estimator": f"{PEERS}.NearestName", "names": "only"},
        "LogReg": {"estimator": f"{PEERS}.VectorLogistic"},
        "Poisson": {"estimator": f"{PEERS}.VectorPoisson", "requires": ["graphlearning"]},
        "CharTfidf": {"estimator": f"{PEERS}.CharacterLogistic"},
        "SetFit": {"estimator": f"{PEERS}.SetFit", "requires": ["setfit"]},
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "balanced-accuracy": Metric("Balanced accuracy"),
        "accuracy": Metric("Accuracy"),
        "brier": Metric("Brier score", higher_is_better=False),
    }

    def prepare(self, settings: LabellingSettings, draw: Draw) -> PartlyLabelled:
        rows = _sample(self.dataset.y, settings.rows, draw)
        truth, y = self.dataset.y[rows], np.full(len(rows), -1)
        order = draw.rng("labels").permutation(len(rows))
        for code, name in enumerate(self.dataset.classes):
            members = order[truth[order] == code]
            if len(members) <= settings.labels:
                raise SsacError(
                    f"Class {name!r} has {len(members)} of the {len(rows):,} rows, so {settings.labels} labels "
                    "leave none to score. Lower `labels`, raise `rows`, or drop rare classes."
                )
            y[members[: settings.labels]] = code
        return PartlyLabelled(rows, y)

    def score(self, trial: PartlyLabelled, method: LabellingMethod, seed: int) -> dict[str, float]:
        from ssac.experiments.scoring import labelling_scores

        known = trial.y >= 0
        if not method.can_run(bool(known.any())):
            return {}
        model, X = self._model_and_input(method, trial.rows, seed)
        seen = known if method.supervised else np.ones_like(known)
        model.fit(X[seen], trial.y[seen])
        truth = self.dataset.y[trial.rows]
        return labelling_scores(model, X, truth, ~known, len(self.dataset.classes), not method.supervised)

    def _model_and_input(self, method: LabellingMethod, rows: Ints, seed: int) -> tuple[Any, Any]:
        from ssac.encoding.estimator import Estimator

        dataset = self.dataset
        if method.names:
            method = method.model_copy(update={"params": {"classes": dict(enumerate(dataset.classes))} | method.params})
        if dataset.frame is not None and not method.counts:
            model = method.build(seed)
            _require_text_model(model)
            return model, dataset.frame.iloc[rows].reset_index(drop=True)
        model = method.build(seed, **({"count_columns": range(dataset.n_words)} if dataset.n_words else {}))
        if not isinstance(dataset.X, pd.DataFrame):
            return model, dataset.X[rows]
        X = dataset.X.iloc[rows].reset_index(drop=True)
        return model, X if isinstance(model, Estimator) else pd.get_dummies(X).to_numpy(float)


def _sample(y: Ints, size: int, draw: Draw) -> Ints:
    """A stratified sample. Every repeat has the same one, so that its texts are encoded once."""
    from ssac.experiments.protocol import first_labels

    rng = replace(draw, repeat=0).rng("sample")
    shuffled = rng.permutation(len(y))
    # Shuffled again, since the last rows taken are those of the classes that filled up last.
    return rng.permutation(shuffled[first_labels(y[shuffled], size)])


def _require_text_model(model: Any) -> None:
    """ssac's learner goes on with words if its text model can't be had, unless the model is named."""
    from ssac.encoding import pretrained
    from ssac.encoding.estimator import Estimator

    if isinstance(model, Estimator) and (name := getattr(model, "text_model", pretrained.WORDS)) != pretrained.WORDS:
        model.set_params(text_model=pretrained.DEFAULT if name == "auto" else name)


TASK = Labelling
