"""One table of text, and its Markdown, LaTeX and CSV forms. Names stay plain text in each."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from ssac.reports.latex import latex


@dataclass
class Grid:
    """The first `labels` columns are text and the rest figures. A rule goes above each row of `rules`."""

    caption: str
    header: Sequence[str]
    rows: list[list[str]] = field(default_factory=list)
    labels: int = 1
    rules: set[int] = field(default_factory=set)
    # Cells, by row and column.
    bold: set[tuple[int, int]] = field(default_factory=set)
    # The \label of its LaTeX float.
    label: str = ""
    note: str = ""

    @classmethod
    def of(cls, caption: str, columns: Mapping[str, list[str]], labels: int) -> Self:
        return cls(caption, list(columns), list(map(list, zip(*columns.values(), strict=True))), labels)

    @property
    def legend(self) -> str:
        """The caption, and how to read the table."""
        return f"{self.caption.rstrip('.')}. {self.note}" if self.caption and self.note else self.caption

    def add_block(self, rows: Iterable[list[str]]) -> None:
        if self.rows:
            self.rules.add(len(self.rows))
        self.rows += rows

    def mark_best(self, higher_is_better: bool, bounds: Collection[str] = ()) -> None:
        """Make each row's best figure bold, with any that prints the same. The columns of `bounds` do not compete."""
        rivals = [j for j in range(self.labels, len(self.header)) if self.header[j] not in bounds]
        for i, row in enumerate(self.rows):
            means = {j: float(row[j].partition(" ± ")[0]) for j in rivals if row[j]}
            if len(means) > 1:
                best = (max if higher_is_better else min)(means.values())
                self.bold |= {(i, j) for j, mean in means.items() if mean == best}
        apart = " and ".join(name for name in self.header[self.labels :] if name in bounds)
        rule = f"; the best of each row is in bold{f', leaving out {apart}' if apart else ''}" if self.bold else ""
        self.note = f"{self.note} {'Higher' if higher_is_better else 'Lower'} is better{rule}.".strip()

    def markdown(self) -> str:
        align = [":--"] * self.labels + ["--:"] * (len(self.header) - self.labels)
        lines = [[markdown_text(cell) for cell in row] for row in [self.header, *self.rows]]
        for i, j in self.bold:
            lines[i + 1][j] = f"**{lines[i + 1][j]}**"
        table = "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], align, *lines[1:]])
        return f"{markdown_text(self.legend)}\n\n{table}" if self.caption else table

    def latex(self) -> str:
        return latex([self])


def frame_grid(caption: str, frame: pd.DataFrame) -> Grid:
    """Any frame, with its index."""
    flat = frame.reset_index(allow_duplicates=True)
    rows = [[figure(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in flat.to_numpy(object)]
    return Grid(caption, [str(name) for name in flat.columns], rows, labels=frame.index.nlevels)


def figure(value: float, spread: float = np.nan, decimals: int = 3) -> str:
    """Three decimals, or three digits of a tiny value, and the spread if there is one. NaN is blank."""
    if np.isnan(value):
        return ""
    form = ".3g" if 0 < abs(value) < 0.01 else f".{decimals}f"
    return f"{value:{form}}" + ("" if np.isnan(spread) else f" ± {spread:{form.replace('3g', '1g')}}")


def row_figures(values: Sequence[float], spreads: Sequence[float] | None = None) -> list[str]:
    """Scores that are set against each other. If all are under 0.1, they keep three digits."""
    decimals = 3 if any(abs(value) >= 0.1 for value in values) or not any(abs(value) > 0 for value in values) else 4
    spreads = [np.nan] * len(values) if spreads is None else spreads
    return [figure(value, spread, decimals) for value, spread in zip(values, spreads, strict=True)]


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else f"{p:.1e}"


def csv_text(frame: pd.DataFrame, index: bool = False) -> str:
    """Six digits. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    flat = (frame.reset_index(allow_duplicates=True) if index else frame).rename(columns=inert)
    for place, dtype in enumerate(flat.dtypes):
        if dtype.kind == "O":
            flat.isetitem(place, pd.Series([inert(cell) for cell in flat.iloc[:, place].tolist()], flat.index, object))
    return flat.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def inert(cell: Any) -> Any:
    """The cell as a CSV file holds it."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def unguarded(text: str) -> str:
    """The name that `inert` was given."""
    return text[1:] if text and inert(text[1:]) == text else text
