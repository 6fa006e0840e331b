"""The verdict page over many experiments, as Markdown and as HTML."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from ssac.core.errors import SsacError
from ssac.core.wording import some
from ssac.reports.experiment import Report
from ssac.reports.grid import Grid, markdown_text
from ssac.reports.pages import render
from ssac.reports.tables import average_grid
from ssac.thesis.oddities import oddities

TITLE = "Verdicts on the thesis's claims"
INTRODUCTION = (
    "`make reproduce-tables` computes this page. Unless the evidence names another test, one method beats another "
    "if Friedman's test and then Nemenyi's find its rank better at 0.05, and is level with it unless they find its "
    "rank worse. These tests are weak on few data sets: a claim that does not hold may be unproven rather than false, "
    "and a method that is level may be behind. The figures under each experiment tell which."
)
# How each form of the page links to an experiment's folder.
_LINKS = {"README.md": r"^\[.+?\]\(([^/\n]+)/\)\. ", "index.html": r'<a href="([^"/]+)/report\.html">'}


def index_files(reports: Sequence[Report]) -> dict[str, str]:
    values = {
        "title": TITLE,
        "introduction": INTRODUCTION,
        "glances": _glances(reports),
        "entries": [(report, _remarks(report), _averages(report)) for report in reports],
        "oddities": oddities(),
    }
    return {
        "index.html": render("index.html", "ssac.thesis", **values),
        "README.md": render("index.md", "ssac.thesis", md=markdown_text, **values),
    }


def listed_experiments(folder: Path) -> list[str]:
    """The experiments on the verdict page in `folder`, if it has one. Any other file of that name is an error."""
    names: list[str] = []
    for name, link in _LINKS.items():
        if (page := folder / name).exists():
            text = page.read_text(encoding="utf-8", errors="replace")
            if TITLE.partition("'")[0] not in text:
                raise SsacError(f"{page} is not a verdict page, and would be overwritten. Choose another --out.")
            names += map(unquote, re.findall(link, text, re.MULTILINE))
    return list(dict.fromkeys(names))


def tally(report: Report) -> str:
    """Such as "hold: 9, do not hold: 5"."""
    counts = Counter(claim.holds for claim in report.claims)
    words = {True: "hold", False: "do not hold", None: "not run"}
    return ", ".join(f"{word}: {counts[holds]}" for holds, word in words.items() if counts[holds])


def _glances(reports: Sequence[Report]) -> list[Grid]:
    """A grid of verdicts for each set of statements that several experiments test, and a list of the rest."""
    by_statements: dict[tuple[str, ...], list[Report]] = {}
    for report in filter(lambda report: report.claims, reports):
        by_statements.setdefault(tuple(dict.fromkeys(claim.statement for claim in report.claims)), []).append(report)
    grids, rest = [], Grid("", ["experiment", "claim", "verdict"], labels=3)
    for statements, sharing in by_statements.items():
        if len(sharing) > 1:
            grids.append(_shared_grid(statements, sharing))
            continue
        name, claims = sharing[0].result.name, sharing[0].claims
        rest.add_block([name, c.statement + (f" ({c.setting})" if c.setting else ""), c.verdict] for c in claims)
    return [*grids, rest] if rest.rows else grids


def _shared_grid(statements: Sequence[str], reports: Sequence[Report]) -> Grid:
    grid = Grid("", ["experiment", "setting", *statements], labels=2 + len(statements))
    for report in reports:
        verdicts = {(claim.setting, claim.statement): claim.verdict for claim in report.claims}
        grid.add_block(
            [report.result.name, setting, *(verdicts.get((setting, statement), "") for statement in statements)]
            for setting in dict.fromkeys(claim.setting for claim in report.claims)
        )
    return grid


def _remarks(report: Report) -> list[str]:
    gaps = list(report.result.not_run)
    absent = [f"Not run: {some(gaps, 6)}. The report gives the remedy."] if gaps else []
    return [*absent, *report.failures, *report.notes]


def _averages(report: Report) -> Grid | None:
    """Timings stay on their own page, so that this one changes only when a score does."""
    result = report.result
    if not report.ran or result.metrics[result.headline].timing:
        return None
    return average_grid(result, result.headline, spread=False)
