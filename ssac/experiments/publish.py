"""Turns a result into its report, and the report into a folder."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import version
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.versions import library_versions
from ssac.core.wording import some
from ssac.experiments.cache import Cache, key_of
from ssac.experiments.config import Experiment
from ssac.experiments.folder import FORMAT_VERSION, record_text, write_folder
from ssac.experiments.runner import Runner
from ssac.reports import figures, plots, tables
from ssac.reports.drift import TABLES, read_cells
from ssac.reports.experiment import Report, table_files
from ssac.reports.grid import inert
from ssac.reports.result import Result
from ssac.stats import Comparison


def make_report(runner: Runner, experiment: Experiment, result: Result) -> Report:
    task, data = experiment.task, {data.name: data for data in experiment.datasets}
    exhibits = task.exhibits(result, lambda name: data[name].load(runner.store))
    notes = [*experiment.common.notes, *task.notes(result), *positive_classes(runner, experiment)]
    return Report(result, task.claims(result), notes, exhibits)


def positive_classes(runner: Runner, experiment: Experiment) -> list[str]:
    """A line on the class that scorers such as f1 take as positive, if any do."""
    scorers = [scorer.name for scorer in experiment.scorers if scorer.has_positive_class]
    classes = {data.name: runner.class_names.get(data.identity, []) for data in experiment.datasets}
    seconds = [f"{names[1]!r} in {dataset}" for dataset, names in classes.items() if len(names) == 2]
    return [f"For {' and '.join(scorers)}, the positive class is {', '.join(seconds)}."] if scorers and seconds else []


class ScoresAtRisk(Exception):
    """A folder holds scores that this run could not compute again. The message names them."""


def publish(
    runner: Runner, experiment: Experiment, report: Report, out: Path, regenerate: bool, vectors: Sequence[str] = ()
) -> Path | None:
    """Write `out/<name>`, or raise `ScoresAtRisk`. Return the place of any earlier results that were moved aside.

    To `regenerate` is to replace the results of an edited config, and to write a folder even if nothing ran.
    `vectors` are the formats that plots get beside PNG.
    """
    result, folder = report.result, out / experiment.name
    if lost := _lost(folder, report):
        raise ScoresAtRisk(f"{folder} stays as it was: it has scores for {some(lost, 4)}, and this run has not.")
    if result.scores.empty and not regenerate:
        return None
    incomplete = {*result.not_run, *(failure["method"] for failure in result.failures)}
    versions = library_versions() | runner.code(experiment).versions
    record = {
        "format": FORMAT_VERSION,
        "versions": {"ssac": version("ssac")} | dict(sorted(versions.items())),
        "data": dict(result.datasets),
        "incomplete": sorted(incomplete),
        "metrics": {
            name: {"title": m.title, "higher_is_better": m.higher_is_better} for name, m in result.metrics.items()
        },
        "bounds": list(result.bounds),
        "setting": tables.setting(result, result.points[0]),
    }
    config = experiment.resolved | {"record": record}
    draw = partial(_draw, runner.cache)
    files = report.files(record_text(config), draw)
    if report.ran:
        files |= figures.vector_files(result, draw, vectors)
    files |= {f"{e.name}.{form}": e.vectors[form] for e in report.exhibits for form in vectors if form in e.vectors}
    return write_folder(folder, files, config, keep_earlier=not regenerate)


def _lost(folder: Path, report: Report) -> list[str]:
    """The data sets and methods with scores in `folder` that an outage or a failed fit would now blank.

    Scores that the config no longer asks for are not lost, unless there are none to take their place.
    """
    result = report.result
    if not (result.not_run or result.failures):
        return []
    absent = {inert(name): name for name in result.not_run}
    failed = {(inert(f["dataset"]), inert(f["method"])): f"{f['method']} on {f['dataset']}" for f in result.failures}
    texts, lost = table_files(result) if report.ran else {}, []
    for name in filter(lambda name: (folder / name).exists(), TABLES):
        cells = read_cells(StringIO(texts[name])) if name in texts else {}
        for *_, dataset, method in (cell for cell in read_cells(folder / name) if cell not in cells):
            cause = absent.get(dataset) or absent.get(method) or failed.get((dataset, method))
            if cause or not texts:
                lost.append(cause or dataset)
    return list(dict.fromkeys(lost))


def _draw(cache: Cache, plot: Any, *data: Any) -> bytes:
    """Importing the plotting libraries would be most of a cached run, so pictures are cached too."""
    return cache.remember(key_of(plot.__name__, _plain(data), _plot_code()), partial(plot, *data))


@cache
def _plot_code() -> tuple[Any, ...]:
    return Path(plots.__file__).read_bytes(), version("matplotlib"), version("scikit-posthocs")


def _plain(value: Any) -> Any:
    """A form whose repr leaves nothing out."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return [list(axis) for axis in value.axes], np.asarray(value, float).tolist()
    if isinstance(value, Comparison | dict):
        return [(key, _plain(item)) for key, item in (value if isinstance(value, dict) else vars(value)).items()]
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
