"""Clustering rows from seeds or constraints, scored on rows that are in none: the survey's experiments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils.validation import has_fit_parameter

from ssac.constrained import as_numbers, ask_pairs, comparable
from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.encoding.estimator import Estimator
from ssac.experiments.method import Method
from ssac.experiments.task import Draw, FitScores, Responses, Settings, Task
from ssac.reports.result import Metric


class ClusteringSettings(Settings):
    constraints: int = Field(200, ge=0, le=1_000_000)
    # For each class.
    seeds: int = Field(5, ge=1)
    # The share of constraints, answers and seeds that are wrong.
    noise: float = Field(0.0, ge=0, le=1)


class ClusteringMethod(Method):
    # What the method is told. By default, random pairs if its `fit` takes `must_link`, and else nothing.
    given: Literal["pairs", "active", "seeds", "some-seeds", "nothing"] | None = None


@dataclass
class ClusteringTrial:
    """Every row is clustered. Supervision comes from the rows of `pool`, and scores from those of `test`."""

    settings: ClusteringSettings
    draw: Draw
    y: Ints
    pool: Ints
    test: Ints

    @cached_property
    def pairs(self) -> dict[str, Ints]:
        """Different pairs, drawn evenly."""
        count, n_possible = self.settings.constraints, len(self.pool) * (len(self.pool) - 1) // 2
        if count > n_possible:
            raise SsacError(f"Half the rows make only {n_possible} pairs, not {count}. Lower `constraints`.")
        numbers = self.draw.rng("pairs").choice(n_possible, count, replace=False)
        later = ((1 + np.sqrt(1 + 8 * numbers)) / 2).astype(np.intp)
        pairs = self.pool[np.column_stack([numbers - later * (later - 1) // 2, later])]
        must = (self.y[pairs[:, 0]] == self.y[pairs[:, 1]]) != self._wrong(count)
        return {"must_link": pairs[must], "cannot_link": pairs[~must]}

    def active(self, X: Any, k: int) -> dict[str, Ints]:
        """As many questions as there are random pairs, and as many wrong answers."""
        y, wrong = self.y[self.pool], iter(self._wrong(self.settings.constraints))
        rows = X.iloc[self.pool] if hasattr(X, "iloc") else X[self.pool]
        answers = ask_pairs(
            rows, lambda i, j: (y[i] == y[j]) != next(wrong), k, self.settings.constraints, self.draw.seed
        )
        return {name: self.pool[np.array(getattr(answers, name), np.intp)] for name in ("must_link", "cannot_link")}

    def seeds(self, k: int, n_seeded: int) -> Ints:
        """Seeds for `n_seeded` of the classes. NaN is no seed."""
        rng, seeds = self.draw.rng("seeds"), np.full(len(self.y), np.nan)
        classes = rng.permutation(np.unique(self.y[self.pool]))[:n_seeded]
        rows = np.concatenate([self.pool[self.y[self.pool] == c][: self.settings.seeds] for c in classes])
        codes = np.unique(self.y[self.pool])
        shifts = self._wrong(len(rows)) * rng.integers(1, k, len(rows))
        seeds[rows] = (codes.searchsorted(self.y[rows]) + shifts) % k
        return seeds

    def _wrong(self, count: int) -> np.ndarray:
        return self.draw.rng("noise").permutation(count) < round(self.settings.noise * count)


def _method(estimator: str, given: str = "pairs", **params: Any) -> dict[str, Any]:
    return {"estimator": f"ssac.constrained.{estimator}", "given": given, "params": params}


class RowClustering(Task[ClusteringSettings, ClusteringMethod, ClusteringTrial]):
    settings_model = ClusteringSettings
    method_model = ClusteringMethod
    gives_clusters = True
    methods: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "SSC": _method("SeededKMeans", "seeds"),
        "ALSSC": _method("PCKMeans", "active"),
        "UMC": _method("MPCKMeans"),
        "ICSSC": _method("SeededKMeans", "some-seeds"),
        "GUC": _method("MPCKMeans", metric="cosine"),
        "ESSC": _method("BoostedEnsemble"),
        "ESSC-clusters": _method("BoostedEnsemble", views="clusters"),
        "ESSC-random": _method("BoostedEnsemble", views="random"),
        "ESSC-all": _method("BoostedEnsemble", views="all"),
        "UMC-full": _method("MPCKMeans", metric="full"),
        "KMeans": _method("SeededKMeans", "nothing"),
        "Constrained": _method("ConstrainedKMeans", "seeds"),
        "COPKMeans": _method("COPKMeans"),
        "PCKMeans": _method("PCKMeans"),
        "KMedians": _method("ConstrainedKMedians"),
        "Agglomerative": _method("ConstrainedAgglomerative"),
    }
    metrics: ClassVar[Mapping[str, Metric]] = {
        "nmi": Metric("NMI"),
        "accuracy": Metric("Accuracy"),
        "precision": Metric("Pairwise precision"),
        "recall": Metric("Pairwise recall"),
        "f": Metric("Pairwise F"),
    }

    @cached_property
    def X(self) -> Any:
        return comparable(self.dataset.X)

    def prepare(self, settings: ClusteringSettings, draw: Draw) -> ClusteringTrial:
        """Half of each class is in the pool. A row with no label in the data set is only clustered."""
        y = self.dataset.y
        shuffled = draw.rng("halves").permutation(np.flatnonzero(y >= 0))
        pooled = np.zeros(len(shuffled), bool)
        pooled[y[shuffled].argsort(kind="stable")[::2]] = True
        if len(np.unique(y[shuffled[pooled]])) < 2 or (~pooled).sum() < 2:
            raise SsacError("Scoring a clustering needs two classes of at least two rows each. Label more rows.")
        return ClusteringTrial(settings, draw, y, shuffled[pooled], shuffled[~pooled])

    def score(self, trial: ClusteringTrial, method: ClusteringMethod, seed: int) -> dict[str, float]:
        k = len(np.unique(trial.y[trial.y >= 0]))
        model = method.build(seed, n_clusters=k)
        given = method.given or ("pairs" if has_fit_parameter(model, "must_link") else "nothing")
        supervision: dict[str, Callable[[], Mapping[str, Any]]] = {
            "pairs": lambda: trial.pairs,
            "active": lambda: trial.active(self.X, k),
            "seeds": lambda: {"y": trial.seeds(k, k)},
            "some-seeds": lambda: {"y": trial.seeds(k, k // 2)},
            "nothing": dict,
        }
        arguments = {name: value.copy() for name, value in supervision[given]().items()}
        X = self.X if isinstance(model, Estimator) else as_numbers(self.X)
        labels = model.fit(X, **arguments).labels_ if arguments else model.fit_predict(X)
        y, found = trial.y[trial.test], np.asarray(labels)[trial.test]
        return FitScores(clustering_scores(y, found), Responses(y, {"predict": found}, model))

    @classmethod
    def ignored_settings(cls, method: ClusteringMethod) -> set[str]:
        if method.given == "nothing":
            return {"constraints", "seeds", "noise"}
        return {"constraints"} if method.given in ("seeds", "some-seeds") else {"seeds"}


def clustering_scores(y: Ints, labels: Ints) -> dict[str, float]:
    """Accuracy under the best one-to-one match of clusters to classes, and the scores over pairs of rows."""
    counts = contingency_matrix(y, labels)
    both, by_class, by_cluster = (float((n * (n - 1)).sum()) for n in (counts, counts.sum(1), counts.sum(0)))
    return {
        "nmi": normalized_mutual_info_score(y, labels),
        "accuracy": counts[linear_sum_assignment(counts, maximize=True)].sum() / len(y),
        "precision": both / max(by_cluster, 1),
        "recall": both / max(by_class, 1),
        "f": 2 * both / max(by_class + by_cluster, 1),
    }


TASK = RowClustering
