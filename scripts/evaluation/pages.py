"""Fills the templates beside this file with figures from results/."""

import re
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scripts.evaluation import figures
from ssac.reports.grid import Grid

README_BLOCK = re.compile(r"(?<=<!-- make evaluation -->\n).*(?=<!-- end -->)", re.DOTALL)


def pages() -> dict[Path, str]:
    """The text that each generated page should have."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, keep_trailing_newline=True
    )
    templates.globals |= vars(figures)
    templates.filters |= {"table": table, "f": number, "pc": percentage}
    readme, headlines = figures.ROOT / "README.md", templates.get_template("headlines.md").render()
    return {
        figures.ROOT / "docs/evaluation.md": templates.get_template("evaluation.md").render(),
        figures.ROOT / "docs/performance.md": templates.get_template("performance.md").render(),
        figures.ROOT / "results/trust/README.md": templates.get_template("trust.md").render(),
        readme: README_BLOCK.sub(lambda _: headlines, readme.read_text(encoding="utf-8")),
    }


def number(value: float, digits: int = 3) -> str:
    if pd.isna(value):
        raise ValueError("The results lack a figure that the text quotes.")
    return f"{value:,.{digits}f}"


def percentage(value: float, digits: int = 0) -> str:
    return f"{number(100 * value, digits)}%"


def table(frame: pd.DataFrame, corner: str = "", percent: bool = False, digits: int = 3) -> str:
    """Markdown, with the index as the first column. Text stays as it is, and a gap is blank."""

    def cell(value: float | str) -> str:
        if isinstance(value, str):
            return value
        return "" if pd.isna(value) else percentage(value, 1) if percent else number(value, digits)

    rows = [[str(name), *map(cell, row)] for name, *row in frame.itertuples()]
    return Grid("", [corner, *map(str, frame.columns)], rows).markdown().rstrip()
