"""Reads the files of SPSS and Stata."""

import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.labelled import stata_details, stata_parts
from ssac.datasets.tables.labelled.variable import Code, StudyFile, Variable, column_of
from ssac.datasets.tables.limits import TableError, check_expansion, check_shape
from ssac.datasets.tables.renaming import restored_name
from ssac.datasets.tables.table import Dialect, Table
from ssac.datasets.tables.trial import READSTAT, try_apart

_WEIGHT = slice(76, 80)  # Of the header: the position of the variable that weights the cases.
# The records of a dictionary that ReadStat passes over, by their subtype.
_SPSS_EXTRAS = {
    5: "variable sets",
    7: "multiple response sets",
    19: "multiple response sets",
    17: "custom attributes",
    18: "custom attributes or roles",
}
_USUAL_ROLES = re.compile(rb"(?:[^:/]+:\$@Role\('0'\n\)/?)*")


def read(data: bytes, dialect: Dialect) -> Table:
    is_stata = dialect.extension == ".dta"
    cells, meta = _load(data, is_stata, None if dialect.encoding == "utf-8" else dialect.encoding)
    extras, content = stata_details.of_file(data, meta.notes) if is_stata else (_spss_extras(data), b"")
    file = StudyFile(is_stata, meta.file_label or "", tuple(meta.notes), extras, content)
    columns = []
    for place, name in enumerate(meta.column_names):
        variable = _variable(name, meta, file)
        header = restored_name(name, variable.label or "")
        is_stored_result = header != name and name.startswith(
            ("mice_", re.sub(r"\W.*", "", header, flags=re.DOTALL)[:20])
        )
        column = column_of(header if is_stored_result else name, variable, _codes(cells.pop(name), variable))
        columns.append(replace(column, place=place))
    n_rows = len(columns[0].cells) if columns else 0
    return Table(columns, np.arange(n_rows) + 1, dialect=replace(dialect, decimal=".", header=True, encoding="utf-8"))


def _load(data: bytes, is_stata: bool, encoding: str | None) -> tuple[dict[str, Any], Any]:
    """The size that the file declares is checked first, since pyreadstat takes that much memory."""
    pyreadstat = import_extra("pyreadstat")
    load = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    options = {"user_missing": True, "disable_datetime_conversion": True, "output_format": "dict", "encoding": encoding}
    try:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            (path := Path(folder, "table")).write_bytes(data)
            if not is_stata:
                try_apart(READSTAT, path, encoding or "")
            elif data.startswith(b"<stata_dta>") and b"</stata_dta>" not in data[-4096:]:
                raise ValueError("it is cut short")  # ReadStat would only drop the last value labels.
            meta = load(str(path), metadataonly=True, **options)[1]
            n_rows = meta.number_rows or 0
            check_shape(n_rows, meta.number_columns)
            if data.startswith(b"$FL3"):
                check_expansion(len(data), n_rows * meta.number_columns)
            elif n_rows * meta.number_columns > len(data):
                raise ValueError("it is cut short")
            # pyreadstat makes an object of each cell, so it gets only the variables that need that.
            found = stata_parts.numbers(data, n_rows) if is_stata else {}
            cells = {meta.column_names[place]: codes for place, codes in found.items()}
            if not cells:
                cells, meta = load(str(path), **options)
            elif others := [name for name in meta.column_names if name not in cells]:
                cells |= load(str(path), usecols=others, **options)[0]
    except (TableError, MemoryError):
        raise
    except Exception as error:  # pyreadstat passes on the errors of the code that it calls.
        cause = str(error).partition("\n")[0][:100]
        if isinstance(error, UnicodeError) or "encoding" in cause or "character set" in cause:
            raise TableError("its text is in another encoding. Name that with --encoding, such as cp1252.") from None
        raise TableError(
            f"it is empty, damaged or no {'Stata' if is_stata else 'SPSS'} file ({cause!r}). Save it again."
        ) from None
    if len(set(meta.column_names) - {None}) != len(meta.column_names):
        raise TableError("it is damaged: not every variable has a name of its own. Save it again.")
    return cells, meta


def _variable(name: str, meta: Any, file: StudyFile) -> Variable:
    storage = meta.readstat_variable_types[name]

    def is_own(code: Any) -> bool:
        return (
            isinstance(code, str)
            if storage == "string"
            else code == code and (file.is_stata or not isinstance(code, str))
        )

    labels: dict[Code, str] = {
        code if isinstance(code, str) else float(code): label
        for code, label in meta.variable_value_labels.get(name, {}).items()
        if is_own(code)
    }
    return Variable(
        name,
        file,
        storage,
        meta.column_names_to_labels.get(name),
        meta.original_variable_types.get(name),
        meta.variable_measure.get(name, "unknown"),
        meta.variable_display_width.get(name, 0),
        labels,
        [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, []) if is_own(span["lo"])],
    )


def _codes(cells: Any, variable: Variable) -> np.ndarray:
    """Floats, with NaN for a blank, unless there is text among them."""
    if variable.is_string:
        return np.array(cells, object)
    try:
        return np.asarray(cells, float)
    except ValueError:
        return np.array([cell if cell is None or isinstance(cell, str) else float(cell) for cell in cells], object)


def _spss_extras(data: bytes) -> tuple[str, ...]:
    order: Literal["little", "big"] = "little" if data[64] else "big"
    end = data.find((999).to_bytes(4, order) + bytes(4))
    found = ["the choice of a weight variable"] * any(data[_WEIGHT])
    for subtype, name in _SPSS_EXTRAS.items():
        start = b"".join(number.to_bytes(4, order) for number in (7, subtype, 1))
        if (place := data.find(start, 0, end) + len(start)) >= len(start):
            text = data[place + 4 : place + 4 + int.from_bytes(data[place : place + 4], order)]
            found += [name] * (not _USUAL_ROLES.fullmatch(text))
    return tuple(dict.fromkeys(found))
