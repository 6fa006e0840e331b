"""The survey's tables beside ours, and this project's own questions about constrained clustering."""

from typing import Any

import pandas as pd

from ssac.core.files import bundled
from ssac.reports.result import Claim, Exhibit, Result
from ssac.thesis.claims import Family, judge_table

METHODS = ["SSC", "ALSSC", "UMC", "ICSSC", "GUC", "ESSC"]
# Each family's title, its pairs of methods, and the settings at which it is judged.
QUESTIONS: list[tuple[str, list[tuple[str, str]], dict[str, Any]]] = [
    ("Active pairs beat as many random ones", [("ALSSC", "PCKMeans")], {"noise": 0}),
    ("With 20% of constraints flipped, the ensemble beats one PCKMeans", [("ESSC", "PCKMeans")], {"noise": 0.2}),
    (
        "Views from attribute clusters beat other views",
        [("ESSC-clusters", "ESSC-random"), ("ESSC-clusters", "ESSC-all")],
        {},
    ),
]


def printed() -> pd.DataFrame:
    """The survey's four tables as shares, by data set and method."""
    return pd.read_csv(bundled("data") / "published" / "survey.csv", index_col=["dataset", "method"]) / 100


def claims(result: Result) -> list[Claim]:
    found = []
    for title, pairs, point in QUESTIONS:
        ran = [pair for pair in pairs if set(pair) <= set(result.methods)]
        if ran and "nmi" in result.metrics and all(value in result.values(key) for key, value in point.items()):
            found += judge_table(Family(title, ran, "nmi"), result.table("nmi", **point), result.metrics["nmi"])
    return found


def notes(result: Result) -> list[str]:
    if not _repeats_survey(result):
        return []
    table = printed()
    gaps = (2 / (1 / table["precision"] + 1 / table["recall"]) - table["f"]).abs()
    outside = ~table["f"].between(*(table[["precision", "recall"]].agg(end, axis=1) for end in ("min", "max")))
    return [
        "The survey's own figures cannot be matched. It gives no protocol: no number of seeds or constraints, "
        "no split, and no definition of its scores. So its rankings get no verdict.",
        f"Its F-measures do not follow from its precision and recall. They differ by up to {gaps.max():.3f}, and "
        f"{outside.sum()} of {len(table)} lie outside the range between the two, where no F-measure can.",
        "It names four medical data sets, but the sizes that it gives are those of COIL-20, USPS, Covertype and "
        "MNIST8M. The tables here use the UCI sets that the names suggest, and add the first two of those.",
        *_rankings(result),
    ]


def exhibits(result: Result) -> list[Exhibit]:
    """A table for each data set, in the survey's layout."""
    if not _repeats_survey(result) or result.scores.empty:
        return []
    tables, theirs, found = {metric: result.table(metric) for metric in result.metrics}, printed(), []
    for name in result.datasets:
        frame = pd.DataFrame({metric: table.loc[name] for metric, table in tables.items()}).rename_axis("method")
        if name in theirs.index:
            frame = frame.join(theirs.loc[name].add_prefix("printed "))
            found.append(
                Exhibit(f"survey-{name.lower()}", f"{name}: measured here, and as the survey prints it.", frame)
            )
    return found


def _repeats_survey(result: Result) -> bool:
    return set(METHODS) <= set(result.methods) and "accuracy" in result.metrics


def _rankings(result: Result) -> list[str]:
    measured = pd.DataFrame() if result.scores.empty else result.table("accuracy").reindex(columns=METHODS).dropna()
    lines = []
    for name, theirs in printed()["accuracy"].unstack(sort=False).iterrows():
        if name in measured.index:
            ours, best = measured.loc[name], theirs.idxmax()
            lines.append(
                f"{name}: the survey has {best} most accurate, and all six at {theirs.min():.2f} or more. Here they "
                f"run from {ours.min():.3f} to {ours.max():.3f} ({ours.idxmax()}), and {best} has {ours[best]:.3f}."
            )
    return lines
