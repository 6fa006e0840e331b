"""Fits one of the survey's estimators for `ssac group --method`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ssac import constrained
from ssac.constrained import Pairs, RowClusterer
from ssac.core.errors import SsacError
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows import group_findings

# These take the columns as `comparable` scales them.
METHODS: dict[str, Callable[..., RowClusterer]] = {
    "cop": constrained.COPKMeans,
    "seeded": constrained.SeededKMeans,
    "pck": constrained.PCKMeans,
    "mpck": constrained.MPCKMeans,
    "mpck-full": partial(constrained.MPCKMeans, metric="full"),
    "cosine": partial(constrained.MPCKMeans, metric="cosine"),
    "ensemble": constrained.BoostedEnsemble,
    "agglomerative": constrained.ConstrainedAgglomerative,
    "kmedians": constrained.ConstrainedKMedians,
}
_MOST_STARTS = 10
_CELLS_FOR_STARTS = 5_000_000  # A larger table gets fewer starts.


def fit_survey_method(method: str, X: Any, given: dict[str, Any], pairs: Pairs, k: Any, summary: Summary) -> Any:
    model: Any = METHODS[method](unlabeled=None)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    k = _choose(model, X, given, pairs, summary) if k == "auto" else k
    if "n_init" in model.get_params():
        model.set_params(n_init=int(np.clip(_CELLS_FOR_STARTS // max(X.size, X.shape[0] * k), 1, _MOST_STARTS)))
    return model.set_params(n_clusters=k).fit(X, **given)


def _choose(model: RowClusterer, X: Any, given: dict[str, Any], pairs: Pairs, summary: Summary) -> int:
    if pairs.must.all() or not pairs.must.any():
        raise SsacError("With this method, -k auto needs --pairs of both kinds. Add them, or leave --method out.")
    choice = constrained.choose_n_clusters(model, X, **given, random_state=0)
    rows = [[str(k), "ruled out" if np.isnan(score) else f"{score:.3f}"] for k, score in choice.scores.items()]
    summary.tables.append(Grid("Held-out pairs that each number of groups keeps", ["groups", "score"], rows))
    if choice.n_clusters == choice.scores.index[-1]:
        summary.findings.append(group_findings.LARGEST_TRIED)
    return choice.n_clusters
