"""Measures FewLabelClusterer, the default method of `ssac group`, and writes the figures and their page."""

import warnings
from pathlib import Path

import click
import pandas as pd
from joblib import Parallel, delayed

from scripts.groups import studies
from scripts.groups.page import page
from scripts.groups.tables import COUNTED, SET_ASIDE, TUNED_ON, load
from ssac.core.files import write_bytes
from ssac.reports.grid import csv_text

DRAWS = {"seeds": 12, "pairs": 1, "counts": 1, "planted": 3}
PENGUIN_DRAWS = 30  # Of the seeds and pairs from which the number of groups is chosen.


def run(study: str, name: str) -> pd.DataFrame:
    """One row for each setting: the means of its draws."""
    warnings.filterwarnings("ignore", "Only .* clusters have rows")
    if study == "planted":
        records = pd.DataFrame(studies.planted(DRAWS[study]))
    else:
        n_draws = PENGUIN_DRAWS if (study, name) == ("counts", "penguins") else DRAWS[study]
        records = pd.DataFrame(getattr(studies, study)(load(name), n_draws)).assign(table=name)
        records["tuned on"] = name in TUNED_ON
    draws = records.groupby([key for key in ("table", "tuned on", "setting") if key in records], sort=False)
    return draws.mean().assign(draws=draws.size()).reset_index()


@click.command(help=__doc__)
@click.argument("chosen", nargs=-1, type=click.Choice([*DRAWS, "page"]))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--jobs", default=-1)
def main(chosen: tuple[str, ...], out: Path, jobs: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for study in (study for study in DRAWS if study in chosen or not chosen):
        names = {"planted": [""], "counts": COUNTED}.get(study, [*TUNED_ON, *SET_ASIDE])
        figures = pd.concat(Parallel(jobs)(delayed(run)(study, name) for name in names))
        write_bytes(out / f"{study}.csv", csv_text(figures.round(4)).encode())
    if all((out / f"{study}.csv").exists() for study in DRAWS):
        write_bytes(out / "README.md", page(out).encode())


if __name__ == "__main__":
    main()
