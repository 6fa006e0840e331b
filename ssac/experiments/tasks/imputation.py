"""Gaps in the training rows: section 5.1 of the thesis, and a comparison of imputers."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from ssac.classifiers.c45 import C45
from ssac.core.errors import SsacError
from ssac.core.matrices import dense, log_odds
from ssac.core.scans import summarise
from ssac.core.types import Bools, Floats, Ints
from ssac.experiments.gaps import deviations, gaps_in_each_row, impute, ranges
from ssac.experiments.method import Method
from ssac.experiments.protocol import EncodedDataset, TrainTest, first_labels
from ssac.experiments.scoring import auc
from ssac.experiments.task import Draw, FitScores, Responses, Settings, Task
from ssac.missing.closest_fit import ClosestFitImputer
from ssac.missing.common_value import complete_rows
from ssac.missing.imputing_classifier import ImputingClassifier
from ssac.reports.result import Metric

_MAX_CELLS = 20_000_000
_TIMED_RUNS, _MOST_TIMED_ROWS = 3, 5000


class ImputationSettings(Settings):
    # A whole number is the thesis's design: so many gaps in each of a third of the labelled rows, among the most
    # relevant attributes. A fraction is the share of all training cells, at random.
    gaps: int | float = 5
    # Labelled training rows. With all, none are left to measure AUC on.
    rows: int | Literal["all"] = 30
    # Further training rows without a label: at most half of those left.
    unlabeled: int = Field(0, ge=0)

    @field_validator("gaps", mode="before")
    @classmethod
    def _count_or_share(cls, value: Any) -> Any:
        if not ((type(value) is int and value >= 1) or (type(value) is float and 0 < value < 1)):
            raise ValueError(f"give the gaps in a row, such as 5, or a share of the cells, such as 0.1, not {value!r}")
        return value

    @field_validator("rows", mode="before")
    @classmethod
    def _count_or_all(cls, value: Any) -> Any:
        if value != "all" and not (type(value) is int and value >= 3):
            raise ValueError(f"give a whole number from 3 up, or all, not {value!r}")
        return value


class ImputationMethod(Method):
    # Keep the unlabelled rows from it.
    supervised: bool = False


@dataclass(frozen=True)
class MaskedRows:
    """Training rows, the labelled ones first, with the cells to hide; and the rows to test on."""

    truth: Floats
    hidden: Bools
    y: Ints
    test: Ints

    @cached_property
    def ranges(self) -> Floats:
        """The r of the thesis's equation 5.2: each column's range over the training rows, before the gaps."""
        return ranges(self.truth)


class Imputation(Task[ImputationSettings, ImputationMethod, MaskedRows]):
    settings_model = ImputationSettings
    method_model = ImputationMethod
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "NMV": {},
        **{
            m: {"estimator": "ssac.missing.common_value.CommonValueImputer", "params": {"method": m}}
            for m in ("GCA", "CCA")
        },
        **{
            m: {"estimator": "ssac.missing.closest_fit.ClosestFitImputer", "params": {"method": m}}
            for m in ("GCF", "CCF", "LGCF", "LCCF")
        },
        "LGCF-labelled": {"estimator": "ssac.missing.closest_fit.ClosestFitImputer", "supervised": True},
        "Algorithm-3": {"estimator": "ssac.missing.imputing_classifier.ImputingClassifier"},
        "ClusterImputer": {"estimator": "ssac.missing.cluster_imputer.ClusterImputer"},
        "KNNImputer": {"estimator": "sklearn.impute.KNNImputer"},
        "IterativeImputer": {
            "estimator": "ssac.experiments.iterative_imputer.IterativeImputer",
            "params": {"skip_complete": True},
        },
        "Real": {},
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "error": Metric("Mean absolute error, in standard deviations", higher_is_better=False),
        "distance": Metric("Manhattan distance", higher_is_better=False),
        "wrong": Metric("Share of nominal cells wrong", higher_is_better=False),
        "auc": Metric("AUC"),
        "search-time": Metric("Microseconds to search", higher_is_better=False, timing=True),
        "total-time": Metric("Microseconds to cluster and search", higher_is_better=False, timing=True),
    }

    @cached_property
    def encoded(self) -> EncodedDataset:
        return EncodedDataset(self.dataset)

    @cached_property
    def X(self) -> Floats:
        if np.prod(self.dataset.X.shape) > _MAX_CELLS:
            raise SsacError(f"This task takes up to {_MAX_CELLS:,} cells, not {self.dataset.X.shape}. Use a part.")
        return dense(self.encoded.whole)

    @cached_property
    def means(self) -> Floats:
        return summarise(self.X).means

    @cached_property
    def deviations(self) -> Floats:
        return deviations(self.X)

    def prepare(self, settings: ImputationSettings, draw: Draw) -> MaskedRows:
        y = self.dataset.y
        order = draw.rng("rows").permutation(len(y))
        is_labelled = first_labels(y[order], len(y) if settings.rows == "all" else settings.rows)
        labelled, rest = draw.rng("order").permutation(order[is_labelled]), order[~is_labelled]
        # Shuffled again, since the first rows of each class are gone.
        unlabelled, test = np.split(draw.rng("rest").permutation(rest), [min(settings.unlabeled, len(rest) // 2)])
        truth, rng = self.X[np.concatenate([labelled, unlabelled])], draw.rng("gaps")
        if isinstance(settings.gaps, float):
            hidden = rng.random(truth.shape) < settings.gaps
        else:
            hidden, third = np.zeros(truth.shape, dtype=bool), max(1, len(labelled) // 3)
            best = self.encoded.order[: 5 * (settings.gaps // 5 + 1)]  # 3 gaps among 5, 5 among 10, 10 among 15.
            hidden[:third] = gaps_in_each_row(hidden[:third].shape, best, settings.gaps, rng)
        labels = np.concatenate([y[labelled], np.full(len(unlabelled), -1)])
        return MaskedRows(truth, hidden & ~np.isnan(truth), labels, test[y[test] >= 0])

    def score(self, trial: MaskedRows, method: ImputationMethod, seed: int) -> dict[str, float]:
        given = slice(np.count_nonzero(trial.y >= 0) if method.supervised else None)
        truth, hidden, y = trial.truth[given], trial.hidden[given], trial.y[given]
        X, n_levels = np.where(hidden, np.nan, truth), self.encoded.n_levels
        if method.builtin == "Real":
            return self._tree_auc(truth, y, trial.test)
        if method.builtin == "NMV":
            return self._tree_auc(X[complete_rows(X)], y[complete_rows(X)], trial.test)
        model = method.build(seed)
        if isinstance(model, ImputingClassifier):
            model.fit(self._framed(X), y)
            scores = self._errors(model.filled_, trial)
            scores |= self._auc(lambda rows: model.log_scores(self._framed(rows)), trial.test)
            return FitScores(scores, self._responses(model.filled_, trial))
        filled = impute(model, X, y, n_levels)
        scores = self._errors(filled, trial) | self._tree_auc(filled, y, trial.test)
        if isinstance(model, ClosestFitImputer) and len(X) <= _MOST_TIMED_ROWS:
            scores["search-time"] = _microseconds(lambda: model.fill_codes(X, y))
            scores["total-time"] = _microseconds(lambda: impute(model, X, y, n_levels))
        return FitScores(scores, self._responses(filled, trial))

    def _responses(self, filled: Floats, trial: MaskedRows) -> Responses:
        """The hidden numeric cells as standard scores, for a config's own scorers."""
        rows, columns = np.nonzero(trial.hidden[: len(filled)] & (self.encoded.n_levels == 0))
        truth, fills = (
            (X[rows, columns] - self.means[columns]) / self.deviations[columns] for X in (trial.truth, filled)
        )
        return Responses(truth, {"predict": fills})

    def _framed(self, X: Floats) -> Any:
        return TrainTest(X, X, self.encoded.n_levels).framed()[0]

    def _errors(self, filled: Floats, trial: MaskedRows) -> dict[str, float]:
        """`filled` holds the first rows of the trial, or all."""
        rows, columns = np.nonzero(trial.hidden[: len(filled)])
        apart = abs(filled[rows, columns] - trial.truth[rows, columns])
        if np.isnan(apart).any():
            raise SsacError("It left gaps unfilled. A column may have lost every known cell: use fewer gaps.")
        is_level = self.encoded.n_levels[columns] > 0
        scores = {"distance": np.where(is_level, apart > 0, apart / trial.ranges[columns]).sum()}
        parts = {"error": (apart / self.deviations[columns])[~is_level], "wrong": apart[is_level] > 0}
        return scores | {name: float(part.mean()) for name, part in parts.items() if len(part)}

    def _tree_auc(self, X: Floats, y: Ints, test: Ints) -> dict[str, float]:
        if not len(test):
            return {}
        if not (y >= 0).any():  # NMV dropped every row, so it can only guess.
            return {"auc": 0.5}
        tree = C45().fit_codes(X[y >= 0], y[y >= 0], len(self.dataset.classes), self.encoded.n_levels)
        return self._auc(tree.score_codes, test)

    def _auc(self, log_scores: Callable[[Floats], Floats], test: Ints) -> dict[str, float]:
        y = self.dataset.y[test]
        return {"auc": auc(y, log_odds(log_scores(self.X[test])))} if len(np.unique(y)) > 1 else {}


def _microseconds(work: Callable[[], object]) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(_TIMED_RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times)


TASK = Imputation
