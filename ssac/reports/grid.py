"""One table of text, and its Markdown, LaTeX and CSV forms. Names stay plain text in each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    # After a line break, LaTeX would take these as the break's own arguments.
    "[": "{[}",
    "*": "{*}",
} | {character: f"\\{character}" for character in "&%$#_{}"}


@dataclass
class Grid:
    """The first `labels` columns are text and the rest figures. A rule goes above each row of `rules`."""

    caption: str
    header: Sequence[str]
    rows: list[list[str]] = field(default_factory=list)
    labels: int = 1
    rules: set[int] = field(default_factory=set)

    def add_block(self, rows: Iterable[list[str]]) -> None:
        if self.rows:
            self.rules.add(len(self.rows))
        self.rows += rows

    def markdown(self) -> str:
        align = [":--"] * self.labels + ["--:"] * (len(self.header) - self.labels)
        lines = [[markdown_text(cell) for cell in row] for row in [self.header, *self.rows]]
        table = "".join(f"| {' | '.join(line)} |\n" for line in [lines[0], align, *lines[1:]])
        return f"{markdown_text(self.caption)}\n\n{table}" if self.caption else table

    def latex(self) -> str:
        """A float that needs no package."""
        align = "l" * self.labels + "r" * (len(self.header) - self.labels)
        body = [(r"\hline " if i in self.rules else "") + _latex_row(row) for i, row in enumerate(self.rows)]
        opening = [r"\begin{table}", r"\centering", rf"\caption{{{_latex(self.caption)}}}"]
        table = [rf"\begin{{tabular}}{{{align}}}", r"\hline", _latex_row(self.header), r"\hline", *body, r"\hline"]
        return "\n".join([*opening, *table, r"\end{tabular}", r"\end{table}", ""])


def frame_grid(caption: str, frame: pd.DataFrame) -> Grid:
    """Any frame, with its index."""
    flat = frame.reset_index(allow_duplicates=True)
    rows = [[figure(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in flat.to_numpy(object)]
    return Grid(caption, [str(name) for name in flat.columns], rows, labels=frame.index.nlevels)


def figure(value: float, spread: float = np.nan) -> str:
    """Three decimals, or three digits of a tiny value, and the spread if there is one. NaN is blank."""
    if np.isnan(value):
        return ""
    form = ".3g" if 0 < abs(value) < 0.01 else ".3f"
    return f"{value:{form}}" + ("" if np.isnan(spread) else f" ± {spread:{form.replace('3g', '1g')}}")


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


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"
