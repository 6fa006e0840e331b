"""Measures FewLabelClassifier's advice: the worth of its suggested rows, and of its stability."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from ssac import FewLabelClassifier
from ssac.datasets import catalogue
from ssac.datasets.store import Store
from ssac.experiments.protocol import first_labels
from ssac.learning.few_label import suggest_rows
from ssac.reports.grid import csv_text

Figures = Iterator[dict[str, Any]]


def folds(name: str) -> Iterator[tuple[Any, np.ndarray, Any, np.ndarray]]:
    """Five stratified folds. The training rows are shuffled, so that the first ones are a random draw."""
    data, rng = Store().load(name), np.random.default_rng(0)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(data.y, data.y):
        train = rng.permutation(train)
        yield data.X[train], data.y[train], data.X[test], data.y[test]


def fit(X: Any, y: np.ndarray, known: np.ndarray) -> FewLabelClassifier:
    return FewLabelClassifier(unlabeled=None).fit(X, np.where(known, y, np.nan))


def ask(X: Any, y: np.ndarray, known: np.ndarray, n: int) -> np.ndarray:
    """Label `n` more rows, as suggested."""
    two_classes = len(set(y[known])) > 1
    asked = fit(X, y, known).suggest(n) if two_classes else suggest_rows(X, np.where(known, y, -1), n)
    return known | np.isin(np.arange(len(y)), asked)


def suggestions() -> Figures:
    """AUC. Labels of one class alone score 0.5."""
    for name in catalogue.expand(["few-labels"]):
        for X, y, X_test, y_test in folds(name):
            place, five = np.arange(len(y)), first_labels(y, 5)
            choices = {
                "10 random": place < 10,
                "20 random": place < 20,
                "10 suggested": ask(X, y, ask(X, y, place < 0, 5), 5),
                "5 + 10 random": five | (np.cumsum(~five) <= 10),
                "5 + 20 random": five | (np.cumsum(~five) <= 20),
                "5 + 10 suggested": ask(X, y, five, 10),
            }
            scores = {key: fit(X, y, known).predict_proba(X_test)[:, -1] for key, known in choices.items()}
            yield {"dataset": name} | {key: roc_auc_score(y_test, p) for key, p in scores.items()}


def stability() -> Figures:
    """With five labels: the share of answers that survive every omission, and the accuracy of each kind."""
    for name in catalogue.expand(["few-labels"]):
        for X, y, X_test, y_test in folds(name):
            model = fit(X, y, first_labels(y, 5))
            right, stable = pd.Series(model.predict(X_test) == y_test), model.stability(X_test) == 1
            accuracies = {"right if stable": right[stable].mean(), "right if not": right[~stable].mean()}
            yield {"dataset": name, "stable": stable.mean(), **accuracies}


STUDIES = {study.__name__: study for study in (suggestions, stability)}


@click.command(help=__doc__)
@click.argument("chosen", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
def main(chosen: tuple[str, ...], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for study in chosen or STUDIES:
        figures = pd.DataFrame(STUDIES[study]()).groupby("dataset", sort=False).mean()
        (out / f"{study}.csv").write_text(csv_text(figures.round(4), index=True), encoding="utf-8")
        click.echo(figures.mean().round(3).to_string())


if __name__ == "__main__":
    main()
