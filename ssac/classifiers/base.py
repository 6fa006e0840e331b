"""Lets any scikit-learn classifier serve as a base learner."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.utils import check_random_state, get_tags

from ssac.core.indicators import with_dummies
from ssac.core.matrices import dense, has_gaps
from ssac.core.types import Floats, Ints, Matrix, Seed

Scorer = Callable[[Matrix], Floats]

_LEAST_PROBABILITY = 1e-300  # Keeps the logarithm finite.


def fit_base(estimator: Any, X: Matrix, y: Ints, n_classes: int, n_levels: Ints) -> Scorer:
    """Fit a copy of `estimator` to encoded rows, and return what gives its finite log scores, rows by classes."""
    if hasattr(estimator, "fit_codes"):
        return copy(estimator).fit_codes(X, y, n_classes, n_levels).score_codes
    return _Adapter(clone(estimator), X, y, n_classes, n_levels)


def base_learner(estimator: Any, default: Callable[[], Any], random_state: Seed) -> Any:
    """The default for None. Otherwise `estimator`, with every `random_state` that was None following from ours."""
    if estimator is None:
        return default()
    parameters = estimator.get_params()
    unset = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
    if not unset or random_state is None:
        return estimator
    generator = check_random_state(random_state)
    return clone(estimator).set_params(**{name: generator.randint(2**31 - 1) for name in unset})


class _Adapter:
    """Gives an outside classifier indicator columns for levels and, if it takes no gaps, means in them."""

    def __init__(self, estimator: Any, X: Matrix, y: Ints, n_classes: int, n_levels: Ints) -> None:
        self.n_classes, self.n_levels = n_classes, n_levels
        accepts = get_tags(estimator).input_tags
        self.takes_sparse = accepts.sparse
        X = self._expand(X)
        self.imputer = None if accepts.allow_nan else SimpleImputer(keep_empty_features=True).fit(X)
        self.present = np.unique(y)
        self.estimator = _call(estimator.fit, self._fill(X), y) if len(self.present) > 1 else None

    def __call__(self, X: Matrix) -> Floats:
        scores = np.full((X.shape[0], self.n_classes), np.log(_LEAST_PROBABILITY))
        scores[:, self.present] = 0 if self.estimator is None else _call(self._ask, self._fill(self._expand(X)))
        return scores

    def _ask(self, X: Matrix) -> Floats:
        estimator: Any = self.estimator
        if hasattr(estimator, "predict_proba"):
            # A constant column makes GaussianNB answer NaN: no opinion, so it is scored as a tie.
            return np.log(np.fmax(estimator.predict_proba(X), _LEAST_PROBABILITY))
        if hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(X)
            return margins if margins.ndim == 2 else np.outer(margins, [-0.5, 0.5])
        return np.log(np.maximum(estimator.predict(X)[:, None] == self.present, _LEAST_PROBABILITY))

    def _expand(self, X: Matrix) -> Matrix:
        return with_dummies(X if self.takes_sparse else dense(X), self.n_levels)

    def _fill(self, X: Matrix) -> Matrix:
        return self.imputer.transform(X) if self.imputer and has_gaps(X) else X


def _call(method: Callable[..., Any], X: Matrix, *others: Any) -> Any:
    """scikit-learn's trees take sparse input and take gaps, but not both at once, which tags cannot say."""
    try:
        return method(X, *others)
    except ValueError:
        if not (sparse.issparse(X) and has_gaps(X)):
            raise
    return method(dense(X), *others)
