"""Whether a job with no `--positive` is a screening, and the column that remembers what it seeks."""

import shlex

from ssac.datasets.tables.citations.decisions import as_binary
from ssac.datasets.tables.citations.names import INCLUDED
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.results import DECISION_ORDER, POSITIVE
from ssac.encoding.target import Labels
from ssac.workflows.screening.copies import lists_papers
from ssac.workflows.screening.earlier import EarlierRun
from ssac.workflows.sought import is_maybe


def positive_cell(labels: Labels, positive: str) -> str:
    """It names the target too, so that it says nothing of a later stage's column."""
    return f"{labels.name}: {positive}"


def guess_positive(labels: Labels, id_column: str | None) -> tuple[str | None, list[Guess]]:
    earlier, start = EarlierRun(labels, id_column), positive_cell(labels, "")
    if cell := next((cell for cell in earlier.texts(POSITIVE) if cell.startswith(start)), None):
        return _assumed(cell.removeprefix(start), f"{POSITIVE} shows a screening under way")
    found = [name for name in labels.classes if as_binary(name) == "1"]
    others = [name for name in labels.classes if name not in found and not is_maybe(name)]
    has_no, is_included = any(as_binary(name) == "0" for name in others), labels.name.casefold() == INCLUDED
    is_screened = (is_included or earlier.has(DECISION_ORDER)) and lists_papers(labels, True)
    if found and (is_screened or labels.table.has("abstract")):
        are_numbered = not is_included and all(name.isdigit() for name in others)  # Topics 0, 1, 2 and so on.
        is_pair = len(others) == 1 or (not others and (is_included or len(labels.classes) > 1))
        if is_pair or (has_no and not are_numbered):
            return _assumed(found[0], "these are abstracts to screen")
    if is_included and is_screened and (has_no or not others):
        return "1", [Guess(f"in {INCLUDED}, 1 is an include, and 0 an exclude", "--positive CLASS")]
    return None, []


def _assumed(positive: str, cause: str) -> tuple[str, list[Guess]]:
    return positive, [Guess(f"{cause}, so --positive {shlex.quote(positive)} is assumed", "--positive ''")]
