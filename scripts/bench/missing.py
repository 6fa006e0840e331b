"""Imputers and reduced-feature models beside scikit-learn's imputers."""

import warnings
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

from scripts.bench.harness import Growth, Job, Race
from ssac import ClosestFitImputer, ClusterImputer, MultiViewClassifier, ReducedFeatureClassifier
from ssac.classifiers import C45
from ssac.experiments.iterative_imputer import IterativeImputer
from ssac.missing import CommonValueImputer, ImputingClassifier

PEERS = {
    "KNNImputer": KNNImputer,
    "IterativeImputer": IterativeImputer,
    "GCF": partial(ClosestFitImputer, "GCF"),
    "SimpleImputer": SimpleImputer,
}


def _hide(X: np.ndarray) -> np.ndarray:
    X[np.random.default_rng(1).random(X.shape, dtype=np.float32) < 0.1] = np.nan
    return X


def _table(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Each five columns are noisy and in part bent copies of a factor. A tenth of the cells are gaps."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n_rows, n_columns // 5)) + 0.5 * rng.normal(size=(n_rows, 1))
    X = factors.repeat(5, axis=1)
    X += 0.4 * rng.standard_normal(X.shape, dtype=np.float32)
    X[:, ::5], X[:, 1::5] = np.exp(X[:, ::5]), abs(X[:, 1::5])
    return _hide(X), (factors.sum(axis=1) > 0).astype(int)


def _quietly(work, *arguments):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return work(*arguments)


def _fill(ours, peers: list[str], shape: tuple[int, int] | None) -> dict[str, Job]:
    X = _table(*shape)[0] if shape else _hide(load_breast_cancer().data)
    entrants = {"ssac": ours} | {name: PEERS[name] for name in peers}
    return {name: partial(_quietly, make().fit_transform, X) for name, make in entrants.items()}


def _transform(ours, n_rows: int) -> dict[str, Job]:
    X = _table(1000 + n_rows, 50)[0]
    entrants = {"ssac": ours(), "KNNImputer": KNNImputer(), "IterativeImputer": IterativeImputer()}
    return {name: partial(_quietly(model.fit, X[:1000]).transform, X[1000:]) for name, model in entrants.items()}


def _predict(n_rows: int) -> dict[str, Job]:
    X, y = _table(2000 + n_rows, 50)
    entrants = {
        "ssac": ReducedFeatureClassifier(),
        "KNNImputer, then the same views": make_pipeline(KNNImputer(), MultiViewClassifier(C45())),
    }
    return {name: partial(model.fit(X[:2000], y[:2000]).predict_proba, X[2000:]) for name, model in entrants.items()}


def _fit(ours) -> dict[str, Job]:
    X, truth = _table(2000, 50)
    y = np.where(np.arange(2000) < 30, truth, -1)
    peer = make_pipeline(KNNImputer(), SelfTrainingClassifier(DecisionTreeClassifier(), criterion="k_best", k_best=200))
    return {"ssac": partial(ours().fit, X, y), "KNNImputer, then a self-trained tree": partial(peer.fit, X, y)}


def races() -> list[Race]:
    def fill(name: str, ours, peer: str, shape: tuple[int, int] | None, target: float) -> Race:
        size = "{:,} x {:,}".format(*shape) if shape else "breast cancer, 569 x 30"
        return Race(f"{name}.fit_transform", f"{size}, beside {peer}", partial(_fill, ours, [peer], shape), target)

    cluster, lgcf = partial(fill, "ClusterImputer", ClusterImputer), partial(fill, "LGCF", ClosestFitImputer)
    return [
        cluster("IterativeImputer", None, 10),
        cluster("IterativeImputer", (2000, 50), 10),
        cluster("IterativeImputer", (20_000, 20), 10),
        cluster("KNNImputer", None, 2),
        cluster("KNNImputer", (2000, 50), 2),
        cluster("KNNImputer", (20_000, 20), 10),
        cluster("KNNImputer", (100, 3000), 2),
        cluster("KNNImputer", (120, 4000), 2),
        lgcf("KNNImputer", None, 2),
        lgcf("KNNImputer", (20_000, 20), 10),
        lgcf("GCF", (20_000, 20), 1),
        *(Race("ClusterImputer.transform", f"{n:,} x 50", partial(_transform, ClusterImputer, n)) for n in (1, 5000)),
        Race("LGCF.transform", "1 x 50", partial(_transform, ClosestFitImputer, 1)),
        *(Race("ReducedFeatureClassifier.predict_proba", f"{n:,} x 50, warm", partial(_predict, n)) for n in (1, 2000)),
        *(
            Race(f"{ours.__name__}.fit", "2,000 x 50, 30 labels", partial(_fit, ours))
            for ours in (ReducedFeatureClassifier, ImputingClassifier)
        ),
        *(fill("GCA", CommonValueImputer, "SimpleImputer", shape, 2) for shape in (None, (100_000, 50))),
    ]


def growths() -> list[Growth]:
    def job(n_rows: int, n_columns: int) -> Job:
        return partial(ClusterImputer().fit_transform, _table(n_rows, n_columns)[0])

    return [
        Growth("ClusterImputer.fit_transform", "100,000 x 50 (40 MB), rows", lambda scale: job(100_000 * scale, 50)),
        Growth("ClusterImputer.fit_transform", "50 x 3,000, columns", lambda scale: job(50, 3000 * scale)),
    ]
