"""Simulated reviews: the reading that ssac's order saves beside ASReview's, and how safe the stop is.

ASReview needs an older pandas, so it is in no extra. `make screening` gives it an environment of its own.
"""

from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ssac.core.types import Ints
from ssac.datasets.catalogue import File
from ssac.datasets.source import Source
from ssac.datasets.store import Store
from ssac.encoding.first_table import read_inputs
from ssac.learning.few_label.repeats import without_repeats
from ssac.learning.few_label.screener import Screener
from ssac.reports.grid import csv_text, frame_grid
from ssac.stats import first_stop
from ssac.workflows import findings
from ssac.workflows.job import Job

TUNED = ("ACEInhibitors", "ADHD", "AtypicalA", "BB", "CalciumC", "ProtonP")
HELD_OUT = ("Howard_2016_fluoride", "Kitchenham_2010", "Nagtegaal_2019", "Wallace_2010_copd")
STAGES = {"abstract": "label_abstract_screening", "article": "label_included"}
MAIN_TEXT, OTHER_TEXT = ["title", "abstract"], ["keywords", "authors"]
RECALL, N_FIRST = 0.95, 10
Ranker = Callable[[Ints], Ints]
"""Takes the decisions so far, -1 for none, and gives the unread rows in the order in which to read them."""


def ssac(path: Path, all_columns: bool) -> Ranker:
    """The order of `ssac label --positive` and `ssac review` on the raw file, duplicates and all.

    A round of theirs also finds probabilities, so the `Screener` is called alone, and is checked against two rounds.
    """
    header = pd.read_csv(path, nrows=0).columns
    ignored = header.intersection(list(STAGES.values())) if all_columns else header.difference(MAIN_TEXT)
    source = Source(path, ignore=tuple(ignored))
    inputs = read_inputs(source.read(), source, as_frame=True)
    job, classes = Job(inputs, {}, "include", (), "auto"), ["exclude", "include"]
    rows = np.arange(len(inputs.X))
    rounds = [(y, job.learn(classes, y).order) for y in (np.where(rows < n, rows % 5 == 0, -1) for n in (10, 400))]
    screener = Screener.of(job.classifier._table)
    textless = findings.textless(inputs.roles.table, inputs.roles.of_kind("text"))

    def rank(y: Ints) -> Ints:
        order = screener.order(without_repeats(y, job.classifier._table.copies), 1)
        order = order[y[order] < 0]
        return order[np.argsort(textless[order], kind="stable")]

    if not all(np.array_equal(rank(y), order) for y, order in rounds):
        raise click.ClickException(f"{path.name}: the commands' order is not the one that would be measured.")
    return rank


def asreview_cycle() -> Any:
    """ASReview's default model, with nothing fitted."""
    with chdir(gettempdir()):  # Its import leaves a cache file in the working folder.
        from asreview import ActiveLearningCycle
        from asreview.models.models import get_ai_config

    return ActiveLearningCycle.from_meta(get_ai_config()["value"])


def asreview_ranker(table: pd.DataFrame) -> Ranker:
    """It ranks every row, as its app does. Its simulations first cut out the unread rows, which is slower."""
    cycle = asreview_cycle()
    X = cycle.transform(table)

    def rank(y: Ints) -> Ints:
        order = cycle.fit(X[y >= 0], y[y >= 0]).rank(X)
        return order[y[order] < 0]

    return rank


def asreview(path: Path, all_columns: bool) -> Ranker:
    """By default it reads the title and abstract. `all_columns` adds keywords and authors to the abstract."""
    table = pd.read_csv(path).filter(MAIN_TEXT + OTHER_TEXT).fillna("").astype(str)
    if all_columns:
        table["abstract"] = table.drop(columns="title").agg(" ".join, axis=1)
    return asreview_ranker(table)


METHODS = {"ssac": partial(ssac, all_columns=True), "ASReview": partial(asreview, all_columns=False)}
# For files with keywords or authors: each method on the columns that the other reads.
SWAPPED = {
    "ssac, title and abstract": partial(ssac, all_columns=False),
    "ASReview, all text": partial(asreview, all_columns=True),
}


def first_rows(truth: Ints, n: int, seed: int) -> Ints:
    """`n` random rows, drawn again until they hold both classes."""
    rng = np.random.default_rng([n, seed])
    while len(set(truth[rows := rng.choice(len(truth), n, replace=False)])) < 2:
        pass
    return rows


def decisions_on(truth: Ints, rows: Ints) -> Ints:
    y = np.full(len(truth), -1)
    y[rows] = truth[rows]
    return y


def simulate(rank: Ranker, truth: Ints, seed: int, batch: int) -> dict[str, float]:
    """One review, which goes on until it has reached the recall and the test has said to stop."""
    rows, needed = first_rows(truth, N_FIRST, seed), np.ceil(RECALL * truth.sum() - 1e-9)
    while truth[rows].sum() < needed or (stop := first_stop(truth[rows], len(truth), RECALL)) is None:
        rows = np.append(rows, rank(decisions_on(truth, rows))[:batch])
    found = truth[rows].cumsum()
    early = rank(decisions_on(truth, first_rows(truth, 2 * N_FIRST, seed)))
    return {
        "wss95": RECALL - (found.searchsorted(needed) + 1) / len(truth),
        "auc_at_20": roc_auc_score(truth[early], -np.arange(len(early))),
        "saved_at_stop": 1 - stop / len(truth),
        "recall_at_stop": found[stop - 1] / truth.sum(),
    }


def runs_of(review: str, n_runs: int, batch: int) -> Iterator[dict[str, Any]]:
    store = Store()
    path = store.fetch(review)[0] if review in TUNED else store.locate(File(f"reviews/{review}.csv.gz"))
    if path is None:
        click.echo(f"{review} is not run: SSAC_DATA has no reviews/{review}.csv.gz.", err=True)
        return
    table = pd.read_csv(path)
    for method, prepare in (METHODS | SWAPPED if table.columns.isin(OTHER_TEXT).any() else METHODS).items():
        if "ASReview" in method and not find_spec("asreview"):
            continue
        click.echo(f"{review}: {method}", err=True)
        rank = prepare(path)
        for stage in (stage for stage, column in STAGES.items() if column in table):
            truth = table[STAGES[stage]].to_numpy()
            facts = {"set": "tuned" if review in TUNED else "held out", "review": review, "stage": stage}
            facts |= {"rows": len(truth), "includes": truth.sum(), "method": method}
            yield from (facts | simulate(rank, truth, seed, batch) for seed in range(n_runs))


def summarise(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = runs.groupby(["set", "review", "stage", "rows", "includes", "method"], sort=False)
    ranking = groups.agg(wss95=("wss95", "mean"), wss95_sd=("wss95", "std"), auc_at_20=("auc_at_20", "mean"))
    stopping = groups.agg(
        runs=("recall_at_stop", "size"),
        reached=("recall_at_stop", lambda recalls: np.sum(recalls >= RECALL)),
        lowest_recall=("recall_at_stop", "min"),
        work_saved=("saved_at_stop", "mean"),
    )
    return {"ranking": ranking.round(4), "stopping": stopping.round(4)}


@click.command(help=__doc__)
@click.argument("reviews", nargs=-1, type=click.Choice(TUNED + HELD_OUT))
@click.option("--runs", "n_runs", default=10, show_default=True, help="Simulated reviews of each file and stage.")
@click.option("--batch", default=25, show_default=True, help="Rows read between two fits.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for the figures, as CSV.")
def main(reviews: tuple[str, ...], n_runs: int, batch: int, out: Path | None) -> None:
    if not find_spec("asreview"):
        click.echo("ASReview is not run, as it is not installed: see --help.", err=True)
    runs = pd.DataFrame([run for review in reviews or TUNED + HELD_OUT for run in runs_of(review, n_runs, batch)])
    if runs.empty:
        raise click.ClickException("None of these reviews is on this computer.")
    tables = summarise(runs)
    for name, table in tables.items() if out else ():
        out.mkdir(parents=True, exist_ok=True)
        (out / f"{name}.csv").write_text(csv_text(table, index=True))
    for title, measure in ("WSS@95", "wss95"), ("AUC after 20 decisions", "auc_at_20"):
        means = runs.pivot_table(measure, ["set", "stage"], "method", sort=False)
        click.echo(frame_grid(title, means).markdown())
    ours = tables["stopping"].xs("ssac", level="method").groupby(["set", "stage"], sort=False)
    totals = ours.agg({"runs": "sum", "reached": "sum", "lowest_recall": "min", "work_saved": "mean"})
    click.echo(frame_grid("Stopping at p < 0.05, in ssac's order", totals).markdown())


if __name__ == "__main__":
    main()
