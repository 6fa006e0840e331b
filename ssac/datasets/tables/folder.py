"""Reads a folder of text files: a row for each file, labelled by its sub-folder."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.file_format import is_document
from ssac.datasets.tables.limits import TableError, check_expansion
from ssac.datasets.tables.streams import inner_name, to_utf8
from ssac.datasets.tables.table import Dialect, Table

MAX_FILES = 1_000_000
MAX_FILE_BYTES = 32 * 2**20
NAMES = ["file", "text", "label"]
# Never rows, so that an output can lie in the folder that it was made from.
_TABLES = re.compile(r"(?i)\.(?:csv|tsv|tab|arff|xls[xm]|parquet|ris|nbib|ciw|bib|jsonl?|ndjson|npy|ssac)")
_UNLABELLED = re.compile(r"(?i)_?(?:un[-_ ]?(?:label+ed|sorted|classified|categori[sz]ed|sup)|no[-_ ]?labels?)")
_NO_TEXT = "not text", "save as plain text"
_START = 2**14


def read(folder: Path, dialect: Dialect) -> Table:
    to_utf8(b"", dialect.encoding)  # A misspelt encoding is no fault of a file.
    texts, left_out, size = {}, defaultdict(list), 0
    for path in list_files(folder):
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
        try:
            content = _text(path, dialect.encoding)
        except (OSError, TableError) as error:
            cause = f"{error.strerror}. Move it out of the folder." if isinstance(error, OSError) else error
            raise TableError(f"{name!r}: {cause}") from None
        if isinstance(content, bytes):
            texts[name], size = content.decode(), size + len(content)
            check_expansion(size, size)
        else:
            left_out[content].append(name)
    guesses = [
        Guess(f"no row for {counted(len(names), 'file')} ({reason}): {some(names)}", remedy)
        for (reason, remedy), names in left_out.items()
    ]
    if not texts:
        found = "".join(f" ({reason}: {some(names, 3)!r})" for (reason, _), names in left_out.items())
        raise TableError(f"it is a folder with no text files{found}. Name a table in it, or check --encoding.")
    labels, about_labels = _labels(list(texts))
    contents = zip(NAMES, (list(texts), list(texts.values()), labels), ("identifier", "text", None), strict=True)
    columns = [replace(Column.of(name, cells), kind=kind) for name, cells, kind in contents]
    return Table(columns, np.arange(len(texts)) + 1, guesses=(*about_labels, *guesses))


def list_files(folder: Path) -> list[Path]:
    """All that is not hidden, in natural order. A link to a folder is listed, and not followed."""
    files, waiting, n_seen = list[Path](), [folder], 0
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                (waiting if entry.is_dir(follow_symlinks=False) else files).append(Path(entry.path))
                if (n_seen := n_seen + 1) > MAX_FILES:
                    raise TableError(f"it holds more than the limit of {MAX_FILES:,} files. Split the folder.")
    return sorted(files, key=lambda path: ([_natural(part) for part in path.parts], path.parts))


def is_table(path: Path) -> bool:
    return bool(_TABLES.fullmatch(inner_name(path).suffix))


def _natural(name: str) -> list[str | int]:
    """Puts 2.txt before 10.txt."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def _text(path: Path, encoding: str) -> bytes | tuple[str, str]:
    """The file as UTF-8, or else why it is no row and the remedy."""
    if not path.is_file():
        return "no plain file; links to folders are not followed", "copy the files in"
    if is_table(path):
        return "a table or model", "end the name in .txt"
    with path.open("rb") as file:
        if not is_document(start := file.read(_START)):
            return _NO_TEXT
        data = start + file.read(MAX_FILE_BYTES)
    if len(data) > MAX_FILE_BYTES:
        raise TableError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB. Split it, or move it out.")
    try:
        text, _ = to_utf8(data, encoding)
    except TableError:
        return f"not {encoding.upper()}", "--encoding NAME"
    return _NO_TEXT if b"\0" in text else text


def _labels(names: list[str]) -> tuple[list[str], list[Guess]]:
    folders = [name.partition("/")[0] if "/" in name else "" for name in names]
    if not any(folders):
        return folders, []
    without = sorted(filter(_UNLABELLED.fullmatch, set(folders)))
    places = ["at the top"] * ("" in folders) + [f"in {some(without)}"] * bool(without)
    taken = "a file's label is the name of its sub-folder" + f"; files {' or '.join(places)} have none" * bool(places)
    labels = ["" if folder in without else folder for folder in folders]
    return labels, [Guess(taken, "move the files, or --ignore label and name another --target in --labels FILE")]
