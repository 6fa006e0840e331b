"""Turns a table's columns into the codes and variables of SPSS or Stata."""

import re
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ssac.datasets.tables.labelled.dates import from_dates
from ssac.datasets.tables.labelled.variable import Code, StudyFile, Variable, edited
from ssac.datasets.tables.numbers import PLAIN, SIGNS, parse_numbers
from ssac.datasets.tables.table import Table

_WHOLE = r"^(?:|0|-?[1-9]\d{0,14})$"
_MOST_DECIMALS = 6
_LARGEST_LABELLED = 2**31 - 28


@dataclass
class Coded:
    codes: np.ndarray
    variable: Variable
    losses: list[str] = field(default_factory=list)
    """What the file will not hold, in the words of a message."""
    is_relabelled: bool = False


def coded(table: Table, j: int, kind: str, file: StudyFile) -> Coded:
    column = table.columns[j]
    if not column.variable or column.originals is None:
        return _new(table, j, kind, file)
    found = _with_edits(table, j)
    if column.variable.file.is_stata == file.is_stata:
        return found
    if pa.types.is_temporal(column.cells.type):
        plain = _new(table, j, kind, file)
        plain.losses += ["missing codes among dates"] * bool((pd.isna(found.codes) != pd.isna(plain.codes)).any())
        return replace(plain, variable=replace(plain.variable, label=column.variable.label))
    found = _for_stata(found) if file.is_stata else _for_spss(found)
    found.variable = replace(found.variable, file=file, format=None if file.is_stata else _spss_format(found.codes))
    return found


def _with_edits(table: Table, j: int) -> Coded:
    """A label is stored as its code. Among numbers, a new one gets the next code that is free."""
    column = table.columns[j]
    assert column.originals is not None
    variable, codes = column.variable, column.originals
    if not len(rows := np.flatnonzero(edited(column))):
        return Coded(codes, variable)
    codes, labels = codes.copy(), dict(variable.value_labels)
    if column.is_number:
        codes[rows] = column.cells.take(rows).to_numpy().astype(float)
        return Coded(codes, variable)
    known = {name: code for code, name in variable.names().items()} if column.levels else {}
    places, spellings = pd.factorize(column.take(rows).spelt().to_numpy())
    for name in (name for name in spellings if name not in known):
        if variable.is_string or re.fullmatch(PLAIN, name):
            known[name] = name if variable.is_string else float(name)
    used = {code for code in (*pd.unique(codes).tolist(), *labels, *known.values()) if isinstance(code, float)}
    code = np.floor(max((code for code in used if np.isfinite(code) and not variable.is_missing(code)), default=0))
    for name in sorted(set(spellings) - set(known)):
        while (code := float(code + 1)) in used or variable.is_missing(code):
            if code > _LARGEST_LABELLED or code > max(used, default=0) + 1000:  # A missing range may have no end.
                code = min(filter(np.isfinite, used), default=0) - len(labels) - 2
        known[name], labels[code] = code, name
    codes[rows] = np.array([known[name] for name in spellings], codes.dtype)[places]
    return Coded(codes, replace(variable, value_labels=labels), is_relabelled=labels != variable.value_labels)


def _new(table: Table, j: int, kind: str, file: StudyFile) -> Coded:
    """Numbers where that loses no digit, and else text."""
    cells, losses, form = table.columns[j].cells, [], None
    text = pc.utf8_trim_whitespace(table.spelt(j))
    if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
        numbers, form = from_dates(cells, file.is_stata)
        losses += ["time zones (times are in UTC)"] * bool(getattr(cells.type, "tz", None))
    elif pa.types.is_floating(cells.type) or pa.types.is_boolean(cells.type):
        numbers = cells.cast(pa.float64()).to_numpy()
    elif pc.all(pc.match_substring_regex(text, _WHOLE)).as_py() and not (kind == "empty" and table.columns[j].is_text):
        numbers = parse_numbers(text, ".")[0]
    elif (
        kind == "numeric"
        and not pa.types.is_integer(cells.type)
        and not (parsed := parse_numbers(text, table.decimal))[1].any()
    ):
        numbers = parsed[0]
        losses += ["per cent and currency signs"] * pc.any(pc.match_substring_regex(text, f"[{SIGNS}]")).as_py()
    else:
        return Coded(table.spelt(j).to_numpy(), Variable("", file, "string", measure="nominal"))
    form = form or (None if file.is_stata else _spss_format(numbers))
    measure = "nominal" if kind in ("nominal", "identifier") else "scale"
    return Coded(numbers, Variable("", file, "double", format=form, measure=measure), losses)


def _spss_format(codes: np.ndarray) -> str | None:
    """Wide enough to show every number."""
    if codes.dtype == object:
        return None
    values = codes[np.isfinite(codes)]
    decimals = next((n for n in range(_MOST_DECIMALS) if np.allclose(values.round(n), values, 1e-7, 0)), _MOST_DECIMALS)
    return f"F{min(max(8, len(f'{np.abs(values).max(initial=0):.0f}') + decimals + 2), 40)}.{decimals}"


def _for_stata(found: Coded) -> Coded:
    """Missing codes become `.a` to `.z`, in order. Stata labels only whole numbers."""
    variable, losses = found.variable, []
    if variable.is_string:
        losses += ["the labels and missing codes of strings"] * bool(variable.value_labels or variable.missing)
        return Coded(found.codes, replace(variable, value_labels={}, missing=()), losses)
    present = {*variable.value_labels, *pd.unique(found.codes).tolist()} if variable.missing else set()
    missing: list[Any] = sorted(filter(variable.is_missing, present))
    tags: dict[Code, Code] = {code: ascii_lowercase[min(place, 25)] for place, code in enumerate(missing)}
    labels = {tag: variable.value_labels.get(code) or variable.spelt(code) for code, tag in tags.items()}
    valid: dict[Any, str] = {code: label for code, label in variable.value_labels.items() if code not in tags}
    whole = {code: label for code, label in valid.items() if code % 1 == 0 and abs(code) <= _LARGEST_LABELLED}
    losses += ["the labels of fractions and very large numbers"] * (whole != valid)
    losses += ["the numbers of missing codes (they are .a to .z, with their labels)"] * bool(tags)
    codes = found.codes.astype(object) if tags else found.codes
    for code, tag in tags.items():
        codes[found.codes == code] = tag
    return Coded(codes, replace(variable, value_labels=whole | labels, missing=()), losses)


def _for_spss(found: Coded) -> Coded:
    """`.a` to `.z` become a missing range below every value: -101 to -126, or -1001 to -1026, and so on."""
    variable = found.variable
    present = {*variable.value_labels, *pd.unique(found.codes).tolist()}
    if variable.is_string or not (tags := sorted(code for code in present if isinstance(code, str))):
        return found
    lowest = min((code for code in present if isinstance(code, float) and np.isfinite(code)), default=0)
    base = 10.0 ** max(2, len(f"{max(-lowest, 0):.0f}"))
    numbers: dict[Code, Code] = {tag: -base - 1 - ascii_lowercase.index(tag) for tag in tags}
    labels = {numbers[tag]: f".{tag}" for tag in tags} | {
        numbers.get(c, c): n for c, n in variable.value_labels.items()
    }
    codes = np.array([numbers.get(code, code) for code in found.codes.tolist()], float)
    losses = ["the letters of missing codes (they are negative numbers, declared missing)"]
    return Coded(codes, replace(variable, value_labels=labels, missing=[(-base - 26, -base - 1)]), losses)
