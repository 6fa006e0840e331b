"""Each study gives one record for each trial on a table."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from scripts.trust.trials import SETTINGS, Sample, each_class, generator
from ssac import FewLabelClassifier
from ssac.learning.few_label.representation import features_of

Records = Iterator[dict[str, Any]]
Earlier = Callable[[Any, np.ndarray], np.ndarray]
SURE, FALSE_RATE, FLIPPED, AUDITED = 0.9, 0.05, 0.1, 100


def answers(name: str, sample: Sample, n_draws: int, earlier: Earlier | None) -> Records:
    """Confidence and novelty, in every setting. `earlier` gives another release's probabilities."""
    for setting, trials in SETTINGS.items():
        for part, labels in trials(sample, n_draws, generator(name, setting)):
            model, free = part.fit(labels), labels < 0
            truth = part.y[free]
            record = {"setting": setting} | _confidence(model.label_distributions_[free], model.classes_, truth)
            if earlier:
                theirs = _confidence(earlier(part.plain, labels)[free], model.classes_, truth)
                record |= {f"earlier {key}": value for key, value in theirs.items()}
            yield record | _novelty(model, labels, ~np.isin(truth, model.classes_))


def _confidence(probabilities: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The Brier score gives a class with no label a probability of 0."""
    right, sure = classes[probabilities.argmax(axis=1)] == truth, probabilities.max(axis=1) >= SURE
    given = truth[:, None] == classes
    errors = np.square(probabilities - given).sum(axis=1) + ~given.any(axis=1)
    return {
        "accuracy": right.mean(),
        "confidence": probabilities.max(axis=1).mean(),
        "sure": sure.mean(),
        "sure and right": (sure & right).mean(),
        "brier": errors.mean() / 2,
    }


def _novelty(model: FewLabelClassifier, labels: np.ndarray, is_other: np.ndarray) -> dict[str, float]:
    flagged = model.is_novel_[labels < 0]
    if not is_other.any():
        return {"flagged": flagged.mean()}
    if is_other.all():
        return {}
    rows = model._table.parts[model.predictor_.main_view][0]
    distances = pairwise_distances(rows[labels < 0], rows[labels >= 0]).min(axis=1)
    return {
        "found": flagged[is_other].mean(),
        "false": flagged[~is_other].mean(),
        # The peer is told the truth, to set its threshold.
        "distance at 5%": np.mean(distances[is_other] > np.quantile(distances[~is_other], 1 - FALSE_RATE)),
        "distance as many": np.sum(is_other[np.argsort(-distances)[: flagged.sum()]]) / is_other.sum(),
    }


def audits(name: str, sample: Sample, n_draws: int) -> Records:
    """An audit of 100 rows, or of half the unlabelled ones, after first labels drawn in each setting in turn."""
    for setting, trials in SETTINGS.items():
        random = generator(name, setting, "audit")
        for part, labels in trials(sample, -(-n_draws // len(SETTINGS)), random):
            free = np.flatnonzero(labels < 0)
            rows = random.permutation(free)[: min(AUDITED, len(free) // 2)]
            labels[rows] = part.y[rows]
            model, free = part.fit(labels), labels < 0
            audit, truth, right = model.audit(rows), part.y[free], (model.transduction_ == part.y)[free]
            confidence = model.label_distributions_[free].max(axis=1).round(6)
            kept = [right[confidence >= cut.confidence].mean() >= cut.accuracy for cut in audit.cutoffs]
            at_95 = [cut.n_rows for cut in audit.cutoffs if cut.accuracy >= 0.95]
            yield {
                "setting": setting,
                "accuracy covered": _covers(audit.accuracy, right.mean()),
                "width": audit.accuracy.high - audit.accuracy.low,
                "majority covered": _covers(audit.majority_accuracy, np.mean(truth == audit.majority_class)),
                "recall covered": np.mean(
                    [_covers(found, right[truth == c].mean()) for c, found in audit.recall.items() if c in truth]
                ),
                "share covered": np.mean([_covers(found, np.mean(part.y == c)) for c, found in audit.share.items()]),
                "has cut-off": float(bool(kept)),
                "cut-offs kept": float(all(kept)) if kept else np.nan,
                "rows at 95%": max(at_95, default=0) / free.sum(),
            }


def _covers(estimate: Any, truth: float) -> float:
    return float(estimate.low - 1e-9 <= truth <= estimate.high + 1e-9)


def suspects(name: str, sample: Sample, n_draws: int) -> Records:
    """The share of the flipped labels that is found. cleanlab gets logistic regression on the learner's features."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    n_classes = sample.y.max() + 1
    for setting, n in {"3 a class": 3, "10 a class": 10, "30 a class": 30, "every row": None}.items():
        random = generator(name, "flipped", setting)
        for _ in range(n_draws * (n * n_classes <= 600) if n else 1):
            labels = each_class(sample.y, n, random) if n else sample.y.copy()
            known = np.flatnonzero(labels >= 0)
            flipped = random.permutation(known)[: max(1, round(FLIPPED * len(known)))]
            labels[flipped] = (labels[flipped] + random.integers(1, n_classes, len(flipped))) % n_classes
            model, is_flipped = sample.fit(labels), np.isin(known, flipped)
            check, (_, y, counts) = (
                model.check_labels(),
                np.unique(labels[known], return_inverse=True, return_counts=True),
            )
            shares = _cross_validated(model, known, y)
            ours, theirs = np.isin(check.rows, flipped), is_flipped[get_label_quality_scores(y, shares).argsort()]
            n_ours = len(check.suspects)
            n_theirs = int(find_label_issues(y, shares, n_jobs=1).sum()) if counts.min() > 1 else 0
            yield {
                "setting": setting,
                "flagged": n_ours / len(flipped),
                "found": ours[:n_ours].sum() / len(flipped),
                "cleanlab as many": theirs[:n_ours].sum() / len(flipped),
                "cleanlab flagged": n_theirs / len(flipped),
                "cleanlab found": theirs[:n_theirs].sum() / len(flipped),
                "found in as many": ours[:n_theirs].sum() / len(flipped),
            }


def _cross_validated(model: FewLabelClassifier, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Five folds, on the features with the weights that the labels gave them. A kernel's root keeps them narrow."""
    process, table = model.posterior_.process, model._table
    features = features_of(table.views, table.parts_of(rows))
    kernel = sum(
        v * (f @ f.T).toarray() if sparse.issparse(f) else v * f @ f.T
        for v, f in zip(process.variances, features, strict=True)
    )
    values, vectors = np.linalg.eigh(kernel)
    folds = StratifiedKFold(min(5, np.bincount(y).max()), shuffle=True, random_state=0)
    return cross_val_predict(
        LogisticRegression(max_iter=500), vectors * np.sqrt(values.clip(min=0)), y, cv=folds, method="predict_proba"
    )
