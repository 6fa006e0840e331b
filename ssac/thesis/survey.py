"""The survey's tables and claims, and this project's own claims about constrained clustering."""

from typing import Any

import pandas as pd

from ssac.core.files import bundled
from ssac.reports.result import Claim, Exhibit, Result

METHODS = ["SSC", "ALSSC", "UMC", "ICSSC", "GUC", "ESSC"]
ALPHA = 0.05
# Each statement, the two methods, and the settings at which it is judged.
COMPARISONS: list[tuple[str, tuple[str, str], dict[str, Any]]] = [
    ("Active pairs beat as many random ones", ("ALSSC", "PCKMeans"), {"noise": 0}),
    ("With 20% of constraints flipped, the ensemble beats one PCKMeans", ("ESSC", "PCKMeans"), {"noise": 0.2}),
    ("Views from attribute clusters beat random subspaces", ("ESSC", "ESSC-random"), {}),
    ("Views from attribute clusters beat all columns", ("ESSC", "ESSC-all"), {}),
]


def printed() -> pd.DataFrame:
    """The survey's four tables as shares, by data set and method."""
    return pd.read_csv(bundled("data") / "published" / "survey.csv", index_col=["dataset", "method"]) / 100


def claims(result: Result) -> list[Claim]:
    found = _printed_claims(result) if _repeats_survey(result) else []
    for statement, pair, point in COMPARISONS:
        ran = all(value in result.values(key) for key, value in point.items())
        if ran and set(pair) <= set(result.methods) and "nmi" in result.metrics:
            found.append(_beats(result, statement, pair, point))
    return found


def notes(result: Result) -> list[str]:
    if not _repeats_survey(result):
        return []
    table = printed()
    gaps = (2 / (1 / table["precision"] + 1 / table["recall"]) - table["f"]).abs()
    outside = ~table["f"].between(*(table[["precision", "recall"]].agg(end, axis=1) for end in ("min", "max")))
    return [
        "The survey's own figures cannot be matched. It gives no protocol: no number of seeds or constraints, "
        "no split, and no definition of its scores.",
        f"Its F-measures do not follow from its precision and recall. They differ by up to {gaps.max():.3f}, and "
        f"{outside.sum()} of {len(table)} lie outside the range between the two, where no F-measure can.",
        "It names four medical data sets, but the sizes that it gives are those of COIL-20, USPS, Covertype and "
        "MNIST8M. The tables here use the UCI sets that the names suggest, and add the first two of those.",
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


def _printed_claims(result: Result) -> list[Claim]:
    found = []
    measured = pd.DataFrame() if result.scores.empty else result.table("accuracy").reindex(columns=METHODS).dropna()
    for name, table in printed()["accuracy"].unstack(sort=False).iterrows():
        best = table.idxmax()
        statements = (
            f"{name}: {best} is the most accurate",
            f"{name}: accuracy is {table.min():.2f} or more for all six",
        )
        if name not in measured.index:
            found += [Claim(statement, None, f"Needs the six methods on {name}.") for statement in statements]
            continue
        row = measured.loc[name]
        order = ", ".join(f"{method} {value:.3f}" for method, value in row.nlargest(2).items())
        place = "" if best in row.nlargest(2) else f"; {best} has {row[best]:.3f}"
        found += [
            Claim(statements[0], bool(row[best] == row.max()), f"The best are {order}{place}."),
            Claim(statements[1], bool(row.min() >= table.min()), f"It runs from {row.min():.3f} to {row.max():.3f}."),
        ]
    return found


def _beats(result: Result, statement: str, pair: tuple[str, str], point: dict[str, Any]) -> Claim:
    """A test over the draws, so it speaks of these data sets and not of others."""
    from scipy.stats import wilcoxon  # Slow to import, and other tasks do without.

    fits = result.fits(**point)
    scores = fits.pivot(index=["dataset", "repeat"], columns="method", values="nmi").reindex(columns=pair).dropna()
    if scores.empty:
        return Claim(statement, None, f"Needs scores of {' and '.join(pair)}.")
    gains = (scores[pair[0]] - scores[pair[1]]).astype(float).round(10)
    p = wilcoxon(gains).pvalue if gains.any() else 1.0
    by_dataset = gains.groupby("dataset").mean()
    evidence = (
        f"NMI {scores[pair[0]].mean():.3f} against {scores[pair[1]].mean():.3f}; ahead on {(by_dataset > 0).sum()} of "
        f"{len(by_dataset)} data sets; Wilcoxon p = {p:.2g} over {len(gains)} paired draws."
    )
    return Claim(statement, bool(gains.mean() > 0 and p < ALPHA), evidence)
