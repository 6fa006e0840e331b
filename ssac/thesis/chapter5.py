"""The claims of the thesis's chapter 5, and ours for `ClusterImputer`, tested on their results."""

from dataclasses import replace

from ssac.reports.result import Claim, Result
from ssac.thesis.claims import beats, level_with

FILLERS = ("GCA", "CCA", "GCF", "CCF", "LGCF", "LCCF")
AT_PREDICTION = ("Central", "KNN", "Reduced")
PEERS = ("KNNImputer", "IterativeImputer")
_MOST_ERROR_RATIO = 0.9


def imputation_claims(result: Result) -> list[Claim]:
    found, methods, metrics = [], set(result.methods), set(result.metrics)
    if methods >= set(FILLERS) and "distance" in metrics:
        found += [beats(result, a, b, "distance", FILLERS) for a in ("LGCF", "LCCF") for b in ("GCA", "CCA", "GCF")]
    if methods >= {"NMV", *FILLERS} and "auc" in metrics:
        found.append(_best_on_average(result))
    for metric, words in (("search-time", "searches faster than"), ("total-time", "clusters and searches faster than")):
        pairs = [pair for pair in (("LGCF", "GCF"), ("LCCF", "CCF")) if methods >= set(pair) and metric in metrics]
        found += [replace(beats(result, a, b, metric), statement=f"{a} {words} {b}") for a, b in pairs]
    if "Algorithm-3" in methods:
        for metric in (metric for metric in ("error", "auc") if metric in metrics):
            rivals = [rival for rival in ("LGCF-labelled", "LGCF") if rival in methods]
            claims = [beats(result, "Algorithm-3", rival, metric, ["Algorithm-3", *rivals]) for rival in rivals]
            found += [replace(c, statement=f"{c.statement} by {metric.replace('auc', 'AUC')}") for c in claims]
    if methods >= {"ClusterImputer", *PEERS} and "error" in metrics:
        found += [_ahead_of_peers(result, unlabeled) for unlabeled in result.values("unlabeled")]
    return found


def imputation_notes(result: Result) -> list[str]:
    if "search-time" in result.metrics and result.reference:
        return ["The thesis prints seconds, from other code on another machine. Only the ranks compare."]
    if "distance" not in result.metrics or not {"GCF", "LGCF"} <= set(result.like_rows("distance").columns):
        return []
    tables = {"here": result.like_rows("distance"), "in the thesis": result.printed}
    changes = [
        f"{table['LGCF'].mean() / table['GCF'].mean() - 1:+.0%} {where}"
        for where, table in tables.items()
        if table is not None and {"GCF", "LGCF"} <= set(table.columns)
    ]
    return [
        "Distance sums the errors of one draw, each over its attribute's range. The thesis does not state its "
        f"scale, so only ratios and ranks compare. LGCF's mean against GCF's: {', '.join(changes)}."
    ]


def prediction_claims(result: Result) -> list[Claim]:
    if not {*AT_PREDICTION, "Ideal"} <= set(result.methods) or "auc" not in result.metrics:
        return []
    found = []
    for protocol in result.values("protocol"):
        found += [beats(result, "Reduced", b, "auc", AT_PREDICTION, protocol=protocol) for b in ("Central", "KNN")]
        found.append(level_with(result, "Reduced", "Ideal", "auc", protocol=protocol))
    return found


def _best_on_average(result: Result) -> Claim:
    statement, table = "LGCF and LCCF have the two highest mean AUCs", result.like_rows("auc")
    if table.empty or not {"NMV", *FILLERS} <= set(table.columns):
        return Claim(statement, None, "Needs scores on a data set.")
    means = table[["NMV", *FILLERS]].mean().sort_values(ascending=False)
    evidence = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
    return Claim(statement, set(means.index[:2]) == {"LGCF", "LCCF"}, f"{evidence}. The thesis claims no significance.")


def _ahead_of_peers(result: Result, unlabeled: int) -> Claim:
    statement = f"ClusterImputer's error averages at most {_MOST_ERROR_RATIO} of the better scikit-learn imputer's"
    setting, table = f"unlabeled {unlabeled}" if unlabeled else "", result.like_rows("error", unlabeled=unlabeled)
    if table.empty or not {"ClusterImputer", *PEERS} <= set(table.columns):
        return Claim(statement, None, "Needs scores on a data set.", setting)
    ratios = table["ClusterImputer"] / table[list(PEERS)].min(axis=1)
    evidence = (
        f"Mean ratio {ratios.mean():.3f} over {len(ratios)} data sets, "
        f"from {ratios.min():.2f} ({ratios.idxmin()}) to {ratios.max():.2f} ({ratios.idxmax()})."
    )
    return Claim(statement, bool(ratios.mean() <= _MOST_ERROR_RATIO), evidence, setting)
