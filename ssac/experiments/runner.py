"""Runs experiments together, one data set at a time, and computes only what the cache lacks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby, product
from typing import Any

import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.versions import code_digest
from ssac.datasets.store import DataUnavailable, Store
from ssac.experiments.cache import Cache, key_of
from ssac.experiments.code import Code, ImportScanner
from ssac.experiments.config import Experiment
from ssac.experiments.dask_pool import DaskPool
from ssac.experiments.data import Data
from ssac.experiments.fits import Evaluator, Fit, Outcome
from ssac.experiments.method import Method
from ssac.experiments.task import Draw, Settings
from ssac.experiments.workers import Batch, LocalPool, WorkerPool, execute
from ssac.reports.result import Result

# Called with the current data set, the fits that are done, and all that the cache lacked.
Progress = Callable[[str, int, int], None]


class Runner:
    """One run. A fit that several experiments share is done once."""

    def __init__(self, experiments: Sequence[Experiment], store: Store, cache: Cache) -> None:
        self.experiments, self.store, self.cache = experiments, store, cache
        self.computed = self.cached = 0
        self.data_notes: dict[str, list[str]] = {}
        self.class_names: dict[Any, list[str]] = {}
        self._scanner = ImportScanner()
        self._digests: dict[tuple[str, ...], str] = {}
        self._facts: dict[Any, dict[str, Any]] = {}
        self._unavailable: dict[Any, str] = {}
        self._outcomes: dict[bytes, Outcome] = {}
        self._pending: dict[bytes, Fit] = {}
        # For each experiment: the point's index, the method's name and the fit's draw and key.
        self._rows: dict[str, list[tuple[int, str, Draw, bytes]]] = {e.name: [] for e in experiments}

    def run(self, jobs: int = 1, scheduler: str | None = None, progress: Progress | None = None) -> list[Result]:
        plan = [(data, self._missing(data, users)) for data, users in self._find_data()]
        batches = (batch for data, fits in plan if fits for batch in self._batches(data, fits))
        pool: WorkerPool | None = None
        if scheduler:
            pool = DaskPool(scheduler, self.code(*self.experiments))
        elif jobs > 1:
            pool = LocalPool(jobs)
        total = len(self._pending)
        with closing(execute(batches, pool)) as finished:
            for outcomes in finished:
                name = self._pending[outcomes[0].key].draw.dataset
                self._note(outcomes)
                if progress:
                    progress(name, total - len(self._pending), total)
        return [self._result(experiment) for experiment in self.experiments]

    def code(self, *experiments: Experiment) -> Code:
        """The code, beside ssac's own, that these experiments' fits run."""
        methods = [method for e in experiments for method in e.methods if not method.missing_packages()]
        names = [path for e in experiments for settings in e.settings for path in settings.import_paths()]
        names += [path for e in experiments for scorer in e.scorers for path in scorer.import_paths()]
        return self._scanner.code(names + [name for m in methods for name in (*m.import_paths(), *m.requires)])

    def _find_data(self) -> list[tuple[Data, list[Experiment]]]:
        """Fetch and check every data set first, so that a bad file does not stop a run half way."""
        wanted: dict[Any, tuple[Data, list[Experiment]]] = {}
        for experiment in self.experiments:
            for data in experiment.datasets:
                wanted.setdefault(data.identity, (data, []))[1].append(experiment)
        for data, _ in wanted.values():
            try:
                checksum = data.checksum(self.store)
                key = key_of("facts", checksum, data.reading, code_digest())
                facts = self.cache.remember(key, partial(self._measure, data))
            except DataUnavailable as error:
                self._unavailable[data.identity] = str(error)
                continue
            self.data_notes[data.name] = facts.pop("notes")
            self.class_names[data.identity] = facts.pop("names")
            self._facts[data.identity] = {"checksum": checksum, **facts}
        return [entry for identity, entry in wanted.items() if identity in self._facts]

    def _measure(self, data: Data) -> dict[str, Any]:
        dataset = data.load(self.store)
        sizes = {"rows": len(dataset.y), "attributes": dataset.X.shape[1], "classes": len(dataset.classes)}
        return sizes | {"notes": dataset.notes, "names": dataset.classes}

    def _missing(self, data: Data, users: list[Experiment]) -> list[Fit]:
        return [fit for experiment in users for fit in self._fits(experiment, data) if self._is_new(fit)]

    def _batches(self, data: Data, fits: list[Fit]) -> Iterator[Batch]:
        """A batch is one repeat at one point: enough to hide the cost of sending it, and little to lose."""
        evaluator = Evaluator(data.load(self.store))
        if evaluator.dataset.checksum != self._facts[data.identity]["checksum"]:
            raise SsacError(f"The file of {data.name} changed during the run. Run it again.")
        for _, batch in groupby(fits, key=lambda fit: (fit.settings, fit.draw.repeat)):
            yield Batch(evaluator, list(batch))

    def _fits(self, experiment: Experiment, data: Data) -> Iterator[Fit]:
        methods = [method for method in experiment.methods if not method.missing_packages()]
        source = self._facts[data.identity]["checksum"], data.reading
        for index, settings in enumerate(experiment.settings):
            stems = [key_of(source, self._identity(experiment, settings, method)) for method in methods]
            for repeat, fold in product(range(experiment.common.repeats), range(settings.n_folds)):
                draw = Draw(experiment.common.seed, data.name, repeat, fold)
                for method, stem in zip(methods, stems, strict=True):
                    key = key_of(stem, draw.base_seed, draw.dataset, repeat, fold)
                    self._rows[experiment.name].append((index, method.name, draw, key))
                    yield Fit(key, experiment.task, settings, draw, method, experiment.scorers)

    def _identity(self, experiment: Experiment, settings: Settings, method: Method) -> tuple[Any, ...]:
        """What, beside the data and the draw, decides a fit's scores."""
        scoring = [path for scorer in experiment.scorers for path in scorer.import_paths()]
        names = (*settings.import_paths(), *method.import_paths(), *method.requires, *scoring)
        if names not in self._digests:
            self._digests[names] = self._scanner.code(names).digest
        return (
            experiment.common.task,
            settings.model_dump(exclude=experiment.task.ignored_settings(method)),
            method.model_dump(exclude={"name", "requires", "bound"}),
            [scorer.model_dump(exclude={"higher_is_better"}) for scorer in experiment.scorers],
            self._digests[names],
        )

    def _is_new(self, fit: Fit) -> bool:
        if fit.key in self._outcomes or fit.key in self._pending:
            return False
        if (kept := self.cache.get(fit.key)) is None:
            self._pending[fit.key] = fit
            return True
        self._outcomes[fit.key] = Outcome(fit.key, **kept)
        self.cached += 1
        return False

    def _note(self, outcomes: list[Outcome]) -> None:
        self.cache.put({o.key: {"scores": o.scores, "warnings": o.warnings} for o in outcomes if o.scores is not None})
        for outcome in outcomes:
            del self._pending[outcome.key]
            self._outcomes[outcome.key] = outcome
            if outcome.scores is not None:
                self.computed += 1

    def _result(self, experiment: Experiment) -> Result:
        points, metrics = experiment.points, experiment.metrics
        known = {**experiment.task.metrics, **{scorer.name: scorer.metric for scorer in experiment.scorers}}
        order = {data.name: place for place, data in enumerate(experiment.datasets)}
        rows, failures = [], Counter[tuple[str, str, str]]()
        warned = {method.name: Counter[str]() for method in experiment.methods}
        for index, method, draw, key in sorted(
            self._rows[experiment.name], key=lambda row: (row[0], order[row[2].dataset])
        ):
            outcome = self._outcomes[key]
            scores = [(outcome.scores or {}).get(metric) for metric in metrics]
            rows.append([*points[index].values(), draw.dataset, method, draw.repeat, draw.fold, *scores])
            warned[method].update(outcome.warnings)
            if outcome.scores is None:
                failures[draw.dataset, method, outcome.failure] += 1
        frame = pd.DataFrame(rows, columns=[*points[0], "dataset", "method", "repeat", "fold", *metrics], dtype=object)
        return Result(
            name=experiment.name,
            title=experiment.common.title or experiment.name,
            scores=frame.astype(dict.fromkeys(metrics, float) | {"repeat": int, "fold": int}),
            metrics={metric: known[metric] for metric in metrics},
            methods=[method.name for method in experiment.methods],
            points=points,
            settings=experiment.settings[0].model_dump(),
            datasets={d.name: self._facts[d.identity] for d in experiment.datasets if d.identity in self._facts},
            families=experiment.families,
            not_run=self._not_run(experiment),
            failures=[
                {"dataset": dataset, "method": method, "cause": cause, "fits": count}
                for (dataset, method, cause), count in failures.items()
            ],
            bounds=[method.name for method in experiment.methods if experiment.task.is_bound(method)],
            variants=experiment.variants,
            controls=experiment.controls,
            margins=experiment.margins,
            warnings={method: counts for method, counts in warned.items() if counts},
        )

    def _not_run(self, experiment: Experiment) -> dict[str, str]:
        found = {d.name: self._unavailable[d.identity] for d in experiment.datasets if d.identity in self._unavailable}
        for method in experiment.methods:
            if packages := method.missing_packages():
                found[method.name] = f"It needs {' and '.join(packages)}. Install that, and rerun."
        return found
