"""Screening, beside ASReview's default model"""

from functools import cache, partial
from importlib.util import find_spec

import click
import numpy as np
import pandas as pd

from scripts.bench.harness import Growth, Job, Race
from scripts.screening import STAGES, TUNED, asreview_ranker, decisions_on, first_rows
from ssac import FewLabelClassifier
from ssac.datasets.store import Store
from ssac.learning.few_label.screener import Screener

N_ROWS = 20_000


@cache
def search(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Each record joins halves of two abstracts of the Cohen reviews that have the same review and decision."""
    real = pd.concat({review: pd.read_csv(Store().fetch(review)[0]) for review in TUNED}, names=["review"])
    real = real.reset_index().fillna({"title": "", "abstract": ""}).sample(n_rows, replace=True, random_state=0)
    others = real.groupby(["review", STAGES["abstract"]]).abstract.shift().fillna("")
    joined = [a[: len(a) // 2] + " " + b[len(b) // 2 :] for a, b in zip(real.abstract, others, strict=True)]
    return pd.DataFrame({"title": real.title.to_numpy(), "abstract": joined}), real[STAGES["abstract"]].to_numpy()


def _decisions(n_rows: int, n_labels: int) -> np.ndarray:
    truth = search(n_rows)[1]
    return decisions_on(truth, first_rows(truth, n_labels, 0))


def _first_fit(n_rows: int) -> FewLabelClassifier:
    return FewLabelClassifier(positive=1).fit(search(n_rows)[0], _decisions(n_rows, 10))


@cache
def _prepared() -> tuple:
    model = _first_fit(N_ROWS)
    return model, Screener.of(model._table), asreview_ranker(search(N_ROWS)[0])


def first_fit() -> dict[str, Job]:
    X, y = search(N_ROWS)[0], _decisions(N_ROWS, 10)
    return {"ssac": lambda: _first_fit(N_ROWS).suggest(N_ROWS), "ASReview": lambda: asreview_ranker(X)(y)}


def refit(n_labels: int, order_alone: bool) -> dict[str, Job]:
    (model, screener, peer), y = _prepared(), _decisions(N_ROWS, n_labels)
    ours = partial(screener.order, y, 1) if order_alone else lambda: model.refit(y).suggest(N_ROWS)
    return {"ssac": ours, "ASReview": partial(peer, y)}


def races() -> list[Race]:
    if not find_spec("asreview"):
        click.echo("\nNot timed beside ASReview, which is not installed. `make screening` installs it.")
        return []
    return [Race("first fit and order", f"{N_ROWS:,} abstracts, 10 labels", first_fit)] + [
        Race(job, f"{N_ROWS:,} abstracts, {n:,} labels", partial(refit, n, order_alone))
        for job, order_alone in (("new order", True), ("refit and suggest", False))
        for n in (100, 1000, 5000)
    ]


def growths() -> list[Growth]:
    return [Growth("first fit", "100,000 abstracts", lambda scale: partial(_first_fit, 10_000 * scale))]
