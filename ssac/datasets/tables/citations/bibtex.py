"""Reads BibTeX and BibLaTeX. bibtexparser cuts the entries, and any that it can't is an error."""

import calendar
import logging
import re
from collections.abc import Iterator, Mapping

import bibtexparser
import numpy as np
import pyarrow as pa
from bibtexparser.model import Block, Entry, ImplicitComment, ParsingFailedBlock, String

from ssac.datasets.tables.citations.latex import plain_text
from ssac.datasets.tables.citations.names import TYPE
from ssac.datasets.tables.citations.records import RecordFields, export_table, with_year
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Dialect, Table

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # Its faults are reported here.

_TYPES = {
    "article": "JOUR",
    **dict.fromkeys(["book", "collection", "proceedings"], "BOOK"),
    **dict.fromkeys(["inbook", "incollection"], "CHAP"),
    **dict.fromkeys(["inproceedings", "conference"], "CONF"),
    **dict.fromkeys(["phdthesis", "mastersthesis", "thesis"], "THES"),
    **dict.fromkeys(["techreport", "report"], "RPRT"),
    "unpublished": "UNPB",
    "online": "ELEC",
}
_CHOICES = {"journal": ("journal", "journaltitle", "booktitle"), "number": ("number", "issue")}
_NAMES = {
    "author": "authors",
    "editor": "secondary_authors",
    **dict.fromkeys(["keyword", "author_keywords", "keywords-plus"], "keywords"),
    **dict.fromkeys(["note", "annote", "annotation"], "notes"),
    "pages": "start_page",
    "url": "urls",
    "address": "place_published",
    "affiliation": "author_address",
    "shorttitle": "short_title",
    "series": "tertiary_title",
    **dict.fromkeys(["type", "document_type"], "type_of_work"),
}
_INHERITED = ("year", "date", "booktitle", "journal", "journaltitle", "publisher", "editor", "volume")
_VERBATIM = ("doi", "url", "file", "eprint", "crossref")
_MONTHS = {name[:3].lower(): name for name in calendar.month_name[1:]}
_FIELD = r"""[ \t]*+[\w-]++(?: \w++)?[ \t]*+=[ \t]*+[{"\w]"""
_COMMENTED_OUT = re.compile(rf"(?m)^[ \t]*+%++[ \t]*+(?:@\w+[{{(]|{_FIELD}|\}}[ \t]*$).*")
_NO_KEY = re.compile(rf"(@(?!(?i:string|comment|preamble))\w+ *\{{)(?=\s*+{_FIELD})")
_MARK = re.compile(r'\\.|[{}"#]')


def read(data: bytes, dialect: Dialect) -> Table:
    entries = list(_entries(data.decode().replace("\r\n", "\n").replace("\r", "\n")))
    if not entries:
        raise TableError(
            "it is empty of BibTeX entries, which start with a line such as `@article{key,`. Export again."
        )
    by_key = {entry.key.casefold(): fields for entry, fields in entries}
    names: dict[str, int] = {}
    codes, records, values = [], [], []
    for record, (entry, fields) in enumerate(entries):
        own = dict(fields)
        parent = by_key.get(own["crossref"].casefold(), []) if "crossref" in own else []
        inherited = [(name, value) for name, value in parent if name in _INHERITED and name not in own]
        head = [(TYPE, _TYPES.get(entry.entry_type, "GEN")), ("id", entry.key), ("bibtex_type", entry.entry_type)]
        for name, value in (*head, *fields, *inherited):
            codes.append(names.setdefault(name, len(names)))
            records.append(record)
            values.append(value)
    found = RecordFields(list(names), np.array(codes), np.array(records), pa.array(values, pa.string()), len(entries))
    cells = with_year(found.preferring(_CHOICES).renamed(_NAMES).cells(), ["date"])
    return export_table(cells, np.array([_line(entry) for entry, _ in entries]), dialect)


def _entries(text: str) -> Iterator[tuple[Entry, list[tuple[str, str]]]]:
    """Each entry with its fields as plain text. Entries with one key, or with none, are all kept."""
    text = _NO_KEY.sub(r"\1,", _COMMENTED_OUT.sub("", text) if "%" in text else text)
    strings = dict(_MONTHS)
    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        if isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        if isinstance(block, String):
            strings[block.key.lower()] = _expanded(block.value, strings, block)
        elif isinstance(block, Entry):
            names = (field.key.rpartition("\n")[2].strip().lower() for field in block.fields)  # Below any comment.
            values = (_expanded(field.value, strings, block) for field in block.fields)
            yield block, [(name, _plain(name, value)) for name, value in zip(names, values, strict=True)]
        elif isinstance(block, ParsingFailedBlock):
            if not (block.raw or "").lower().startswith("@comment"):
                raise _broken(block)
        elif isinstance(block, ImplicitComment) and re.search(rf"(?m)^,?{_FIELD}.*[}}\"],?$", block.comment):
            raise TableError(f"line {_line(block)} starts fields that are in no entry. Pair the braces above it.")


def _expanded(value: str, strings: Mapping[str, str], block: Block) -> str:
    """Without its braces or quotes, and with the abbreviations that `#` joins to it spelt out."""
    if value[:1] == "{" and value[-1:] == "}" and value.count("{") == 1:
        return value[1:-1]
    cuts, depth, is_quoted, n_groups = [-1], 0, False, 0
    for mark in _MARK.finditer(value):
        is_outside = not depth and not is_quoted
        if mark[0] == "#" and is_outside:
            cuts.append(mark.start())
        n_groups += is_outside and mark[0] in '{"'
        is_quoted ^= mark[0] == '"' and not depth
        depth += (mark[0] == "{") - (mark[0] == "}")
    parts = [value[start + 1 : stop].strip() for start, stop in zip(cuts, [*cuts[1:], len(value)], strict=True)]
    is_enclosed = [part[:1] + part[-1:] in ("{}", '""') for part in parts]
    if n_groups != sum(is_enclosed):  # A lost comma, or a brace too many.
        raise _broken(block)
    text = "".join(
        part[1:-1] if enclosed else strings.get(part.lower(), part)
        for part, enclosed in zip(parts, is_enclosed, strict=True)
    )
    if len(text) > len(value) + 10_000:  # Abbreviations made of each other can double on every line.
        raise TableError(
            f"line {_line(block)} has abbreviations of more than the limit of 10,000 characters. Cut them."
        )
    return text


def _plain(name: str, value: str) -> str:
    if name in _VERBATIM:
        return re.sub(r"\\([_&%#~])|[{}]", r"\1", value).strip()
    value = " ".join(value.split())
    if name in ("author", "editor"):  # Braces keep a name such as {Food and Drug Administration} whole.
        value = re.sub(r"(\{(?:[^{}]|\{[^{}]*\})*+\})| (?i:and) ", lambda found: found[1] or "; ", value)
    elif name == "pages":
        value = re.sub(r" ?-+ ?", "-", value)
    elif "keyword" in name:
        value = re.sub(r"; *" if ";" in value else r"(?<!\\), *", "; ", value)
    return plain_text(value)


def _line(block: Block) -> int:
    return (block.start_line or 0) + 1


def _broken(block: Block) -> TableError:
    return TableError(f"line {_line(block)} starts an entry that can't be read. Check its braces, quotes and commas.")
