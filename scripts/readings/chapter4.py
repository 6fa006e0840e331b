"""Readings of chapter 4: the Cohen reviews, the co-training competitors, and table 4.4 with J48."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from scripts.readings.distance import AGAINST, LEAK, OPEN, OURS, Reading, beside_print, by_data_set
from ssac.attributes.ties import TieBreaker
from ssac.classifiers import C45, NaiveBayes
from ssac.core.matrices import log_odds
from ssac.datasets.dataset import Dataset
from ssac.datasets.store import Store
from ssac.encoding.tfidf import thesis_tfidf
from ssac.experiments.config import load_config
from ssac.experiments.protocol import EncodedDataset, Trial, draw_split
from ssac.experiments.scoring import auc, balanced_accuracy
from ssac.experiments.task import Draw
from ssac.learning import competitors, loop
from ssac.learning.training_set import TrainingSet
from ssac.thesis.published import printed_table

PAIRS = tuple(
    [f"fbis({pair})" for pair in ("111,142", "111,189", "142,189")]
    + [f"ohscal({pair})" for pair in ("An,Ca", "An,Dn", "Ca,Dn", "Ca,To")]
)
REVIEWS = ("ACEInhibitors", "ADHD", "AtypicalA", "ProtonP")
CO_TRAINED = ("Random", "Entropy", "Co-Style")
METHODS = ("Simple", *CO_TRAINED, "UnSup", "Self", "Ours", "Ideal")
CONFIGS = {"4.1": "table-4.1", "4.2": "benchmark", "4.3": "table-4.3", "4.4": "table-4.4", "4.5": "table-4.5"}
SCORINGS = {Reading("AUC of the scores", OURS): "auc", Reading("AUC of the predicted classes", OPEN): "classes"}
ALL = slice(None)
WEIGHTINGS = {
    "Count times IDF": lambda counts: thesis_tfidf(counts, ALL),
    "log(1 + count) times IDF": lambda counts: thesis_tfidf(counts.log1p(), ALL),
    "TF-IDF, unit rows": lambda counts: sparse.csr_array(normalize(thesis_tfidf(counts, ALL))),
    "Raw counts": lambda counts: counts,
    "Presence alone": lambda counts: counts.sign(),
}


@dataclass(frozen=True)
class Setup:
    """A table's config under the published protocol, and where a reading departs from it."""

    table: str
    weighting: str = "Count times IDF"
    # The labelled rows of the smaller and the larger class, in place of the classes' proportions.
    labels: tuple[int, int] | None = None
    # J48's confidence and least rows a leaf.
    tree: tuple[float, int] = (0.25, 2)
    # Columns reach the base learner best first, by every label. J48 takes the first of equally good ones.
    ranked: bool = False
    # Views are made with the relevance that every training label gives.
    true_relevance: bool = False
    rounds: int = 10
    threshold: float = 0.0
    class_shares: bool = True


def tables(store: Store) -> Iterator[tuple[str, pd.DataFrame]]:
    fits = Fits(store)
    for make in (j48_rows, j48, co_training, predicted_classes_by_data_set, cohen_reviews, predicted_classes):
        yield make.__name__.replace("_", "-"), make(fits)


def cohen_reviews(fits: "Fits") -> pd.DataFrame:
    ours = Setup("4.2")
    standings = dict(zip(WEIGHTINGS, [OURS, OPEN, OPEN, AGAINST, AGAINST], strict=True))
    readings = {Reading(*item): (replace(ours, weighting=item[0]), "auc") for item in standings.items()} | {
        Reading("Five labels of each class", AGAINST): (replace(ours, labels=(5, 5)), "auc"),
        Reading("Two labels of the smaller class", AGAINST): (replace(ours, labels=(2, 3)), "auc"),
        Reading("No class shares in a round", OPEN): (replace(ours, class_shares=False), "auc"),
        Reading("AUC of probabilities, not log odds", OPEN): (ours, "probabilities"),
        Reading("Views by every label's relevance", LEAK): (replace(ours, true_relevance=True), "auc"),
        Reading("Larger of AUC and 1 - AUC", LEAK): (ours, "either way"),
    }
    table = fits.beside_print("4.2", REVIEWS, METHODS, readings)
    backwards = [fits.means(setup, REVIEWS, METHODS, "backwards").to_numpy().mean() for setup, _ in readings.values()]
    return table.assign(**{"share of fits below 0.5": [np.nan, *backwards]})


def co_training(fits: "Fits") -> pd.DataFrame:
    ours = Setup("4.2")
    readings = {
        Reading("AUC of the views' mean probability", OURS): (ours, "auc"),
        Reading("AUC of the predicted classes", OPEN): (ours, "classes"),
        Reading("AUC of probabilities, not log odds", OPEN): (ours, "probabilities"),
        Reading("AUC of the views' product", OPEN): (ours, "product"),
        Reading("AUC of the first view alone", OPEN): (ours, "first view"),
        Reading("AUC of the views' votes", OPEN): (ours, "votes"),
        Reading("One round", OPEN): (replace(ours, rounds=1), "auc"),
        Reading("Thirty rounds", OPEN): (replace(ours, rounds=30), "auc"),
        Reading("Only rows at 0.99 or more", OPEN): (replace(ours, threshold=0.99), "auc"),
        Reading("No class shares in a round", OPEN): (replace(ours, class_shares=False), "auc"),
        Reading("No unlabelled rows", AGAINST): (replace(ours, rounds=0), "auc"),
    }
    return fits.beside_print("4.2", PAIRS, CO_TRAINED, readings)


def predicted_classes(fits: "Fits") -> pd.DataFrame:
    """The best reading of `co_training`, checked on the other tables and methods."""
    return pd.concat(
        fits.beside_print(number, PAIRS, METHODS, {reading: (Setup(number), by) for reading, by in SCORINGS.items()})
        for number in ("4.1", "4.2", "4.3", "4.5")
    )


def predicted_classes_by_data_set(fits: "Fits") -> pd.DataFrame:
    found = {reading: fits.means(Setup("4.2"), PAIRS, METHODS, by) for reading, by in SCORINGS.items()}
    return by_data_set("4.2", printed_table("4.2").loc[list(PAIRS)], found)


def j48_rows(fits: "Fits") -> pd.DataFrame:
    """Ideal has every label, so it tells which data set a row of table 4.4 holds, whatever the reading."""
    names, printed = [*PAIRS, *REVIEWS], printed_table("4.4")["Ideal"].drop("Average")
    shifts = {"same row": 0, "row above": 1, "two rows above": 2, "row below": -1}
    ours = {"ours": fits.means(Setup("4.4"), names, ["Ideal"], "auc")["Ideal"]}
    return pd.DataFrame(ours | {key: printed.shift(by)[names] for key, by in shifts.items()}).reset_index(
        names="dataset"
    )


def realigned() -> pd.DataFrame:
    """Table 4.4, with each name from ohscal down given the row above it."""
    printed = printed_table("4.4").drop("Average")
    return pd.concat([printed.loc[: PAIRS[2]], printed.shift(1).loc[PAIRS[3] :]])


def j48(fits: "Fits") -> pd.DataFrame:
    ours = Setup("4.4")
    small_leaves = replace(ours, tree=(0.25, 1))
    ranked, both = replace(ours, ranked=True), replace(small_leaves, ranked=True)
    classes = dict.fromkeys(METHODS, "auc") | dict.fromkeys(CO_TRAINED, "classes")
    readings = {
        Reading("Weka's defaults", OURS): (ours, "auc"),
        Reading("Least pruning", OPEN): (replace(ours, tree=(0.5, 2)), "auc"),
        Reading("One row a leaf", OPEN): (small_leaves, "auc"),
        Reading("No class shares in a round", OPEN): (replace(ours, class_shares=False), "auc"),
        Reading("One round", OPEN): (replace(ours, rounds=1), "auc"),
        Reading("Thirty rounds", OPEN): (replace(ours, rounds=30), "auc"),
        Reading("Co-training by predicted classes", OPEN): (ours, classes),
        Reading("Two labels of the smaller class", AGAINST): (replace(ours, labels=(2, 3)), "auc"),
        Reading("Five labels of each class", AGAINST): (replace(ours, labels=(5, 5)), "auc"),
        Reading("Larger of AUC and 1 - AUC", LEAK): (ours, "either way"),
        Reading("Views by every label's relevance", LEAK): (replace(ours, true_relevance=True), "auc"),
        Reading("Columns best first", LEAK): (ranked, "auc"),
        Reading("Columns best first, one row a leaf", LEAK): (both, "auc"),
        Reading("Columns best first, two labels of the smaller class", LEAK): (replace(ranked, labels=(2, 3)), "auc"),
        Reading("Columns best first, one row a leaf, co-training by predicted classes", LEAK): (both, classes),
    }
    parts = []
    for family, names in {"fbis and ohscal": PAIRS, "Cohen reviews": REVIEWS}.items():
        table = fits.beside_print("4.4", names, METHODS, readings, realigned())
        table["distance as labelled"] = fits.beside_print("4.4", names, METHODS, readings)["distance"]
        table.insert(1, "data", family)
        parts.append(table)
    return pd.concat(parts)


class Fits:
    """Fits each setup once, on the splits of its config, and scores each fit in several ways."""

    def __init__(self, store: Store) -> None:
        self._load, self._encoded, self._scores = cache(store.load), cache(self._encode), cache(self._score)

    def means(self, setup: Setup, names: Sequence[str], methods: Sequence[str], scoring: Any) -> pd.DataFrame:
        """Data sets by methods. `scoring` is a key of `scorings`, or a mapping that gives one for each method."""
        by = scoring if isinstance(scoring, Mapping) else dict.fromkeys(methods, scoring)
        return pd.DataFrame(
            {m: {name: self._scores(_relevant(setup, m), name, m)[by[m]] for name in names} for m in methods}
        )

    def beside_print(
        self,
        number: str,
        names: Sequence[str],
        methods: Sequence[str],
        readings: Mapping[Reading, tuple[Setup, Any]],
        printed: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        found = {reading: self.means(setup, names, methods, by) for reading, (setup, by) in readings.items()}
        printed = printed_table(number) if printed is None else printed
        return beside_print(number, printed.loc[list(names), list(methods)], found)

    def _encode(self, name: str, weighting: str) -> EncodedDataset:
        dataset: Dataset = self._load(name)
        return EncodedDataset(
            replace(dataset, X=WEIGHTINGS[weighting](dataset.X), n_words=0) if dataset.n_words else dataset
        )

    def _score(self, setup: Setup, name: str, method: str) -> pd.Series:
        experiment = _config(setup.table)
        splits = product(range(experiment.common.repeats), range(experiment.settings[0].n_folds))
        encoded = self._encoded(name, setup.weighting)
        rows = [fit(setup, encoded, method, Draw(experiment.common.seed, name, *split)) for split in splits]
        return pd.DataFrame(rows).mean()


def _relevant(setup: Setup, method: str) -> Setup:
    """Without what cannot change this method, so that its fits are shared."""
    if method not in ("Simple", "Ideal"):
        return setup
    return Setup(setup.table, setup.weighting, setup.labels if method == "Simple" else None, setup.tree, setup.ranked)


def fit(setup: Setup, encoded: EncodedDataset, name: str, draw: Draw) -> dict[str, float]:
    experiment, y = _config(setup.table), encoded.dataset.y
    settings, method = experiment.settings[0], next(m for m in experiment.methods if m.name == name)
    split = draw_split(y, settings.folds, settings.labels, draw)
    if setup.labels:
        counts = np.array(setup.labels)[np.bincount(y).argsort(kind="stable").argsort()]
        places = pd.Series(y[split.train]).groupby(y[split.train]).cumcount().to_numpy()
        split = replace(split, known=places < counts[y[split.train]])
    trial, best = Trial(encoded, split, "published", settings.attributes), encoded.order[: settings.attributes]
    order = best.argsort().argsort() if setup.ranked else ALL
    base = C45(*setup.tree) if settings.classifier == "j48" else NaiveBayes()
    model = method.build(draw.seed, estimator=base, max_iter=setup.rounds, threshold=setup.threshold)
    with _patched(setup, trial.y_true):
        model.fit(trial.chosen.train[:, order], trial.y_true if method.all_labels else trial.y_train)
    return scorings(model, np.ascontiguousarray(trial.chosen.test[:, order]), trial.y_test)


def scorings(model: Any, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """The AUCs that one fit may be said to have. That of predicted classes is their balanced accuracy."""
    log_scores = model.log_scores(X)
    odds = log_odds(log_scores)
    found = {"auc": auc(y, odds), "classes": balanced_accuracy(y, log_scores.argmax(axis=1))}
    found |= {"either way": max(found["auc"], 1 - found["auc"]), "backwards": float(found["auc"] < 0.5)}
    found["probabilities"] = auc(y, expit(odds))
    if isinstance(model, competitors.CoTrainingClassifier | competitors.CoStyleClassifier):
        views = np.concatenate([committee.view_scores(X, np.arange(len(y))) for committee in model.committees_])
        each = np.array([log_odds(view.T) for view in views])
        combined = {"product": each.sum(axis=0), "first view": each[0], "votes": np.sign(each).sum(axis=0)}
        found |= {key: auc(y, scores) for key, scores in combined.items()}
    return found


@cache
def _config(table: str) -> Any:
    return load_config(CONFIGS[table])


@contextmanager
def _patched(setup: Setup, y_true: np.ndarray) -> Iterator[None]:
    """Three readings undo what the package guarantees, so it has no option for them."""
    train, rank = TrainingSet.train, TrainingSet.rank

    def train_in_given_order(self: TrainingSet, estimator: Any, views: Sequence[Any]) -> Any:
        return train(self, estimator, [view._replace(columns=np.sort(view.columns)) for view in views])

    @cache
    def rank_by_every_label(self: TrainingSet, by_information_gain: bool = False, most: int | None = None) -> Any:
        informed = TrainingSet(self.X, self.n_classes, self.n_levels)
        informed.add(np.arange(len(y_true)), y_true)
        return rank(informed, by_information_gain, most)

    with ExitStack() as stack:
        if setup.true_relevance:
            stack.enter_context(patch.object(TrainingSet, "rank", rank_by_every_label))
        if setup.ranked:
            stack.enter_context(patch.object(TrainingSet, "train", train_in_given_order))
            stack.enter_context(patch.object(competitors, "TieBreaker", _GivenOrder))
        if not setup.class_shares:
            stack.enter_context(patch.object(loop, "_choose", _choose_from_any_class))
        yield


class _GivenOrder:
    def __init__(self, X: np.ndarray) -> None:
        self.column_order = np.arange(X.shape[1])


def _choose_from_any_class(
    proposals: np.ndarray, pool: np.ndarray, quotas: np.ndarray, least_odds: float, ties: TieBreaker
) -> tuple[np.ndarray, np.ndarray]:
    chosen, teachers = np.full(len(pool), -1), np.full(len(pool), -1)
    for teacher, scores in enumerate(proposals):
        guesses, odds = loop.best_classes(scores)
        is_open = (chosen < 0) & (odds >= least_odds)
        best = loop._most_confident(is_open.nonzero()[0], odds, quotas[teacher].sum(), pool, ties)
        chosen[best], teachers[best] = guesses[best], teacher
    return chosen, teachers
