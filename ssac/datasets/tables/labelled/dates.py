"""Dates and times, which SPSS and Stata store as numbers with a format."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ssac.core.types import Floats

if TYPE_CHECKING:
    from ssac.datasets.tables.labelled.variable import Variable

_SPSS_START, _STATA_START = np.datetime64("1582-10-14", "ms"), np.datetime64("1960-01-01", "ms")
_DAY = 86_400_000
_SPSS_DAYS = re.compile(r"(?:[AEJS]?DATE|[QM]O?YR|WKYR)\d*")
_SPSS_TIMES = re.compile(r"(?:DATETIME|YMDHMS)[\d.]*")
_STATA = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_MONTHS = {"m": 1, "q": 3, "h": 6}
_MOST_MILLISECONDS = 8000 * 365 * _DAY


def has_date_format(variable: "Variable") -> bool:
    form = variable.format or ""
    return bool(_STATA.match(form) or _SPSS_DAYS.fullmatch(form) or _SPSS_TIMES.fullmatch(form))


def to_dates(variable: "Variable", numbers: Floats) -> pa.ChunkedArray | None:
    """None if the format is no date's. A month, quarter or week is its first day, and a duration stays a number."""
    if not has_date_format(variable):
        return None
    form, is_blank = variable.format or "", np.isnan(numbers)
    if stata := _STATA.match(form):
        unit, start = stata[1] or "d", _STATA_START
        has_time, step = (
            unit in "cC",
            1 if unit in "cC" else _DAY * {"d": 1, "w": 7}.get(unit, 31 * _MONTHS.get(unit, 1)),
        )
    else:
        unit, start, has_time, step = "s", _SPSS_START, bool(_SPSS_TIMES.fullmatch(form)), 1000
    values = np.where(is_blank, 0, numbers)
    if np.abs(values).max(initial=0) > _MOST_MILLISECONDS / step:
        return None
    if unit in _MONTHS:
        times = start.astype("M8[M]") + values.astype(np.int64) * _MONTHS[unit]
    elif unit == "w":  # Stata's year has 52 weeks, and the last is longer.
        years, weeks = np.divmod(values.astype(np.int64), 52)
        times = (start.astype("M8[Y]") + years).astype("M8[D]") + 7 * weeks
    else:
        times = start + np.round(values * step).astype("m8[ms]")
    finest = "D" if not has_time else "ms" if (times.astype("M8[s]") != times).any() else "s"
    return pa.chunked_array([pa.array(times.astype(f"M8[{finest}]"), mask=is_blank)])


def from_dates(cells: pa.ChunkedArray, for_stata: bool) -> tuple[Floats, str]:
    """The numbers for a column of dates or timestamps, and their format."""
    times = cells.to_numpy().astype("M8[ms]")
    elapsed = (times - (_STATA_START if for_stata else _SPSS_START)) / np.timedelta64(1, "ms")
    if pa.types.is_date(cells.type):
        return (elapsed / _DAY, "%td") if for_stata else (elapsed / 1000, "SDATE10")
    return (elapsed, "%tc") if for_stata else (elapsed / 1000, "DATETIME20")
