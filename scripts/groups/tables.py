"""The tables of the study: real ones with a class, and planted ones with a known number of groups."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.trust import trials
from scripts.trust.trials import Sample
from ssac.experiments.protocol import first_labels

MOST_ROWS = 1000
TUNED_ON = [
    "penguins", "titanic", "wine", "BCWD", "CB", "Diabetes", "Heart", "Spamb", "QSAR", "vote", "soybean", "autos",
    "labor", "alon", "golub", "khan", "singh", "pbmc", "digits", "COIL-20", "tr41", "re0", "oh0", "snips",
]  # fmt: skip
SET_ASIDE = [
    "nhanes", "Cancer", "Liver", "IoPh", "CMSC", "FOTP", "colic", "hepatitis", "shipp", "gravier", "chowdary", "USPS",
    "tr11", "wap", "fbis", "la1s", "ohscal", "ag_news", "stackoverflow", "trec6",
]  # fmt: skip
# Choosing the number of groups costs most, so it gets some of each kind.
COUNTED = [
    "penguins", "wine", "BCWD", "Heart", "vote", "khan", "pbmc", "digits",
    "Cancer", "IoPh", "colic", "hepatitis", "chowdary", "shipp", "tr11", "ag_news",
]  # fmt: skip


def load(name: str) -> Sample:
    whole = _nhanes() if name == "nhanes" else trials.load(name)
    order = np.random.default_rng(0).permutation(len(whole.y))
    return whole.take(order[first_labels(whole.y[order], MOST_ROWS)])


def _nhanes() -> Sample:
    frame = pd.read_csv(Path(os.environ["SSAC_DATA"]) / "tables" / "nhanes.csv.gz", low_memory=False).dropna(
        subset="Diabetes"
    )
    X = frame.drop(columns=["ID", "Diabetes", "DiabetesAge"])
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return Sample(X, X, (frame["Diabetes"] == "Yes").to_numpy(int))


def planted(random: np.random.Generator) -> Iterator[tuple[str, Sample]]:
    """Tables of 300 rows. In those with one class, the rows form no groups."""
    n = 300

    def levels(codes: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(codes).astype("category")

    without = {
        "normal": random.normal(size=(n, 8)),
        "uniform": random.random((n, 3)),
        "correlated": random.normal(size=(n, 2)) @ random.normal(size=(2, 10)) + random.normal(size=(n, 10)),
        "skewed": np.exp(random.normal(size=(n, 1)) + random.normal(size=(n, 5))),
        "levels": levels(random.integers(3, size=(n, 6))),
        "wide": random.normal(size=(n, 2000)),
        "words": random.poisson(0.05, (n, 600)).astype(float),
    }
    for name, X in without.items():
        yield f"no groups, {name}", Sample(X, X, np.zeros(n, int))
    for k in (2, 3, 5, 8):
        y = random.choice(k, n, p=(sizes := random.uniform(1, 3, k)) / sizes.sum())
        # Every two centres are six deviations apart.
        round_ = (18**0.5 * np.linalg.qr(random.normal(size=(8, 8)))[0])[y] + random.normal(size=(n, 8))
        rates = 0.03 + 0.25 * (random.integers(10, size=600) == np.arange(k)[:, None])
        with_groups = {
            "round": round_,
            "among noise": np.hstack([round_, random.normal(size=(n, 12))]),
            "levels": levels(
                np.where(
                    random.random((n, 12)) < 0.85, random.integers(3, size=(k, 12))[y], random.integers(3, size=(n, 12))
                )
            ),
            "wide": np.hstack([1.5 * random.normal(size=(k, 100))[y], np.zeros((n, 1900))])
            + random.normal(size=(n, 2000)),
            "words": random.poisson(rates[y]).astype(float),
        }
        for name, X in with_groups.items():
            yield f"{k} groups, {name}", Sample(X, X, y)
