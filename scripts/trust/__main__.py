"""Measures how far FewLabelClassifier's confidence, audits, suspect labels and novel rows can be trusted."""

import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from scripts.trust import studies
from scripts.trust.trials import SET_ASIDE, TUNED_ON, load
from ssac.core.files import atomic_path
from ssac.reports.grid import csv_text

STUDIES = ("answers", "audits", "suspects")
_SERVE = """
import pickle, sys
from ssac import FewLabelClassifier
while sys.stdin.buffer.peek(1):
    X, y = pickle.load(sys.stdin.buffer)
    pickle.dump(FewLabelClassifier().fit(X, y).label_distributions_, sys.stdout.buffer)
    sys.stdout.flush()
"""


@contextmanager
def release_in(folder: Path | None) -> Iterator[studies.Earlier | None]:
    """Fits with the ssac in another folder, which needs a process of its own."""
    if not folder:
        yield None
        return
    options = {
        "cwd": folder,
        "env": os.environ | {"PYTHONPATH": "."},
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
    }
    with subprocess.Popen([sys.executable, "-c", _SERVE], **options) as child:

        def fit(X: Any, y: np.ndarray) -> np.ndarray:
            pickle.dump((X, y), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        yield fit


def run(study: str, name: str, n_draws: int, earlier: Path | None) -> pd.DataFrame:
    """One row for each setting: the means of its draws."""
    warnings.filterwarnings("ignore", module="sklearn|cleanlab")  # Of classes with fewer labels than folds.
    with release_in(earlier if study == "answers" else None) as fit:
        options = [fit] * (study == "answers")
        draws = pd.DataFrame(getattr(studies, study)(name, load(name), n_draws, *options)).groupby(
            "setting", sort=False
        )
    means = draws.mean().assign(draws=draws.size()).reset_index()
    return pd.concat([pd.DataFrame({"table": name, "tuned on": name in TUNED_ON}, means.index), means], axis=1)


@click.command(help=__doc__)
@click.argument("chosen", nargs=-1, type=click.Choice(STUDIES))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--table", "names", multiple=True, help="Only these tables.")
@click.option("--draws", default=12, show_default=True)
@click.option(
    "--earlier", type=click.Path(exists=True, path_type=Path), help="The source of a release to compare with."
)
@click.option("--jobs", default=-1)
def main(
    chosen: tuple[str, ...], out: Path, names: tuple[str, ...], draws: int, earlier: Path | None, jobs: int
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for study in chosen or STUDIES:
        tables = Parallel(jobs)(delayed(run)(study, name, draws, earlier) for name in names or [*TUNED_ON, *SET_ASIDE])
        with atomic_path(out / f"{study}.csv") as scratch:
            scratch.write_text(csv_text((figures := pd.concat(tables)).round(4)), encoding="utf-8")
        click.echo(figures.groupby("setting", sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
