"""Reads and writes AnnData's files. Results go to `obs`, and all else stays as it was."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from ssac.core.errors import did_you_mean
from ssac.core.wording import some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.expression import shared_matrix
from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.genes.hdf5 import check_matrix, for_anndata, opened, unpacked
from ssac.datasets.tables.genes.matrix import ANNOTATION, gene_table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.renaming import legal_names, restored_name
from ssac.datasets.tables.table import Dialect, Table

_SLASH = "\u2215"  # HDF5 takes the usual slash for a path, and a class such as CD4+/CD25 holds one.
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
    if _is_current(file):
        obs, var = read_elem(file["obs"]), read_elem(file["raw/var" if layer == "raw" else "var"])
        matrix = read_elem(stored[layer])
    else:
        whole = _read_whole(file)
        obs, var = whole.obs, (whole.raw if layer == "raw" else whole).var
        matrix = whole.raw.X if layer == "raw" else whole.X if layer == "X" else whole.layers[layer]
    check_shape(len(obs), obs.shape[1] + 1)
    name = obs.index.name if obs.index.name and obs.index.name not in obs else "cell" + "_" * ("cell" in obs)
    annotations = [_annotation(obs.iloc[:, place], place) for place in range(obs.shape[1])]
    ids = Column.of(str(name), obs.index.astype(str).tolist())
    dialect = replace(dialect, extension=".h5ad")
    table = gene_table(ids, annotations, var.index.astype(str).tolist(), matrix, dialect, guesses)
    origin = AnnDataOrigin(path, _stamp(path), obs, layer, list(table.columns))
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


def _is_current(file: Any) -> bool:
    return bool(file.attrs.get("encoding-type") == "anndata")


def _read_whole(file: Any) -> Any:
    return import_extra("anndata").read_h5ad(file.filename)


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _annotation(values: pd.Series, place: int) -> Column:
    name = restored_name(str(values.name), str(values.name).replace(_SLASH, "/"))
    if not isinstance(values.dtype, pd.CategoricalDtype):
        column = replace(Column.of(name, values), place=place)
        return replace(column, gaps=_NO_VALUE) if column.is_text else column
    levels = Column.of(name, values.cat.categories.to_numpy()).spelt().to_pylist()
    cells = Column.of(name, np.array([*levels, ""], object)[values.cat.codes]).cells
    declared = tuple(dict.fromkeys(filter(None, map(str.strip, levels))))
    return Column(name, cells, "nominal", declared, place=place, gaps=_NO_VALUE)


def write_path(table: Table, path: Path, extension: str, in_place: bool) -> None:
    anndata = import_extra("anndata")
    if not table.has_genes:
        raise TableError(".h5ad is written only from a file of cells or samples by genes. End the name in .csv.")
    origin = table.origin if isinstance(table.origin, AnnDataOrigin) else None
    with for_anndata():
        if origin:
            _write_edited(table, origin, path)
            return
        genes = [j for j, column in enumerate(table.columns) if column.is_gene]
        var = pd.DataFrame(index=pd.Index([table.names[j] for j in genes], dtype=object))
        matrix = _matrix(table, genes)
        anndata.AnnData(matrix, _obs(table, None), var).write_h5ad(path)


def _matrix(table: Table, genes: list[int]) -> Any:
    matrix = replace(table, gaps=()).numbers(genes)
    return sparse.csr_matrix(matrix) if sparse.issparse(matrix) else matrix


def _write_edited(table: Table, origin: AnnDataOrigin, path: Path) -> None:
    """A copy of the file, in which `obs` is replaced, and the matrix too if its gaps were filled."""
    from anndata.io import write_elem

    if _stamp(origin.path) != origin.stamp:
        raise TableError(f"{origin.path} has changed since it was read. Run the command again.")
    with unpacked(origin.path) as plain:
        shutil.copyfile(plain, path)
    with opened(path) as file:
        old = None if _is_current(file) else _read_whole(file)
    if old is not None:
        old.write_h5ad(path)
    parts = {"obs": _obs(table, origin)}
    genes = [j for j, column in enumerate(table.columns) if column.is_gene]
    if not shared_matrix([table.columns[j] for j in genes]) and _has_fills(table, genes, origin):
        parts[{"X": "X", "raw": "raw/X"}.get(origin.layer, f"layers/{origin.layer}")] = _matrix(table, genes)
    with opened(path, "r+") as file:
        for key, content in parts.items():
            del file[key]
            group, _, name = key.rpartition("/")
            write_elem(file[group or "/"], name, content)


def _has_fills(table: Table, genes: list[int], origin: AnnDataOrigin) -> bool:
    as_read = {id(column.cells) for column in origin.columns}
    return any(id(table.columns[j].cells) not in as_read for j in genes)


def _obs(table: Table, origin: AnnDataOrigin | None) -> pd.DataFrame:
    """A column that ssac did not change is the file's own."""
    js = [j for j, column in enumerate(table.columns) if not column.is_gene and (column.is_written or column.unused)]
    ids = next(j for j in js if table.columns[j].kind == "identifier" and table.columns[j].place is None)
    index = origin.obs.index if origin else pd.Index(table.spelt(ids).to_pylist(), object, name=table.names[ids])
    js.remove(ids)
    headers = [table.columns[j].header.removesuffix(f" ({ANNOTATION})") for j in js]
    columns = {}
    for j, name in zip(js, legal_names(headers, lambda name: name.replace("/", _SLASH) or "_", str), strict=True):
        column, before = table.columns[j], None
        if origin and column.place is not None:
            before = origin.obs.iloc[:, column.place].array
            if column.cells is origin.columns[column.place + 1].cells:
                columns[name] = before
                continue
        columns[name] = _values(column, before)
    return pd.DataFrame(columns, index=index)


def _values(column: Column, before: Any) -> Any:
    """Words are categorical, as scanpy's plots want them. Old categories keep their order, and so their colours."""
    if column.is_number:
        return column.cells.cast(pa.float64() if column.cells.null_count else column.cells.type).to_numpy()
    if pa.types.is_boolean(column.cells.type):
        return pd.array(column.cells.to_pylist(), "boolean")
    cells = column.spelt().to_pylist()
    old = before.categories if isinstance(before, pd.Categorical) else pd.Index([])
    spelt = Column.of("", old.to_numpy()).spelt().to_pylist()
    new = sorted(set(cells) - {*spelt, ""})
    codes = pd.Index([*spelt, *new]).get_indexer(cells)
    categories = pd.Index([*spelt, *new], object) if new or not len(old) else old
    return pd.Categorical.from_codes(codes, categories, getattr(before, "ordered", False))
