"""What `run` and `reproduce` share: their options, the progress bar and the messages."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ssac.cli._terminal import LOG_SECONDS, printable, say
from ssac.core.errors import SsacError
from ssac.core.wording import some

if TYPE_CHECKING:
    from ssac.experiments.config import Experiment
    from ssac.experiments.runner import Progress, Runner
    from ssac.reports.experiment import Report
    from ssac.reports.result import Result

FOLDER = click.Path(file_okay=False, path_type=Path)
MAX_REMEDIES = 5  # An outage gives one for each data set, which would fill the screen.


def run_options(out: str, vector: str = "pdf") -> Callable[[Any], Any]:
    options = [
        click.option("--data-dir", type=FOLDER, help="Read data from here before any download. [SSAC_DATA]"),
        click.option("--out", type=FOLDER, default=out, show_default=True, help="Where result folders go."),
        click.option("--jobs", type=click.IntRange(1, 1024), help="Worker processes. [default: one per core]"),
        click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
        click.option("--offline", is_flag=True, help="Download nothing."),
        click.option("--fresh", is_flag=True, help="Compute every fit again, cached or not."),
        click.option(
            "--vector",
            type=click.Choice(["pdf,svg", "pdf", "svg", "none"]),
            default=vector,
            show_default=True,
            help="The formats that plots get beside PNG.",
        ),
    ]

    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


@contextmanager
def computed(
    experiments: Sequence["Experiment"],
    data_dir: Path | None,
    jobs: int | None,
    scheduler: str | None,
    offline: bool,
    fresh: bool,
) -> Iterator[tuple["Runner", list["Result"]]]:
    """Fetch the data, run the fits, and say what the user should know of them. The cache is open inside."""
    from joblib import cpu_count

    from ssac.cli._downloads import download_all
    from ssac.datasets.store import Store
    from ssac.experiments.cache import Cache
    from ssac.experiments.publish import positive_classes
    from ssac.experiments.runner import Runner
    from ssac.reports.experiment import warning_lines

    store = Store(data_dir, offline)
    for remark in (remark for experiment in experiments for remark in experiment.remarks):
        say(remark)
    download_all(store, [data.dataset for experiment in experiments for data in experiment.datasets if data.dataset])
    with closing(Cache(fresh)) as cache:
        runner = Runner(experiments, store, cache)
        with _progress() as progress:
            results = runner.run(jobs or cpu_count(), scheduler, progress)
        say(f"{runner.computed:,} fits computed, {runner.cached:,} taken from the cache.")
        if runner.cached and (readers := runner.code(*experiments).file_readers):
            say(f"The cache does not see files that are read by {some(readers)}. If one has changed, pass --fresh.")
        for name, notes in runner.data_notes.items():
            for note in notes:
                say(f"{name}: {note}")
        for line in (line for experiment in experiments for line in positive_classes(runner, experiment)):
            say(line)
        _say_not_run(results)
        for line in dict.fromkeys(line for result in results for line in warning_lines(result)):
            say(line)
        yield runner, results


def run_all(
    experiments: Sequence["Experiment"], regenerate: bool, out: Path, vector: str, **options: Any
) -> tuple[list["Report"], list[str]]:
    """Run and publish every experiment. Also return the names of those whose earlier results had to stay."""
    from ssac.experiments.folder import check_folder
    from ssac.experiments.publish import ScoresAtRisk, make_report, publish
    from ssac.thesis.annotate import annotate

    names = [experiment.name.casefold() for experiment in experiments]
    for name in {name for name in names if names.count(name) > 1}:
        raise SsacError(f"Two configs are named {name!r}, and would share a folder. Change one's `name`.")
    for experiment in experiments:
        check_folder(out / experiment.name)
    reports, kept, vectors = [], [], [] if vector == "none" else vector.split(",")
    with computed(experiments, **options) as (runner, results):
        for experiment, result in zip(experiments, results, strict=True):
            report = make_report(runner, experiment, result)
            reports.append(report := annotate(report, experiment.common.task, experiment.common.compare_with))
            for line in report.failures:
                say(f"{result.name}: {line}")
            try:
                if aside := publish(runner, experiment, report, out, regenerate, vectors):
                    say(f"{result.name}: earlier results of another config or other data are now in {aside}.")
            except ScoresAtRisk as risk:
                say(str(risk))
                kept.append(result.name)
    return reports, kept


def refuse_failures(reports: Sequence["Report"], kept: Sequence[str]) -> None:
    if kept:
        raise SsacError(
            f"Could not regenerate {some(kept)}, so the earlier results stay. Mend what the lines above name and "
            "rerun, or pass another --out to see what did run."
        )
    if failed := sum(failure["fits"] for report in reports for failure in report.result.failures):
        raise SsacError(f"{failed:,} fits failed; failures.csv gives each cause. The others are in the tables.")


def _say_not_run(results: Sequence["Result"]) -> None:
    """Each name once, with the first few remedies."""
    by_remedy: dict[str, dict[str, None]] = {}
    for result in results:
        for name, remedy in result.not_run.items():
            by_remedy.setdefault(remedy, {})[name] = None
    gaps = list(by_remedy.items())
    for remedy, names in gaps[:MAX_REMEDIES]:
        say(f"Not run: {', '.join(names)}. {remedy}")
    if others := [name for _, names in gaps[MAX_REMEDIES:] for name in names]:
        say(f"Not run either: {', '.join(others)}.")


@contextmanager
def _progress() -> Iterator["Progress"]:
    """A bar on a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(dataset: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > LOG_SECONDS:
                last = time.monotonic()
                say(f"{done:,} of {total:,} fits ({dataset})")

        yield log
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), text
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Finding the data", total=None)
        yield lambda name, done, total: bar.update(task, description=printable(name), completed=done, total=total)
