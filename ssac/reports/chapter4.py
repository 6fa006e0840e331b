"""The claims of the thesis's chapter 4, tested on a classification result."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ssac.reports.claims import beats, level_with
from ssac.reports.result import Claim, Result
from ssac.stats import MIN_DATASETS, compare

# The thesis tests these two groups apart.
TEST_GROUPS = (("Simple", "Random", "Entropy", "Co-Style", "Ours"), ("UnSup", "Self", "Ours", "Ideal"))
RIVALS = ("Simple", "Random", "Entropy", "Co-Style", "UnSup", "Self")


def claims(result: Result) -> list[Claim]:
    """One set for each protocol, if the thesis's eight methods were compared by AUC."""
    if not {*RIVALS, "Ours", "Ideal"} <= set(result.methods) or "auc" not in result.metrics:
        return []
    judge = _steadiness if len(result.values("labels")) > 1 else _rankings
    return [claim for protocol in result.values("protocol") for claim in judge(result, protocol)]


def notes(result: Result) -> list[str]:
    found = []
    if "published" in result.values("protocol"):
        found.append(
            "The published protocol chooses attributes with every label of the data set, test rows included, "
            "and then hides the labels. It is for reproduction only; strict shows what a few labels can do."
        )
    least = min(result.values("labels"))
    if short := [name for name, facts in result.datasets.items() if facts["classes"] > least]:
        found.append(f"Every class gets a label, so these sets get more than {least}: {', '.join(short)}.")
    most, share = max(result.values("labels")), 1 - 1 / min(result.values("folds"))
    if small := [name for name, facts in result.datasets.items() if facts["rows"] * share <= most]:
        found.append(f"With {most} labels, a whole training fold is labelled in: {', '.join(small)}.")
    return found


def _rankings(result: Result, protocol: str) -> list[Claim]:
    found = []
    for rival in (*RIVALS, "Ideal"):
        group = next(group for group in TEST_GROUPS if rival in group)
        judge = level_with if rival == "Ideal" else beats
        claim = judge(result, "Ours", rival, "auc", group, protocol=protocol)
        if together := result.comparison("auc", [*RIVALS, "Ours", "Ideal"], protocol=protocol):
            p = together.pairwise.loc["Ours", rival]
            claim = replace(claim, evidence=f"{claim.evidence} Among all 8 methods, p = {p:.2g}.")
        found.append(claim)
    return found


def _steadiness(result: Result, protocol: str) -> list[Claim]:
    """Ours should move less than each rival between the fewest labels and the most."""
    fewest, most = min(result.values("labels")), max(result.values("labels"))
    ends: list[Any] = [result.table("auc", protocol=protocol, labels=labels) for labels in (fewest, most)]
    change = (ends[1] - ends[0]).abs().reindex(columns=["Ours", *RIVALS]).dropna()
    return [_steadier(change[["Ours", rival]], f"from {fewest} to {most} labels", protocol) for rival in RIVALS]


def _steadier(change: pd.DataFrame, span: str, protocol: str) -> Claim:
    ours, rival = change.columns
    statement = f"{ours} depends less on the number of labels than {rival}"
    if len(change) < MIN_DATASETS:
        return Claim(statement, None, f"Needs scores on at least {MIN_DATASETS} data sets.", protocol)
    tests = compare(change.round(10), higher_is_better=False)
    evidence = (
        f"AUC moves by {change[ours].mean():.3f} against {change[rival].mean():.3f} {span}; "
        f"less on {(change[ours] < change[rival]).sum()} of {len(change)} data sets; "
        f"Friedman p = {tests.friedman_p:.2g} (2 methods)."
    )
    holds = tests.differ(ours, rival) and bool(tests.ranks[ours] < tests.ranks[rival])
    return Claim(statement, holds, evidence, protocol)
