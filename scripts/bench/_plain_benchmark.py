"""The benchmark's grid as a plain script, with the nearest estimators of scikit-learn and sslearn.

Usage: python -m scripts.bench._plain_benchmark DATA_FOLDER REPEATS. Every learner runs 10 rounds. sslearn's
label only a few rows in each, so they do less than ours. Nothing is tested, drawn or written. The folds
are shared among all cores, as ssac's are.
"""

import gzip
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier
from sslearn.wrapper import CoTraining, Rasco

PAIRS = {
    "fbis": [("111", "142"), ("111", "189"), ("142", "189")],
    "ohscal": [("Antibodies", "Carcinoma"), ("Antibodies", "DNA"), ("Carcinoma", "DNA"), ("Carcinoma", "Tomography")],
}
REVIEWS = ["ACEInhibitors", "ADHD", "AtypicalAntipsychotics", "ProtonPumpInhibitors"]


def datasets(folder: Path) -> Iterator[tuple[Any, np.ndarray, bool]]:
    for name, pairs in PAIRS.items():
        with gzip.open(folder / f"text/{name}.arff.gz", "rt") as file:
            content = arff.load(file, encode_nominal=True, return_type=arff.COO)
        values, rows, columns = content["data"]
        matrix = sparse.csr_matrix((values, (rows, columns)), dtype=float)
        labels = np.array(content["attributes"][-1][1])[matrix[:, -1].toarray().ravel().astype(int)]
        for pair in pairs:
            kept = np.isin(labels, pair)
            yield matrix[kept, :-1], (labels[kept] == pair[1]).astype(int), False
    for name in REVIEWS:
        review = pd.read_csv(folder / f"text/cohen/{name}.csv.gz")
        texts = review.filter(["title", "abstract", "keywords"]).fillna("").astype(str).agg(" ".join, axis=1)
        counts = CountVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(texts)
        yield counts, review["label_abstract_screening"].to_numpy(), True


def best(X: Any, y: np.ndarray) -> np.ndarray:
    return np.argsort(-np.nan_to_num(chi2(X, y)[0]))[:50]


def few_label_scores(X: np.ndarray, y: np.ndarray, test: np.ndarray, rng: np.random.Generator) -> dict[str, Any]:
    def cotrain(order: np.ndarray) -> np.ndarray:
        model = CoTraining(GaussianNB(), max_iterations=10, random_state=0)
        return model.fit(X, y, features=[list(order[::2]), list(order[1::2])]).predict_proba(test)

    by_correlation = np.argsort(np.nan_to_num(np.corrcoef(X.T)[0]))
    with_tree = CoTraining(GaussianNB(), DecisionTreeClassifier(), max_iterations=10, force_second_view=False)
    self_training = SelfTrainingClassifier(GaussianNB(), criterion="k_best", k_best=len(y) // 10, max_iter=10)
    return {
        "Simple": GaussianNB().fit(X[y >= 0], y[y >= 0]).predict_proba(test),
        "Random": cotrain(rng.permutation(X.shape[1])),
        "Entropy": cotrain(best(X[y >= 0], y[y >= 0])),
        "Co-Style": with_tree.fit(X, y).predict_proba(test),
        "UnSup": cotrain(by_correlation),
        "Self": self_training.fit(X, y).predict_proba(test),
        "Ours": Rasco(GaussianNB(), max_iterations=10, n_estimators=5, random_state=0).fit(X, y).predict_proba(test),
    }


def five_labels(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    positives, few = int(np.clip(round(5 * y.mean()), 1, 4)), np.full(len(y), -1)
    for label, count in enumerate([5 - positives, positives]):
        few[rng.choice(np.flatnonzero(y == label), count, replace=False)] = label
    return few


def fold_scores(counts: Any, published: np.ndarray, y: np.ndarray, is_weighted: bool, train: Any, test: Any) -> list:
    warnings.simplefilter("ignore")
    rng, rows = np.random.default_rng(test), []
    few = five_labels(y[train], rng)
    X = TfidfTransformer(norm=None).fit(counts[train]).transform(counts) if is_weighted else counts
    strict = X[:, best(X[train[few >= 0]], few[few >= 0])].toarray()
    ideal = X[:, best(X[train], y[train])].toarray()
    for protocol, chosen, full in [("published", published, published), ("strict", strict, ideal)]:
        scores = few_label_scores(chosen[train], few, chosen[test], rng)
        scores["Ideal"] = GaussianNB().fit(full[train], y[train]).predict_proba(full[test])
        rows += [(protocol, name, roc_auc_score(y[test], np.nan_to_num(p[:, 1]))) for name, p in scores.items()]
    return rows


def folds(folder: Path, repeats: int) -> Iterator[Any]:
    for counts, y, is_weighted in datasets(folder):
        whole = TfidfTransformer(norm=None).fit_transform(counts) if is_weighted else counts
        published = whole[:, best(whole, y)].toarray()
        for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0).split(y, y):
            yield delayed(fold_scores)(counts, published, y, is_weighted, train, test)


def main(folder: Path, repeats: int) -> None:
    rows = [row for fold in Parallel(n_jobs=-1)(folds(folder, repeats)) for row in fold]
    print(pd.DataFrame(rows, columns=["protocol", "method", "auc"]).pivot_table("auc", "protocol", "method"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), int(sys.argv[2]))
