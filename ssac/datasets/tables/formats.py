"""Reads and writes a table in the format that its file name says."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.core.garbage import collection_paused
from ssac.datasets.tables import folder
from ssac.datasets.tables.citations.decisions import with_agreeing_notes
from ssac.datasets.tables.extras import import_extra
from ssac.datasets.tables.genes.cell_ranger import matrices_in
from ssac.datasets.tables.guesses.file_format import BINARY, refuse_by_name, refuse_other_binary, text_format
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.streams import inner_name, read_bytes, to_utf8, writing
from ssac.datasets.tables.table import EXPORTS, Dialect, Table

DELIMITED_EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data")
LABELLED_EXTENSIONS = (".sav", ".zsav", ".dta")
# Each extension's reader and writer. They are imported on use, as some need slow libraries.
_DELIMITED = ("csv_reader", "csv_writer")
_FORMATS = {
    **dict.fromkeys(DELIMITED_EXTENSIONS, _DELIMITED),
    ".arff": ("arff_reader", "arff_writer"),
    **dict.fromkeys([".xlsx", ".xlsm"], ("xlsx", "xlsx")),
    ".parquet": ("parquet", "parquet"),
    ".ris": ("citations.ris_reader", "citations.ris_writer"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], ("json_reader", "json_writer")),
    ".h5ad": ("genes.hdf5", "genes.h5ad_writer"),
    **dict.fromkeys(LABELLED_EXTENSIONS, ("labelled.reader", "labelled.writer")),
}
_READERS = {extension: reader for extension, (reader, _) in _FORMATS.items()} | {
    ".npy": "npy",
    ".nbib": "citations.pubmed",
    ".ciw": "citations.web_of_science",
    ".bib": "citations.bibtex",
    ".mtx": "genes.cell_ranger",
    ".h5": "genes.hdf5",
    **dict.fromkeys([".gct", ".series", ".featurecounts"], "genes.text"),
}
# Their libraries open files by name.
_READ_BY_PATH = (".h5ad", ".h5", ".mtx")
_WRITTEN_BY_PATH = (".h5ad", *LABELLED_EXTENSIONS)
# Web of Science's "Tab-delimited (Win)" and "(Mac)".
_WOS_UTF16 = tuple("\ufeffPT\tAU\t".encode(order) for order in ("utf-16-le", "utf-16-be"))


def read_table(
    path: str | Path,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool = True,
    gaps: Iterable[str] = (),
    header_row: int | None = None,
    skip_rows: str | None = None,
    quotes: bool | None = None,
    layer: str | None = None,
    genes_in_rows: bool = False,
) -> Table:
    """Read a folder, or a file of any format in docs/file-formats.md.

    What is left as None is found, and the table's `guesses` tell of it. `gaps` are more codes for a gap. With no
    `header`, the columns are named V1, V2 and so on. `skip_rows` lists the rows that are no data, as "2,30-32".
    `layer` chooses a matrix of an AnnData file, and `genes_in_rows` leaves a text file of genes as it lies.
    """
    path = Path(path)
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise SsacError(f"--separator must be one character, such as ; or the word tab, not {separator!r}.")
    if decimal not in (None, ".", ","):
        raise SsacError(f"--decimal must be a point or a comma, not {decimal!r}.")
    layout: dict[str, Any] = {
        "header": header,
        "header_row": header_row,
        "skip_rows": _ranges(skip_rows),
        "quotes": quotes,
        "layer": layer,
        "genes_in_rows": genes_in_rows,
    }
    try:
        table = _read(path, Dialect("", encoding, separator, decimal, sheet=sheet, **layout))
    except TableError as error:
        raise SsacError(f"{path}: {error}") from None
    except OSError as error:
        raise SsacError(f"{path}: {error.strerror or error}. Check the file's name.") from None
    except MemoryError:
        raise SsacError(f"{path}: it does not fit in memory. Split the table.") from None
    return replace(table, path=path, gaps=(*table.gaps, *(gap.strip() for gap in gaps)))


def _ranges(rows: str | None) -> tuple[range, ...] | None:
    if rows is None or rows.casefold() == "none":
        return None if rows is None else ()
    if not re.fullmatch(r"\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*", rows := rows.replace(" ", "")):
        raise SsacError(f"--skip-rows must list rows, as in 2,30-32, or be the word none, not {rows!r}.")
    ends = ([int(end) for end in part.split("-")] for part in rows.split(","))
    return tuple(range(min(pair), max(pair) + 1) for pair in ends)


@collection_paused()
def _read(path: Path, dialect: Dialect) -> Table:
    extension = inner_name(path).suffix.lower()
    if path.is_dir():
        if not matrices_in(path):
            return folder.read(path, dialect)
        extension = ".mtx"
    if extension in _READ_BY_PATH:
        return import_module(f"{__package__}.{_READERS[extension]}").read_path(path, dialect)
    refuse_by_name(path)
    data, extension = read_bytes(path)
    refuse_other_binary(data, extension)
    if extension not in BINARY:
        data, encoding = to_utf8(data, "utf-16" if data.startswith(_WOS_UTF16) else dialect.encoding)
        dialect, extension = replace(dialect, encoding=encoding), text_format(data, extension)
    reader = import_module(f"{__package__}.{_READERS.get(extension, _DELIMITED[0])}")
    table = reader.read(data, replace(dialect, extension=extension))
    if not table.n_rows or not table.columns:
        raise TableError("it has column names but is empty of data. Add the rows.")
    return table


def check_writable(path: str | Path) -> str:
    """The extension that gives the output's format. An unknown one is an error."""
    extension = inner_name(Path(path)).suffix.lower()
    if extension not in _FORMATS:
        endings = ".csv, .tsv, .arff, .xlsx, .parquet, .jsonl, .sav, .dta, .h5ad or .ris"
        raise SsacError(f"{path}: end the name in {endings}, to give its format.")
    if extension in _WRITTEN_BY_PATH:
        if Path(path).suffix.lower() != extension:
            raise SsacError(f"{path}: this format is not written compressed. End the name in {extension}.")
        try:
            import_extra("anndata" if extension == ".h5ad" else "pyreadstat")
        except TableError as error:
            raise SsacError(f"{path}: {error}") from None
    return extension


def can_write_over(table: Table) -> bool:
    """Whether the table can replace its file: it comes from one, in a format that is written too."""
    return not table.files and table.dialect.extension not in _READERS.keys() - _FORMATS.keys()


def write_table(table: Table, path: str | Path) -> None:
    """Write the whole table or nothing, in the format and compression that the file's name says."""
    path, extension = Path(path), check_writable(path)
    inputs = (table.path, *(file.path for file in table.files))
    in_place = any(path.exists() and own.exists() and path.samefile(own) for own in inputs)
    if in_place and table.dialect.extension == ".npy":
        raise SsacError(f"{path}: it holds the vectors, which would be lost. Choose another name.")
    if in_place and not can_write_over(table):
        kind = EXPORTS.get(table.dialect.extension, "in a format of genes")
        what = "one of several inputs" if table.files else f"{kind}, which is only read"
        raise SsacError(f"{path}: it is {what}, and would be lost. Choose another name.")
    if extension != ".h5ad":
        table = table.without(j for j, column in enumerate(table.columns) if not column.is_written)
    table = with_agreeing_notes(table)
    if in_place and table.dialect.extension in _FORMATS:
        extension = table.dialect.extension  # RIS in a .txt file stays RIS.
    writer = import_module(f"{__package__}.{_FORMATS[extension][1]}")
    try:
        with atomic_path(path) as scratch:
            if extension in _WRITTEN_BY_PATH:
                writer.write_path(table, scratch, extension, in_place)
            else:
                with writing(scratch, inner_name(path).name) as stream:
                    writer.write(table, stream, extension, in_place)
    except TableError as error:
        raise SsacError(f"{path}: {error}") from None
    except UnicodeEncodeError as error:
        text = error.object[error.start : error.end]
        raise SsacError(
            f"{path}: {text!r} can't be written in {table.dialect.encoding}. Save the input as UTF-8."
        ) from None
    if extension not in LABELLED_EXTENSIONS and any(column.variable for column in table.columns):
        _note_lost_metadata(table)


def _note_lost_metadata(table: Table) -> None:
    has_codes = any(set(c.gaps).intersection(c.spelt().unique().to_pylist()) for c in table.columns if c.gaps)
    logging.getLogger("ssac").warning(
        "Note: the output holds the labels of categories and not their codes. It has no variable labels or "
        "formats%s. To keep all, write .sav or .dta.",
        ", and a missing code that is left is an ordinary cell" * has_codes,
    )
