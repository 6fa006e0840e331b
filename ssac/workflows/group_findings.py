"""Puts the outcome of `ssac group`, and the evidence for it, into words and tables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ssac.constrained import FewLabelClusterer, Pairs
from ssac.core.types import Bools
from ssac.core.wording import counted, some
from ssac.datasets.tables.guesses.results import GROUP, GROUP_CONFIDENCE
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.findings import describe_shares

LARGEST_TRIED = "The best number of groups is the largest that was tried, so try more with -k."
WHAT_A_MODEL_HOLDS = (
    "The model holds the columns' ranges, levels and words, and the coordinates of some hundreds of rows, from which "
    "those rows could be roughly rebuilt. Guard it as you do the table."
)
EARLIER_GROUPS = (
    f"The earlier {GROUP} is replaced, with any corrections typed into it. Put corrections in a column of seeds, "
    "and name that with --seeds."
)
_RIVAL_SUPPORT = 0.3  # Of the best number's.
_SHOWN_COUNTS = 8


def add_outcome(summary: Summary, method: str, model: Any, is_own: Bools, seeded: Bools, n_pairs: int) -> None:
    """`is_own` marks the rows whose group is that of their seed."""
    found = len(np.unique(model.labels_))
    summary.findings.append(f"Method {method} made {counted(found, 'group')}, in the column {GROUP}.")
    if found < model.n_clusters_:
        summary.findings.append(f"Too few rows differ for {model.n_clusters_} groups.")
    if left_out := getattr(model, "left_out_seeds_", None):
        if left_out[1]:
            summary.findings.append(
                f"Seeds that get their own group when left out: {left_out[0]:,} of {left_out[1]:,}."
            )
    elif seeded.any() and not isinstance(model, FewLabelClusterer):  # That one never moves a seed.
        summary.findings.append(f"Seeds in their own group: {is_own.sum():,} of {seeded.sum():,}.")
    if n_pairs:
        summary.findings.append(f"Pairs kept: {n_pairs - len(model.broken_pairs_):,} of {n_pairs:,}.")


def add_evidence(summary: Summary, model: FewLabelClusterer, is_guided: bool) -> None:
    summary.facts["beyond_chance"] = model.beyond_chance_
    if model.beyond_chance_ is False:
        outcome = (
            "So all rows are in one group."
            if model.n_clusters_ == 1
            else "These groups rest on your seeds or pairs."
            if is_guided
            else "These groups may be mere slices of one cloud."
        )
        advice = (
            "" if is_guided else " Groups that differ in few of many columns can escape this test; seeds find them."
        )
        summary.notices.append(f"No groups stand out beyond chance. {outcome}{advice}")
    if model.counts_ is not None:
        _add_counts(summary, model)
    if model.n_clusters_ > 1:
        meaning = (
            "an estimate of the chance that a row is in the right group"
            if is_guided
            else "how firmly a row is in its group; only seeds or pairs could show that these are the groups you want"
        )
        summary.findings.append(f"{GROUP_CONFIDENCE} is {meaning}.")
        if shares := describe_shares(model.classifier_):
            summary.findings.append(f"The groups rest on {shares}. To leave a column out, name it with --ignore.")
        if model.n_clusters_ > len(model.classes_):
            summary.findings.append(f"Distances between rows are measured on {model.space_}.")


def _add_counts(summary: Summary, model: FewLabelClusterer) -> None:
    assert model.counts_ is not None
    counts, k = model.counts_, model.n_clusters_
    support = counts["support"].drop(k).sort_values(ascending=False)
    rivals = support.index[support > _RIVAL_SUPPORT * counts.loc[k, "support"]].tolist()
    doubt = f" Nearly as well supported: {some(list(map(str, rivals)), 4)}." if rivals else ""
    summary.answers.append(f"The best supported number of groups is {k}.{doubt}")
    if k == counts.index[-1] and len(counts) > 1:
        summary.findings.append(LARGEST_TRIED)
    summary.facts["counts"] = counts.reset_index().to_dict("records")
    shown = counts.loc[sorted([k, *support.index[: _SHOWN_COUNTS - 1]])]
    columns = {"groups": list(map(str, shown.index)), "tighter than chance by": _shares(-np.expm1(-shown["gap"]))}
    if "pairs_kept" in shown:
        columns["unseen seeds and pairs kept" if len(model.classes_) else "unseen pairs kept"] = _shares(
            shown["pairs_kept"]
        )
    summary.tables.append(
        Grid.of("The best supported numbers of groups", columns | {"support": _shares(shown["support"])}, 1)
    )


def _shares(values: Any) -> list[str]:
    return [f"{round(100 * value)}%" for value in values]


def broken_grid(broken: Pairs, name: Callable[[int], str]) -> Grid:
    lines = zip(broken.first.tolist(), broken.second.tolist(), broken.must, strict=True)
    rows = [[name(first), name(second), "must" if must else "cannot"] for first, second, must in lines]
    return Grid("Pairs that were not kept", ["first", "second", "link"], rows, labels=3)
