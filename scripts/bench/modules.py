"""Attribute modules"""

import shutil
from functools import partial

import numpy as np

from scripts.bench.harness import Growth, Job, Race
from scripts.modules.tables import WIDEST, Planted
from scripts.modules.wgcna import min_module_size, wgcna
from ssac import AttributeClusterer


def fitting(n_rows: int, n_columns: int) -> Job:
    return partial(AttributeClusterer().fit, Planted(n_rows, n_columns, "reals", 1).draw()[0])


def against_wgcna(n_rows: int, n_columns: int) -> dict[str, Job]:
    X = Planted(n_rows, n_columns, "reals", 1).draw()[0]
    wgcna(np.ascontiguousarray(X[:, :20]), 3)  # R starts, and loads the package, before the clock does.
    return {"ssac": fitting(n_rows, n_columns), "WGCNA": partial(wgcna, X, min_module_size(n_columns))}


def races() -> list[Race]:
    return [
        Race("AttributeClusterer.fit", f"{n} x {p:,} genes", partial(against_wgcna, n, p), target=10)
        for n, p in ([(100, 2000), WIDEST] if shutil.which("Rscript") else [])
    ]


def growths() -> list[Growth]:
    return [
        Growth("AttributeClusterer.fit", "2,000 to 20,000 genes of 100", lambda scale: fitting(100, 2000 * scale)),
        Growth("AttributeClusterer.fit", "100,000 to 1,000,000 rows of 50", lambda scale: fitting(100_000 * scale, 50)),
    ]
