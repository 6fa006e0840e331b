"""Opens an HDF5 file, and reads it as AnnData's or as Cell Ranger's."""

import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.limits import MAX_CELLS, MAX_EXPANSION, TableError
from ssac.datasets.tables.streams import inner_name, read_bytes
from ssac.datasets.tables.table import Dialect, Table
from ssac.datasets.tables.trial import HDF5, try_apart

_MOST_OBJECTS = 100_000
_ANY_EXPANSION_UP_TO = 2**28  # A dense matrix of zeros packs very well.


def read_path(path: Path, dialect: Dialect) -> Table:
    with unpacked(path) as plain, ThreadPoolExecutor(1) as pool:
        trial = pool.submit(try_apart, HDF5, plain)  # It takes less time than these imports.
        import_extra("anndata")
        from ssac.datasets.tables.genes import cell_ranger, h5ad_reader

        trial.result()
        with opened(plain) as file:
            _check(file, plain.stat().st_size)
            if "obs" in file:
                return h5ad_reader.read_groups(file, path, dialect)
            return cell_ranger.read_groups(file, dialect)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    if inner_name(path).name == path.name:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        (plain := Path(folder, "table.h5ad")).write_bytes(read_bytes(path)[0])
        yield plain


@contextmanager
def for_anndata() -> Iterator[None]:
    """Its warnings of old layouts ask nothing of the user, and some of its releases can't write pandas 3's `str`."""
    import pandas as pd

    with (
        warnings.catch_warnings(action="ignore"),
        pd.option_context("future.infer_string", False) if pd.__version__.startswith("3.") else nullcontext(),
        import_extra("anndata").settings.override(allow_write_nullable_strings=True),
    ):
        yield


@contextmanager
def opened(path: Path, mode: str = "r") -> Iterator[Any]:
    """Whatever goes wrong while it is open is taken as damage."""
    import h5py

    try:
        with for_anndata(), h5py.File(path, mode) as file:
            yield file
    except (TableError, MemoryError):
        raise
    except Exception as error:  # h5py and anndata raise errors of every class.
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise TableError(
            f"it is damaged, open in another program, or no AnnData file ({cause!r}). Save it again."
        ) from None


def _check(file: Any, size: int) -> None:
    """No other file is read on this one's word, and no memory is taken on it."""
    import h5py

    waiting, n_seen, n_bytes = [file], 0, 0
    while waiting:
        group = waiting.pop()
        for name in group:
            if (n_seen := n_seen + 1) > _MOST_OBJECTS:
                raise TableError(
                    f"it holds more than the limit of {_MOST_OBJECTS:,} arrays and groups. Save less in it."
                )
            item = None if isinstance(group.get(name, getlink=True), h5py.ExternalLink) else group[name]
            if isinstance(item, h5py.Group):
                waiting.append(item)
            elif item is None or item.is_virtual or item.external:
                raise TableError(f"its part {name!r} lies in another file. Save it again as one file.")
            else:
                n_bytes += (item.size or 0) * item.dtype.itemsize
    if n_bytes > max(_ANY_EXPANSION_UP_TO, MAX_EXPANSION * size):
        raise TableError(
            f"it unpacks to over {MAX_EXPANSION} times its size, which is the limit. Save it uncompressed."
        )


def check_matrix(stored: Any) -> None:
    """Before it is loaded. A sparse matrix is a group."""
    n_values = stored["data"].size if hasattr(stored, "keys") else stored.size
    if n_values > MAX_CELLS:
        raise TableError(
            f"its matrix stores {n_values:,} values, more than the limit of {MAX_CELLS:,}. "
            "Save it as a sparse matrix, or with fewer cells or genes."
        )
