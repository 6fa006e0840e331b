"""What marks each group, in the columns' own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssac import constrained
from ssac.core.indicators import NUMERIC
from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import some
from ssac.encoding.frame_kinds import text_cells
from ssac.encoding.frames import read_matrix
from ssac.encoding.schema import Schema
from ssac.encoding.words import Words
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.findings import says_something

N_MARKS, MOST_LINES, GROUPS_A_TABLE, MOST_PROFILED = 4, 24, 6, 30
_LEAST_DEVIATIONS = 0.25  # Of a number, from the table's mean.
_LEAST_MARK = 0.25  # Of the group's strongest.


def with_counted_words(X: Any, schema: Schema) -> tuple[Any, Schema]:
    """The matrix of the schema's frame. A vector's numbers say nothing to a reader, so they are left out."""
    if sparse.issparse(X):
        return (X, schema)
    texts = [text_cells(X[name]) for name in schema.text]
    terms, counts = Words.of(texts, len(X)).common_terms() if texts else ([], None)
    plain = X.iloc[:, len(schema.kinds) :]
    if schema.is_sparse:
        numbers = read_matrix(plain)[1]
        return (sparse.hstack([counts, numbers], format="csr") if terms else numbers, replace(schema, terms=terms))
    schema = replace(schema, terms=terms, is_sparse=bool(terms))
    codes = {name: plain[name].cat.codes.to_numpy(np.intp) for name in schema.nominal}
    numbers = plain.iloc[:, : len(schema.numeric)].to_numpy(float)
    return (schema.matrix(counts if terms else None, numbers, codes), schema)


def scaled(X: Any, schema: Schema) -> Any:
    return constrained.comparable(X, len(schema.terms) or None)


@dataclass
class GroupProfiles:
    """`X` is the schema's matrix, with text as counts of words."""

    X: Any
    schema: Schema
    groups: Ints
    names: list[str]

    def add_groups(self, summary: Summary, seeded: Bools, confidence: Floats | None) -> None:
        groups, names = self.groups, self.names
        sizes, seeds = np.bincount(groups, minlength=len(names)), np.bincount(groups[seeded], minlength=len(names))
        present = sizes.nonzero()[0]
        marks, strengths, offsets = self._marks
        said = [
            some([marks[j].words(offsets[code, j]) for j in _strongest(strengths[code], marks, N_MARKS)])
            for code in present
        ]
        columns = {"group": [names[code] for code in present], "marked by": said}
        columns |= {name: [f"{n:,}" for n in values[present]] for name, values in (("rows", sizes), ("seeds", seeds))}
        if confidence is not None:
            columns["median confidence"] = [f"{np.median(confidence[groups == code]):.2f}" for code in present]
        summary.tables.insert(0, Grid.of("Groups", columns, 2))
        summary.facts["groups"] = {names[code]: int(sizes[code]) for code in present}

    def grids(self) -> list[Grid]:
        """The profiles, of the columns that part the groups most. A word must mark a group to be among them."""
        (marks, strengths, offsets), sizes = self._marks, np.bincount(self.groups, minlength=len(self.names))
        present, parting = sizes.nonzero()[0][:MOST_PROFILED], sizes @ offsets**2
        tops = [_strongest(strengths[code], marks, N_MARKS) for code in present]
        plain = (j for j in np.argsort(-parting, kind="stable").tolist() if not marks[j].is_word)
        firsts = (j for places in zip_longest(*tops) for j in places if j is not None)
        lines = sorted(
            list(dict.fromkeys([*firsts, *islice(plain, MOST_LINES)]))[:MOST_LINES], key=lambda j: -parting[j]
        )
        shown = [marks[j] for j in lines]
        values = [mark.values(self.X) for mark in shown]
        parts = np.array_split(present, -(-len(present) // GROUPS_A_TABLE))
        return [_profile_grid(shown, values, self.groups, part, self.names) for part in parts if shown]

    @cached_property
    def _marks(self) -> tuple[list["Mark"], Floats, Floats]:
        """Groups by marks: how strongly each marks the group, and the group's scaled mean less the table's."""
        n_groups = len(self.names)
        if not self.schema.attributes:
            return [], np.zeros((n_groups, 0)), np.zeros((n_groups, 0))
        offsets, deviations, indicators = constrained.cluster_profiles(
            scaled(self.X, self.schema), self.groups, n_groups
        )
        schema, marks = self.schema, []
        attributes, levels = schema.attributes, list(schema.nominal.values())
        for j, level in zip(indicators.columns.tolist(), indicators.levels.tolist(), strict=True):
            place = j - len(schema.terms)
            if level != NUMERIC:
                marks.append(Mark(f"{attributes[j]} = {levels[place - len(schema.numeric)][level]}", j, level))
            else:
                marks.append(Mark(attributes[j], j, NUMERIC, 0 <= place < len(schema.numeric), place < 0))
        strengths = np.where([mark.is_number for mark in marks], np.abs(offsets), offsets.clip(min=0))
        sizes = np.bincount(self.groups, minlength=n_groups).clip(min=1)[:, None]
        # The standard score of a group against the other rows. Among many columns, some differ by luck.
        errors = deviations * np.sqrt((1 - sizes / len(self.groups)).clip(min=0) / sizes)
        luck = min(np.sqrt(2 * np.log(n_groups * len(marks) + 1)) + 0.5, np.sqrt(len(self.groups)) / 3)
        is_clear = strengths >= np.maximum(luck * errors, _LEAST_DEVIATIONS * deviations * [m.is_number for m in marks])
        return marks, strengths * is_clear * [not m.is_word or says_something(m.name) for m in marks], offsets


@dataclass
class Mark:
    """A numeric column, or a level or word that a row has or lacks."""

    name: str
    column: int
    level: int
    is_number: bool = False
    is_word: bool = False

    def words(self, offset: float) -> str:
        return f"{'low' if offset < 0 else 'high'} {self.name}" if self.is_number else self.name

    def values(self, X: Any) -> Floats:
        """NaN for a gap."""
        cells: Any = X.iloc[:, self.column] if isinstance(X, pd.DataFrame) else dense(X[:, [self.column]])[:, 0]
        if self.level != NUMERIC:
            return np.where(cells.isna(), np.nan, cells.cat.codes == self.level)
        return np.asarray(cells if self.is_number else cells > 0, float)

    def summed_up(self, values: Floats) -> str:
        if not len(values := values[~np.isnan(values)]):
            return ""
        if not self.is_number:
            return f"{values.mean():.0%}"
        median, low, high = map(_figure, np.quantile(values, [0.5, 0.25, 0.75], method="nearest"))
        return median if low == high else f"{median} ({low} to {high})"


def _figure(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _strongest(strengths: Floats, marks: Sequence[Mark], most: int) -> list[int]:
    """Words and pairs of words are passed over once a stronger one has said them."""
    least, found, said = max(_LEAST_MARK * strengths.max(initial=0), 1e-9), [], set[str]()
    for j in (-strengths).argsort(kind="stable")[: np.count_nonzero(strengths >= least)].tolist():
        words = marks[j].name.split() if marks[j].is_word else []
        if said.isdisjoint(words):
            found.append(j)
            said.update(words)
        if len(found) == most:
            break
    return found


def _profile_grid(marks: Sequence[Mark], values: Sequence[Floats], groups: Ints, shown: Ints, names: list[str]) -> Grid:
    caption = "Profiles: the median and quartiles of a number, and the share of rows with a level or word"
    masks = [*(groups == code for code in shown), slice(None)]
    rows = [
        [f'"{mark.name}" in the text' if mark.is_word else mark.name, *(mark.summed_up(own[mask]) for mask in masks)]
        for mark, own in zip(marks, values, strict=True)
    ]
    return Grid(caption, ["column", *(names[code] for code in shown), "all rows"], rows)
