"""Edits XML by replacing stretches of its bytes.

ElementTree would rename the namespaces and drop unused ones, and Excel then takes the file for damaged.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

Splice = tuple[int, int, bytes]
"""Where a stretch starts and stops, and what takes its place."""

_TAG = re.compile(rb"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_CHUNK = 2**16


@dataclass(slots=True)
class Element:
    xml: bytes = field(repr=False)
    tag: str
    attributes: dict[str, str]
    start: int
    content_stop: int = 0
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        return self.tag.removesuffix(self.name)

    @property
    def content_start(self) -> int:
        return self._tag_stop(self.start)

    @property
    def stop(self) -> int:
        start = self.content_start
        return start if self.xml[start - 2 : start] == b"/>" else self._tag_stop(self.content_stop)

    def _tag_stop(self, start: int) -> int:
        tag = _TAG.match(self.xml, start)
        assert tag
        return tag.end()

    def all(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]

    def replaced(self, xml: str) -> Splice:
        return self.start, self.stop, xml.encode()

    def with_attributes(self, **changes: str) -> Splice:
        start = self.content_start
        return self.start, start, start_tag(self.tag, self.attributes | changes, start == self.stop).encode()


def start_tag(tag: str, attributes: Mapping[str, str], is_empty: bool = False) -> str:
    pairs = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
    return f"<{tag}{pairs}{'/' if is_empty else ''}>"


def parse(xml: bytes) -> Element:
    (root,) = elements(xml, ())
    return root


def elements(xml: bytes, containers: tuple[str, ...]) -> Iterator[Element]:
    """The outermost elements, one at a time. In place of one of `containers` come its children."""
    if b"\0" in xml[:4]:
        raise UnicodeError("New text is UTF-8, and can't be put in UTF-16.")
    parser = expat.ParserCreate("utf-8")
    opened: list[Element] = []
    closed: list[Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(xml, tag, attributes, parser.CurrentByteIndex)
        if opened or element.name not in containers:
            opened.append(element)

    def end(tag: str) -> None:
        if opened:
            element = opened.pop()
            element.content_stop = parser.CurrentByteIndex
            (opened[-1].children if opened else closed).append(element)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    for offset in range(0, len(xml), _CHUNK):
        parser.Parse(xml[offset : offset + _CHUNK], offset + _CHUNK >= len(xml))
        yield from closed
        closed.clear()


def spliced(xml: bytes, splices: Iterable[Splice]) -> bytes:
    pieces: list[bytes] = []
    done = 0
    for start, stop, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += xml[done:start], new
        done = stop
    return b"".join([*pieces, xml[done:]])
