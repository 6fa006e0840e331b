"""The loop, naive Bayes and attribute clustering"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import FeatureAgglomeration
from sklearn.naive_bayes import GaussianNB
from sklearn.semi_supervised import SelfTrainingClassifier

from scripts.bench.harness import Growth, Job, Race
from ssac import AttributeClusterer, MultiViewClassifier
from ssac.classifiers import NaiveBayes
from ssac.core.matrices import dense
from ssac.learning import competitors, one_pass

ROUNDS = 10


def table(n_rows: int, n_columns: int = 50, kind: str = "reals", n_classes: int = 2) -> tuple[Any, Any, Any]:
    """Ten hidden factors and the class drive the columns. Three rows of each class keep their label."""
    rng = np.random.default_rng(n_rows + n_columns)
    truth = np.arange(n_rows) % n_classes
    X = rng.normal(size=(n_rows, 10)) @ rng.normal(0, 0.3, (10, n_columns)) + rng.normal(size=(n_rows, n_columns))
    X += rng.normal(0, 0.5, (n_classes, n_columns))[truth]
    if kind != "reals":
        X = rng.poisson(np.exp(X / 2 - 4 * (kind == "sparse counts"))).astype(float)
    return (
        (sparse.csr_array(X) if kind == "sparse counts" else X),
        np.where(np.arange(n_rows) < 3 * n_classes, truth, -1),
        truth,
    )


def self_training(n_rows: int) -> Any:
    return SelfTrainingClassifier(GaussianNB(), criterion="k_best", k_best=-(-n_rows // ROUNDS), max_iter=ROUNDS)


def against_self_training(ours: Any, *shape: Any) -> dict[str, Job]:
    X, y, _ = table(*shape)
    peer = partial(self_training(len(y)).fit, dense(X), y)
    return {"ssac": partial(ours.fit, X, y), "SelfTrainingClassifier(GaussianNB())": peer}


def against_co_training(same_rounds: bool, *shape: Any) -> dict[str, Job]:
    from sslearn.wrapper import CoTraining

    X, y, _ = table(*shape)
    share = len(y) // (4 * ROUNDS)  # Two views each add this many rows of each class.
    peer = CoTraining(GaussianNB(), max_iterations=ROUNDS, poolsize=len(y), threshold=0, random_state=0)
    halves = [list(range(0, X.shape[1], 2)), list(range(1, X.shape[1], 2))]

    def co_train() -> None:
        with warnings.catch_warnings(action="ignore"):
            if same_rounds:
                peer.fit(X, y, features=halves, number_per_class={0: share, 1: share})
            else:
                CoTraining(GaussianNB(), random_state=0).fit(X, y, features=halves)

    name = "sslearn CoTraining, " + ("same rounds" if same_rounds else "its defaults")
    return {"ssac": partial(MultiViewClassifier().fit, X, y), name: co_train}


def predicting(ours: Any, n_rows: int) -> dict[str, Job]:
    X, y, truth = table(2000)
    new = table(n_rows)[0]
    ours.fit(X, truth if isinstance(ours, NaiveBayes) else y)
    return {
        "ssac": partial(ours.predict_proba, new),
        "GaussianNB": partial(GaussianNB().fit(X, truth).predict_proba, new),
    }


def supervised(ours: Any, *shape: Any) -> dict[str, Job]:
    X, _, truth = table(*shape)
    return {"ssac": partial(ours.fit, X, truth), "GaussianNB": partial(GaussianNB().fit, X, truth)}


def agglomeration(n_clusters: int) -> Any:
    return FeatureAgglomeration(n_clusters, metric="correlation", linkage="complete")


def clustering(*shape: Any) -> dict[str, Job]:
    X = table(*shape)[0]
    peer = partial(agglomeration(10).fit, dense(X) + np.random.default_rng(0).random(X.shape) * 1e-9)
    return {"ssac": partial(AttributeClusterer(10).fit, X), "FeatureAgglomeration": peer}


def one_pass_clustering(ours: Any) -> dict[str, Job]:
    X, y, _ = table(2000, kind="counts")

    def peer() -> None:
        labels = self_training(len(y)).fit(X, y).transduction_
        agglomeration(10).fit(X - np.array([X[labels == label].mean(axis=0) for label in (0, 1)])[labels])

    return {"ssac": partial(ours.fit, X, y), "self-training, then FeatureAgglomeration": peer}


def transforming(n_rows: int) -> dict[str, Job]:
    X, new = table(2000)[0], table(n_rows)[0]
    ours, peer = AttributeClusterer(10, output="extract").fit(X), agglomeration(10).fit(X)
    return {"ssac": partial(ours.transform, new), "FeatureAgglomeration": partial(peer.transform, new)}


def size(n_rows: int, n_columns: int = 50, kind: str = "reals", n_classes: int = 2) -> str:
    return f"{n_rows:,} x {n_columns:,} {kind}" + (f", {n_classes} classes" if n_classes > 2 else "")


def races() -> list[Race]:
    found: list[Race] = []

    def race(job: str, entrants: Callable[..., dict[str, Job]], shapes: list[Any], target: float = 2) -> None:
        found.extend(Race(job, size(*shape), partial(entrants, *shape), target) for shape in shapes)

    grid = [(n_rows, 50, kind) for kind in ("counts", "reals") for n_rows in (500, 5000, 20_000, 100_000)]
    others = [(10_000, 50, "counts", 10), (200, 10_000, "reals"), (4000, 5000, "sparse counts")]
    others += [(150, 12_000, "reals"), (12_000, 50, "reals", 8), (1500, 120, "counts", 3)]
    race("MultiViewClassifier.fit", partial(against_self_training, MultiViewClassifier()), grid + others)
    for same_rounds, peer in (False, "co-training"), (True, "co-training in as many rounds"):
        race(
            f"MultiViewClassifier.fit, beside {peer}", partial(against_co_training, same_rounds), [grid[0], grid[5]], 20
        )
    for ours in (
        competitors.SelfTrainingClassifier(),
        competitors.CoTrainingClassifier(),
        competitors.CoStyleClassifier(),
    ):
        race(f"{type(ours).__name__}.fit", partial(against_self_training, ours), [(2000, 50, "counts")])
    race("NaiveBayes.fit", partial(supervised, NaiveBayes()), [(100, 50, "counts"), (100_000, 50, "reals")])
    race("LabeledOnlyClassifier.fit", partial(supervised, competitors.LabeledOnlyClassifier()), [(100, 50, "counts")])
    for ours in MultiViewClassifier(), NaiveBayes():
        race(f"{type(ours).__name__}.predict_proba", partial(predicting, ours), [(1,), (100_000,)])
    race("AttributeClusterer.fit", clustering, [(500, 50), (50_000, 100), (100, 10_000), (2000, 3000, "sparse counts")])
    race("AttributeClusterer.transform", transforming, [(1,), (100_000,)])
    rivals = "SelfTrainingClusterer", "MixedDistanceClusterer", "LinkedAttributeClusterer", "ClassProfileClusterer"
    for kind in AttributeClusterer, *(getattr(one_pass, name) for name in rivals):
        found.append(
            Race(f"{kind.__name__}.fit", "2,000 x 50 counts, 6 labels", partial(one_pass_clustering, kind(10)))
        )
    return found


def growths() -> list[Growth]:
    def fitting(ours: Any, by_rows: bool, shape: tuple[int, int], scale: int) -> Job:
        X, y, _ = table(shape[0] * (scale if by_rows else 1), shape[1] * (1 if by_rows else scale))
        return partial(ours.fit, X, y if isinstance(ours, MultiViewClassifier) else None)

    cases = [
        ("10,000 to 100,000 rows of 50", True, (10_000, 50)),
        ("300 to 3,000 columns of 300", False, (300, 300)),
        ("3,000 to 30,000 columns of 300", False, (300, 3000)),
    ]
    return [
        Growth(f"{type(ours).__name__}.fit", name, partial(fitting, ours, by_rows, shape))
        for ours in (MultiViewClassifier(), AttributeClusterer(measure="correlation"))  # The tree, not modules.
        for name, by_rows, shape in cases
    ]
