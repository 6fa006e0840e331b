"""Delimited text, cut into rows."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ssac.core.types import Ints
from ssac.datasets.tables.guesses.header import HEAD_ROWS, Row
from ssac.datasets.tables.limits import MAX_COLUMNS, TableError, check_shape
from ssac.datasets.tables.streams import lines_of

_HEAD_CELLS = 100_000
_BLOCK_BYTES = 2**22

csv.field_size_limit(2**30)


class Record(NamedTuple):
    number: int
    """As a spreadsheet counts rows."""
    lines: range
    cells: Row


@dataclass(frozen=True)
class Text:
    data: bytes
    separator: str
    quotes: bool = True

    @cached_property
    def is_standard(self) -> bool:
        """Whether every quote opens or closes a cell, or is doubled inside one."""
        if not self.quotes or b'"' not in self.data:
            return True
        characters = np.frombuffer(self.data, np.uint8)
        is_edge = np.zeros(256, bool)
        is_edge[list(f'{self.separator}"\r\n'.encode())] = True
        n_quotes = 0
        for quotes in self._places('"'):
            closes = (n_quotes + np.arange(len(quotes))) % 2
            if not is_edge[characters.take(quotes + 2 * closes - 1, mode="clip")].all():
                return False
            n_quotes += len(quotes)
        return n_quotes % 2 == 0

    def records(self, strict: bool = True) -> Iterator[Record]:
        """Every row but the empty lines."""
        reader = csv.reader(
            lines_of(self.data),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            skipinitialspace=self.quotes and self.separator != " " and self._has_spaces_before_quotes,
            strict=strict,
        )
        line = 1
        try:
            for number, row in enumerate(reader, 1):
                if len(row) > MAX_COLUMNS:
                    check_shape(1, len(row))
                if row and (len(row) > 1 or row[0].strip()):
                    yield Record(number, range(line, reader.line_num + 1), row)
                line = reader.line_num + 1
        except csv.Error:
            raise TableError(
                f"line {line} opens a quote that does not close at the end of its cell. "
                'Close it, and double each quote inside the cell (""); or add --no-quotes if all quotes are text.'
            ) from None

    @cached_property
    def _has_spaces_before_quotes(self) -> bool:
        return not self.is_standard and bool(re.search(rb'%s +"' % re.escape(self.separator).encode(), self.data))

    def head(self) -> list[Record]:
        """The first rows that are not empty."""
        head: list[Record] = []
        for record in islice((r for r in self.records(strict=False) if any(map(str.strip, r.cells))), HEAD_ROWS):
            head.append(record)
            if len(head) >= 8 and len(head) * len(record.cells) > _HEAD_CELLS:
                break
        return head

    def offset(self, line: int) -> int:
        """Where one of the first lines starts, or the end of the data if it has fewer."""
        start, feed, size = 0, -1, len(self.data)
        for _ in range(line - 1):
            if feed < start and (feed := self.data.find(b"\n", start)) < 0:
                feed = size
            lone_return = self.data.find(b"\r", start, max(feed - 1, 0))
            if (start := (feed if lone_return < 0 else lone_return) + 1) >= size:
                return size
        return start

    @cached_property
    def line_starts(self) -> Ints:
        """Where each line starts, and then the end of the data."""
        ends = np.concatenate([[-1], *self._places("\n"), [len(self.data) - 1]]).astype(np.intp)
        if b"\r" in self.data:
            returns = np.concatenate(list(self._places("\r")))
            is_alone = np.frombuffer(self.data, np.uint8).take(returns + 1, mode="clip") != ord("\n")
            ends = np.sort(np.append(ends, returns[is_alone]), kind="stable")
        return ends[np.append(True, ends[1:] > ends[:-1])] + 1

    def count_by_line(self, character: str) -> Ints:
        return np.diff(sum(places.searchsorted(self.line_starts) for places in self._places(character)))

    def _places(self, character: str) -> Iterator[Ints]:
        characters = np.frombuffer(self.data, np.uint8)
        step = max(_BLOCK_BYTES, len(characters) // 16)
        for start in range(0, len(characters), step):
            yield start + np.flatnonzero(characters[start : start + step] == ord(character))
