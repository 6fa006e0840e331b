"""Reads AnnData's files: one matrix, with `obs` and `var`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.errors import did_you_mean
from ssac.core.wording import some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.genes.hdf5 import check_matrix
from ssac.datasets.tables.genes.matrix import gene_table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.renaming import restored_name
from ssac.datasets.tables.table import Dialect, Table

SLASH = "\u2215"  # HDF5 takes the usual slash for a path, and a class such as CD4+/CD25 holds one.
_NO_VALUE = ("nan",)  # What pandas' `astype(str)` leaves of a gap.


@dataclass(frozen=True)
class AnnDataOrigin:
    path: Path
    stamp: tuple[int, int]
    obs: pd.DataFrame
    layer: str
    columns: list[Column]
    """As they were read."""


def read_groups(file: Any, path: Path, dialect: Dialect) -> Table:
    """Only the one matrix is loaded, unless the file is older than anndata 0.8."""
    from anndata.io import read_elem

    stored = {"X": file.get("X"), "raw": file.get("raw/X", file.get("raw.X")), **dict(file.get("layers", {}))}
    stored = {name: part for name, part in stored.items() if hasattr(part, "keys") or getattr(part, "shape", None)}
    layer, guesses = _choose(list(stored), dialect.layer)
    check_matrix(stored[layer])
    if is_current(file):
        obs, var = read_elem(file["obs"]), read_elem(file["raw/var" if layer == "raw" else "var"])
        matrix = read_elem(stored[layer])
    else:
        whole = read_whole(file)
        obs, var = whole.obs, (whole.raw if layer == "raw" else whole).var
        matrix = whole.raw.X if layer == "raw" else whole.X if layer == "X" else whole.layers[layer]
    check_shape(len(obs), obs.shape[1] + 1)
    name = obs.index.name if obs.index.name and obs.index.name not in obs else "cell" + "_" * ("cell" in obs)
    annotations = [_annotation(obs.iloc[:, place], place) for place in range(obs.shape[1])]
    ids = Column.of(str(name), obs.index.astype(str).tolist())
    dialect = replace(dialect, extension=".h5ad")
    table = gene_table(ids, annotations, var.index.astype(str).tolist(), matrix, dialect, guesses)
    origin = AnnDataOrigin(path, stamp(path), obs, layer, list(table.columns))
    fields = tuple(_annotation(var.iloc[:, place], place) for place in range(var.shape[1]))
    return replace(table, origin=origin, annotations=fields)


def _choose(layers: list[str], wanted: str | None) -> tuple[str, list[Guess]]:
    if not layers:
        raise TableError("it holds no matrix. Save it with X.")
    if wanted:
        if wanted not in layers:
            raise TableError(f"it has no layer {wanted!r}. {did_you_mean(wanted, layers)}")
        return wanted, []
    first, *others = layers
    if first != "X" and others:
        raise TableError(f"it has no X, but {some(list(map(repr, layers)))}. Choose one with --layer.")
    return first, [Guess(f"the values are those of X, and not of {some(others)}", "--layer NAME")] * bool(others)


def is_current(file: Any) -> bool:
    return bool(file.attrs.get("encoding-type") == "anndata")


def read_whole(file: Any) -> Any:
    return import_extra("anndata").read_h5ad(file.filename)


def stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _annotation(values: pd.Series, place: int) -> Column:
    name = restored_name(str(values.name), str(values.name).replace(SLASH, "/"))
    if not isinstance(values.dtype, pd.CategoricalDtype):
        column = replace(Column.of(name, values), place=place)
        return replace(column, gaps=_NO_VALUE) if column.is_text else column
    levels = Column.of(name, values.cat.categories.to_numpy()).spelt().to_pylist()
    cells = Column.of(name, np.array([*levels, ""], object)[values.cat.codes]).cells
    declared = tuple(dict.fromkeys(filter(None, map(str.strip, levels))))
    return Column(name, cells, "nominal", declared, place=place, gaps=_NO_VALUE)
