"""Measures attribute modules beside WGCNA's, and rewrites results/modules: `python -m scripts.modules`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from scripts.modules.page import page
from scripts.modules.tables import GENE_SETS, Planted, family, gene_set, halves, log_intensities, most_variable
from scripts.modules.wgcna import cached_wgcna, log_counts, min_module_size
from ssac import AttributeClusterer

N_GENES, MIN_GENE_MODULE = 2000, 20
WHOLE_SETS = ("alon", "khan", "golub")  # The larger sets take WGCNA minutes for each half.
SPLITS = (2, 3, 4, 5)  # The design was chosen on others.
Rows = Iterator[dict[str, Any]]


def ours(X: np.ndarray) -> np.ndarray:
    return AttributeClusterer().fit(X).labels_


def recipe(table: Planted) -> dict[str, Any]:
    return {"rows": table.n_rows, "columns": table.n_columns, "kind": table.kind, "seed": table.seed}


def planted(tables: list[Planted], cache: Path) -> Rows:
    for table in tables:
        X, truth = table.draw()
        logged = log_counts(X) if table.kind == "counts" else X
        correlations = ("pearson", "bicor") if table.kind == "outliers" else ("pearson",)
        tries = [cached_wgcna(logged, min_module_size(table.n_columns), cache, name) for name in correlations]
        found = {"ssac": ours(X), "wgcna": max(tries, key=partial(adjusted_rand_score, truth))}
        row = recipe(table) | {"modules": truth.max() + 1, "noise": np.mean(truth < 0)}
        for name, labels in found.items():
            row |= {f"{name}_ari": adjusted_rand_score(truth, labels), f"{name}_modules": labels.max() + 1}
        yield row


def pure_noise(tables: list[Planted]) -> Rows:
    for table in tables:
        labels = ours(table._replace(pure_noise=True).draw()[0])
        yield recipe(table) | {"modules": labels.max() + 1, "in_none": np.mean(labels < 0)}


def split_halves(data: Path, cache: Path, whole: bool) -> Rows:
    """ssac gets a whole set as it is published. All other tables are logged first."""
    for name in WHOLE_SETS if whole else GENE_SETS:
        X = gene_set(name, data)
        logged = log_intensities(X)
        if not whole:
            X = logged = most_variable(logged, N_GENES)
        for seed in SPLITS:
            theirs = (cached_wgcna(part, MIN_GENE_MODULE, cache) for part in halves(logged, seed))
            found = {"ssac": map(ours, halves(X, seed)), "wgcna": theirs}
            for method, both in ((method, np.array(list(both))) for method, both in found.items()):
                yield {
                    "dataset": name,
                    "seed": seed,
                    "method": method,
                    "ari": adjusted_rand_score(*both),
                    "modules": np.mean(both.max(axis=1) + 1),
                    "assigned": np.mean(both >= 0),
                    "largest": np.mean([np.bincount(labels + 1, minlength=2)[1:].max() for labels in both])
                    / X.shape[1],
                }


@click.command()
@click.option("--data-dir", type=Path, envvar="SSAC_DATA", required=True)
@click.option("--out", type=Path, default="results/modules")
@click.option("--cache", type=Path, default="out/wgcna", help="WGCNA's answers are kept here.")
@click.option("--seed", "seeds", type=int, multiple=True, default=[1], help="The design was chosen on seed 0.")
@click.option("--widest/--no-widest", default=True, help="Include 20,000 planted columns, which take WGCNA minutes.")
def main(data_dir: Path, out: Path, cache: Path, seeds: tuple[int, ...], widest: bool) -> None:
    studies = {
        "planted": planted([table for seed in seeds for table in family(seed, widest)], cache),
        "noise": pure_noise([table for seed in seeds for table in family(seed)]),
        "halves": split_halves(data_dir, cache, whole=False),
        "whole": split_halves(data_dir, cache, whole=True),
    }
    frames = {name: pd.DataFrame(rows).round(4) for name, rows in studies.items()}
    out.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(out / f"{name}.csv", index=False)
    (out / "README.md").write_text(page(**frames), encoding="utf-8")


if __name__ == "__main__":
    main()
