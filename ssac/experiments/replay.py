"""What a scorer gets in place of the fitted model.

A scorer holds the hidden labels, so it gets the answers that were given before it ran, and nothing to fit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from ssac.experiments.task import Responses


class NoResponse(AttributeError):
    """The method gives no probabilities, or no decision values."""


def _recorded(method: str) -> Callable[[Any], Any]:
    return available_if(lambda self: method in self.responses.given)


class RecordedModel(BaseEstimator):
    def __init__(self, responses: Responses) -> None:
        self.responses = responses

    def predict(self, X: Any) -> Any:
        return self._answer("predict", X)

    @_recorded("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        return self._answer("predict_proba", X)

    @_recorded("decision_function")
    def decision_function(self, X: Any) -> Any:
        return self._answer("decision_function", X)

    def __getattr__(self, name: str) -> Any:
        """What the model learnt can be read, such as `n_iter_`."""
        if name.endswith("_") and not name.startswith("_"):
            return getattr(self.responses.model, name)
        fault = NoResponse if name in ("predict_proba", "decision_function") else AttributeError
        raise fault(f"a scorer can predict and read fitted attributes, but has no {name!r}")

    def _answer(self, method: str, X: Any) -> Any:
        if X is self.responses.X:
            return self.responses.given[method].copy()
        return getattr(self.responses.model, method)(X)


class RecordedClassifier(ClassifierMixin, RecordedModel):
    @property
    def classes_(self) -> np.ndarray:
        return np.arange(self.responses.n_classes)


def replay(responses: Responses) -> RecordedModel:
    return (RecordedClassifier if responses.n_classes else RecordedModel)(responses)
