"""Writes the files of SPSS and Stata."""

import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.guesses.kinds import column_kinds
from ssac.datasets.tables.labelled import stata_details
from ssac.datasets.tables.labelled.coding import Coded, coded
from ssac.datasets.tables.labelled.variable import StudyFile, edited
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.renaming import legal_names
from ssac.datasets.tables.table import Table

_SPSS_WORDS = re.compile(r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with")
_STATA_WORDS = re.compile(
    r"_all|_b|_coef|_cons|_n|_N|_pi|_pred|_rc|_skip|byte|double|float|if|in|int|long|str\d*|strL|using|with"
)
_MICE = {".imp": "mice_imp", ".id": "mice_id"}
_STATA_14, _MOST_IN_STATA_14, _STATA_15 = 14, 32_767, 15
_LONGEST_SPSS_STRING = 32_767


def write_path(table: Table, path: Path, extension: str, in_place: bool) -> None:
    """What can't be kept is told, and stops the writing over the input."""
    pyreadstat, is_stata, table = import_extra("pyreadstat"), extension == ".dta", table.dense()
    source = next(
        (column.variable.file for column in table.columns if column.variable), StudyFile(is_stata, "", (), ())
    )
    file = source if source.is_stata == is_stata else replace(source, is_stata=is_stata, content=b"")
    names = legal_names(table.names, _stata_name if is_stata else _spss_name, str if is_stata else str.casefold)
    own = [j for j, column in enumerate(table.columns) if not column.variable]
    kinds = dict(zip(own, column_kinds(replace(table, columns=[table.columns[j] for j in own], gaps=())), strict=True))
    columns = {name: coded(table, j, kinds.get(j, ""), file) for j, name in enumerate(names)}
    for (name, column), header in zip(columns.items(), table.names, strict=True):
        if name != header and not column.variable.label:
            column.variable = replace(column.variable, label=header)
    losses = [*source.extras, *(loss for column in columns.values() for loss in column.losses)]
    losses += ["the file's notes"] * bool(is_stata and source.notes and not source.is_stata)
    lost = "; ".join(dict.fromkeys(losses))
    if lost and in_place:
        raise TableError(f"writing over it would lose {lost}. Choose another name.")
    try:
        if is_stata:
            _write_stata(pyreadstat, table, columns, file, path)
        else:
            _write_spss(pyreadstat, columns, file, path, extension == ".zsav")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise TableError(
            f"the table can't be held in this format ({str(error)[:200]!r}). Write .csv or .parquet."
        ) from None
    log = logging.getLogger("ssac")
    if lost:
        log.warning("Note: the output does not keep %s.", lost)
    if renamed := [f"{old!r} is {new}" for old, new in zip(table.names, names, strict=True) if old != new]:
        log.warning(
            "Note: %s allows fewer names, so %s.",
            "Stata" if is_stata else "SPSS",
            ", ".join(renamed[:4] + ["and so on"] * bool(renamed[4:])),
        )


def _spss_name(name: str) -> str:
    name = _MICE.get(name) or re.sub(r"[^\w.@#$]+", "_", name.removesuffix(")"))
    name = name if re.match(r"[^\W\d_]|@", name) and not _SPSS_WORDS.fullmatch(name) else f"v_{name}"
    return name.encode()[:64].decode(errors="ignore").rstrip(".")


def _stata_name(name: str) -> str:
    name = _MICE.get(name) or re.sub(r"\W+", "_", name.removesuffix(")"))
    return (name if re.match(r"[^\W\d]", name) and not _STATA_WORDS.fullmatch(name) else f"v_{name}")[:32]


def _shared_options(columns: Mapping[str, Coded], file: StudyFile) -> dict[str, Any]:
    variables = {name: column.variable for name, column in columns.items()}
    return {
        "file_label": file.label,
        "column_labels": [variable.label for variable in variables.values()],
        "variable_value_labels": {name: dict(v.value_labels) for name, v in variables.items() if v.value_labels},
        "variable_format": {name: variable.format for name, variable in variables.items() if variable.format},
    }


def _frame(columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(codes, dtype=codes.dtype) for name, codes in columns.items()})


def _strings(column: Coded) -> np.ndarray:
    return np.where(pd.isna(column.codes), "", column.codes)


def _write_spss(pyreadstat: Any, columns: Mapping[str, Coded], file: StudyFile, path: Path, is_zipped: bool) -> None:
    options, cells = _shared_options(columns, file), {}
    for name, column in columns.items():
        cells[name] = _strings(column) if column.variable.is_string else column.codes.astype(float, copy=False)
        if column.variable.is_string:
            # pyreadstat takes a string's width from its cells, and SPSS pads them with spaces.
            declared = re.fullmatch(r"A(\d+)", options["variable_format"].get(name, ""))
            width = max(len(cell.encode()) for cell in (*cells[name], " " * int(declared[1] if declared else 1)))
            if width > _LONGEST_SPSS_STRING:
                raise TableError(f"a cell of {name} is longer than SPSS's {_LONGEST_SPSS_STRING:,} bytes. Write .csv.")
            options["variable_format"][name] = f"A{width}"
            cells[name][0] += " " * (width - len(cells[name][0].encode()))
    variables = {name: column.variable for name, column in columns.items()}
    pyreadstat.write_sav(
        _frame(cells),
        str(path),
        compress=is_zipped,
        row_compress=not is_zipped,
        note=list(file.notes) or None,
        missing_ranges={
            name: [{"lo": lo, "hi": hi} for lo, hi in v.missing] for name, v in variables.items() if v.missing
        },
        variable_display_width={name: variable.display_width for name, variable in variables.items()},
        variable_measure={name: variable.measure for name, variable in variables.items()},
        **options,
    )


def _write_stata(pyreadstat: Any, table: Table, columns: Mapping[str, Coded], file: StudyFile, path: Path) -> None:
    options, cells, tags = _shared_options(columns, file), {}, {}
    for name, column in columns.items():
        cells[name] = _strings(column) if column.variable.is_string else column.codes
        if not column.variable.is_string:
            present = {*column.variable.value_labels, *(column.codes if column.codes.dtype == object else ())}
            tags[name] = sorted(code for code in present if isinstance(code, str))
            if column.variable.storage == "float":  # A fill is stored as Stata would store it.
                is_number = pd.notna(cells[name]) & ~pd.Series(cells[name]).isin(tags[name]).to_numpy()
                cells[name] = cells[name].copy()
                cells[name][is_number] = cells[name][is_number].astype(np.float32).astype(float)
            if not tags[name]:
                cells[name] = cells[name].astype(float, copy=False)
    version = _STATA_14 if len(columns) <= _MOST_IN_STATA_14 else _STATA_15
    missing = {name: found for name, found in tags.items() if found}
    pyreadstat.write_dta(_frame(cells), str(path), version=version, missing_user_values=missing, **options)
    changed = {name for name, c in zip(columns, table.columns, strict=True) if not c.variable or edited(c).any()}
    relabelled = {name for name, c in columns.items() if c.is_relabelled or not c.variable.name}
    same_rows = not table.files and bool((np.diff(table.row_numbers) > 0).all())
    storage = [column.variable.storage for column in columns.values()]
    path.write_bytes(stata_details.restored(path.read_bytes(), file.content, storage, changed, relabelled, same_rows))
