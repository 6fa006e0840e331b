"""Screening on the Cohen reviews: `ssac label` beside ASReview and TF-IDF with logistic regression.

ASReview needs an older pandas, so it is in no extra. Give it an environment of its own:
`uv run --isolated --no-project --with-editable . --with asreview python -m scripts.screening`.
"""

from collections.abc import Callable
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import gettempdir

import click
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from ssac import FewLabelClassifier
from ssac.core.types import Ints
from ssac.datasets.source import Source
from ssac.datasets.store import Store
from ssac.encoding.first_table import read_inputs
from ssac.reports.grid import frame_grid
from ssac.workflows.job import next_rows

REVIEWS = ("ACEInhibitors", "ADHD", "AtypicalA", "BB", "CalciumC", "ProtonP")
STAGES = {"abstract": "label_abstract_screening", "article": "label_included"}
RECALL = 0.95
Ranker = Callable[[Ints], Ints]
"""Takes the decisions so far, -1 for none, and gives the unread rows in the order in which to read them."""


def ssac(path: Path) -> Ranker:
    """What `ssac label --positive` does with the raw file, which is read only once here."""
    source = Source(path, ignore=tuple(STAGES.values()))
    inputs = read_inputs(source.read(), source, as_frame=True)
    classifier = FewLabelClassifier(kinds=inputs.schema.kinds, positive=1)
    return lambda y: next_rows(classifier.fit(inputs.X, y), y, sought=1)


def texts(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).filter(["title", "abstract", "keywords", "authors"]).fillna("").astype(str)


def logistic_regression(path: Path, **settings: object) -> Ranker:
    X = TfidfVectorizer(**settings).fit_transform(texts(path).agg(" ".join, axis=1))

    def rank(y: Ints) -> Ints:
        seen = X[:, np.unique(X[y >= 0].indices)]  # Other terms would get no weight, and only slow the fit.
        scores = LogisticRegression(class_weight="balanced").fit(seen[y >= 0], y[y >= 0]).decision_function(seen)
        return np.flatnonzero(y < 0)[np.argsort(-scores[y < 0], kind="stable")]

    return rank


def asreview(path: Path, all_text: bool) -> Ranker:
    """Its default model, which reads the title and abstract. `all_text` also gives it keywords and authors."""
    with chdir(gettempdir()):  # Its import leaves a cache file in the working folder.
        from asreview import ActiveLearningCycle
        from asreview.models.models import get_ai_config

    cycle, table = ActiveLearningCycle.from_meta(get_ai_config()["value"]), texts(path)
    if all_text:
        table["abstract"] = table.drop(columns="title").agg(" ".join, axis=1)
    X = cycle.transform(table)
    return lambda y: np.flatnonzero(y < 0)[cycle.fit(X[y >= 0], y[y >= 0]).rank(X[y < 0])]


METHODS: dict[str, Callable[[Path], Ranker]] = {
    "ssac": ssac,
    "LogReg": logistic_regression,
    "LogReg pairs": partial(logistic_regression, ngram_range=(1, 2), min_df=2, sublinear_tf=True, stop_words="english"),
    "ASReview": partial(asreview, all_text=False),
    "ASReview all text": partial(asreview, all_text=True),
}


def first_decisions(truth: Ints, n: int, seed: int) -> Ints:
    """`n` random decisions, drawn again until they hold both classes."""
    rng, y = np.random.default_rng([n, seed]), np.full(len(truth), -1)
    while len(set(truth[rows := rng.choice(len(truth), n, replace=False)])) < 2:
        pass
    y[rows] = truth[rows]
    return y


def auc(rank: Ranker, truth: Ints, seed: int) -> float:
    """Of the order of the unread rows, after 20 decisions."""
    order = rank(first_decisions(truth, 20, seed))
    return roc_auc_score(truth[order], -np.arange(len(order)))


def work_saved(rank: Ranker, truth: Ints, seed: int, batch: int) -> float:
    """WSS@95: the share of rows unread once 95% of the includes are found, less the 5% that chance would save."""
    y, needed = first_decisions(truth, 10, seed), np.ceil(RECALL * truth.sum())
    while (missing := needed - np.sum(y == 1)) > 0:
        rows = rank(y)[:batch]
        rows = rows[: np.searchsorted(truth[rows].cumsum(), missing) + 1]
        y[rows] = truth[rows]
    return np.mean(y < 0) - (1 - RECALL)


@click.command(help=__doc__)
@click.argument("reviews", nargs=-1)
@click.option("--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="[default: all]")
@click.option("--stage", type=click.Choice(list(STAGES)), default="abstract", show_default=True)
@click.option("--draws", default=30, show_default=True, help="Draws of 20 labels, for the AUC.")
@click.option("--loops", default=3, show_default=True, help="Simulated reviews, for the work saved.")
@click.option("--batch", default=25, show_default=True, help="Rows read between two runs.")
def main(reviews: tuple[str, ...], methods: tuple[str, ...], stage: str, draws: int, loops: int, batch: int) -> None:
    if not methods:
        methods = tuple(name for name in METHODS if find_spec("asreview") or "ASReview" not in name)
        if len(methods) < len(METHODS):
            click.echo("ASReview is not run, as it is not installed: see --help.", err=True)
    measures = {"AUC with 20 labels": (auc, draws), "WSS@95": (partial(work_saved, batch=batch), loops)}
    tables = {title: pd.DataFrame(columns=methods, dtype=float) for title, (_, count) in measures.items() if count}
    for review in reviews or REVIEWS:
        (path,) = Store().fetch(review)
        truth = pd.read_csv(path)[STAGES[stage]].to_numpy()
        for method in methods:
            rank = METHODS[method](path)
            for title, table in tables.items():
                measure, count = measures[title]
                table.loc[review, method] = np.mean([measure(rank, truth, seed) for seed in range(count)])
                click.echo(f"{review}, {method}: {title} {table.loc[review, method]:.3f}", err=True)
    for title, table in tables.items():
        table.loc["Mean"] = table.mean()
        click.echo(frame_grid(title, table.rename_axis("Review")).markdown())


if __name__ == "__main__":
    main()
