"""Recomputes a part of an experiment, and checks it against a result folder.

Every draw comes from its name, so a fit has the same score in a slice as in the whole run.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError, did_you_mean
from ssac.experiments.config import Experiment
from ssac.reports.drift import TABLES, Drift, read_cells
from ssac.reports.grid import csv_text
from ssac.reports.result import Result

_DIGITS = 2e-5  # How far, as a share, rounding to six digits can part a table from its fits.


def sliced(experiment: Experiment, only: Sequence[str]) -> Experiment:
    """`only` holds KEY=VALUE for a dataset, a method, a swept key or parameter, or a number of repeats."""
    points = experiment.points
    # What each method can be chosen by.
    sweeps = {method.name: experiment.variants.get(method.name, (method.name, {})) for method in experiment.methods}
    parameters: dict[str, list[str]] = {}
    for key, value in (item for _, values in sweeps.values() for item in values.items()):
        parameters.setdefault(key, []).append(str(value))
    valid = {
        "dataset": [data.name for data in experiment.datasets],
        "method": [*sweeps, *(entry for entry, _ in sweeps.values())],
        "repeats": [str(count + 1) for count in range(experiment.common.repeats)],
    } | {key: [str(point[key]) for point in points] for key in points[0]}
    parameters = {key: values for key, values in parameters.items() if key not in valid}
    valid |= parameters
    asked: dict[str, list[str]] = {}
    for key, _, value in (text.partition("=") for text in only):
        if key not in valid:
            raise SsacError(f"--only: {experiment.name} has no {key!r} to choose from. Use {', '.join(valid)}.")
        with suppress(ValueError):  # 1e-3 is the 0.001 of the tables.
            value = value if value in valid[key] or str(float(value)) not in valid[key] else str(float(value))
        if value not in valid[key]:
            hint = did_you_mean(value, dict.fromkeys(valid[key]))
            raise SsacError(f"--only: {experiment.name} has no {key} {value!r}. {hint}")
        asked.setdefault(key, []).append(value)
    kept = valid | asked
    settings = [
        settings
        for settings, point in zip(experiment.settings, points, strict=True)
        if all(str(value) in kept[key] for key, value in point.items())
    ]
    names = [
        name
        for name, (entry, values) in sweeps.items()
        if {name, entry} & set(kept["method"])
        and all(key in values and str(values[key]) in asked[key] for key in asked.keys() & parameters)
    ]
    if not (settings and names):
        raise SsacError(f"--only: {experiment.name} never runs these settings together.")
    return replace(
        experiment,
        common=experiment.common.model_copy(update={"repeats": max(map(int, kept["repeats"]))}),
        datasets=[data for data in experiment.datasets if data.name in kept["dataset"]],
        methods=[method for method in experiment.methods if method.name in names],
        settings=settings,
    )


def read_fits(folder: Path, experiment: Experiment) -> pd.DataFrame:
    """The folder's scores.csv, with a fit's keys as its index."""
    path, keys = folder / "scores.csv", _keys(experiment.points[0])
    try:
        return _fits(path, keys, experiment.metrics)
    except OSError as error:
        raise SsacError(f"{path}: {error.strerror}. --check names the folder that holds the result folders.") from None
    except (ValueError, KeyError):
        columns = ", ".join([*keys, *experiment.metrics])
        raise SsacError(f"{path} was edited, or is not of this config, which gives {columns}. Run it again.") from None


def check_slice(result: Result, folder: Path, stored: pd.DataFrame, tolerance: float) -> Drift:
    """Compare each fit with the `stored` one, but for timings, and the folder's tables with all the stored fits."""
    metrics = [name for name, metric in result.metrics.items() if not metric.timing]
    new = _fits(StringIO(csv_text(result.scores)), _keys(result.points[0]), metrics)
    old, drift = stored.reindex(new.index)[metrics], Drift()
    drift.faults += [f"{folder}: {name} was not run. {remedy}" for name, remedy in result.not_run.items()]
    drift.faults += [f"{folder}: {f['method']} failed on {f['dataset']}: {f['cause']}" for f in result.failures]
    for metric in metrics:
        for fit, before, now in zip(new.index, old[metric], new[metric], strict=True):
            if np.isnan(before) and np.isnan(now):
                continue
            change = 0 if now == before else abs(now - before)
            drift.cells, drift.largest = drift.cells + 1, np.fmax(drift.largest, change)
            if not round(change, 9) <= tolerance:
                place = ", ".join(f"{key} {value}" for key, value in zip(new.index.names, fit, strict=True))
                drift.faults.append(f"{folder}: {place}: {metric} was {_shown(before)}, is {_shown(now)}")
    drift.faults += _stale_cells(folder, stored)
    if not drift.cells and not drift.faults:
        raise SsacError(f"This part of {result.name} has no score to check. Choose another with --only.")
    return drift


def _keys(swept: Iterable[str]) -> list[str]:
    return [*swept, "dataset", "method", "repeat", "fold"]


def _fits(source: Path | StringIO, keys: list[str], metrics: list[str]) -> pd.DataFrame:
    text = pd.read_csv(source, dtype=str, keep_default_na=False).set_index(keys)
    if not text.index.is_unique:
        raise ValueError("a fit is listed twice")
    return text[metrics].mask(text[metrics] == "").astype(float)


def _stale_cells(folder: Path, stored: pd.DataFrame) -> list[str]:
    """Cells of the tables that are not the mean of their fits."""
    grouped = stored.groupby(stored.index.names[:-2], sort=False)
    means, scales = (
        {(metric, *cell): value for metric in stored for cell, value in frame[metric].items()}
        for frame in (grouped.mean(), stored.abs().groupby(stored.index.names[:-2], sort=False).max())
    )
    first = (stored.columns[0], *stored.index[0][:-4]) if len(stored) else ()
    faults = []
    for path in (folder / name for name in TABLES if name == TABLES[0] or (folder / name).exists()):
        for cell, value in read_cells(path).items():
            key = (*first, *cell) if path.name == TABLES[0] else cell
            mean = means.get(key, np.nan)
            if key[0] in stored and value != mean and not abs(value - mean) <= _DIGITS * scales.get(key, 0):
                faults.append(f"{path}: {', '.join(cell)}: is {value}, but its fits give {_shown(mean)}")
    return faults


def _shown(value: float) -> str:
    return "nothing" if np.isnan(value) else f"{value:.6g}"
