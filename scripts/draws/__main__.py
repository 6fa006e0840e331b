"""Measures how often pooled intervals cover the truth, beside mice's: `python -m scripts.draws --out FOLDER`."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from scripts.draws import design, mice
from scripts.draws.page import page
from scripts.gap_tables import KINDS
from ssac import ClusterImputer
from ssac.stats import pool


def trials(name: str, kind: str, repeats: int, mice_repeats: int) -> pd.DataFrame:
    """A row for each repeat, method and estimand. Widths and errors are relative to the complete sample's."""
    population, found = design.population(name), []
    truth = population.analyse(design.codes(population.frame)[None])[0][0]
    estimands = population.estimands()
    for repeat in range(repeats):
        rows, hidden = population.sample(kind, repeat)
        gappy, whole = rows.mask(hidden), design.codes(rows)
        # A drawn value for every hidden cell, whatever its pattern, so that each table can be analysed whole.
        ours = ClusterImputer(fill_skipped=True).draw(gappy, design.N_DRAWS, random_state=repeat)
        tables = {"complete data": np.array([whole, whole]), "ssac": np.array(list(map(design.codes, ours)))}
        if repeat < mice_repeats:
            tables["mice"] = mice.draws(gappy, design.N_DRAWS)
        # mice leaves a collinear column unfilled. What rests on one is scored for neither side of the pair.
        unfilled = np.isnan(tables.get("mice", whole[None])).any(axis=(0, 1))
        is_paired = [repeat < mice_repeats and not unfilled[columns].any() for _, columns in estimands]
        pooled = {
            method: pool(*population.analyse(np.nan_to_num(cells)), design.N_ROWS - 4)
            for method, cells in tables.items()
        }
        base = pooled["complete data"]
        for method, result in pooled.items():
            scores = {
                "covered": (result.low <= truth) & (truth <= result.high),
                "width": (result.high - result.low) / (base.high - base.low),
                "error": abs(result.estimate - base.estimate) / base.std_error,
            }
            keys = {"table": name, "gaps": kind, "repeat": repeat, "method": method, "paired": is_paired}
            found.append(pd.DataFrame({**keys, "estimand": [what for what, _ in estimands], **scores}))
    return pd.concat(found)


def summarise(scores: pd.DataFrame) -> dict[str, float]:
    """Estimands of one sample are not independent, so Monte Carlo errors are between samples."""
    ours, whole = (scores[scores.method == method] for method in ("ssac", "complete data"))
    pair, theirs = (scores[scores.paired & (scores.method == method)] for method in ("ssac", "mice"))
    row = {"samples": len(ours.groupby(["table", "gaps", "repeat"])), "complete_coverage": whole.covered.mean()}
    row["coverage"], row["coverage_se"] = _mean(ours, ours.covered)
    row["paired_samples"] = len(pair.groupby(["table", "gaps", "repeat"]))
    row["paired_coverage"], row["mice_coverage"] = pair.covered.mean(), theirs.covered.mean()
    row["difference_se"] = _mean(pair, pair.covered.to_numpy(float) - theirs.covered.to_numpy(float))[1]
    row["paired_width"], row["mice_width"] = pair.width.mean(), theirs.width.mean()
    row["width_ratio"] = row["paired_width"] / row["mice_width"]
    row["width_ratio_se"] = _mean(pair, pair.width.to_numpy() - theirs.width.to_numpy())[1] / row["mice_width"]
    return row | {"paired_error": pair.error.mean(), "mice_error": theirs.error.mean()}


def _mean(rows: pd.DataFrame, values: np.ndarray) -> tuple[float, float]:
    values = np.asarray(values, float)
    sums = rows.assign(left=values - values.mean()).groupby(["table", "gaps", "repeat"]).left.sum()
    return values.mean(), sums.std() * len(sums) ** 0.5 / len(values)


@click.command()
@click.option("--out", type=Path, required=True)
@click.option("--repeats", default=30, help="Samples for each table and kind of gap.")
@click.option("--mice-repeats", default=12, help="Those that mice gets too. Its draws are cached.")
def main(out: Path, repeats: int, mice_repeats: int) -> None:
    names = (*design.TUNED_ON, *design.HELD_OUT)
    scores = pd.concat(trials(name, kind, repeats, mice_repeats) for name in names for kind in KINDS)
    scores["all"], scores["use"] = "all", np.where(scores.table.isin(design.HELD_OUT), "held out", "tuned on")
    scores["cell"] = scores.table + ", " + scores.gaps
    rows = [
        {"by": by, "group": group, **summarise(some)}
        for by in ("all", "use", "estimand", "gaps", "table", "cell")
        for group, some in scores.groupby(by, sort=False)
    ]
    out.mkdir(parents=True, exist_ok=True)
    (table := pd.DataFrame(rows).round(4)).to_csv(out / "coverage.csv", index=False)
    (out / "README.md").write_text(page(table), encoding="utf-8")


if __name__ == "__main__":
    main()
