"""Choice of the number of clusters by held-out constraints."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ssac.constrained.base import RowClusterer, generator
from ssac.constrained.constraints.conflicts import ConstraintConflict
from ssac.constrained.constraints.supervision import Pairs
from ssac.constrained.kmeans import COPKMeans
from ssac.core.containers import count_rows
from ssac.core.errors import SsacError
from ssac.core.types import Ints, Seed

FOLDS = 5  # As in scikit-learn's cross-validation.
DEFAULT_CANDIDATES = range(2, 13)


class Choice(NamedTuple):
    """The best number of clusters, and the score of each candidate: NaN where hard constraints rule it out."""

    n_clusters: int
    scores: pd.Series


def choose_n_clusters(
    estimator: RowClusterer,
    X: Any,
    y: Any = None,
    must_link: Any = None,
    cannot_link: Any = None,
    candidates: Iterable[int] = DEFAULT_CANDIDATES,
    random_state: Seed = None,
) -> Choice:
    """Find the number of clusters that best predicts constraints which the estimator has not seen.

    Each fifth of the pairs is held out in turn. Too many clusters break its must-links and too few its
    cannot-links, so the score is the mean of the two shares kept. Ties go to the smaller number.

    Parameters
    ----------
    estimator : an estimator of `ssac.constrained`
        Cloned for each fit.
    X, y, must_link, cannot_link
        As in the estimator's `fit`. Both kinds of pair are needed. Seeds are never held out.
    candidates : iterable of int, default=range(2, 13)
        Those above the number of rows, or below the number of seeded classes, are passed over.
    random_state : int or RandomState, default=None
        Seeds the folds, and the estimator if it has no seed of its own.

    Examples
    --------
    >>> from ssac.constrained import PCKMeans
    >>> X = [[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]]
    >>> together, apart = [(0, 1), (2, 3), (4, 5)], [(0, 2), (1, 4), (3, 5), (2, 4)]
    >>> choose_n_clusters(PCKMeans(), X, None, together, apart, random_state=0).n_clusters
    3
    """
    rng, model = generator(random_state), clone(estimator)
    if model.get_params().get("random_state", 0) is None:
        model.set_params(random_state=int(rng.integers(2**31)))
    n_rows = count_rows(X)
    pairs = Pairs.read(must_link, cannot_link, n_rows)
    if pairs.must.all() or not pairs.must.any():
        raise SsacError("Choosing the number of clusters needs both must-links and cannot-links. Add the other kind.")
    folds = np.empty(len(pairs), np.intp)
    folds[np.lexsort((rng.random(len(pairs)), pairs.must))] = np.arange(len(pairs)) % FOLDS
    least = model.set_params(n_clusters=n_rows)._fit_seeds(y, n_rows).max() + 1
    usable = sorted({k for k in candidates if least <= k <= n_rows})
    if not usable:
        raise SsacError(f"No candidate lies between {max(least, 1)} and {n_rows}. Give other numbers of clusters.")
    scores, conflicts = pd.Series(np.nan, pd.Index(usable, name="n_clusters"), name="score"), []
    for k in usable:
        try:
            scores[k] = _held_out_score(model.set_params(n_clusters=k), X, y, pairs, folds)
        except ConstraintConflict as conflict:
            conflicts.append(conflict)
    if scores.isna().all():
        raise conflicts[-1]
    return Choice(int(scores.idxmax()), scores)


def _held_out_score(model: RowClusterer, X: Any, y: Any, pairs: Pairs, folds: Ints) -> float:
    kept = np.empty(len(pairs), bool)
    for held in (folds == fold for fold in np.unique(folds)):
        model.fit(X, y, **pairs[~held].as_arguments())
        # Not `labels_`, which the other pairs can settle through a chain whatever the number of clusters.
        kept[held] = ~pairs[held].broken(model.predict(X))
    if isinstance(model, COPKMeans):
        model.fit(X, y, **pairs.as_arguments())  # Each fold may be solvable where the whole is not.
    return float(kept[pairs.must].mean() + kept[~pairs.must].mean()) / 2
