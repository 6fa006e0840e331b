"""The verdict page over many experiments, as Markdown and as HTML. The detail stays with each experiment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from ssac.core.errors import SsacError
from ssac.core.wording import some
from ssac.reports.experiment import Report
from ssac.reports.grid import markdown_text
from ssac.reports.pages import render
from ssac.thesis import chapter4, chapter5
from ssac.thesis.claims import ALL_PRINTED, MARGIN, PRINTED, tally
from ssac.thesis.conclusions import conclusions
from ssac.thesis.picture import printed_and_measured
from ssac.thesis.published import ROWS_OF, number_of

TITLE = "Verdicts on the thesis's claims"
PICTURE = "printed-and-measured.png"
# Files beside the experiments' folders, linked where they exist.
FURTHER = {
    "readings/README.md": "Why our figures differ from print",
    "worked-example/README.md": "The worked example of tables 3.1 and 3.2",
}
# How each form of the page links to an experiment's folder.
_LINKS = {"README.md": r"\]\(([^/\s()]+)/\)", "index.html": r'<a href="([^"/]+)/report\.html">'}
# The settings that tell one family's tables apart, as a row names them.
_TRAITS = {"labels": "{} labels", "classifier": "{}", "attributes": "{} attributes", "gaps": "{} gaps"}


@dataclass(frozen=True)
class VerdictRow:
    """One family of claims in one experiment. `cells` has the tally for each setting."""

    family: str
    experiment: str
    label: str
    cells: dict[str, str]


def index_files(reports: Sequence[Report], folder: Path) -> dict[str, str | bytes]:
    """The page's files by name, for the `folder` that holds the experiments."""
    ran = [report for report in reports if report.ran]
    # The appendix repeats the fits of tables 4.6 to 4.8.
    judged = [report for report in ran if number_of(report.result) not in ROWS_OF.values()]
    tables = {number: report for report in judged if (number := number_of(report.result))}
    rows, picture = _rows(judged), printed_and_measured(tables)
    boards: dict[tuple[str, ...], list[VerdictRow]] = {}
    for row in rows:
        boards.setdefault(tuple(row.cells), []).append(row)
    shown = {row.experiment for row in rows}
    values = {
        "title": TITLE,
        "margin": MARGIN,
        "conclusions": conclusions(tables),
        "picture": picture,
        "picture_name": PICTURE,
        "boards": boards,
        "others": [report.result.name for report in ran if report.result.name not in shown],
        "further": {path: label for path, label in FURTHER.items() if (folder / path).exists()},
        "not_run": [report.result.name for report in reports if not report.ran],
        "absent": some(list(dict.fromkeys(name for report in ran for name in report.result.not_run)), 6),
        "failed": [report.result.name for report in reports if report.result.failures],
    }
    files: dict[str, str | bytes] = {PICTURE: picture} if picture else {}
    return files | {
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
            names += map(unquote, re.findall(link, text))
    return list(dict.fromkeys(names))


def _rows(reports: Sequence[Report]) -> list[VerdictRow]:
    """The thesis's own claims, family by family. Those that take no test stay with their experiment."""
    claims = {r.result.name: [c for c in r.claims if c.source and c.setting != ALL_PRINTED] for r in reports}
    rows = []
    for family in (family.title for family in (*chapter4.FAMILIES, *chapter5.FAMILIES)):
        sharing = [report for report in reports if any(c.family == family for c in claims[report.result.name])]
        for report in sharing:
            own = [claim for claim in claims[report.result.name] if claim.family == family]
            settings = dict.fromkeys([PRINTED, *(claim.setting for claim in own)])
            cells = {setting: tally([c for c in own if c.setting == setting]) for setting in settings}
            if len(own) <= len(settings):
                cells = {setting: cell.removeprefix("1 ") for setting, cell in cells.items()}
            rows.append(VerdictRow(family, report.result.name, _label(report, sharing), cells))
    return rows


def _label(report: Report, sharing: Sequence[Report]) -> str:
    """The table's number, and the settings in which it differs from most of the family's. A sweep has no number."""
    if not (number := number_of(report.result)):
        return ", ".join(map(str, sorted(report.result.values("labels")))) + " labels"
    traits = ["GEMLeR"] if number in ROWS_OF else []
    for key, words in _TRAITS.items():
        value = report.result.settings.get(key)
        if 2 * sum(other.result.settings.get(key) == value for other in sharing) <= len(sharing):
            traits.append(words.format(value).replace("j48", "J48"))
    return f"{number} ({', '.join(traits)})" if traits else number
