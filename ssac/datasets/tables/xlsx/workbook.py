"""The parts of a workbook's zip archive, and what its sheets share: styles, strings and the calendar."""

import io
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple
from xml.etree import ElementTree

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from ssac.datasets.tables.limits import TableError, check_expansion
from ssac.datasets.tables.xlsx.cells import Style, unescaped

_CHUNK = 2**15


class SheetEntry(NamedTuple):
    name: str
    part: str
    is_visible: bool
    position: int


class Workbook:
    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        parts = self.archive.infolist()
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise zipfile.BadZipFile
        check_expansion(len(data), sum(part.file_size for part in parts))
        (self.part,) = self.related("", "officeDocument").values()
        self.root = ElementTree.fromstring(self.archive.read(self.part))
        self.namespace = self.root.tag.removesuffix("workbook")
        self.epoch = MAC_EPOCH if self._is_set("workbookPr", "date1904") else WINDOWS_EPOCH
        self.awaits_calculation = self._is_set("calcPr", "fullCalcOnLoad")

    def _is_set(self, name: str, attribute: str) -> bool:
        return any(element.get(attribute) in ("1", "true") for element in self.root.iterfind(self.namespace + name))

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that `part` refers to, by the id of the reference."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self.archive.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in ElementTree.fromstring(self.archive.read(listing))
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    @cached_property
    def sheets(self) -> list[SheetEntry]:
        """The sheets of cells, without those that are one chart."""
        parts = self.related(self.part, "worksheet")
        return [
            SheetEntry(unescaped(sheet.attrib["name"]), parts[link], sheet.get("state", "visible") == "visible", i)
            for i, sheet in enumerate(self.root.iterfind("{*}sheets/{*}sheet"))
            for key, link in sheet.items()
            if key.endswith("}id") and link in parts
        ]

    @cached_property
    def styles(self) -> dict[str | None, Style]:
        """Each style by the `s` attribute of its cells."""
        styles: dict[str | None, Style] = {}
        for part in self.related(self.part, "styles").values():
            root = ElementTree.fromstring(self.archive.read(part))
            own = {int(f.attrib["numFmtId"]): f.attrib["formatCode"] for f in root.iterfind("{*}numFmts/{*}numFmt")}
            formats = {key: (code, is_date_format(code)) for key, code in (BUILTIN_FORMATS | own).items()}
            for i, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
                code, is_date = formats.get(int(style.get("numFmtId", 0)), ("General", False))
                styles[str(i)] = Style(code, i, is_date)
        return styles

    @cached_property
    def strings(self) -> list[str]:
        parts, tag = self.related(self.part, "sharedStrings").values(), self.namespace + "si"
        return [self.text_of(item) for part in parts for item in self.elements(part) if item.tag == tag]

    def text_of(self, item: ElementTree.Element) -> str:
        """A string's text, without the phonetic hints that may follow it."""
        text = self.namespace + "t"
        runs = (run.findtext(text, "") for run in item.findall(self.namespace + "r"))
        return unescaped(item.findtext(text, "")) + "".join(map(unescaped, runs))

    def elements(self, part: str, *containers: str) -> Iterator[ElementTree.Element]:
        """The children of a large part's root, one at a time. In place of one of `containers` come its children.

        They are taken from the tree as it grows, which is far quicker than an event for every element.
        """
        tags = {self.namespace + name for name in containers}
        builder = ElementTree.TreeBuilder()
        top, parser = builder.start("top", {}), ElementTree.XMLParser(target=builder)

        def take(parent: ElementTree.Element, is_open: bool) -> Iterator[ElementTree.Element]:
            for child in (children := list(parent)):
                may_grow = is_open and child is children[-1]
                if child.tag in tags and parent is top[0]:
                    yield from take(child, may_grow)
                elif not may_grow:
                    yield child
            del parent[: len(children) - is_open]

        with self.archive.open(part) as stream:
            while chunk := stream.read(_CHUNK):
                parser.feed(chunk)
                yield from take(top[0], True) if len(top) else ()
        parser.close()
        yield from take(top[0], False)

    def packed(self, changed: Mapping[str, bytes]) -> bytes:
        """The workbook with new content in some parts, and every other part as it is."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in self.archive.NameToInfo:
                part = changed[name] if name in changed else self.archive.read(name)
                archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
        return content.getvalue()


@contextmanager
def reporting_damage(message: str) -> Iterator[None]:
    """Turn whatever a damaged part makes zipfile or the parsers raise into `message`, with the cause in its braces."""
    try:
        yield
    except (TableError, MemoryError):
        raise
    except Exception as error:
        raise TableError(message.format(type(error).__name__)) from None
