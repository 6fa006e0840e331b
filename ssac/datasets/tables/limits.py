"""The sizes past which a file is refused, before it can use up the memory."""

from ssac.core.errors import SsacError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 500_000
MAX_CELLS = 250_000_000
MAX_BYTES = 2 * 2**30
MAX_EXPANSION = 200
ANY_EXPANSION_UP_TO = 32 * 2**20


class TableError(SsacError):
    """A fault inside a file. `read_table` and `write_table` put the file's name in front."""


def check_shape(n_rows: int, n_columns: int, n_cells: int | None = None) -> None:
    sizes = {
        "rows": (n_rows, MAX_ROWS),
        "columns": (n_columns, MAX_COLUMNS),
        "cells": (n_rows * n_columns if n_cells is None else n_cells, MAX_CELLS),
    }
    for unit, (size, limit) in sizes.items():
        if size > limit:
            raise TableError(f"{size:,} {unit} are more than the limit of {limit:,}. Split the table.")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise TableError(f"it holds more than the limit of {MAX_BYTES // 2**30} GB. Split the table.")
    if unpacked > max(ANY_EXPANSION_UP_TO, MAX_EXPANSION * packed):
        raise TableError(
            f"it unpacks to over {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, save it as an uncompressed CSV file."
        )
