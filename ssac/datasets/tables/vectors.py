"""Lists of numbers in cells, as Arrow holds them or as people print them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import counted
from ssac.datasets.tables.limits import MAX_CELLS
from ssac.datasets.tables.numbers import parse_numbers

_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
# What NumPy, PyTorch and R print around the numbers: array([np.float32(0.5)], dtype=float32).
_WRAPPING = r"(?:\b(?:np|numpy)\.\w+|^array|^tensor|^c)\(|\b(?:dtype|device|grad_fn)=[^,)]*|\bshape=\([^)]*\)|\)"
_COMMA_NUMBER = r"[+-]?\d+(?:,\d+)?(?:[eE][+-]?\d+)?"
_WITH_DECIMAL_COMMAS = rf"^{_COMMA_NUMBER}(?:[;\s]+{_COMMA_NUMBER})+$"
_BATCH_ROWS = 2048


class Lists(NamedTuple):
    values: Floats
    """Every list's numbers, end to end."""
    lengths: Ints
    """0 at a gap."""
    unread: Bools
    """Which of `values` are neither a finite number nor a gap."""

    @property
    def width(self) -> int:
        """The commonest length, and of two such the one that comes first."""
        lengths = self.lengths[self.lengths > 0]
        return int(lengths[np.bincount(lengths)[lengths].argmax()]) if len(lengths) else 0


def is_number_list(cell_type: pa.DataType) -> bool:
    return isinstance(cell_type, _LIST_TYPES) and (
        pa.types.is_floating(cell_type.value_type) or pa.types.is_integer(cell_type.value_type)
    )


def parse_lists(cells: pa.ChunkedArray) -> Lists:
    """`cells` are lists of numbers, or text with no outer spaces."""
    lists = cells if is_number_list(cells.type) else _split(cells)
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy().astype(np.int64)
    values, unread = parse_numbers(pc.list_flatten(lists), ".")
    if (lengths == 1).any():  # A lone NA stands for the whole list.
        firsts = np.cumsum(lengths) - lengths
        lone = np.flatnonzero(lengths == 1)
        lone = lone[np.isnan(values[firsts[lone]]) & ~unread[firsts[lone]]]
        values, unread, lengths[lone] = np.delete(values, firsts[lone]), np.delete(unread, firsts[lone]), 0
    return Lists(values, lengths, unread)


def _split(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pc.any(pc.match_substring(cells, "(")).as_py():
        cells = pc.replace_substring_regex(cells, _WRAPPING, "")
    if pc.any(pc.match_substring_regex(cells, r"^\W*[\"']")).as_py():
        cells = pc.replace_substring_regex(cells, "[\"']", "")
    cells = pc.ascii_trim(cells, "[]{}(),; \t\r\n")
    if pc.any(has_decimal_commas := pc.match_substring_regex(cells, _WITH_DECIMAL_COMMAS)).as_py():
        cells = pc.if_else(has_decimal_commas, pc.replace_substring(cells, ",", "."), cells)
    cells = pc.replace_substring(pc.replace_substring(cells, ",", " "), ";", " ")
    return pc.ascii_split_whitespace(cells)


def to_matrix(cells: pa.ChunkedArray, place: Callable[[int], str]) -> Floats:
    """A row for each list, and NaN at a gap. `place` says where a row is, for the message about a bad one."""
    starts = range(0, len(cells) or 1, _BATCH_ROWS)  # Text that is cut up takes several times its own memory.
    lists = Lists(*map(np.concatenate, zip(*(parse_lists(cells.slice(s, _BATCH_ROWS)) for s in starts), strict=True)))
    if lists.unread.any():
        row = int(np.cumsum(lists.lengths).searchsorted(lists.unread.argmax(), side="right"))
        raise SsacError(f"{place(row)}: {_fault(cells.slice(row, 1))}")
    is_filled, width = lists.lengths > 0, lists.width
    if len(odd := np.flatnonzero(is_filled & (lists.lengths != width))):
        raise SsacError(
            f"{place(int(odd[0]))}: it has {counted(lists.lengths[odd[0]], 'number')}, and other rows have {width:,}. "
            "Mend it, or leave the column out with --ignore."
        )
    if is_filled.all():
        return lists.values.reshape(len(cells), width)
    if len(cells) * width > MAX_CELLS:
        raise SsacError(
            f"{place(int(is_filled.argmax()))}: {len(cells):,} rows of {width:,} numbers are more than the limit of "
            f"{MAX_CELLS:,} cells. Split the table."
        )
    matrix = np.full((len(cells), width), np.nan)
    matrix[is_filled] = lists.values.reshape(np.count_nonzero(is_filled), width)
    return matrix


def _fault(cell: pa.ChunkedArray) -> str:
    """What is wrong with one list that holds more than numbers."""
    items = pc.list_flatten(cell if is_number_list(cell.type) else _split(cell))
    item = str(items[int(parse_numbers(items, ".")[1].argmax())].as_py())
    if item == "...":
        return "the vector is cut short by '...', as NumPy prints a long one. Save it again as a list, with tolist()."
    return f"{item[:40]!r} is not a finite number. Mend it, or leave the column out with --ignore."


def spell_lists(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lists of numbers as text, `[0.5, 1]`, and null at a gap."""
    spelt = []
    for chunk in cells.chunks:
        offsets = np.append(0, np.cumsum(pc.list_value_length(chunk).fill_null(0)))
        items = chunk.flatten().cast(pa.string()).fill_null("nan")
        inner = pc.binary_join(pa.ListArray.from_arrays(offsets, items, mask=chunk.is_null()), ", ")
        spelt.append(pc.binary_join_element_wise("[", inner, "]", ""))
    return pa.chunked_array(spelt, pa.string())
