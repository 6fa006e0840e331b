"""What a kind of experiment tells the runner. Each is the `TASK` of one module in `tasks`."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from ssac.experiments.method import Method
from ssac.reports.result import Claim, Exhibit, Metric, Result

if TYPE_CHECKING:
    from ssac.datasets.dataset import Dataset


class Settings(BaseModel):
    """A task's own config keys. In a config, a list given for a single value makes a sweep."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @property
    def n_folds(self) -> int:
        return getattr(self, "folds", 1)

    def companions(self) -> list["Settings"]:
        """Other settings that are always run and reported beside these."""
        return []

    def import_paths(self) -> list[str]:
        """The estimators that these settings name, whose code belongs in the cache key."""
        return []


@dataclass(frozen=True)
class Draw:
    """Names one split. All randomness comes from the name, so neither run order nor method changes it."""

    base_seed: int
    dataset: str
    repeat: int
    fold: int

    @property
    def seed(self) -> int:
        """The seed for estimators."""
        return self._seed("estimator", self.fold)

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for this fold alone."""
        return np.random.default_rng(self._seed(purpose, self.fold))

    def repeat_rng(self, purpose: str) -> np.random.Generator:
        """A stream that is the same in every fold of this repeat."""
        return np.random.default_rng(self._seed(purpose, None))

    def _seed(self, purpose: str, fold: int | None) -> int:
        name = json.dumps([self.base_seed, self.dataset, self.repeat, fold, purpose])
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) >> 1


@dataclass(frozen=True)
class Responses:
    """What a fitted model said of the rows `X`, whose truth is `y`: all that a config's own scorers see."""

    y: np.ndarray
    # Under predict, and where the model gives them, predict_proba and decision_function.
    given: Mapping[str, np.ndarray]
    model: Any = None
    X: Any = None
    # 0 for clusters or numbers.
    n_classes: int = 0


class FitScores(dict[str, float]):
    """A task's own metrics, with the responses behind them."""

    def __init__(self, scores: Mapping[str, float], responses: Responses) -> None:
        super().__init__(scores)
        self.responses = responses


SettingsT = TypeVar("SettingsT", bound=Settings)
MethodT = TypeVar("MethodT", bound=Method)
TrialT = TypeVar("TrialT")


class Task(ABC, Generic[SettingsT, MethodT, TrialT]):
    """Scores methods on one data set. A worker keeps the instance, so it may hold work that draws share."""

    settings_model: ClassVar[type[Settings]] = Settings
    method_model: ClassVar[type[Method]] = Method
    # Built-in methods by name, each as the keys that a config would give.
    methods: ClassVar[Mapping[str, Mapping[str, Any]]]
    # The first is reported when a config names none.
    metrics: ClassVar[Mapping[str, Metric]]
    # Its responses are clusters, whose numbers mean nothing.
    gives_clusters: ClassVar[bool] = False

    def __init__(self, dataset: "Dataset") -> None:
        self.dataset = dataset

    @abstractmethod
    def prepare(self, settings: SettingsT, draw: Draw) -> TrialT:
        """Make what all methods share in one split: the same rows, gaps or constraints."""

    @abstractmethod
    def score(self, trial: TrialT, method: MethodT, seed: int) -> Mapping[str, float]:
        """Fit one method, leaving `trial` as it was. Return every metric that applies to the method.

        As `FitScores`, they let a config add scorers.
        """

    @classmethod
    def is_bound(cls, method: MethodT) -> bool:
        """Whether the method gets labels or values that are hidden from the others."""
        return method.bound or getattr(method, "all_labels", False) or method.builtin in ("Ideal", "Real")

    @classmethod
    def ignored_settings(cls, method: MethodT) -> set[str]:
        """Settings that cannot change this method's scores, so that a sweep over them fits it once."""
        return set()

    @classmethod
    def claims(cls, result: Result) -> list[Claim]:
        """Verdicts on statements about the methods. `result` may hold no data set."""
        return []

    @classmethod
    def notes(cls, result: Result) -> list[str]:
        """Computed remarks for the report and the verdict page."""
        return []

    @classmethod
    def exhibits(cls, result: Result, load: Callable[[str], "Dataset"]) -> list[Exhibit]:
        """Further tables and pictures. `load` gives any data set of `result.datasets`."""
        return []
