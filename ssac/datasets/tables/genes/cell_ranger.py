"""Reads the matrices of 10x Genomics' Cell Ranger: three files side by side, or one HDF5 file."""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ssac.core.wording import some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.genes.matrix import gene_table
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.streams import read_bytes, to_utf8
from ssac.datasets.tables.table import Dialect, Table

MATRIX = re.compile(r"(?i)(?!\.)(.*?)(?:matrix|counts)?\.mtx(?:\.gz|\.bz2|\.xz|\.zip)?")
"""GEO puts a prefix such as `GSM123_liver_` before each of the three names."""
_EXPRESSION = "Gene Expression"
_SHORTEST_ENTRY = len("1 1\n")


def matrices_in(folder: Path) -> list[Path]:
    """A folder that has any is Cell Ranger's, and no folder of texts."""
    return sorted(path for path in folder.iterdir() if MATRIX.fullmatch(path.name))


def own_files(path: Path) -> list[Path]:
    """The files that are read for a matrix or its folder. Any other path has none."""
    matrices = matrices_in(path) if path.is_dir() else [path] * bool(MATRIX.fullmatch(path.name) and path.exists())
    return [file for matrix in matrices for file in (matrix, *_beside(matrix, "barcodes|features|genes"))]


def read_path(path: Path, dialect: Dialect) -> Table:
    if path.is_dir():
        path, *others = matrices_in(path)
        if others:
            names = some([matrix.name for matrix in (path, *others)], 3)
            raise TableError(f"it holds several matrices ({names}). Name one of those files, or several to stack them.")
    counts = _read_counts(path)
    barcodes, features = _read_names(path, "barcodes", dialect), _read_names(path, "features|genes", dialect)
    # Some who deposit a matrix put a header on its names, or the cells in its rows.
    shapes = [(len(features) - a, len(barcodes) - b) for a in (0, 1) for b in (0, 1)]
    if counts.shape not in shapes and counts.shape[::-1] not in shapes:
        raise TableError(
            f"{path.name} is {counts.shape[0]:,} by {counts.shape[1]:,}, but the files beside it name "
            f"{len(features):,} genes and {len(barcodes):,} barcodes. Take all three from one run."
        )
    counts = counts.T if counts.shape in shapes else counts
    barcodes, features = barcodes[len(barcodes) - counts.shape[0] :], features[len(features) - counts.shape[1] :]
    symbols = [(row[1] if row[1:] else "") or row[0] for row in features]
    types = [row[2] if row[2:] else _EXPRESSION for row in features]
    ids = [row[0] for row in features]
    return _table([row[0] for row in barcodes], ids, symbols, types, counts, replace(dialect, extension=".mtx"))


def _beside(matrix: Path, names: str) -> list[Path]:
    prefix = MATRIX.sub(r"\1", matrix.name)
    pattern = re.compile(rf"(?i){re.escape(prefix)}[_.-]?(?:{names})\.(?:tsv|txt)(?:\.gz|\.bz2|\.xz|\.zip)?")
    return sorted(path for path in matrix.parent.iterdir() if pattern.fullmatch(path.name))


def _read_names(matrix: Path, names: str, dialect: Dialect) -> list[list[str]]:
    if not (found := _beside(matrix, names)):
        wanted = " or ".join(MATRIX.sub(r"\1", matrix.name) + f"{name}.tsv" for name in names.split("|"))
        raise TableError(f"a Matrix Market file is read as Cell Ranger's, which needs {wanted} beside it. Add that.")
    try:
        data, _ = to_utf8(read_bytes(found[0])[0], dialect.encoding)
    except TableError as error:
        raise TableError(f"{found[0].name}: {error}") from None
    check_shape(data.count(b"\n"), 1)
    return [[cell.strip(' "') for cell in line.split("\t")] for line in data.decode().splitlines() if line.strip()]


def _read_counts(path: Path) -> Any:
    from scipy import io as scipy_io

    try:
        data = read_bytes(path)[0].removeprefix(b"\xef\xbb\xbf")
        if b"\0" in data or not data.endswith(b"\n"):  # SciPy's parser would run past the end of such a line.
            data = data.replace(b"\0", b"?") + b"\n"
        n_genes, n_cells, n_values, *_ = scipy_io.mminfo(io.BytesIO(data))
        check_shape(max(n_genes, n_cells), min(n_genes, n_cells), n_values)
        if n_values * _SHORTEST_ENTRY > 2 * len(data):
            raise ValueError("it is cut short")
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Either sparse class will do.
            counts = scipy_io.mmread(io.BytesIO(data))
    except TableError as error:
        raise TableError(f"{path.name}: {error}") from None
    except (ValueError, OverflowError, RuntimeError) as error:
        raise TableError(f"{path.name} is damaged ({str(error)[:100]!r}). Copy it again.") from None
    if counts.dtype.kind == "i" and hasattr(counts, "nnz") and abs(counts.data).max(initial=0) < 2**31:
        counts.data = counts.data.astype("int32")
    return counts


def read_groups(file: Any, dialect: Dialect) -> Table:
    """From an open HDF5 file. From version 3 on it has the group `matrix`, and before that one for each genome."""
    from scipy import sparse

    groups = [group for group in file.values() if hasattr(group, "keys") and {"barcodes", "indptr"} <= set(group)]
    if len(groups) != 1:
        held = "a matrix for each of several genomes" if groups else "neither AnnData nor a matrix of Cell Ranger"
        raise TableError(f"it is an HDF5 file with {held}. Save it as .h5ad.")
    (group,) = groups
    n_genes, n_cells = map(int, group["shape"][:])
    check_shape(n_cells, n_genes, group["data"].size)
    counts = sparse.csr_array(tuple(group[name][:] for name in ("data", "indices", "indptr")), (n_cells, n_genes))
    symbols = _strings(group["features/name" if "features" in group else "gene_names"])
    types = _strings(group["features/feature_type"]) if "features" in group else [_EXPRESSION] * len(symbols)
    ids = _strings(found) if (found := group.get("features/id", group.get("genes"))) else symbols
    return _table(_strings(group["barcodes"]), ids, symbols, types, counts, replace(dialect, extension=".h5"))


def _strings(dataset: Any) -> list[str]:
    return [name.decode() for name in dataset[:]]


def _table(
    barcodes: list[str], ids: list[str], symbols: list[str], types: Sequence[str], counts: Any, dialect: Dialect
) -> Table:
    """Antibodies and CRISPR guides are counted on other scales than genes, and may give away a cell's group."""
    table = gene_table(Column.of("barcode", barcodes), [], symbols, counts, dialect)
    if ids != symbols and len(ids) == len(symbols):
        table = replace(table, annotations=(Column.of("gene_id", ids),))
    if _EXPRESSION not in types:
        return table
    features = zip(table.columns[1:], types, strict=True)
    columns = [column if kind == _EXPRESSION else column.marked(unused=kind) for column, kind in features]
    return replace(table, columns=[table.columns[0], *columns])
