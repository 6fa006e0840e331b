"""Tells a file's format by its content and name, so that one which is not read can be named."""

import re
from pathlib import Path

from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.streams import inner_name
from ssac.datasets.tables.table import EXPORTS

BINARY: dict[str, bytes | tuple[bytes, ...]] = {
    **dict.fromkeys([".xlsx", ".xlsm"], b"PK\x03\x04"),
    ".parquet": b"PAR1",
    ".npy": b"\x93NUMPY",
    **dict.fromkeys([".sav", ".zsav"], (b"$FL2", b"$FL3")),
    # Before Stata 13, the format's number and then the order of bytes.
    ".dta": (b"<stata_dta>", *(bytes([number, order]) for number in range(104, 116) for order in (1, 2))),
}
"""The formats that are read and are no text, and how each starts."""

_TABLE = "Save the table as CSV, xlsx or Parquet."
_UNPACK = "Unpack it first."

_SQL = (
    rb"(?i:(?:\s++|--[^\n]*+|/\*[^\n]*+)*+"
    rb"(?:insert into \S+ (?:values ?)?\(|(?:create|drop) table [^\n,]*[(;]|pragma \w+=|begin transaction;|set \w+ ?=))"
)
_SEQUENCES = rb"[>@][^\n]*\n[A-Za-z*-]{4,}\r?\n(?:[>+]|[A-Za-z*-]+\r?\n|\Z)"
_LIBSVM = rb"(?:#[^\n]*+\n)*+(?:[-+\d.]++(?: qid:\d+)?(?: +\d+:[-+\d.eE]++)++ *+(?:#[^\n]*+)?\r?\n){2}"

# Each format that is not read: its extensions, a pattern for the start of its content, and the remedy.
_OTHERS: dict[str, tuple[str, bytes, str]] = {
    "an old (xls) or password-protected Excel file": (".xls", rb"\xd0\xcf\x11\xe0", _TABLE),
    "a binary Excel workbook (xlsb)": (".xlsb", b"", _TABLE),
    "an OpenDocument file": (".ods .odt .fods", rb"PK.{28}mimetypeapplication/vnd\.oasis", _TABLE),
    "an Apple Numbers file": (".numbers", b"", _TABLE),
    "a Word or PowerPoint document": (".doc .docx .pptx .rtf", rb"\{\\rtf", _TABLE),
    "a PDF document": (".pdf", rb"%PDF-", _TABLE),
    "a picture": (".png .jpg .jpeg .gif .tif .tiff", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", _TABLE),
    "an SPSS portable file": (".por", b"", "Save it as .sav."),
    "a SAS file": (".sas7bdat .xpt", rb"HEADER RECORD\*{7}|\0{12}\xc2\xea\x81\x60", _TABLE),
    "an R data file": (".rds .rda .rdata", rb"RD[AXB][23]\n|X\n\0\0\0", _TABLE),
    "a MATLAB file": (".mat", rb"MATLAB \d\.\d MAT-file", _TABLE),
    "an HDF5 file": (
        ".hdf5 .hdf .loom .gctx .h5seurat .h5mu",
        rb"\x89HDF",
        "Save it as .h5ad, or name it so if it is.",
    ),
    "an archive of NumPy arrays": (".npz", b"", "Save the matrix with numpy.save, as .npy."),
    "a Python pickle": (".pkl .pickle .joblib", rb"\x80[\x02-\x05]", _TABLE),
    "a Feather or Arrow file": (".feather .arrow .ipc", rb"ARROW1\0|FEA1", _TABLE),
    "an ORC or Avro file": (".orc .avro", rb"Obj\x01", _TABLE),
    "a database": (".sqlite .sqlite3 .db .duckdb .mdb .accdb .dbf", rb"SQLite format 3\0", _TABLE),
    "an ssac model": (".ssac", rb"PK.{28}model\.json", "Give a table here."),
    "a tar, 7z, RAR or Zstandard archive": (".tar .tgz .7z .rar .zst", rb"7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd", _UNPACK),
    "a Jupyter notebook": (".ipynb", b"", _TABLE),
    "XML or HTML": (".xml .html .htm", rb"(?i:\s*<(?:\?xml|!doctype|html\b|table\b))", _TABLE),
    "YAML": (".yaml .yml", b"", _TABLE),
    "a Matrix Market file": ("", rb"%%MatrixMarket", "If it is Cell Ranger's, name it matrix.mtx."),
    "an SQL dump": (".sql", _SQL, _TABLE),
    "a FASTA or FASTQ file": (".fasta .fa .fna .faa .fastq .fq", _SEQUENCES, "Give a table of measurements."),
    "a LIBSVM file": (".svm .libsvm .svmlight", _LIBSVM, "Save it as sparse ARFF or as CSV."),
    "a SOFT file of GEO": (".soft", rb'"?\^(?:SERIES|DATABASE)', "Download the series matrix."),
    "an EndNote export": (".enw", rb"\s*%0 \w", "Export the records as RIS."),
}
# Formats that are read, but only under their own name.
_MISNAMED = {
    b"PK\x03\x04": "an xlsx workbook or a zip archive. Name it .xlsx or .zip",
    b"PAR1\x15": "a Parquet file. Name it .parquet",
    b"\x93NUMPY": "a NumPy file. Name it .npy",
    b"$FL2@": "an SPSS file. Name it .sav",
    b"$FL3@": "an SPSS file. Name it .zsav",
    b"<stata_dta>": "a Stata file. Name it .dta",
    b"\x1f\x8b": "compressed. Add .gz to its name",
    b"BZh91AY&SY": "compressed. Add .bz2 to its name",
    b"\xfd7zXZ\0": "compressed. Add .xz to its name",
}
_ARFF = re.compile(rb"(?i)(?:\s*+%[^\n]*+\n)*+\s*+@relation\s")
WOS_HEADER = rb"PT\t(?:[A-Z][A-Z0-9]\t)+TI\t"
_END = rb" *+[\r\n]++"
# The first two lines of a record in each kind of export.
_RECORDS = {
    ".ris": rb"TY  ?- \w*+" + _END + rb"[A-Z][A-Z0-9]  ?-",
    ".nbib": rb"PMID- ?\d++" + _END + rb"[A-Z]{2,4} {0,2}- ",
    ".ciw": rb"PT [A-Z]" + _END + rb"[A-Z][A-Z0-9] (?! ?-)|FN [^\r\n]*+" + _END + rb"VR \d|" + WOS_HEADER,
    ".bib": rb" *@[A-Za-z]++ ?[{(]\s*+(?:[^\s,={}]*+ *+,\s*+)?[\w-]++\s*+=",
}
_EXPORT_NAMES = {".ris": ".ris", ".nbib": ".nbib", ".ciw": ".ciw", ".bib": ".bib", ".bibtex": ".bib"}
_HEADER_LINES = 12
# A line that holds these names, in any order.
FEATURE_COUNTS_HEADER = b"".join(
    rb'(?i:(?=(?:[^\r\n]*?[\t,;])??[ "]*+%s[ "]*+[\t,;\r\n]))' % name
    for name in (b"Geneid", b"Chr", b"Start", b"End", b"Strand", b"Length")
)
# The text formats of genes, under names that stand for them whatever the file is called.
_GENES = {
    ".gct": rb'"?#1[.,][23]"?[\t,; ]*+[\r\n]++"?\d',
    ".series": rb'\s*+"?!(?:Series|Sample)_',
    ".featurecounts": rb"(?:[^\r\n]*+[\r\n]++){0,9}?" + FEATURE_COUNTS_HEADER,
}
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[')
_START = 2**14


def refuse_by_name(path: Path) -> None:
    """Many programs save plain text as .xls, so that one is judged by its content alone."""
    extension = inner_name(path).suffix.lower()
    for name, (extensions, _, remedy) in _OTHERS.items():
        if extension != ".xls" and extension in extensions.split() and path.exists():
            raise _not_read(name, remedy)


def refuse_other_binary(data: bytes, extension: str) -> None:
    _refuse_by_content(data)
    if not data or (extension in BINARY and data.startswith(BINARY[extension])):
        return
    for start, advice in _MISNAMED.items():
        if data.startswith(start):
            raise TableError(f"it is {advice}.")
    if extension in BINARY and b"\0" not in data[:_START] and b"\n" in data[:_START]:
        raise TableError(f"it is text, whatever its name says. Name it .csv, or save it as {extension[1:]}.")
    # Text in any encoding of 8 or 16 bits has next to none of these.
    if extension not in BINARY and not data.startswith((b"\xff\xfe", b"\xfe\xff")) and _is_binary(data[:_START]):
        raise TableError(f"it is a binary file, in a format that ssac does not read. {_TABLE}")


def _is_binary(start: bytes) -> bool:
    is_wide_text = max(start[::2].count(0), start[1::2].count(0)) > 0.4 * len(start) and b"\n" in start
    return not is_wide_text and b"\0" in start and len(re.findall(rb"[\x01-\x08\x0e-\x1a]", start)) > len(start) / 50


def is_document(start: bytes) -> bool:
    """Whether a file that starts so may be plain text, in some encoding."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return True
    return not (_is_binary(start) or start.startswith((b"%PDF-", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff", *_MISNAMED)))


def text_format(text: bytes, extension: str) -> str:
    """The extension of the format that this text is in, whatever its name."""
    _refuse_by_content(text)
    if extension in (".json", ".jsonl", ".ndjson"):
        return extension
    if _JSON.match(text, 0, _START):
        return ".json"
    if genes := next((name for name, start in _GENES.items() if re.match(start, text[: 2**20])), None):
        return genes
    if extension in _GENES:
        extension = ".txt"
    if extension == ".arff" or _ARFF.match(text, 0, _START):
        return ".arff"
    return _export_format(text, extension) or _EXPORT_NAMES.get(extension, extension)


def _export_format(text: bytes, extension: str) -> str | None:
    """Under a table's name, the first record must stand near the top, below no line of cells."""
    start = b"\n" + text[: 4 * _START]
    found = {
        match.start(): name
        for name, record in _RECORDS.items()
        if (match := re.search(rb"[\r\n](?:%s)" % record, start))
    }
    if not found:
        return None
    above = [line for line in start[: min(found)].splitlines() if line.strip() and not line.lstrip().startswith(b"%")]
    is_in_cell = sum(line.count(b'"') for line in above) % 2
    if extension not in _EXPORT_NAMES and (len(above) > _HEADER_LINES or is_in_cell):
        return None
    _refuse_two_formats(text, found[min(found)])
    return found[min(found)]


def _refuse_two_formats(text: bytes, extension: str) -> None:
    """Exports that were joined into one file. The records of the second format would be lost in the first's last."""
    others = b"|".join(b"(?P<%s>%s)" % (e[1:].encode(), record) for e, record in _RECORDS.items() if e != extension)
    searched, is_in_record = 0, False
    for found in re.finditer(rb"\n(?:\xef\xbb\xbf)?+(?=[TPF@])(?:%s)" % others, text):
        other, place = f".{found.lastgroup}", found.start()
        start, end = (text.rfind(tag, searched, place) for tag in (b"TY  -", b"\nER"))
        searched, is_in_record = place, is_in_record if start == end else start > end
        if (extension, other) == (".ris", ".bib") and is_in_record:
            continue  # A note quotes an entry.
        number = text.count(b"\n", 0, place) + 2
        raise TableError(
            f"line {number} starts {EXPORTS[other]}, but above it is {EXPORTS[extension]}. "
            "Give each export as a file of its own."
        )


def _refuse_by_content(data: bytes) -> None:
    for name, (_, start, remedy) in _OTHERS.items():
        if start and re.match(start, data[:_START], re.DOTALL):
            raise _not_read(name, remedy)


def _not_read(name: str, remedy: str) -> TableError:
    return TableError(f"it is {name}, which ssac does not read. {remedy}")
