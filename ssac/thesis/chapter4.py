"""The claims of the thesis's chapter 4, tested on a classification result."""

from dataclasses import replace

import pandas as pd

from ssac.reports.result import Claim, Metric, Result
from ssac.thesis.claims import ALPHA, MARGIN, Family, judge, judge_tables, protocols
from ssac.thesis.published import printed_rows

# The thesis tests these two groups apart.
TEST_GROUPS = (("Simple", "Random", "Entropy", "Co-Style", "Ours"), ("UnSup", "Self", "Ours", "Ideal"))
RIVALS = ("Simple", "Random", "Entropy", "Co-Style", "UnSup", "Self")
BEATS = Family("Ours beats its competitors", [("Ours", rival) for rival in RIVALS], "auc", TEST_GROUPS)
LEVEL = Family("Ours is level with Ideal", [("Ours", "Ideal")], "auc", TEST_GROUPS, margin=MARGIN)
STEADY = Family("Ours depends less on the number of labels", BEATS.pairs, "auc", verb="moves less than")
FAMILIES = (BEATS, LEVEL, STEADY)
# The thesis says so of the text tables with the fewest labels and the most.
_ENDS = {3: "4.1", 10: "4.3"}


def claims(result: Result) -> list[Claim]:
    """One set for each protocol, if the thesis's eight methods were compared by AUC."""
    if not {*RIVALS, "Ours", "Ideal"} <= set(result.methods) or "auc" not in result.metrics:
        return []
    if len(result.values("labels")) > 1:
        return _steadiness(result)
    claimed = [("Ours", rival) for rival in RIVALS if rival not in _conceded(result)]
    return [*judge(replace(BEATS, pairs=claimed), result), *judge(LEVEL, result)]


def notes(result: Result) -> list[str]:
    conceded = [
        f"The thesis reports no significant lead over {rival} here, so that pair gets no verdict. "
        "Its test is in paired-tests.csv."
        for rival in _conceded(result)
    ]
    return [*conceded, *_backwards(result)]


def _conceded(result: Result) -> list[str]:
    """The competitors from which the printed table does not separate Ours."""
    printed = result.reference.nemenyi.to_numpy() if result.reference else []
    return [b for a, b, p in printed if a == "Ours" and b in RIVALS and p >= ALPHA]


def _backwards(result: Result) -> list[str]:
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


def _steadiness(result: Result) -> list[Claim]:
    """Ours should move less than each competitor between the fewest labels and the most."""
    ends = [min(result.values("labels")), max(result.values("labels"))]
    changes = {
        setting: _change([result.table("auc", **point, labels=labels) for labels in ends])
        for setting, point in protocols(result).items()
    }
    printed = _change([printed_rows(number) for number in _ENDS.values()])
    same = ends == list(_ENDS) and {*result.datasets, *result.not_run} <= set(printed.index)
    metric = Metric(f"Change in AUC from {ends[0]} to {ends[1]} labels", higher_is_better=False)
    return judge_tables(STEADY, changes, metric, printed if same else None)


def _change(ends: list[pd.DataFrame]) -> pd.DataFrame:
    return (ends[1] - ends[0]).abs().round(10)
