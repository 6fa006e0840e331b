"""Writes AnnData's files. Results go to `obs`, and all else stays as it was."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from scipy import sparse

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.expression import shared_matrix
from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.genes.h5ad_reader import SLASH, AnnDataOrigin, is_current, read_whole, stamp
from ssac.datasets.tables.genes.hdf5 import for_anndata, opened, unpacked
from ssac.datasets.tables.genes.matrix import ANNOTATION
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.renaming import legal_names
from ssac.datasets.tables.table import Table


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

    if stamp(origin.path) != origin.stamp:
        raise TableError(f"{origin.path} has changed since it was read. Run the command again.")
    with unpacked(origin.path) as plain:
        shutil.copyfile(plain, path)
    with opened(path) as file:
        old = None if is_current(file) else read_whole(file)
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
    for j, name in zip(js, legal_names(headers, lambda name: name.replace("/", SLASH) or "_", str), strict=True):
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
