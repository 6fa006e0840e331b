"""Files of genes, SPSS and Stata"""

import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import pyreadstat
from scipy import io, sparse

from scripts.bench.harness import Growth, Job, Race
from ssac.datasets.source import Source
from ssac.datasets.tables import column_kinds, read_table, write_table
from ssac.datasets.tables.genes.hdf5 import for_anndata

N_GENES, GENES_A_CELL = 30_000, 1000


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _matrix(path: Path) -> Any:
    table = Source(path).read()
    return table.numbers([j for j, kind in enumerate(column_kinds(table)) if kind == "numeric"])


def _counts(n_cells: int) -> Any:
    genes = np.random.default_rng(0).integers(N_GENES, size=n_cells * GENES_A_CELL, dtype=np.int32)
    counts = sparse.csr_matrix((np.ones(len(genes), "f4"), genes, np.arange(n_cells + 1) * GENES_A_CELL))
    counts.sum_duplicates()
    return counts


def _h5ad(n_cells: int) -> dict[str, Job]:
    with for_anndata():
        anndata.AnnData(_counts(n_cells)).write_h5ad(path := Path(_folder().name) / f"cells{n_cells}.h5ad")
    return {"ssac": partial(_matrix, path), "anndata": lambda: anndata.read_h5ad(path).X.astype(float)}


def _ten_x(n_cells: int) -> dict[str, Job]:
    (folder := Path(_folder().name) / "run").mkdir(exist_ok=True)
    io.mmwrite(folder / "matrix.mtx", _counts(n_cells).T.astype(int))
    (folder / "genes.tsv").write_text("".join(f"E{j}\tG{j}\n" for j in range(N_GENES)))
    (folder / "barcodes.tsv").write_text("".join(f"C{row}\n" for row in range(n_cells)))

    def peer() -> Any:
        names = [pd.read_csv(folder / name, sep="\t", header=None) for name in ("genes.tsv", "barcodes.tsv")]
        return names, anndata.io.read_mtx(folder / "matrix.mtx", "float64").X.T.tocsr()

    return {"ssac": partial(_matrix, folder), "anndata": peer}


def _gct(n_samples: int) -> dict[str, Job]:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, n_samples)).round(4)).add_prefix("S")
    frame.insert(0, "Description", "na")
    path = Path(_folder().name) / "genes.gct"
    path.write_text(f"#1.2\n20000\t{n_samples}\n" + frame.rename("G{}".format).to_csv(sep="\t", index_label="Name"))

    def peer(engine: Any) -> Any:
        return pd.read_csv(path, sep="\t", header=2, engine=engine).iloc[:, 2:].to_numpy(float).T

    return {"ssac": partial(_matrix, path), "pandas": partial(peer, "c"), "pandas (pyarrow)": partial(peer, "pyarrow")}


def _survey(extension: str, writes: bool) -> dict[str, Job]:
    """Half of the variables are labelled answers."""
    rng, path = np.random.default_rng(0), Path(_folder().name) / f"survey.{extension}"
    frame = pd.DataFrame(np.hstack([rng.integers(1, 6, (100_000, 25)), rng.normal(size=(100_000, 25))])).add_prefix("v")
    labels = {name: {code: f"answer {code}" for code in range(1, 6)} for name in frame.columns[:25]}
    read, write = (getattr(pyreadstat, f"{verb}_{extension}") for verb in ("read", "write"))
    packing = {"row_compress": True} if extension == "sav" else {}  # As SPSS and ssac write it.
    write(frame, str(path), variable_value_labels=labels, **packing)
    if writes:
        table, out = read_table(path), path.with_stem("out")
        jobs: dict[str, Job] = {
            "ssac": partial(write_table, table, out),
            "pyreadstat": partial(write, frame, str(out), variable_value_labels=labels, **packing),
            "pandas": partial(frame.to_stata, out, write_index=False, version=118, value_labels=labels),
        }
    else:
        jobs = {
            "ssac": partial(_matrix, path),
            "pyreadstat": lambda: _floats(read(str(path), apply_value_formats=True)[0]),
            "pandas": lambda: _floats(pd.read_stata(path)),
        }
    return {name: job for name, job in jobs.items() if name != "pandas" or extension == "dta"}


def _floats(frame: pd.DataFrame) -> Any:
    return frame.select_dtypes("number").to_numpy(float)


def races() -> list[Race]:
    read = "read, find kinds, make the matrix"
    return [
        Race(read, ".h5ad, 50,000 cells x 30,000 genes, 3% filled", partial(_h5ad, 50_000)),
        Race(read, "10x folder, 10,000 cells x 30,000 genes", partial(_ten_x, 10_000)),
        Race(read, "GCT, 200 samples x 20,000 genes", partial(_gct, 200)),
        Race(read, "SPSS, 100,000 x 50", partial(_survey, "sav", False)),
        Race(read, "Stata, 100,000 x 50", partial(_survey, "dta", False)),
        Race("write with labels", "SPSS, 100,000 x 50", partial(_survey, "sav", True)),
        Race("write with labels", "Stata, 100,000 x 50", partial(_survey, "dta", True)),
    ]


def growths() -> list[Growth]:
    return [Growth("read .h5ad", "5,000 to 50,000 cells x 30,000 genes", lambda scale: _h5ad(5000 * scale)["ssac"])]
