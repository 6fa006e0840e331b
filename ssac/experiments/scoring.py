"""Scores of a fitted classifier on test rows. scikit-learn's metrics cost more than a small fit."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax

from ssac.core.errors import SsacError
from ssac.core.matrices import log_odds
from ssac.core.types import Bools, Floats, Ints
from ssac.encoding.estimator import Classifier
from ssac.experiments.task import FitScores, Responses


def classifier_scores(model: Any, X: Any, y: Ints, n_classes: int) -> dict[str, float]:
    """AUC, balanced accuracy and, given probabilities, the Brier score. `model` learnt codes 0, 1, ..."""
    if -1 in list(getattr(model, "classes_", ())):
        raise _learnt_marker(model)
    with np.errstate(invalid="ignore"):  # A NaN gets a plainer message than NumPy's.
        ranking, probabilities, predicted = _answers(model, X)
    if ranking.ndim == 1:
        ranking = np.column_stack([-ranking, ranking])
    if ranking.shape[1] == n_classes + 1 or (predicted == -1).any():
        raise _learnt_marker(model)
    if ranking.shape != (len(y), n_classes):
        raise SsacError(f"It gave scores of shape {ranking.shape} for {len(y)} rows and {n_classes} classes.")
    if np.isnan(ranking).any() or (probabilities is not None and not np.isfinite(probabilities).all()):
        raise SsacError("It gave NaN as a score.")
    scores = {"auc": auc(y, ranking), "balanced-accuracy": balanced_accuracy(y, predicted)}
    given: dict[str, np.ndarray] = {"predict": predicted}
    if probabilities is not None:
        scores["brier"], given["predict_proba"] = brier(y, probabilities), probabilities
    if hasattr(model, "decision_function"):
        margins = np.asarray(model.decision_function(X)) if ranking is probabilities else ranking
        given["decision_function"] = margins[:, 1] if n_classes == 2 else margins
    return FitScores(scores, Responses(y, given, model, X, n_classes))


def labelling_scores(model: Any, X: Any, y: Ints, hidden: Bools, n_classes: int, saw_all: bool) -> dict[str, float]:
    """Balanced accuracy, accuracy and, given probabilities, the Brier score of the `hidden` rows of `X`."""
    if -1 in list(getattr(model, "classes_", ())):
        raise _learnt_marker(model)
    probabilities, predicted = _own_labels(model, X, hidden) if saw_all else _predictions(model, X[hidden])
    if (predicted == -1).any():
        raise _learnt_marker(model)
    y = y[hidden]
    if predicted.shape != y.shape or not np.isin(predicted, range(n_classes)).all():
        raise SsacError(f"It must give each row one class, as a number from 0 to {n_classes - 1}.")
    scores = {"balanced-accuracy": balanced_accuracy(y, predicted), "accuracy": float(np.mean(y == predicted))}
    given: dict[str, np.ndarray] = {"predict": predicted}
    if probabilities is not None:
        if probabilities.shape != (len(y), n_classes) or not np.isfinite(probabilities).all():
            raise SsacError(f"It must give each row {n_classes} probabilities, none of them NaN.")
        scores["brier"], given["predict_proba"] = brier(y, probabilities), probabilities
    return FitScores(scores, Responses(y, given, model, X[hidden], n_classes))


def _own_labels(model: Any, X: Any, hidden: Bools) -> tuple[Floats | None, Ints]:
    """What a model made of the rows that it was fitted on, or else what it predicts for them."""
    distributions = getattr(model, "label_distributions_", None)
    probabilities = None if distributions is None else np.asarray(distributions, dtype=float)[hidden]
    # Self-training leaves -1 where it was never sure.
    if hasattr(model, "transduction_") and -1 not in (labels := np.asarray(model.transduction_)[hidden]):
        if probabilities is None and hasattr(model, "predict_proba"):
            probabilities = _probabilities(model, X[hidden])
        return probabilities, labels
    return _predictions(model, X[hidden]) if probabilities is None else (probabilities, probabilities.argmax(axis=1))


def _predictions(model: Any, X: Any) -> tuple[Floats | None, Ints]:
    return _probabilities(model, X) if hasattr(model, "predict_proba") else None, np.asarray(model.predict(X))


def auc(y: Ints, scores: Floats) -> float:
    """From scores of rows by classes. With more than two classes, the mean of each against the rest."""
    classes = [1] if scores.shape[1] == 2 else np.unique(y)
    return float(np.mean([_binary_auc(y == code, scores[:, code]) for code in classes]))


def balanced_accuracy(y: Ints, predicted: Ints) -> float:
    counts = np.bincount(y)
    return float(np.mean(np.bincount(y, weights=y == predicted)[counts > 0] / counts[counts > 0]))


def brier(y: Ints, probabilities: Floats) -> float:
    """Half the squared error summed over classes: from 0 to 1, and the usual score for two classes."""
    return float(((probabilities - np.eye(probabilities.shape[1])[y]) ** 2).sum(axis=1).mean() / 2)


def _binary_auc(positive: Bools, scores: Floats) -> float:
    ours, others = scores[positive], np.sort(scores[~positive])
    beaten = np.searchsorted(others, ours, "left") + np.searchsorted(others, ours, "right")
    return beaten.sum() / (2 * len(ours) * len(others))


def _answers(model: Any, X: Any) -> tuple[Floats, Floats | None, Ints]:
    """Scores that keep their order where probabilities saturate, the probabilities, and the classes."""
    if isinstance(model, Classifier) and _answers_from_log_scores(type(model)):
        log_scores = model.log_scores(X)
        return log_odds(log_scores), softmax(log_scores, axis=1), model.classes_[log_scores.argmax(axis=1)]
    probabilities = _probabilities(model, X) if hasattr(model, "predict_proba") else None
    if hasattr(model, "decision_function"):
        ranking = np.asarray(model.decision_function(X))
        # Raw margins of several classes are not comparable from row to row, as probabilities are.
        if probabilities is not None and ranking.ndim == 2 and not isinstance(model, Classifier):
            ranking = probabilities
    elif hasattr(model, "predict_joint_log_proba"):
        ranking = log_odds(model.predict_joint_log_proba(X))
    elif probabilities is not None:
        ranking = probabilities
    else:
        raise SsacError("AUC needs a decision_function or a predict_proba method, and it has neither.")
    return ranking, probabilities, np.asarray(model.predict(X))


def _probabilities(model: Any, X: Any) -> Floats:
    """Graph methods give NaN for a row that no label reaches, which is to have no opinion on it."""
    probabilities = np.asarray(model.predict_proba(X), dtype=float)
    unanswered = np.isnan(probabilities).all(axis=-1, keepdims=True)
    if unanswered.all() or not unanswered.any():
        return probabilities
    warnings.warn("It gave some test rows no probabilities. They are scored as even odds.", stacklevel=1)
    return np.where(unanswered, 1 / probabilities.shape[1], probabilities)


def _answers_from_log_scores(kind: type) -> bool:
    """Then one pass over the test rows gives all three answers."""
    answers = ("predict", "predict_proba", "decision_function")
    return all(getattr(kind, name) is getattr(Classifier, name) for name in answers)


def _learnt_marker(model: Any) -> SsacError:
    return SsacError(
        f"{type(model).__name__} learnt -1, the mark of an unlabelled row, as a class. "
        "If it is supervised, give it `supervised: true` in the config."
    )
