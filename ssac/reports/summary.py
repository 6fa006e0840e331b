"""What a command found in a user's file. The terminal and the page both show this one record."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

from ssac.datasets.tables.guesses import Guess
from ssac.reports.grid import Grid

Picture = tuple[str, bytes]
"""A caption and a PNG."""

JSON_VERSION = 1
_PAGE_ROWS = 2000  # Bounds the size of the page.


@dataclass
class Summary:
    title: str
    columns: list[str]
    """How the columns were taken."""
    guesses: list[Guess] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    tables: list[Grid] = field(default_factory=list)
    pictures: Callable[[], list[Picture]] = list
    """Drawn only for the page."""
    notices: list[str] = field(default_factory=list)
    """What went otherwise than it should, which is said first."""
    answers: list[str] = field(default_factory=list)
    """How far the result can be trusted, which is said next."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The figures behind the sentences, for scripts."""
    first_pictures: Callable[[], list[Picture]] = list
    """Those that stand before the tables."""

    def add_pictures(self, draw: Callable[[], list[Picture]]) -> None:
        earlier = self.pictures
        self.pictures = lambda: [*earlier(), *draw()]

    def json(self, written: Iterable[Path] = ()) -> str:
        text = {"answers": self.answers, "notices": self.notices, "findings": self.findings, "columns": self.columns}
        tables = [{"caption": grid.caption, "header": list(grid.header), "rows": grid.rows} for grid in self.tables]
        whole = {"version": JSON_VERSION, "title": self.title, **self.facts, **text}
        whole |= {"guesses": list(map(str, self.guesses)), "tables": tables, "written": list(map(str, written))}
        return json.dumps(whole, indent=2, allow_nan=False)

    def page(self) -> bytes:
        """Self-contained HTML."""
        from ssac.reports.pages import render

        tables = [first_rows(grid, _PAGE_ROWS) for grid in self.tables]
        return render("summary.html", title=self.title, summary=self, tables=tables).encode()


def first_rows(grid: Grid, most: int) -> Grid:
    """Of a table that rules part into groups, the first rows of each group."""
    if len(grid.rows) <= most:
        return grid
    if grid.rules:
        groups = [range(start, stop) for start, stop in pairwise([0, *sorted(grid.rules), len(grid.rows)])]
        kept = sorted([place for places in zip_longest(*groups) for place in places if place is not None][:most])
        caption = f"{grid.caption} ({most:,} of {len(grid.rows):,})"
        return replace(grid, caption=caption, rows=[grid.rows[place] for place in kept], rules=set())
    return replace(grid, caption=f"{grid.caption} (the first {most:,} of {len(grid.rows):,})", rows=grid.rows[:most])
