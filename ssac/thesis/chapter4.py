"""The claims of the thesis's chapter 4, tested on a classification result."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ssac.reports.result import Claim, Result
from ssac.stats import MIN_DATASETS, compare
from ssac.thesis.claims import beats, is_ahead, level_with

# The thesis tests these two groups apart.
TEST_GROUPS = (("Simple", "Random", "Entropy", "Co-Style", "Ours"), ("UnSup", "Self", "Ours", "Ideal"))
RIVALS = ("Simple", "Random", "Entropy", "Co-Style", "UnSup", "Self")
# A rank test on few data sets can miss a wide gap, so "close to Ideal" is also judged by its size.
# The printed averages of Ours and Ideal differ by 0.006 at most.
CLOSE = 0.02


def claims(result: Result) -> list[Claim]:
    """One set for each protocol, if the thesis's eight methods were compared by AUC."""
    if not {*RIVALS, "Ours", "Ideal"} <= set(result.methods) or "auc" not in result.metrics:
        return []
    judge = _steadiness if len(result.values("labels")) > 1 else _rankings
    return [claim for protocol in result.values("protocol") for claim in judge(result, protocol)]


def notes(result: Result) -> list[str]:
    """Where many fits rank the classes backwards, show what an AUC that picks its own direction would print."""
    if result.printed is None or result.headline != "auc" or len(result.points) > 2:
        return []
    table, fits = result.like_rows(), result.fits()
    methods = [name for name in ("Ours", *RIVALS) if name in table and name in result.printed]
    fits = fits[fits["method"].isin(methods) & fits["dataset"].isin(table.index.intersection(result.printed.index))]
    share = (fits["auc"] < 0.5).groupby(fits["dataset"], sort=False).mean()
    if not (rows := list(share.index[share > 0.05])):
        return []
    auc = fits.loc[fits["dataset"].isin(rows), "auc"]
    return [
        f"On {', '.join(rows)}, {(auc < 0.5).mean():.0%} of the few-label fits score below 0.5. They average "
        f"{auc.mean():.3f}, against {result.printed.loc[rows, methods].mean(axis=None):.3f} in print. Taking the "
        f"larger of AUC and 1 - AUC in each fit would give {auc.where(auc > 0.5, 1 - auc).mean():.3f}. "
        "Our tables do not do that."
    ]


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
    return [*found, _closeness(result, protocol)]


def _closeness(result: Result, protocol: str) -> Claim:
    statement = f"Ours is within {CLOSE} AUC of Ideal"
    table = result.table("auc", protocol=protocol).reindex(columns=["Ours", "Ideal"]).dropna()
    if table.empty:
        return Claim(statement, None, "Needs the scores of both.", protocol)
    gap = (table["Ideal"] - table["Ours"]).mean()
    return Claim(statement, bool(gap <= CLOSE), f"Ideal leads by {gap:.3f} over {len(table)} data sets.", protocol)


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
    return Claim(statement, is_ahead(tests, ours, rival), evidence, protocol)
