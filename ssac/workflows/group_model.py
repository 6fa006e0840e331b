"""`ssac predict` with a model from `ssac group`: gives new rows the same groups."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ssac.constrained import FewLabelClusterer
from ssac.constrained.few_label.model_file import GroupsFile
from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.results import GROUP_UNUSUAL
from ssac.reports.summary import Summary
from ssac.workflows.predict import apply_model
from ssac.workflows.results import with_groups
from ssac.workflows.trust import Describe


def load(path: Path) -> FewLabelClusterer:
    return GroupsFile.read(path).clusterer


def predict(model_file: Path, source: Source, step: Callable[[str], None] = lambda name: None) -> tuple[Table, Summary]:
    step(f"Reading {source.path}")
    model = GroupsFile.read(model_file)
    table, probabilities, marks, summary = apply_model(model.file, source, step, _mark_unusual, GROUP_UNUSUAL)
    for grid in summary.tables:
        if grid.caption == "Classes":
            grid.caption, grid.header = "Groups", ["group", *grid.header[1:]]
    groups = model.clusterer.names_[probabilities.argmax(axis=1)]
    return with_groups(table, groups, probabilities.max(axis=1), marks), summary


def _mark_unusual(summary: Summary, novel: list[Ints], n_rows: int, describe: Describe) -> dict[str, Any]:
    if not novel:
        return {}
    rows, column = np.sort(np.concatenate(novel)), np.full(n_rows, "", object)
    column[rows] = "far from all groups"
    summary.findings.append(
        f"The column {GROUP_UNUSUAL} marks {counted(len(rows), 'row')} as far from all groups, and so only in the "
        f"nearest one: {some(describe(rows[:8])['row'])}"
    )
    return {GROUP_UNUSUAL: column}
