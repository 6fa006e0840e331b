"""Text in which a field starts with a tag, as in the exports of RIS, PubMed and Web of Science."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools, Ints
from ssac.datasets.tables.citations.records import RecordFields, join_runs
from ssac.datasets.tables.csv_text import Text
from ssac.datasets.tables.limits import TableError

MAX_LINES = 50_000_000
_BOM = int.from_bytes(codecs.BOM_UTF8, "little")


@dataclass(frozen=True)
class TaggedLines:
    """Lines count from 0. Line `i` has the tag `tags[codes[i]]`, where the first tag is empty."""

    bounds: Ints
    """The byte at which each line starts, and the end of the last."""
    tags: list[str]
    codes: Ints
    pieces: pa.Array
    """Each line without its tag and outer spaces, and after it the next line's tag, which saves a copy."""

    @classmethod
    def of(cls, data: bytes, tag: re.Pattern[str]) -> Self:
        """`tag` sees a line's first eight bytes. They have few different values, so it is tried on each only once."""
        if (n_lines := max(data.count(b"\n"), data.count(b"\r") if b"\r" in data else 0)) > MAX_LINES:
            raise TableError(f"{n_lines:,} lines are more than the limit of {MAX_LINES:,}. Export fewer records.")
        bounds = np.asarray(Text(data, ",").line_starts, np.int64)
        has_mark = _eight_bytes(data, bounds[:-1]) & 0xFFFFFF == _BOM  # Files that were joined keep their marks.
        starts = bounds[:-1] + 3 * has_mark
        heads = pc.dictionary_encode(pa.array(_eight_bytes(data, starts)))
        tags, codes, widths = {"": 0}, [], []
        for head in heads.dictionary.to_pylist():
            match = tag.match(re.split(rb"[\r\n\0]", head.to_bytes(8, "little"))[0].decode(errors="ignore"))
            codes.append(tags.setdefault(match[1], len(tags)) if match else 0)
            widths.append(len(match[0].encode()) if match else 0)
        kinds = heads.indices.to_numpy()
        cuts = np.append(np.column_stack([starts + np.array(widths, int)[kinds], bounds[1:]]), len(data))
        pieces = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts.astype(np.int32)), pa.py_buffer(data))
        return cls(bounds, list(tags), np.array(codes, np.int32)[kinds], pc.utf8_trim_whitespace(pieces))

    def tagged(self, *tags: str) -> Bools:
        return np.array([tag in tags for tag in self.tags])[self.codes]

    @cached_property
    def owners(self) -> Ints:
        """For each line, the last with a tag at or above it, or else the first of the file."""
        return np.maximum.accumulate(np.where(self.codes > 0, np.arange(len(self.codes)), 0))

    @cached_property
    def is_empty(self) -> Bools:
        return pc.binary_length(self.pieces).to_numpy()[::2] == 0

    @cached_property
    def is_blank(self) -> Bools:
        return (self.codes == 0) & self.is_empty

    def fields(self, records: Ints, listed: Sequence[str] = ()) -> tuple[RecordFields, Ints]:
        """The fields, and each line's. `records` has each line's record. In both, -1 marks a line that is in none.

        A line with no tag continues the value above it, but under one of the tags `listed` it is a value of its own.
        """
        is_used = (records >= 0) & ~self.is_blank
        is_first = is_used & ((self.codes > 0) | self.tagged(*listed)[self.owners])
        filled = np.flatnonzero(is_used & ~self.is_empty)
        bounds = np.append(filled.searchsorted(np.flatnonzero(is_first)), len(filled))
        values = join_runs(self.pieces.take(2 * filled), bounds, " ")
        codes = self.codes[self.owners[is_first]]
        fields = RecordFields(self.tags, codes, records[is_first], values, int(records.max()) + 1)
        return fields, np.where(is_used, is_first.cumsum() - 1, -1)

    def refuse_second(self, tag: str, records: Ints, start: str) -> None:
        """Two records would become one if the line between them were lost."""
        lines = np.flatnonzero(self.tagged(tag) & (records >= 0))
        if len(again := lines[1:][np.diff(records[lines]) == 0]):
            raise TableError(
                f"line {again[0] + 1} is a record's second title. Add the line `{start}` before its record."
            )


def _eight_bytes(data: bytes, starts: Ints) -> Ints:
    """The bytes from each of these rising places, as a number. Those past the end count as zeros."""
    end = max(0, len(data) - 8)
    n_inside = starts.searchsorted(end)
    parts = (data, end, starts[:n_inside]), (data[end:] + bytes(16), 9, starts[n_inside:] - end)
    return np.concatenate([np.ndarray(size, "<u8", part, strides=(1,))[places] for part, size, places in parts])
