"""The tables of the study, and the ways in which their labels are drawn."""

import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ssac import FewLabelClassifier
from ssac.datasets.store import Store
from ssac.datasets.tables import read_table
from ssac.experiments.protocol import first_labels
from ssac.learning.few_label import suggest_rows

MOST_ROWS, RARE_SHARE, RARE_LABELS, N_SUGGESTED = 1500, 0.02, 5, 20
DRAWS_A_SAMPLE = 4  # That share their rows, and so what is learnt without labels.
TUNED_ON = [
    "fbis(111,142)", "ohscal(An,Ca)", "ohscal(Ca,To)", "re0(money,trade)", "ADHD", "ACEInhibitors", "la1s", "fbis",
    "oh0", "alon", "golub", "singh", "khan", "pbmc", "Spamb", "QSAR", "BCWD", "CB", "Diabetes", "Liver", "wine",
    "digits", "COIL-20", "soybean", "autos", "vote", "titanic", "ag_news", "amazon_counterfactual_en", "banking77",
    "customer_reviews", "snips", "trec6", "tweeteval_emotion", "stackoverflow",
]  # fmt: skip
SET_ASIDE = [
    "fbis(142,189)", "ohscal(An,Dn)", "wap(Health,Film)", "ProtonP", "tr41", "ohscal", "re0", "shipp", "gravier",
    "chowdary", "IoPh", "Heart", "Cancer", "colic", "hepatitis", "FOTP", "USPS", "penguins", "bbc_news", "sst2",
    "gnad10k_de",
]  # fmt: skip


@dataclass
class Sample:
    """Some rows of a table. `plain` has text as word counts, for peers."""

    X: Any
    plain: Any
    y: np.ndarray
    models: dict[int, FewLabelClassifier] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> Self:
        def of(X: Any) -> Any:
            return X.iloc[rows].reset_index(drop=True) if isinstance(X, pd.DataFrame) else X[rows]

        return type(self)(of(self.X), of(self.plain), np.unique(self.y[rows], return_inverse=True)[1])

    def fit(self, labels: np.ndarray) -> FewLabelClassifier:
        """The graph depends on the number of classes, so each number gets a first fit of its own."""
        if (n_classes := len(set(labels) - {-1})) in self.models:
            return self.models[n_classes].refit(labels)
        return self.models.setdefault(n_classes, FewLabelClassifier().fit(self.X, labels))


def load(name: str) -> Sample:
    if name in _LOOSE:
        X, classes = _LOOSE[name](Path(os.environ["SSAC_DATA"]) / "tables")
        whole = Sample(X, X, np.unique(classes, return_inverse=True)[1])
    else:
        data = Store().load(name)
        whole = Sample(data.X if data.frame is None else data.frame, data.X, data.y)
    order = np.random.default_rng(0).permutation(len(whole.y))
    return whole.take(order[first_labels(whole.y[order], MOST_ROWS)])


def _csv(target: str, *unused: str) -> Callable[[Path], tuple[Any, Any]]:
    def read(path: Path) -> tuple[Any, Any]:
        X = pd.read_csv(path).drop(columns=list(unused))
        return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")).drop(columns=target), X[target]

    return read


def _pbmc(folder: Path) -> tuple[Any, Any]:
    table = read_table(folder / "pbmc68k_reduced.h5ad")
    genes = [j for j, column in enumerate(table.columns) if column.is_gene]
    return table.numbers(genes), table.codes(table.find("bulk_labels"))[0]


_LOOSE = {
    "penguins": lambda folder: _csv("species")(folder / "penguins.csv"),
    "titanic": lambda folder: _csv("Survived", "PassengerId", "Name", "Ticket", "Cabin")(folder / "titanic.csv"),
    "pbmc": _pbmc,
}

Trial = tuple[Sample, np.ndarray]
"""Rows, and their labels: -1 where hidden."""


def each_class(y: np.ndarray, n: int, random: np.random.Generator, classes: Any = None) -> np.ndarray:
    """`n` labels of each class, or half the rows of a small one."""
    labels = np.full(len(y), -1)
    for code in np.unique(y) if classes is None else classes:
        members = np.flatnonzero(y == code)
        labels[random.permutation(members)[: min(n, max(len(members) // 2, 1))]] = code
    return labels


def equal(sample: Sample, n_draws: int, random: np.random.Generator, n: int) -> Iterator[Trial]:
    for _ in range(n_draws):
        yield sample, each_class(sample.y, n, random)


def rare(sample: Sample, n_draws: int, random: np.random.Generator, n: int = RARE_LABELS) -> Iterator[Trial]:
    """One class keeps its labelled rows, and as many more as make 2% of the unlabelled ones."""
    for draw in range(n_draws):
        if draw % DRAWS_A_SAMPLE == 0:
            code = random.choice(np.flatnonzero(np.bincount(sample.y) > n))
            members, others = random.permutation(np.flatnonzero(sample.y == code)), np.flatnonzero(sample.y != code)
            kept = members[: n + max(1, round(len(others) * RARE_SHARE))]
            part = sample.take(np.sort(np.concatenate([kept, others])))
        labels = each_class(part.y, n, random, np.setdiff1d(part.y, [code]))
        labels[random.permutation(np.flatnonzero(part.y == code))[:n]] = code
        yield part, labels


def half(sample: Sample, n_draws: int, random: np.random.Generator, n: int = 3) -> Iterator[Trial]:
    n_classes = sample.y.max() + 1
    for _ in range(n_draws if n_classes > 2 else 0):
        yield sample, each_class(sample.y, n, random, random.permutation(n_classes)[: (n_classes + 1) // 2])


def suggested(sample: Sample, n_draws: int, random: np.random.Generator) -> Iterator[Trial]:
    """From no label. Even draws take all of `suggest_rows`; odd ones take half, and the rest from `suggest`."""
    for draw in range(n_draws):
        if draw % 2 == 0:
            first = suggest_rows(sample.X, n=N_SUGGESTED, random_state=int(random.integers(2**31)))
        labels = np.full(len(sample.y), -1)
        labels[asked] = sample.y[asked := first[: N_SUGGESTED // (1 + draw % 2)]]
        if draw % 2 and len(set(sample.y[asked])) > 1:
            labels[asked] = sample.y[asked := sample.fit(labels).suggest(N_SUGGESTED // 2)]
        if len(set(labels)) > 2:
            yield sample, labels


SETTINGS: dict[str, Callable[..., Iterator[Trial]]] = {
    **{f"{n} a class": lambda *trial, n=n: equal(*trial, n) for n in (1, 3, 10)},
    "a class at 2%": rare,
    "half the classes": half,
    "suggested": suggested,
}


def generator(*names: str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(name.encode()) for name in names])
