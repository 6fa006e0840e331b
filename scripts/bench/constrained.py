"""Clustering rows from constraints"""

import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import cluster, datasets
from sklearn.preprocessing import normalize, scale

from scripts.bench.harness import Growth, Process, Race
from ssac import constrained

with np.errstate():  # The import would turn every NumPy warning into an exception.
    from active_semi_clustering.active import pairwise_constraints as older_active
    from active_semi_clustering.semi_supervised import labeled_data as older_seeded
    from active_semi_clustering.semi_supervised import pairwise_constraints as older

OLDER = "active-semi-supervised-clustering"
PLAIN_GROUP = """
import sys, pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale
table = pd.read_csv(sys.argv[1])
table.assign(group=KMeans(5, random_state=0).fit_predict(scale(table))).to_csv(sys.argv[2], index=False)
"""


def blobs(n_rows, width, k, spread=1.0):
    rng = np.random.default_rng(0)
    y = rng.integers(k, size=n_rows)
    X = rng.standard_normal((n_rows, width))
    X += rng.normal(0, spread * 3 / np.sqrt(width), (k, width))[y]
    return X, y


def text(n_rows, width, k):
    rng = np.random.default_rng(0)
    y = rng.integers(k, size=n_rows)
    words = np.minimum(rng.zipf(1.2, (n_rows, 80)), 10**9) + 97 * y[:, None] * (rng.random((n_rows, 80)) < 0.3)
    places = np.arange(n_rows, dtype=np.int32).repeat(80), (words.ravel() % width).astype(np.int32)
    return normalize(sparse.csr_array((np.ones(words.size), places), shape=(n_rows, width)).sqrt()), y


def bundled(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return X if name == "digits" else scale(X), y


def random_pairs(y, count, seed=0):
    """Must-links and cannot-links, as lists."""
    pairs = np.random.default_rng(seed).integers(len(y), size=(count, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    must = y[pairs[:, 0]] == y[pairs[:, 1]]
    return pairs[must].tolist(), pairs[~must].tolist()


def fit_older(name, X, k, pairs, seed=0):
    np.random.seed(seed)  # noqa: NPY002 - It takes no seed of its own.
    return getattr(older, name)(k).fit(X, None, *pairs)


def against_older(name, load, count):
    X, y = load()
    k, pairs = y.max() + 1, random_pairs(y, count)
    ours = getattr(constrained, name)(k, random_state=0)
    return {"ssac": lambda: ours.fit(X, None, *pairs), OLDER: lambda: fit_older(name, X, k, pairs)}


def seeded(name):
    X, y = blobs(3000, 30, 6)
    seeds = np.where(np.arange(len(y)) < 60, y, -1)
    ours, theirs = getattr(constrained, name)(), getattr(older_seeded, name)(6)
    return {"ssac": lambda: ours.fit(X, seeds), OLDER: lambda: theirs.fit(X, seeds)}


def active():
    X, y = blobs(1000, 20, 5)
    return {
        "ssac": lambda: constrained.ask_pairs(X, lambda i, j: y[i] == y[j], 5, 200, random_state=0),
        OLDER: lambda: older_active.ExploreConsolidate(5).fit(X, older_active.ExampleOracle(y, 200)),
    }


def rounds():
    """The clusters overlap, so that neither side ends early, and scikit-learn is spared its start."""
    X, y = blobs(581_012, 54, 7, spread=0.3)
    ours, pairs = constrained.PCKMeans(7, max_iter=30, tol=0, random_state=0), random_pairs(y, 10_000)
    theirs = cluster.KMeans(7, init=X[:7], max_iter=30, tol=0)

    def run(model, *arguments):
        assert model.fit(X, *arguments).n_iter_ == 30

    return {"ssac": partial(run, ours, None, *pairs), "KMeans, no constraints": partial(run, theirs)}


def against_sklearn(ours, theirs, load, count):
    X, y = load()
    pairs = random_pairs(y, count)
    return {
        "ssac": lambda: ours.fit(X, None, *pairs),
        f"{type(theirs).__name__}, no constraints": lambda: theirs.fit(X),
    }


def predicting(kind, n_rows):
    X = blobs(max(n_rows, 2000), 30, 8)[0]
    models = {"ssac": kind(8, random_state=0), "KMeans": cluster.KMeans(8, random_state=0)}
    return {name: partial(model.fit(X[:2000]).predict, X[:n_rows]) for name, model in models.items()}


@cache
def scratch():
    return tempfile.TemporaryDirectory()


def command(n_rows):
    table, out = (Path(scratch().name) / name for name in ("table.csv", "out.csv"))
    pd.DataFrame(blobs(n_rows, 20, 5)[0].round(4)).add_prefix("x").to_csv(table, index=False)
    return {
        "ssac": Process([sys.executable, "-m", "ssac", "group", table, "-k", "5", "-o", out, "--force"]),
        "pandas and KMeans": Process([sys.executable, "-c", PLAIN_GROUP, table, out]),
    }


def few_label(n_rows, n_seeds):
    X, y = blobs(n_rows, 20, 5)
    seeds = np.where(np.arange(n_rows) < n_seeds, y, np.nan)
    ours, plain = constrained.FewLabelClusterer(5), cluster.KMeans(5, n_init=10, random_state=0)
    return {"ssac": lambda: ours.fit(X, seeds), "KMeans, no constraints": lambda: plain.fit(X)}


def races():
    small = "wine, 178 x 13, 100 pairs", partial(bundled, "wine"), 100
    medium = "breast cancer, 569 x 30, 200 pairs", partial(bundled, "breast_cancer"), 200
    digits = "digits, 1,797 x 64, 500 pairs", partial(bundled, "digits"), 500
    wide = "1,000 x 1,000, 10 classes, 300 pairs", partial(blobs, 1000, 1000, 10), 300
    for name, inputs in ("PCKMeans", [small, medium, digits, wide]), ("MPCKMeans", [small, medium]):
        for label, load, count in inputs:
            yield Race(f"{name}.fit", label, partial(against_older, name, load, count), target=50)
    yield Race("COPKMeans.fit", digits[0], partial(against_older, "COPKMeans", *digits[1:]))
    for name in "SeededKMeans", "ConstrainedKMeans":
        yield Race(f"{name}.fit", "3,000 x 30, 60 seeds", partial(seeded, name))
    yield Race("ask_pairs", "1,000 x 20, 200 questions", active)
    yield Race("PCKMeans.fit, 30 rounds", "581,012 x 54, 10,000 pairs", rounds, target=0.5)
    table = "20,000 x 30, 1,000 pairs", partial(blobs, 20_000, 30, 8)
    words = "text, 20,000 x 30,000, 1,000 pairs", partial(text, 20_000, 30_000, 8)
    # No peer does the jobs of target 0, and plain k-means is only a yardstick for them.
    for ours, theirs, (label, load), target in [
        (constrained.PCKMeans(8), cluster.KMeans(8), table, 2),
        (constrained.PCKMeans(8), cluster.KMeans(8), words, 2),
        (constrained.MPCKMeans(8, metric="cosine"), cluster.KMeans(8), words, 0),
        (constrained.ConstrainedKMedians(8), cluster.KMeans(8), table, 0),
        (constrained.BoostedEnsemble(8), cluster.KMeans(8, n_init=10), table, 0),
    ]:
        job = repr(ours).replace("n_clusters=8", "").replace(", )", ")").removesuffix("()")
        models = (model.set_params(random_state=0) for model in (ours, theirs))
        yield Race(f"{job}.fit", label, partial(against_sklearn, *models, load, 1000), target)
    for n_seeds in 0, 50:
        yield Race("FewLabelClusterer.fit", f"200,000 x 20, {n_seeds} seeds", partial(few_label, 200_000, n_seeds), 0)
    trees = constrained.ConstrainedAgglomerative(8), cluster.AgglomerativeClustering(8)
    load = partial(blobs, 4000, 50, 8)
    yield Race("ConstrainedAgglomerative.fit", "4,000 x 50, 1,000 pairs", partial(against_sklearn, *trees, load, 1000))
    for n_rows in 1, 200_000:
        yield Race("PCKMeans.predict", f"{n_rows:,} x 30", partial(predicting, constrained.PCKMeans, n_rows))
    for n_rows in 1000, 200_000:
        yield Race("ssac group", f"{n_rows:,} x 20", partial(command, n_rows))


def grown(kind, n_rows, count):
    X, y = blobs(n_rows, 54, 7)
    pairs = map(np.array, random_pairs(y, count))
    return partial(kind(7, max_iter=10, random_state=0).fit, X, None, *pairs)


def growths():
    for n_seeds in 0, 50:
        yield Growth(
            "FewLabelClusterer.fit",
            f"rows, to 1,000,000 x 20, {n_seeds} seeds",
            lambda scale, n_seeds=n_seeds: few_label(100_000 * scale, n_seeds)["ssac"],
        )
    for kind in constrained.PCKMeans, constrained.COPKMeans:
        job = f"{kind.__name__}.fit"
        yield Growth(job, "rows, to 581,010 x 54", lambda scale, kind=kind: grown(kind, 58_101 * scale, 10_000))
        yield Growth(job, "pairs, to 200,000", lambda scale, kind=kind: grown(kind, 50_000, 20_000 * scale))
