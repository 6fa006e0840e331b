"""The claims of the thesis's chapter 5, and our own questions on imputers, tested on their results."""

from dataclasses import replace
from itertools import product

import pandas as pd

from ssac.reports.result import Claim, Result
from ssac.thesis.claims import MARGIN, Family, judge, judge_table, protocols

FILLERS = ("GCA", "CCA", "GCF", "CCF", "LGCF", "LCCF")
LOCAL = ("LGCF", "LCCF")
AT_PREDICTION = ("Central", "KNN", "Reduced")
PEERS = ("KNNImputer", "IterativeImputer")
_MOST_ERROR_RATIO = 0.9

# Distances and times have another scale on each data set, so they are paired by their ratios.
CLOSER = Family(
    "Local closest fit is more accurate", list(product(LOCAL, FILLERS[:3])), "distance", [FILLERS], relative=True
)
FASTER = Family(
    "Local closest fit is faster",
    [("LGCF", "GCF"), ("LCCF", "CCF")],
    "search-time",
    [FILLERS[2:]],
    verb="searches faster than",
    relative=True,
)
FASTER_IN_ALL = replace(
    FASTER, title="It is faster with the clustering counted", metric="total-time", verb="is faster in all than"
)
REDUCED = Family("Reduced beats imputation", [("Reduced", "Central"), ("Reduced", "KNN")], "auc", [AT_PREDICTION])
REDUCED_LEVEL = Family("Reduced is level with Ideal", [("Reduced", "Ideal")], "auc", margin=MARGIN)
FAMILIES = (CLOSER, FASTER, REDUCED, REDUCED_LEVEL)


def imputation_claims(result: Result) -> list[Claim]:
    rivals = [("Algorithm-3", rival) for rival in ("LGCF-labelled", "LGCF") if rival in result.methods]
    group = [["Algorithm-3", *(rival for _, rival in rivals)]]
    # The thesis proposes Algorithm 3, and does not test it.
    iterated = [
        Family("Algorithm 3 lowers the error", rivals, "error", group, verb="has less error than", relative=True),
        Family("Algorithm 3 raises the AUC", rivals, "auc", group, verb="has a higher AUC than"),
    ]
    found = [claim for family in (CLOSER, FASTER, FASTER_IN_ALL, *iterated) for claim in judge(family, result)]
    if set(result.methods) >= {"ClusterImputer", *PEERS} and "error" in result.metrics:
        found += [_ahead_of_peers(result, unlabeled) for unlabeled in result.values("unlabeled")]
    return found


def imputation_notes(result: Result) -> list[str]:
    return [*_mean_aucs(result), *_scales(result)]


def prediction_claims(result: Result) -> list[Claim]:
    return [*judge(REDUCED, result), *judge(REDUCED_LEVEL, result)]


def _mean_aucs(result: Result) -> list[str]:
    methods = ["NMV", *FILLERS]
    if "auc" not in result.metrics or not set(methods) <= set(result.methods):
        return []
    orders = []
    for setting, point in protocols(result).items():
        means = result.table("auc", **point).reindex(columns=methods).dropna().mean().sort_values(ascending=False)
        if means.notna().all():
            order = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
            orders.append(f"Here{f' ({setting})' if point else ''}: {order}.")
    claim = "The thesis has LGCF and LCCF highest by mean AUC, but not significantly, so that gets no verdict."
    return [" ".join([claim, *orders])]


def _scales(result: Result) -> list[str]:
    if "search-time" in result.metrics and result.reference:
        return ["The thesis prints seconds, from other code on another machine. Only the ranks compare."]
    if "distance" not in result.metrics or not {"GCF", "LGCF"} <= set(result.like_rows("distance").columns):
        return []
    tables = {"here": result.like_rows("distance"), "in the thesis": result.printed}
    changes = [
        f"{table['LGCF'].mean() / table['GCF'].mean() - 1:+.0%} {where}"
        for where, table in tables.items()
        if table is not None and {"GCF", "LGCF"} <= set(table.columns) and table["GCF"].any()
    ]
    return [
        "Distance sums the errors of one draw, each over its attribute's range in the training rows (equation 5.2)."
        + (f" LGCF's mean against GCF's: {', '.join(changes)}." if changes else "")
    ]


def _ahead_of_peers(result: Result, unlabeled: int) -> Claim:
    errors = result.table("error", unlabeled=unlabeled).reindex(columns=["ClusterImputer", *PEERS]).dropna()
    ours, peer, bar = errors["ClusterImputer"], errors[list(PEERS)].min(axis=1), f"{_MOST_ERROR_RATIO} of the better"
    family = Family(
        f"ClusterImputer's error is below {bar} scikit-learn imputer's",
        [("ClusterImputer", bar)],
        "error",
        verb="has less error than",
        relative=True,
    )
    table = pd.DataFrame({"ClusterImputer": ours, bar: _MOST_ERROR_RATIO * peer})
    (claim,) = judge_table(family, table, result.metrics["error"], f"unlabeled {unlabeled}")
    if (ratios := (ours / peer).dropna()).empty:
        return claim
    extremes = f"{ratios.min():.2f} ({ratios.idxmin()}) to {ratios.max():.2f} ({ratios.idxmax()})"
    return replace(claim, remark=f"Mean ratio to the better {ratios.mean():.3f}, from {extremes}.")
