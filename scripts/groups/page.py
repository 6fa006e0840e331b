"""The page of the study, from its stored figures."""

from pathlib import Path

import pandas as pd

from ssac.reports.grid import Grid

TEMPLATE = """# Grouping rows

How well [`ssac group`](../../docs/grouping.md) finds a table's classes. `make groups` writes this page, and the CSV
files beside it, which have every table and setting. Tables are cut to 1,000 rows. The method's settings were chosen
on the tables marked as tuned on, and on other draws of the planted ones. The rest were set aside. They
have been scored for two designs: an earlier one, whose figures were known while this one was made, and this one.

Scores are of the rows that are no seed and in no pair. "sure" is the share of them with a confidence of 0.9 or more,
and "sure and wrong" the share that are also in the wrong group.

## Seeds for every class

All three methods get the same seeds; a small class has seeds in at most half of its rows. "k-means" is `SeededKMeans`
on `comparable` columns, and "label" is `FewLabelClassifier`.

{seeds}
Over all numbers of seeds, it is at least as accurate as k-means on {n_ahead} of the {n_tables} tables.

{by_table}
## Pairs, some seeds or nothing

The number of groups is given. Accuracy is under the best match of groups to classes, and "k-means" is the best of ten
runs of `COPKMeans`. Pairs are random; 200 pairs, and any in a table of under 100 rows, come from half of the rows.
"seeds for half" is two seeds for each of half the classes. Each table has one draw, so read the means.

{pairs}
## The number of groups

With `-k auto`. "exact" is the share of draws that find the number of classes, which need not be a real table's
clearest groups. These are the penguins, and then the means over the other tables of counts.csv.

{penguins}
{counts}
Planted tables have 300 rows, and nothing is given. Those with groups are round, among noise, nominal, wide or of words.
Those with none are normal, uniform, correlated, skewed, nominal, wide or of words.

{planted}
The survey's estimators are compared with [an older package](older-package.md) too.
"""
_CONFIDENCE = ["confidence", "sure", "sure and wrong"]
_COUNTS = ["exact", "found", "beyond chance", "accuracy", "confidence"]


def page(folder: Path) -> str:
    seeds, pairs, counts, planted = (
        pd.read_csv(folder / f"{name}.csv") for name in ("seeds", "pairs", "counts", "planted")
    )
    methods, split = ["accuracy", "k-means", "label"], ["setting", "tuned on"]
    tables, is_penguins = seeds.groupby("table")[methods].mean(), counts["table"] == "penguins"
    return TEMPLATE.format(
        seeds=_means(seeds, split, [*methods, *_CONFIDENCE]),
        n_ahead=(tables["accuracy"] >= tables["k-means"]).sum(),
        n_tables=len(tables),
        by_table=_means(seeds, ["table", "tuned on"], [*methods, *_CONFIDENCE]),
        pairs=_means(pairs, split, ["accuracy", "k-means", *_CONFIDENCE]),
        penguins=_means(counts[is_penguins], ["setting"], _COUNTS),
        counts=_means(counts[~is_penguins], split, ["classes", *_COUNTS]),
        planted=_means(planted, ["setting"], _COUNTS),
    )


def _means(figures: pd.DataFrame, keys: list[str], columns: list[str]) -> str:
    groups = figures.replace({"tuned on": {True: "yes", False: "no"}}).groupby(keys, sort=False)
    table = groups[columns].mean().map("{:.3f}".format).assign(fits=groups["draws"].sum()).reset_index().astype(str)
    return Grid.of("", table.to_dict("list"), len(keys)).markdown()
