"""A metric that the config brings: one of scikit-learn's scorers by name, or any by import path.

scikit-learn is imported only if a config has one.
"""

import inspect
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from ssac.core.errors import SsacError
from ssac.experiments.method import import_object, parameters, short_name
from ssac.experiments.task import Responses
from ssac.reports.result import Metric

# These alone are blind to how clusters are numbered.
_OF_CLUSTERS = ("rand_score", "info_score", "completeness_score", "homogeneity_score", "measure_score", "mallows_score")
_OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")
_DIRECTIONS = {"score": True, "corrcoef": True, "loss": False, "error": False, "deviance": False}


class Scorer(BaseModel):
    """`name` heads its column."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    name: str = Field(min_length=1)
    scorer: str
    params: dict[str, Any] = {}
    higher_is_better: bool | None = None
    # What a function of (y_true, y) gets as y.
    response: Literal["predict", "predict_proba", "decision_function"] | None = None

    @property
    def metric(self) -> Metric:
        return Metric(self.name, bool(self.higher_is_better))

    @property
    def has_positive_class(self) -> bool:
        """Whether it treats two classes differently, and the config has not said which is positive."""
        if not is_path(self.scorer):
            return self.scorer in _OF_ONE_CLASS or self.scorer.endswith("likelihood_ratio")
        takes_one = "pos_label" in parameters(import_object(self.scorer))
        return takes_one and not self.params.keys() & {"pos_label", "average"}

    def import_paths(self) -> list[str]:
        return [self.scorer] if is_path(self.scorer) else []

    def checked(self, of_clusters: bool) -> Self:
        """With its direction filled in. A name must be one of `scorer_names`."""
        if not is_path(self.scorer):
            if self.params or self.response or self.higher_is_better is not None:
                raise SsacError(
                    f"{self.scorer} takes no further keys. Name its function, such as sklearn.metrics.f1_score."
                )
            return self.model_copy(update={"higher_is_better": not _is_negated(self.scorer)})
        found = import_object(self.scorer)
        is_sklearns = self.scorer.startswith("sklearn.")
        if is_sklearns and of_clusters and not self.scorer.endswith(_OF_CLUSTERS):
            raise SsacError(f"{self.scorer} does not compare two clusterings. Use one such as adjusted_rand_score.")
        is_function = _takes_labels(found)
        try:
            inspect.signature(found).bind(*[None] * (2 if is_function else 3), **self.params)
        except (TypeError, ValueError) as error:
            shapes = "(y_true, y_pred) or (estimator, X, y)"
            raise SsacError(f"{self.scorer} must take {shapes}, and then its `params`: {error}.") from None
        if self.response and not is_function:
            raise SsacError(f"{self.scorer} asks the estimator itself, so leave out `response`.")
        by_name = _DIRECTIONS.get(short_name(self.scorer).rpartition("_")[2]) if is_sklearns else None
        direction = (by_name if is_function else True) if self.higher_is_better is None else self.higher_is_better
        if direction is None:
            raise SsacError(f"say which way is better: {{scorer: {self.scorer}, higher_is_better: true}}, or false.")
        return self.model_copy(update={"higher_is_better": direction})

    def score(self, responses: Responses) -> float:
        """NaN where the method does not give what this needs."""
        from ssac.experiments.replay import NoResponse, replay

        if not len(responses.y):
            return float("nan")
        try:
            return float(self._callable()(replay(responses), responses.X, responses.y.copy()))
        except Exception as error:
            lacks = isinstance(error, AttributeError) and "none of the following attributes" in str(error)
            if not (lacks or isinstance(error, NoResponse)):
                raise SsacError(f"The metric {self.name} failed: {type(error).__name__}: {error}") from None
        warnings.warn(f"It lacks the probabilities or scores that {self.name} needs, so that is blank.", stacklevel=1)
        return float("nan")

    def _callable(self) -> Callable[..., Any]:
        from sklearn.metrics import get_scorer, make_scorer

        if _is_negated(self.scorer):
            return lambda *arguments: -get_scorer(f"neg_{self.scorer}")(*arguments)
        if not is_path(self.scorer):
            return get_scorer(self.scorer)
        found = import_object(self.scorer)
        if _takes_labels(found):
            return make_scorer(found, response_method=self.response or _response(found), **self.params)
        return partial(found, **self.params)


def is_path(name: str) -> bool:
    return "." in name or ":" in name


def scorer_names(of_clusters: bool) -> list[str]:
    """scikit-learn's names, and each neg_ one without that prefix, for the loss itself."""
    from sklearn.metrics import get_scorer_names

    names = get_scorer_names()
    if of_clusters:
        return [name for name in names if name.endswith(_OF_CLUSTERS)]
    return names + [name.removeprefix("neg_") for name in names if name.startswith("neg_")]


def _is_negated(name: str) -> bool:
    from sklearn.metrics import get_scorer_names

    return f"neg_{name}" in get_scorer_names()


def _positional(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [p for p in parameters(function).values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _takes_labels(function: Callable[..., Any]) -> bool:
    """A metric takes (y_true, y_pred), and a scorer (estimator, X, y)."""
    names = [parameter.name.lower() for parameter in _positional(function)]
    return len(names) < 3 or names[0].startswith(("y", "label", "tru")) or names[1].startswith(("y", "pred"))


def _response(function: Callable[..., Any]) -> str | tuple[str, ...]:
    """By the name of its second argument, as in scikit-learn, where log_loss's once was y_pred."""
    name = "".join(parameter.name for parameter in _positional(function)[1:2])
    if "prob" in name or "log_loss" in getattr(function, "__name__", ""):
        return "predict_proba"
    if "decision" in name:
        return "decision_function"
    return ("decision_function", "predict_proba") if "score" in name else "predict"
