"""What SPSS or Stata declares of a variable, and the column that its codes make."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ssac.datasets.tables.column import Column
from ssac.datasets.tables.labelled.dates import has_date_format, to_dates

Code = float | str
"""A number, the text of a string variable, or among numbers the letter of one of Stata's `.a` to `.z`."""

# A stray code leaves categories what they are; labels on 1, 3 and 5 of a scale do not make them.
_MOSTLY_LABELLED = 0.75
_MOST_LEVELS = 50
_NOT_APPLICABLE = re.compile(
    r"(?i)\b(?:n(?:ot|on|o)[ _-]?(?:a[p]+li[ck]\w*|asked|in universe|relevant|concerné\w*)|inap\w*|does not apply|iap"
    r"|nap|niu|n/a|skip\w*|filter\w*|trifft nicht zu|nicht (?:zutreffend|erhoben)|sans objet|no procede|n\.?v\.?t)\b"
)


@dataclass(frozen=True)
class StudyFile:
    is_stata: bool
    label: str
    notes: tuple[str, ...]
    extras: tuple[str, ...]
    """What it holds that can't be written, each in the words of a message."""
    content: bytes = field(default=b"", repr=False)
    """Of a Stata file, all but the cells."""


@dataclass(frozen=True)
class Variable:
    name: str
    file: StudyFile = field(compare=False)
    storage: str = field(compare=False)
    """ReadStat's name for its type, such as `int8` or `string`."""
    label: str | None = field(default=None, compare=False)
    format: str | None = field(default=None, compare=False)
    measure: str = field(default="unknown", compare=False)
    display_width: int = field(default=0, compare=False)
    value_labels: Mapping[Code, str] = field(default_factory=dict)
    missing: Sequence[tuple[Any, Any]] = ()
    """SPSS's missing values, each as a range."""

    @property
    def is_string(self) -> bool:
        return self.storage == "string"

    def is_missing(self, code: Code) -> bool:
        if isinstance(code, str) and not self.is_string:
            return True
        return any(low <= code <= high for low, high in self.missing)

    def spelt(self, code: Code) -> str:
        if isinstance(code, str):
            return code if self.is_string else f".{code}"
        return str(np.float32(code) if self.storage == "float" else float(code)).removesuffix(".0")

    def names(self, codes: Iterable[Code] = ()) -> dict[Code, str]:
        """A different name for each labelled code and each of `codes`: two codes of one label stay two levels."""
        names = {
            code: self.value_labels.get(code, "").strip() or self.spelt(code) for code in {*self.value_labels, *codes}
        }
        n_alike = Counter(names.values())
        return {
            code: f"{name} ({self.spelt(code)})" if n_alike[name] > 1 and code in self.value_labels else name
            for code, name in sorted(names.items(), key=lambda pair: (isinstance(pair[0], str), pair[0]))
        }


def column_of(header: str, variable: Variable, codes: np.ndarray, as_labels: bool | None = None) -> Column:
    """Categories are spelt by their labels, and quantities by their codes, unless `as_labels` says which."""
    import pandas as pd

    column = Column(header, pa.chunked_array([], pa.string()), originals=codes, variable=variable)
    if codes.dtype != object and not variable.value_labels and not variable.missing and variable.measure != "nominal":
        return replace(column, cells=_plain(variable, codes))
    places, found = pd.factorize(codes)
    found = found.tolist()
    valid = [code for code in found if code != "" and not variable.is_missing(code)]
    missing = [code for code in found if code != "" and variable.is_missing(code)]
    if not variable.is_string and has_date_format(variable):
        is_absent = np.isin(places, [place for place, code in enumerate(found) if code in missing])
        if dates := to_dates(variable, np.where(is_absent, np.nan, codes).astype(float)):
            return replace(column, cells=dates)
    if _are_categories(variable, valid, len(codes)) if as_labels is None else as_labels:
        names = variable.names(code for code in found if code != "")
        cells = _spelt([names.get(code, "") for code in found], places)
        column = replace(column, kind="nominal", levels=tuple(name.strip() for name in names.values()))
        missing = [code for code in names if variable.is_missing(code)]
    else:
        names = {code: variable.spelt(code) for code in (found if codes.dtype == object else missing)}
        if codes.dtype == object:
            cells = _spelt(list(names.values()), places)
        else:
            cells = _plain(variable, codes)
            names = dict(
                zip(missing, Column("", _plain(variable, np.array(missing, float))).spelt().to_pylist(), strict=True)
            )
        is_quantity = not variable.is_string and valid and (variable.value_labels or as_labels is False)
        column = replace(column, kind="numeric" if is_quantity else None)
    kept = (code for code in missing if _NOT_APPLICABLE.search(variable.value_labels.get(code, "")))
    return replace(
        column, cells=cells, gaps=tuple(map(names.__getitem__, missing)), kept_gaps=tuple(map(names.__getitem__, kept))
    )


def _spelt(names: list[str], places: np.ndarray) -> pa.ChunkedArray:
    """The name at each place, and a blank at -1."""
    return pa.chunked_array([pa.array(["", *names], pa.string()).take(places + 1)])


def _plain(variable: Variable, numbers: np.ndarray) -> pa.ChunkedArray:
    if dates := to_dates(variable, numbers):
        return dates
    cells = pa.chunked_array([pa.array(numbers, from_pandas=True)])
    if not (np.floor(numbers) < numbers).any() and not (np.abs(numbers) >= 2**53).any():
        return cells.cast(pa.int64())  # Arrow would spell a long id as 1.2e+11.
    return cells.cast(pa.float32()) if variable.storage == "float" else cells


def _are_categories(variable: Variable, valid: Collection[Code], n_rows: int) -> bool:
    """SPSS calls a variable nominal until told otherwise, so that counts only where the values are few."""
    labelled = {code for code in variable.value_labels if not variable.is_missing(code)}
    if labelled and (variable.is_string or len(labelled.intersection(valid)) >= _MOSTLY_LABELLED * len(valid)):
        return True
    is_whole = all(isinstance(code, float) and code % 1 == 0 for code in valid)
    return variable.measure == "nominal" and is_whole and 0 < len(valid) <= min(_MOST_LEVELS, n_rows / 5)


def edited(column: Column) -> np.ndarray:
    """The rows that no longer hold the file's own code. Among numbers, so may those that it left blank."""
    import pandas as pd

    assert column.originals is not None
    is_edited = pd.isna(column.originals)
    rows = np.flatnonzero(is_edited)
    is_edited[rows] = column.take(rows).spelt().to_numpy() != ""
    return is_edited
