"""Each study gives one record for each draw of seeds or pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from scripts.bench.constrained import random_pairs
from scripts.groups.tables import planted as planted_tables
from scripts.trust.trials import Sample, each_class
from ssac.constrained import COPKMeans, FewLabelClusterer, SeededKMeans, comparable

Records = Iterator[dict[str, Any]]
SURE = 0.9


def seeds(sample: Sample, n_draws: int) -> Records:
    """Every class has seeds. All three methods get the same ones."""
    plain, random = comparable(sample.plain), np.random.default_rng(0)
    for n_seeds in (2, 5, 20):
        for _ in range(n_draws):
            y = each_class(sample.y, n_seeds, random)
            model, free = FewLabelClusterer().fit(sample.X, y), y < 0
            yield {
                "setting": f"{n_seeds} seeds a class",
                **_scores(model, model.labels_ == sample.y, free),
                "k-means": np.mean((SeededKMeans(random_state=0).fit_predict(plain, y) == sample.y)[free]),
                "label": np.mean((sample.fit(y).transduction_ == sample.y)[free]),
            }


def pairs(sample: Sample, n_draws: int) -> Records:
    """The number of groups is given, with random pairs, or with seeds for half of the classes, or with nothing."""
    plain, k = comparable(sample.plain), sample.y.max() + 1
    for setting in ("nothing", "30 pairs", "200 pairs", "seeds for half"):
        for draw in range(1 if setting == "nothing" else n_draws):
            given, free = _supervision(sample.y, setting, draw)
            model = FewLabelClusterer(k).fit(sample.X, **given)
            peer = COPKMeans(k, n_init=10, random_state=0).fit_predict(plain, **given)
            yield {
                "setting": setting,
                **_scores(model, _is_right(model.labels_, sample.y), free),
                "k-means": np.mean(_is_right(peer, sample.y)[free]),
            }


def counts(sample: Sample, n_draws: int) -> Records:
    """The number of groups is left open."""
    for setting in ("nothing", "2 seeds a class", "10 pairs", "30 pairs"):
        for draw in range(1 if setting == "nothing" else n_draws):
            yield {"setting": setting, **_counted(sample, *_supervision(sample.y, setting, draw))}


def planted(n_draws: int) -> Records:
    """Nothing is given, not even the number of groups."""
    for draw in range(n_draws):
        for name, sample in planted_tables(np.random.default_rng([1, draw])):
            kind, _, table = name.partition(", ")
            yield {"table": table, "setting": kind, **_counted(sample, *_supervision(sample.y, "nothing", draw))}


def _supervision(y: np.ndarray, setting: str, draw: int) -> tuple[dict[str, Any], np.ndarray]:
    """Arguments for `fit`, and the rows that are in none of them. In a small table, pairs may leave few."""
    random, free = np.random.default_rng(draw), np.ones(len(y), bool)
    if "seeds" in setting:
        classes = random.permutation(y.max() + 1)[: (y.max() + 1) // 2] if "half" in setting else None
        labels = each_class(y, 2, random, classes)
        return {"y": np.where(labels < 0, np.nan, labels)}, labels < 0
    if setting == "nothing":
        return {}, free
    n_pairs = int(setting.split()[0])
    pool = random.permutation(len(y))[: len(y) // 2] if n_pairs > 30 or len(y) < 100 else np.arange(len(y))
    must, cannot = (pool[np.array(kind, np.intp).reshape(-1, 2)] for kind in random_pairs(y[pool], n_pairs, draw))
    free[must], free[cannot] = False, False
    return {"must_link": must, "cannot_link": cannot}, free


def _counted(sample: Sample, given: dict[str, Any], free: np.ndarray) -> dict[str, float]:
    model, k = FewLabelClusterer("auto").fit(sample.X, **given), sample.y.max() + 1
    found = {"classes": k, "found": model.n_clusters_, "exact": model.n_clusters_ == k}
    return found | {"beyond chance": model.beyond_chance_} | _scores(model, _is_right(model.labels_, sample.y), free)


def _is_right(labels: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Under the best one-to-one match of groups to classes."""
    labels = np.unique(labels, return_inverse=True)[1]
    matches = np.full(labels.max() + 1, -1)
    groups, classes = linear_sum_assignment(contingency_matrix(labels, y), maximize=True)
    matches[groups] = classes
    return matches[labels] == y


def _scores(model: FewLabelClusterer, is_right: np.ndarray, free: np.ndarray) -> dict[str, float]:
    is_right, confidence = is_right[free], model.confidence_[free]
    return {
        "accuracy": is_right.mean(),
        "confidence": confidence.mean(),
        "sure": np.mean(confidence >= SURE),
        "sure and wrong": np.mean((confidence >= SURE) & ~is_right),
    }
