"""Reads and writes a table in the format that its file name says."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.streams import inner_name, read_bytes, to_utf8, writing
from ssac.datasets.tables.table import Dialect, Table

# Each extension's reader and writer. They are imported on use, as some need slow libraries.
_DELIMITED = ("csv_reader", "csv_writer")
_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".dat", ".data"], _DELIMITED),
    ".arff": ("arff_reader", "arff_writer"),
    ".xlsx": ("xlsx", "xlsx"),
    ".parquet": ("parquet", "parquet"),
    ".ris": ("ris", "ris"),
}
_SIGNATURES = {
    b"PK\x03\x04": "an xlsx workbook or a zip archive. Name it .xlsx or .zip, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as plain xlsx or CSV",
    b"\x1f\x8b": "compressed. Add .gz to its name",
    b"PAR1\x15": "a Parquet file. Name it .parquet",
}


def read_table(
    path: str | Path,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool = True,
    gaps: Iterable[str] = (),
) -> Table:
    """Read a file of any format in docs/file-formats.md.

    The separator, the decimal mark and the sheet are found unless given. `gaps` are more codes for a gap.
    With no `header`, the columns are named V1, V2 and so on.
    """
    path = Path(path)
    separator = "\t" if separator in ("tab", "\\t") else separator
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise SsacError(f"--separator must be one character, such as ; or the word tab, not {separator!r}.")
    if decimal not in (None, ".", ","):
        raise SsacError(f"--decimal must be a point or a comma, not {decimal!r}.")
    try:
        table = _read(path, Dialect("", encoding, separator, decimal, header=header, sheet=sheet))
    except TableError as error:
        raise SsacError(f"{path}: {error}") from None
    except OSError as error:
        raise SsacError(f"{path}: {error.strerror or error}. Check the file's name.") from None
    except MemoryError:
        raise SsacError(f"{path}: it does not fit in memory. Split the table.") from None
    return replace(table, path=path, gaps=(*table.gaps, *(gap.strip() for gap in gaps)))


def _read(path: Path, dialect: Dialect) -> Table:
    data, extension = read_bytes(path)
    if extension not in (".xlsx", ".parquet"):
        if hint := next((hint for start, hint in _SIGNATURES.items() if data.startswith(start)), None):
            raise TableError(f"it is {hint}.")
        data, encoding = to_utf8(data, dialect.encoding)
        dialect = replace(dialect, encoding=encoding)
    if extension in (".dat", ".txt") and data[:100].lstrip().lower().startswith(b"@relation"):
        extension = ".arff"  # KEEL names its files .dat.
    reader = import_module(f"{__package__}.{_FORMATS.get(extension, _DELIMITED)[0]}")
    table = reader.read(data, replace(dialect, extension=extension))
    if not table.n_rows or not table.columns:
        raise TableError("it has column names but is empty of data. Add the rows.")
    return table


def check_writable(path: str | Path) -> str:
    """The extension that gives the output's format. An unknown one is an error."""
    extension = inner_name(Path(path)).suffix.lower()
    if extension not in _FORMATS:
        raise SsacError(f"{path}: end the name in .csv, .tsv, .arff, .xlsx, .parquet or .ris, to give its format.")
    return extension


def write_table(table: Table, path: str | Path) -> None:
    """Write the whole table or nothing, in the format and compression that the file's name says."""
    path, extension = Path(path), check_writable(path)
    in_place = path.exists() and table.path.exists() and path.samefile(table.path)
    writer = import_module(f"{__package__}.{_FORMATS[extension][1]}")
    try:
        with atomic_path(path) as scratch, writing(scratch, inner_name(path).name) as stream:
            writer.write(table, stream, extension, in_place)
    except TableError as error:
        raise SsacError(f"{path}: {error}") from None
    except UnicodeEncodeError as error:
        text = error.object[error.start : error.end]
        raise SsacError(
            f"{path}: {text!r} can't be written in {table.dialect.encoding}. Save the input as UTF-8."
        ) from None
