"""What marks each group, in the columns' own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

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
_LEAST_MARK = 0.25  # Of the group's strongest.


@dataclass
class GroupProfiles:
    """`X` is the schema's matrix, with text as counts of words."""

    X: Any
    schema: Schema

    @classmethod
    def of_frame(cls, X: Any, schema: Schema) -> Self:
        """From the schema's frame. A vector's numbers say nothing to a reader, so they are left out."""
        if sparse.issparse(X):
            return cls(X, schema)
        texts = [text_cells(X[name]) for name in schema.text]
        terms, counts = Words.of(texts, len(X)).common_terms() if texts else ([], None)
        plain = X.iloc[:, len(schema.kinds) :]
        if schema.is_sparse:
            numbers = read_matrix(plain)[1]
            return cls(
                sparse.hstack([counts, numbers], format="csr") if terms else numbers, replace(schema, terms=terms)
            )
        schema = replace(schema, terms=terms, is_sparse=bool(terms))
        codes = {name: plain[name].cat.codes.to_numpy(np.intp) for name in schema.nominal}
        numbers = plain.iloc[:, : len(schema.numeric)].to_numpy(float)
        return cls(schema.matrix(counts if terms else None, numbers, codes), schema)

    @cached_property
    def scaled(self) -> Any:
        return constrained.comparable(self.X, len(self.schema.terms) or None)

    def describe(
        self, summary: Summary, groups: Ints, names: list[str], seeded: Bools, confidence: Floats | None
    ) -> list[Grid]:
        """Adds the table of groups to the summary, and returns the longer ones of their profiles."""
        sizes, seeds = np.bincount(groups, minlength=len(names)), np.bincount(groups[seeded], minlength=len(names))
        present = sizes.nonzero()[0]
        marks, strengths, offsets = self._marks(groups, len(names))
        tops = [_strongest(strengths[code], N_MARKS) for code in present]
        said = [some([marks[j].words(offsets[code, j]) for j in top]) for code, top in zip(present, tops, strict=True)]
        columns = {"group": [names[code] for code in present], "marked by": said}
        columns |= {name: [f"{n:,}" for n in values[present]] for name, values in (("rows", sizes), ("seeds", seeds))}
        if confidence is not None:
            columns["median confidence"] = [f"{np.median(confidence[groups == code]):.2f}" for code in present]
        summary.tables.insert(0, Grid.of("Groups", columns, 2))
        summary.facts["groups"] = {names[code]: int(sizes[code]) for code in present}
        parting = sizes @ offsets**2 * strengths.any(axis=0)
        lines = list(
            dict.fromkeys([*(j for top in tops[:MOST_LINES] for j in top[:1]), *np.argsort(-parting, kind="stable")])
        )
        lines = sorted((j for j in lines[:MOST_LINES] if marks[j].is_telling), key=lambda j: -parting[j])
        shown = [marks[j] for j in lines]
        values = [mark.values(self.X) for mark in shown]
        parts = np.array_split(present[:MOST_PROFILED], -(-len(present[:MOST_PROFILED]) // GROUPS_A_TABLE))
        return [_profile_grid(shown, values, groups, part, names) for part in parts if shown]

    def _marks(self, groups: Ints, n_groups: int) -> tuple[list["Mark"], Floats, Floats]:
        """Groups by marks: how strongly each marks the group, and the group's scaled mean less the table's."""
        if not self.schema.attributes:
            return [], np.zeros((n_groups, 0)), np.zeros((n_groups, 0))
        offsets, indicators = constrained.cluster_profiles(self.scaled, groups, n_groups)
        schema, marks = self.schema, []
        attributes, levels = schema.attributes, list(schema.nominal.values())
        for j, level in zip(indicators.columns.tolist(), indicators.levels.tolist(), strict=True):
            place = j - len(schema.terms)
            if level != NUMERIC:
                marks.append(Mark(f"{attributes[j]} = {levels[place - len(schema.numeric)][level]}", j, level))
            else:
                is_telling = place >= 0 or says_something(attributes[j])
                marks.append(Mark(attributes[j], j, NUMERIC, 0 <= place < len(schema.numeric), is_telling))
        strengths = np.where([mark.is_number for mark in marks], np.abs(offsets), offsets.clip(min=0))
        return marks, strengths * [mark.is_telling for mark in marks], offsets


@dataclass
class Mark:
    """A numeric column, or a level or word that a row has or lacks."""

    name: str
    column: int
    level: int
    is_number: bool = False
    is_telling: bool = True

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


def _strongest(strengths: Floats, most: int) -> list[int]:
    least = max(_LEAST_MARK * strengths.max(initial=0), 1e-9)
    return [j for j in (-strengths).argsort(kind="stable")[:most].tolist() if strengths[j] >= least]


def _profile_grid(marks: Sequence[Mark], values: Sequence[Floats], groups: Ints, shown: Ints, names: list[str]) -> Grid:
    caption = "Profiles: the median and quartiles of a number, and the share of rows with a level or word"
    masks = [*(groups == code for code in shown), slice(None)]
    rows = [
        [mark.name, *(mark.summed_up(own[mask]) for mask in masks)] for mark, own in zip(marks, values, strict=True)
    ]
    return Grid(caption, ["column", *(names[code] for code in shown), "all rows"], rows)
