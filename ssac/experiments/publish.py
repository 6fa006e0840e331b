"""Turns a result into its report, and the report into a folder."""

from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.versions import library_versions
from ssac.experiments.cache import Cache, key_of
from ssac.experiments.config import Experiment
from ssac.experiments.folder import FORMAT_VERSION, record_text, write_folder
from ssac.experiments.runner import Runner
from ssac.reports import plots
from ssac.reports.experiment import Report
from ssac.reports.result import Result
from ssac.stats import Comparison


def make_report(runner: Runner, experiment: Experiment, result: Result) -> Report:
    task, data = experiment.task, {data.name: data for data in experiment.datasets}
    exhibits = task.exhibits(result, lambda name: data[name].load(runner.store))
    return Report(result, task.claims(result), [*experiment.common.notes, *task.notes(result)], exhibits)


def publish(runner: Runner, experiment: Experiment, report: Report, out: Path, keep_earlier: bool) -> Path | None:
    """Write `out/<name>`. Return the place of any earlier results that were moved aside."""
    result = report.result
    incomplete = {*result.not_run, *(failure["method"] for failure in result.failures)}
    versions = library_versions() | runner.code(experiment).versions
    record = {
        "format": FORMAT_VERSION,
        "versions": {"ssac": version("ssac")} | dict(sorted(versions.items())),
        "data": dict(result.datasets),
        "incomplete": sorted(incomplete),
    }
    config = experiment.resolved | {"record": record}
    files = report.files(record_text(config), partial(_draw, runner.cache))
    return write_folder(out / experiment.name, files, config, keep_earlier)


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
