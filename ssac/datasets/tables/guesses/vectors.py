"""Whether a column's lists of numbers are vectors, or else tags, ids or single numbers."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.numbers import PLAIN
from ssac.datasets.tables.vectors import Lists, is_number_list, parse_lists

Reading = Literal["vectors", "whole numbers", "unequal"]
"""Whole numbers are vectors too, but could be ids."""

_SAMPLE = 200
_LEAST_BARE_WIDTH = 8  # Fewer whole numbers with no brackets may be a date, a telephone number or ticked options.
_MOST_WIDTHS = 3  # As when the vectors of two models are mixed. More are series of their own lengths.
_ITEM = rf"(?:np\.\w+\(|[\"'])?(?:{PLAIN}|\.\.\.|(?i:nan|null|none|na|-?inf(?:inity)?))[)\"']?"
_ITEMS = rf"\s*{_ITEM}(?:[,;\s]+{_ITEM})*[,;\s]*"
# A spreadsheet cuts a long cell short, so the closing bracket may be lost. (0, 10] and [0, 10) are intervals.
_ENCLOSED = rf"^(?:\[\[?{_ITEMS}\]{{0,2}}|\{{{_ITEMS}\}}|c?\({_ITEMS}\)|(?:array|tensor)\(\[\[?{_ITEMS}\].*\))$"
_INTERVAL = r"^\[[^,]*,[^,]*\)$"
_ONE_NUMBER = r"^[-(]?\d{1,3}(?:[., ]\d{3})+(?:[.,]\d+)?\)?$|^[-+(]?\d+(?:,\d+(?:[eE][+-]?\d+)?)?\)?$"
_NO_LIST = r"^(?:\[\]|\{\}|(?i:nan|null|none|na|n/a))$"


def read_lists(cells: pa.ChunkedArray) -> Reading | None:
    """None if the cells are no lists of numbers. Text has no outer spaces and no blanks."""
    if is_number_list(cells.type):
        return _reading(parse_lists(cells.drop_null().slice(0, _SAMPLE)))
    cells = cells.slice(0, _SAMPLE)
    if not _share(cells, r"\d[)\"']?[,;\s]+[-+.\dn\"']"):  # Spares most columns the patterns that are slow to compile.
        return None
    cells = cells.filter(pc.invert(pc.match_substring_regex(cells, _NO_LIST)))
    if _share(cells, _ONE_NUMBER) > 0.5:
        return None
    if _share(cells, _ENCLOSED) - _share(cells, _INTERVAL) >= 0.8:
        return _reading(parse_lists(cells))
    if _share(cells, f"^{_ITEMS}$") < 0.8:
        return None
    reading = _reading(lists := parse_lists(cells))
    is_too_short = reading == "whole numbers" and (lists.width < _LEAST_BARE_WIDTH or _rise(lists))
    return None if reading == "unequal" or is_too_short else reading


def _share(cells: pa.ChunkedArray, pattern: str) -> float:
    return pc.mean(pc.match_substring_regex(cells, pattern)).as_py() or 0.0


def _reading(lists: Lists) -> Reading | None:
    lengths, known = lists.lengths[lists.lengths > 0], lists.values[np.isfinite(lists.values)]
    if not len(known) or lengths.max() < 2:
        return None
    n_odd, is_whole = np.count_nonzero(lengths != lists.width), not (known % 1).any()
    if lists.width < 2:
        return "unequal"
    if is_whole:
        return "whole numbers" if n_odd <= max(len(lengths) >= 10, len(lengths) / 20) else "unequal"
    return "vectors" if n_odd <= len(lengths) / 10 or len(set(lengths)) <= _MOST_WIDTHS else "unequal"


def _rise(lists: Lists) -> bool:
    """Whether each list is in rising order, as ticked options are."""
    rows = np.repeat(np.arange(len(lists.lengths)), lists.lengths)
    return bool((np.diff(lists.values) > 0)[np.diff(rows) == 0].all())
