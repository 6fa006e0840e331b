"""Learning from a few labels, scored by cross-validation: chapter 4 of the thesis.

scikit-learn and Numba are imported at the first fit, since they would be half the time of a fully cached run.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from ssac.experiments.method import Method, estimator_class
from ssac.experiments.task import Draw, Settings, Task
from ssac.reports.result import Metric, Result

if TYPE_CHECKING:
    from ssac.experiments.protocol import EncodedDataset, TrainTest, Trial

BASE_LEARNERS = {"naive-bayes": "ssac.classifiers.NaiveBayes", "j48": "ssac.classifiers.C45"}
COMPETITORS = "ssac.learning.competitors"


class ClassificationSettings(Settings):
    protocol: Literal["strict", "published"] = "strict"
    labels: int = Field(5, ge=2)
    attributes: int | Literal["all"] = 50
    classifier: str = "naive-bayes"
    folds: int = Field(5, ge=2, le=100)

    @field_validator("attributes", mode="before")
    @classmethod
    def _count_or_all(cls, value: Any) -> Any:
        if value != "all" and not (type(value) is int and value >= 1):
            raise ValueError(f"give a whole number from 1 up, or all, not {value!r}")
        return value

    @field_validator("classifier")
    @classmethod
    def _known_classifier(cls, name: str) -> str:
        if name.lower() in BASE_LEARNERS:
            return name.lower()
        if "." not in name or name.lower() == "c4.5":
            raise ValueError(f"give {', '.join(BASE_LEARNERS)} or an estimator's import path, not {name!r}")
        estimator_class(name)
        return name

    def companions(self) -> list[Settings]:
        return [self.model_copy(update={"protocol": "strict"})] if self.protocol == "published" else []

    def import_paths(self) -> list[str]:
        return [BASE_LEARNERS.get(self.classifier, self.classifier)]


class ClassificationMethod(Method):
    # Fit on the labelled rows alone.
    supervised: bool = False
    # Give it every training label: an upper bound, not a rival.
    all_labels: bool = False
    attributes: Literal["chosen", "all"] = "chosen"
    # Give it word counts where others get TF-IDF.
    counts: bool = False
    dense: bool = False

    @model_validator(mode="after")
    def _counts_need_all(self) -> Self:
        if self.counts and self.attributes != "all":
            raise ValueError("`counts: true` needs `attributes: all`")
        return self


class Classification(Task[ClassificationSettings, ClassificationMethod, tuple["Trial", Method]]):
    settings_model = ClassificationSettings
    method_model = ClassificationMethod
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "Simple": {"estimator": f"{COMPETITORS}.LabeledOnlyClassifier"},
        "Random": {"estimator": f"{COMPETITORS}.CoTrainingClassifier", "params": {"split": "random"}},
        "Entropy": {"estimator": f"{COMPETITORS}.CoTrainingClassifier", "params": {"split": "entropy"}},
        "Co-Style": {"estimator": f"{COMPETITORS}.CoStyleClassifier"},
        "UnSup": {"estimator": f"{COMPETITORS}.CoTrainingClassifier", "params": {"split": "correlation"}},
        "Self": {"estimator": f"{COMPETITORS}.SelfTrainingClassifier"},
        "Ours": {"estimator": "ssac.learning.multi_view.MultiViewClassifier"},
        "Ideal": {"estimator": f"{COMPETITORS}.LabeledOnlyClassifier", "all_labels": True},
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "auc": Metric("AUC"),
        "balanced-accuracy": Metric("Balanced accuracy"),
        "brier": Metric("Brier score", higher_is_better=False),
    }

    @cached_property
    def encoded(self) -> "EncodedDataset":
        from ssac.experiments.protocol import EncodedDataset

        return EncodedDataset(self.dataset)

    def prepare(self, settings: ClassificationSettings, draw: Draw) -> tuple["Trial", Method]:
        from ssac.experiments.protocol import Trial, draw_split

        split = draw_split(self.dataset.y, settings.folds, settings.labels, draw)
        attributes = None if settings.attributes == "all" else settings.attributes
        base = Method(name=settings.classifier, estimator=settings.import_paths()[0])
        return Trial(self.encoded, split, settings.protocol, attributes), base

    def score(self, trial: tuple["Trial", Method], method: ClassificationMethod, seed: int) -> dict[str, float]:
        from ssac.core.matrices import dense
        from ssac.encoding.estimator import Estimator
        from ssac.experiments.scoring import classifier_scores

        split, base = trial
        defaults: dict[str, Any] = {"estimator": base.build(seed)} if method.builtin else {}
        if self.dataset.n_words and method.attributes == "all":
            defaults["count_columns"] = range(self.dataset.n_words)
        model = method.build(seed, **defaults)
        inputs = _inputs(split, method)
        train, test = inputs.framed() if isinstance(model, Estimator) else inputs.one_hot()
        y = split.y_true if method.all_labels else split.y_train
        if method.supervised:
            train, y = train[y >= 0], y[y >= 0]
        if method.dense:
            train, test = dense(train), dense(test)
        # Copies, because the next method gets the same rows and this one may write to them.
        model.fit(train.copy(), y.copy())
        return classifier_scores(model, test.copy(), split.y_test, len(self.dataset.classes))

    @classmethod
    def ignored_settings(cls, method: ClassificationMethod) -> set[str]:
        ignored = {
            "labels": method.all_labels,
            "attributes": method.attributes == "all",
            "classifier": not method.builtin,
        }
        return {key for key, is_ignored in ignored.items() if is_ignored}

    @classmethod
    def notes(cls, result: Result) -> list[str]:
        found = []
        if "published" in result.values("protocol"):
            found.append(
                "The published protocol chooses attributes with every label of the data set, test rows included, "
                "and then hides the labels. It is for reproduction only; strict shows what a few labels can do."
            )
        least = min(result.values("labels"))
        if short := [name for name, facts in result.datasets.items() if facts["classes"] > least]:
            found.append(f"Every class gets a label, so these sets get more than {least}: {', '.join(short)}.")
        most, share = max(result.values("labels")), 1 - 1 / min(result.values("folds"))
        if small := [name for name, facts in result.datasets.items() if facts["rows"] * share <= most]:
            found.append(f"With {most} labels, a whole training fold is labelled in: {', '.join(small)}.")
        return found


def _inputs(trial: "Trial", method: ClassificationMethod) -> "TrainTest":
    if method.attributes == "all":
        return trial.counts if method.counts else trial.everything
    return trial.chosen_by_all_labels if method.all_labels else trial.chosen


TASK = Classification
