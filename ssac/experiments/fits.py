"""What a worker does: fit a batch of methods on the data set that it holds."""

import math
import os
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ssac.core.errors import SsacError
from ssac.experiments.method import Method
from ssac.experiments.scorers import Scorer
from ssac.experiments.task import Draw, FitScores, Settings, Task

if TYPE_CHECKING:
    from ssac.datasets.dataset import Dataset


@dataclass(frozen=True)
class Fit:
    """The unit of work, and of the cache."""

    key: bytes
    task: type[Task]
    settings: Settings
    draw: Draw
    method: Method
    scorers: tuple[Scorer, ...] = ()


@dataclass
class Outcome:
    """A fit's scores, or why it has none."""

    key: bytes
    scores: dict[str, float] | None = None
    failure: str = ""
    warnings: list[str] = field(default_factory=list)


class Evaluator:
    """A data set, and the tasks that have worked on it."""

    def __init__(self, dataset: "Dataset") -> None:
        self.dataset = dataset
        self._tasks: dict[type[Task], Task] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluator, (self.dataset,)

    def run(self, fits: list[Fit]) -> list[Outcome]:
        """A failure costs only the fits that it touches."""
        outcomes = []
        with _one_thread(), redirect_stdout(sys.stderr):
            for _, sharing in groupby(fits, key=lambda fit: (fit.task, fit.settings, fit.draw)):
                outcomes += self._run_split(list(sharing))
        return outcomes

    def _run_split(self, fits: list[Fit]) -> list[Outcome]:
        first, outcomes = fits[0], [Outcome(fit.key) for fit in fits]
        with _recorded(outcomes):
            if first.task not in self._tasks:
                self._tasks[first.task] = first.task(self.dataset)
            task, seed = self._tasks[first.task], first.draw.seed
            trial = task.prepare(first.settings, first.draw)
            for fit, outcome in zip(fits, outcomes, strict=True):
                # For estimators that take no random_state.
                random.seed(seed)
                np.random.seed(seed)  # noqa: NPY002
                with _recorded([outcome]):
                    scores = task.score(trial, fit.method, seed)
                    if isinstance(scores, FitScores):
                        scores.update({scorer.name: scorer.score(scores.responses) for scorer in fit.scorers})
                    outcome.scores = {name: float(x) for name, x in scores.items() if not math.isnan(x)}
        return outcomes


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums taken in another order give other scores. The variables reach libraries that a fit has yet to load."""
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    before = {name: os.environ[name] for name in names if name in os.environ}
    os.environ.update(dict.fromkeys(names, "1"))
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(before)


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """The search is slow, so it is repeated only after an import."""
    return ThreadpoolController()


@contextmanager
def _recorded(outcomes: list[Outcome]) -> Iterator[None]:
    """Note a failure or a warning on the outcomes, and go on."""
    with warnings.catch_warnings(record=True) as caught, np.errstate():
        warnings.simplefilter("default")
        try:
            yield
        except (Exception, SystemExit) as error:
            for outcome in outcomes:
                outcome.failure = _line(error)
    # The first of each kind, since a solver can warn at every step. Those of the split concern each of its fits.
    firsts = {(found.category, found.filename, found.lineno): found.message for found in reversed(caught)}
    for outcome in outcomes:
        outcome.warnings += sorted({_line(message) for message in firsts.values()})


def _line(error: BaseException | str) -> str:
    text = " ".join(str(error).split())[:400]
    return text if isinstance(error, SsacError) else f"{type(error).__name__}: {text}"
