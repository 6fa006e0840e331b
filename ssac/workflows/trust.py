"""Says how far a classifier's answers can be trusted: by an audit or by the labels alone, and which rows to doubt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ssac.core.types import Ints
from ssac.core.wording import counted
from ssac.datasets.tables.guesses.results import AUDIT, NOVEL, SUSPECT
from ssac.encoding.roles import Roles
from ssac.encoding.target import Labels
from ssac.learning.few_label import FewLabelClassifier, LabelCheck
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.audit import add_audit
from ssac.workflows.results import ranks

Describe = Callable[[Ints], dict[str, list[str]]]
"""Gives the columns by which a person knows these rows."""
_N_EXAMPLES = 3
_ENOUGH_LABELS = 30


def add_trust(
    summary: Summary, classifier: FewLabelClassifier | None, labels: Labels, roles: Roles, audit: Ints, units: str
) -> dict[str, Any]:
    """Leads the summary with the answers, and gives the columns that go with them. `units` are rows or subjects."""
    n_rows, is_free = len(labels.codes), labels.codes < 0
    summary.facts |= {"rows": n_rows, "labelled": int(np.sum(~is_free)), "audit": None}
    is_audited = add_audit(summary, classifier, labels, audit)
    columns: dict[str, Any] = {AUDIT: ranks(audit, n_rows)} if len(audit) else {}
    if not classifier:
        return columns

    def describe(rows: Ints) -> dict[str, list[str]]:
        return findings.describe_rows(roles.table, roles.of_kind("text"), roles.row_names, rows)

    check, predicted = classifier.check_labels(), classifier.label_distributions_[is_free]
    summary.facts["label_check"] = {
        "checked": len(check.rows),
        "right": check.n_right,
        "by_chance": check.n_by_chance,
        "p_value": check.p_value,
        "beats_guessing": check.beats_guessing,
    }
    if not is_audited:
        lines = [_left_out(check, units)]
        if len(predicted) and classifier.positive is None:  # In screening, the stopping test is the measure.
            lines.append(f"Its own confidence puts the model at {predicted.max(axis=1).mean():.0%} right.")
            lines += ["To measure that, add --audit 100."] * (not len(audit) and len(predicted) >= 200)
        summary.answers.insert(0, " ".join(lines))
    columns[SUSPECT] = _add_suspects(summary, check, labels, describe)
    return columns | {NOVEL: add_novel(summary, classifier.novel_groups(), n_rows, describe)}


def _left_out(check: LabelCheck, units: str) -> str:
    if not (n_checked := len(check.rows)):
        return f"Nothing checks the model yet, so it may be no better than guessing. Label two {units} of each class."
    tally = (
        f"left out in turn, {check.n_right:,} of {counted(n_checked, 'label')} get their own class, "
        f"where guessing would get {check.n_by_chance:,.0f}."
    )
    if check.beats_guessing:
        return f"The model beats guessing: {tally}"
    if check.n_right > check.n_by_chance and n_checked < _ENOUGH_LABELS:
        return f"The labels are too few to tell, so the model may be no better than guessing: {tally}"
    return f"As far as the labels can show, the model is no better than guessing: {tally}"


def _add_suspects(summary: Summary, check: LabelCheck, labels: Labels, describe: Describe) -> np.ndarray:
    rows, column = check.suspects, np.full(len(labels.codes), "", object)
    likeliest, given = check.likeliest[: len(rows)], [labels.classes[code] for code in labels.codes[rows]]
    column[rows], known, chances = likeliest, describe(rows), check.suspicion[: len(rows)].tolist()
    summary.facts["suspect"] = [
        {"row": name, "label": label, "likelier": other, "chance": chance}
        for name, label, other, chance in zip(known["row"], given, likeliest, chances, strict=True)
    ]
    if len(rows):
        summary.answers.append(
            f"The other evidence contradicts {counted(len(rows), 'label')}. "
            f"The column {SUSPECT} has the likelier class. No label is changed."
        )
        known |= {"label": given, "likelier": likeliest, "chance of a slip": [f"{p:.2f}" for p in chances]}
        summary.tables.append(Grid.of("Suspect labels", known, len(known) - 1))
    return column


def add_novel(summary: Summary, groups: list[Ints], n_rows: int, describe: Describe) -> np.ma.MaskedArray:
    """Shows each group by its most typical rows, and gives the column of the groups' numbers."""
    column, grid = np.ma.masked_all(n_rows, np.int64), None
    summary.facts["novel"] = []
    for number, rows in enumerate(groups, 1):
        column[rows], known = number, describe(rows[:_N_EXAMPLES])
        summary.facts["novel"].append({"group": number, "rows": len(rows), "examples": known["row"]})
        grid = grid or Grid("Novel groups, by example", ["group", "size", *known], labels=2 + len(known))
        grid.add_block([str(number), f"{len(rows):,}", *cells] for cells in zip(*known.values(), strict=True))
    if grid:
        summary.answers.append(
            f"{counted(column.count(), 'row')} may be of a class that has no label yet. "
            f"The column {NOVEL} numbers {'their group' if len(groups) == 1 else f'their {len(groups):,} groups'}. "
            "Label an example of each in the table that you learn from, with a new class if none fits."
        )
        summary.tables.append(grid)
    return column
