"""Readings of section 5.1: the scale of the error, the clusters, the common value, GCF's donor, AUC and time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from scripts.readings.distance import AGAINST, LEAK, OPEN, OURS, Reading, beside_print, by_data_set
from ssac.attributes.linkage import ATTRIBUTES_PER_CLUSTER
from ssac.attributes.similarity import similarity
from ssac.classifiers import C45, NaiveBayes
from ssac.core.matrices import log_odds
from ssac.core.scans import summarise
from ssac.datasets.store import Store
from ssac.experiments.config import load_config
from ssac.experiments.gaps import deviations, ranges
from ssac.experiments.scoring import auc
from ssac.experiments.task import Draw
from ssac.experiments.tasks.imputation import Imputation, MaskedRows
from ssac.missing import ClosestFitImputer, CommonValueImputer, ImputingClassifier
from ssac.missing.closest_fit import find_clusters
from ssac.stats import compare
from ssac.thesis.published import printed_table

# The tables of AUC, distance and time, for 3, 5 and 10 gaps.
TABLES = [("5.3", "5.4", "5.5"), ("5.6", "5.7", "5.8"), ("5.9", "5.10", "5.11")]
COMMON, WHOLE, LIMITED = ["GCA", "CCA"], ["GCF", "CCF"], ["LGCF", "LCCF"]
UNLABELLED = 500
Fills = dict[str, np.ndarray]


@dataclass
class Case:
    """One draw of 30 rows. Those with gaps come first."""

    task: Imputation
    trial: MaskedRows
    draw: Draw

    def __post_init__(self) -> None:
        self.truth, self.hidden, self.y = self.trial.truth, self.trial.hidden, self.trial.y
        self.X = np.where(self.hidden, np.nan, self.truth)
        self.n_gapped = int(self.hidden.any(axis=1).sum())

    @cached_property
    def ours(self) -> Fills:
        common = {method: CommonValueImputer(method).fit_transform(self.X, self.y) for method in COMMON}
        return common | closest_fits(self, WHOLE + LIMITED)

    def errors(self, fills: Fills, scale: np.ndarray | None = None) -> dict[str, float]:
        scale = self.trial.ranges if scale is None else scale
        return {method: (abs(X - self.truth) / scale)[self.hidden].sum() for method, X in fills.items()}

    def aucs(self, fills: Fills, learner: Any) -> dict[str, float]:
        X, y, n_levels = self.task.X[self.trial.test], self.task.dataset.y[self.trial.test], self.task.encoded.n_levels
        models = {method: learner().fit_codes(filled, self.y, 2, n_levels) for method, filled in fills.items()}
        return {method: auc(y, log_odds(model.score_codes(X))) for method, model in models.items()}

    def clusters(self, X: np.ndarray, y: np.ndarray, count: int | None = None) -> np.ndarray:
        return find_clusters(X, y, self.task.encoded.n_levels, summarise(X), count)

    def with_others(self, labelled: bool, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The 30 rows with their gaps, and then other rows of the data set."""
        others = self.trial.test[:most]
        labels = self.task.dataset.y[others] if labelled else np.full(len(others), -1)
        return np.vstack([self.X, self.task.X[others]]), np.append(self.y, labels)


def closest_fits(case: Case, methods: Sequence[str], clusters: Any = None, rows: Any = None) -> Fills:
    X, y = rows or (case.X, case.y)
    return {
        method: ClosestFitImputer(method, clusters=clusters).fit_transform(X, y)[: len(case.X)] for method in methods
    }


SCALES: Mapping[Reading, Callable[[Case], Any]] = {
    Reading("Range of the 30 rows", OURS): lambda case: case.trial.ranges,
    Reading("Range of their known cells", OPEN): lambda case: ranges(case.X),
    Reading("Range of the whole data set", OPEN): lambda case: ranges(case.task.X),
    Reading("Deviation of the 30 rows", OPEN): lambda case: deviations(case.truth),
    Reading("Deviation of the whole data set", OPEN): lambda case: case.task.deviations,
    Reading("No scale", OPEN): lambda case: 1,
}


def _tree_clusters(case: Case, method: str, to_distance: Callable[[Any], Any], signed: bool = False) -> np.ndarray:
    alike = similarity(case.X, case.y, case.task.encoded.n_levels, signed)
    tree = linkage(squareform(to_distance(alike), checks=False), method)
    return fcluster(tree, round(len(alike) / ATTRIBUTES_PER_CLUSTER), "maxclust")


def _whole_set(case: Case, count: int | None = None) -> np.ndarray:
    return case.clusters(case.task.X, case.task.dataset.y, count)


CLUSTERS: Mapping[Reading, Callable[[Case], Any]] = {
    Reading("The 30 rows, a cluster for five attributes", OURS): lambda case: None,
    Reading("Two clusters", OPEN): lambda case: 2,
    Reading("Three clusters", OPEN): lambda case: 3,
    Reading("A cluster for two attributes", OPEN): lambda case: case.X.shape[1] // 2,
    Reading("Average linkage", OPEN): lambda case: _tree_clusters(case, "average", lambda r: 1 - r),
    Reading("Average linkage on 1 / similarity", OPEN): lambda case: _tree_clusters(
        case, "average", lambda r: 1 / r.clip(1e-6)
    ),
    Reading("Signed correlation", OPEN): lambda case: _tree_clusters(case, "complete", lambda r: 1 - r, signed=True),
    Reading("Algorithm 3, with up to 500 unlabelled rows", OPEN): lambda case: (
        ImputingClassifier().fit(*case.with_others(False, UNLABELLED)).clusters_
    ),
    Reading("The whole data set, no labels", AGAINST): lambda case: case.clusters(
        case.with_others(False)[0], np.full(len(case.y) + len(case.trial.test), -1)
    ),
    Reading("The 30 rows with their hidden cells", LEAK): lambda case: case.clusters(case.truth, case.y),
    Reading("The whole data set, every label", LEAK): lambda case: case.clusters(*case.with_others(True)),
    Reading("The whole data set, every label and hidden cell", LEAK): _whole_set,
    Reading("The same, in two clusters", LEAK): partial(_whole_set, count=2),
}


def _limited(case: Case, reading: Reading) -> Fills:
    return case.ours | closest_fits(case, LIMITED, CLUSTERS[reading](case))


LIMITED_FITS: Mapping[Reading, Callable[[Case], Fills]] = {
    **{reading: partial(_limited, reading=reading) for reading in CLUSTERS},
    Reading("Every row of the data set lends to all closest fits", LEAK): lambda case: (
        case.ours | closest_fits(case, WHOLE + LIMITED, rows=case.with_others(True))
    ),
    Reading("Every row lends to LGCF and LCCF alone", LEAK): lambda case: (
        case.ours | closest_fits(case, LIMITED, rows=case.with_others(True))
    ),
}


def mode(values: np.ndarray) -> float:
    """The most frequent value, or the least of several. Where no value repeats, that is the minimum."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]


def from_donors(case: Case, methods: Sequence[str], costs: Any = 0, combine: Any = np.mean, blank: Any = None) -> Fills:
    """Fill each gap from the rows of least cost: of all rows for the first method, of its class for the second.

    `costs` is rows with gaps by all rows. With `blank`, a row that shares the gap may lend, and `blank(i, j)` fills it.
    """
    gapped, fills = slice(case.n_gapped), {}
    costs = costs + np.where(np.eye(len(case.y))[gapped], np.inf, 0)
    for method, is_barred in zip(methods, [False, case.y[gapped, None] != case.y], strict=True):
        filled = fills[method] = case.X.copy()
        within = np.where(is_barred, np.inf, costs)
        for i, j in np.argwhere(case.hidden):
            unable = np.where(case.hidden[:, j] & (blank is None), np.inf, 0)
            cost = within[i] + unable if np.isfinite(within[i] + unable).any() else costs[i] + unable
            value = combine(case.X[cost <= cost.min() + 1e-9, j])
            filled[i, j] = blank(i, j) if np.isnan(value) else value
    return fills


MODE = Reading("The most frequent value", AGAINST)
COMMON_VALUES: Mapping[Reading, Callable[[Case], Fills]] = {
    Reading("The mean", OURS): lambda case: case.ours,
    Reading("The median", AGAINST): lambda case: case.ours | from_donors(case, COMMON, combine=np.median),
    MODE: lambda case: case.ours | from_donors(case, COMMON, combine=mode),
    Reading("The least value", AGAINST): lambda case: case.ours | from_donors(case, COMMON, combine=np.min),
}


def _terms(case: Case, X: np.ndarray | None = None, scaled: bool = True) -> np.ndarray:
    """Signed differences: rows with gaps, by all rows, by attributes."""
    X = (case.X if X is None else X) / (ranges(case.X) if scaled else 1)
    return X - X[: case.n_gapped, None]


def _apart(case: Case, X: np.ndarray | None = None, scaled: bool = True, gap: float = 1) -> np.ndarray:
    return np.nan_to_num(abs(_terms(case, X, scaled)), nan=gap).sum(axis=2)


def _coded(case: Case, code: float) -> np.ndarray:
    return _apart(case, np.where(case.hidden, code, case.truth))


def _complete_only(case: Case) -> np.ndarray:
    return np.where(case.hidden.any(axis=1), np.inf, 0)


def _shared_gaps_free(case: Case) -> np.ndarray:
    return _apart(case) - (case.hidden[: case.n_gapped, None] & case.hidden).sum(axis=2)


def _at_random(case: Case) -> np.ndarray:
    return case.draw.rng("donor").random((case.n_gapped, len(case.y)))


def _by(costs: Callable[[Case], Any], **options: Any) -> Callable[[Case], Fills]:
    return lambda case: case.ours | from_donors(case, WHOLE, costs(case), **options)


RANDOM_ROW = Reading("A row at random", AGAINST)
DONORS: Mapping[Reading, Callable[[Case], Fills]] = {
    Reading("The closest row by equation 5.2", OURS): lambda case: case.ours,
    Reading("The class counts as an attribute", OPEN): _by(lambda c: _apart(c) + (c.y[: c.n_gapped, None] != c.y)),
    Reading("Only complete rows lend", OPEN): _by(lambda c: _apart(c) + _complete_only(c)),
    Reading("A shared gap adds 0", OPEN): _by(_shared_gaps_free),
    Reading("A shared gap adds 0, and is filled with 0", AGAINST): _by(_shared_gaps_free, blank=lambda i, j: 0),
    Reading("A shared gap adds 0, and is an error of 1", AGAINST): lambda case: _by(
        _shared_gaps_free, blank=lambda i, j: case.truth[i, j] + case.trial.ranges[j]
    )(case),
    Reading("Any gap adds 0, and is filled with 0", AGAINST): _by(partial(_apart, gap=0), blank=lambda i, j: 0),
    Reading("Distance with no scale", AGAINST): _by(partial(_apart, scaled=False)),
    Reading("Numbers as symbols, ties averaged", AGAINST): _by(lambda c: (_terms(c) != 0).sum(axis=2)),
    Reading("Numbers as symbols, ties voted", AGAINST): _by(lambda c: (_terms(c) != 0).sum(axis=2), combine=mode),
    Reading("Signed differences", AGAINST): _by(lambda c: np.nan_to_num(_terms(c), nan=1).sum(axis=2)),
    Reading("Signed differences, reversed", AGAINST): _by(lambda c: np.nan_to_num(-_terms(c), nan=1).sum(axis=2)),
    **{Reading(f"Gaps coded as {code:g}", AGAINST): _by(partial(_coded, code=code)) for code in (0, -1, 1e6)},
    Reading("The farthest row", AGAINST): _by(lambda c: -_apart(c)),
    Reading("The farthest row, with no scale", AGAINST): _by(lambda c: -_apart(c, scaled=False)),
    Reading("The farthest complete row", AGAINST): _by(lambda c: _complete_only(c) - _apart(c)),
    **{
        Reading(f"The farthest complete row, gaps coded as {code:g}", AGAINST): _by(
            lambda c, code=code: _complete_only(c) - _coded(c, code)
        )
        for code in (0, -1, 1e6)
    },
    Reading("The farthest row, with the hidden cells", LEAK): _by(lambda c: -_apart(c, c.truth)),
    Reading("The complete row with the largest sum", AGAINST): _by(
        lambda c: _complete_only(c) - np.nansum(c.X, axis=1)
    ),
    Reading("The largest value", AGAINST): _by(lambda c: 0, combine=np.max),
    Reading("Zero", AGAINST): _by(lambda c: 0, combine=lambda values: 0),
    RANDOM_ROW: _by(_at_random),
    Reading("A row at random, its gap filled with 0", AGAINST): _by(_at_random, blank=lambda i, j: 0),
}


def both_baselines(case: Case) -> Fills:
    return DONORS[RANDOM_ROW](case) | from_donors(case, COMMON, combine=mode)


TOGETHER: Mapping[Reading, Callable[[Case], Fills]] = {
    Reading("As the text has them", OURS): lambda case: case.ours,
    Reading("Clusters from every label and hidden cell", LEAK): lambda case: (
        case.ours | closest_fits(case, LIMITED, _whole_set(case))
    ),
    Reading("GCA and CCA take the most frequent value", AGAINST): COMMON_VALUES[MODE],
    Reading("That, and GCF and CCF take a row at random", AGAINST): both_baselines,
}


def comparisons(case: Case, n_clusters: int | None) -> dict[str, float]:
    """The cells that a plain search compares, if it starts afresh for each gap. Clustering is not counted."""
    rows, columns = np.nonzero(case.hidden)
    clusters = case.clusters(case.X, case.y, n_clusters)
    widths = {"": case.X.shape[1], "L": (clusters[columns, None] == clusters).sum(axis=1)}
    donors = {"GCF": np.full(len(rows), len(case.y) - 1), "CCF": np.bincount(case.y)[case.y[rows]] - 1}
    return {prefix + name: (width * count).sum() for prefix, width in widths.items() for name, count in donors.items()}


def tables(store: Store) -> Iterator[tuple[str, pd.DataFrame]]:
    parts = [_one_setting(store, *numbers) for numbers in TABLES]
    for name in parts[0]:
        yield name, pd.concat(part[name] for part in parts)


def _one_setting(store: Store, of_auc: str, of_distance: str, of_time: str) -> dict[str, pd.DataFrame]:
    experiment, cases = load_config(f"table-{of_distance}"), {}
    for name in printed_table(of_distance).index.drop("Average"):
        task = Imputation(store.load(name))
        draws = [Draw(experiment.common.seed, name, repeat, 0) for repeat in range(experiment.common.repeats)]
        cases[name] = [Case(task, task.prepare(experiment.settings[0], draw), draw) for draw in draws]

    def mean(score: Callable[[Case], Mapping[str, float]]) -> pd.DataFrame:
        return pd.DataFrame({name: pd.DataFrame(map(score, some)).mean() for name, some in cases.items()}).T

    def errors(readings: Mapping[Reading, Callable[[Case], Fills]]) -> dict[Reading, pd.DataFrame]:
        return {reading: mean(lambda case, fill=fill: case.errors(fill(case))) for reading, fill in readings.items()}

    scales = {key: mean(lambda case, by=by: case.errors(case.ours, by(case))) for key, by in SCALES.items()}
    aucs = {key: mean(lambda case, fill=fill: case.aucs(fill(case), C45)) for key, fill in TOGETHER.items()}
    aucs[Reading("Naive Bayes as the classifier", OPEN)] = mean(lambda case: case.aucs(case.ours, NaiveBayes))
    counts = {reading: mean(partial(comparisons, n_clusters=CLUSTERS[reading](None))) for reading in list(CLUSTERS)[:3]}
    every, together = COMMON + WHOLE + LIMITED, errors(TOGETHER)
    return {
        "error-scale": _distances(of_distance, scales, every),
        "limited-fits": _distances(of_distance, errors(LIMITED_FITS), LIMITED),
        "common-value": _distances(of_distance, errors(COMMON_VALUES), COMMON),
        "closest-fit": _distances(of_distance, errors(DONORS), WHOLE),
        "imputation-error": _distances(of_distance, together, every),
        "imputation-error-by-data-set": by_data_set(of_distance, printed_table(of_distance).drop("Average"), together),
        "imputation-auc": _aucs(of_auc, aucs, every),
        "imputation-time": _times(of_time, counts),
    }


def _distances(number: str, found: Mapping[Reading, pd.DataFrame], methods: list[str]) -> pd.DataFrame:
    printed = printed_table(number).drop("Average")
    every = [printed, *found.values()]
    return beside_print(number, printed[methods], found).assign(
        **{
            "LGCF over GCF": [table["LGCF"].mean() / table["GCF"].mean() for table in every],
            "claims of 6": list(map(claims_held, every)),
        }
    )


def claims_held(table: pd.DataFrame) -> int:
    """How often LGCF and LCCF beat GCA, CCA and GCF, by the thesis's own tests."""
    tests = compare(table, higher_is_better=False)
    return sum(tests.differ(a, b) and tests.ranks[a] < tests.ranks[b] for a in LIMITED for b in [*COMMON, "GCF"])


def _aucs(number: str, found: Mapping[Reading, pd.DataFrame], methods: list[str]) -> pd.DataFrame:
    printed = printed_table(number).drop("Average")[methods]
    every = [printed, *found.values()]
    return beside_print(number, printed, found).assign(
        **{
            "best two": [" ".join(table.mean().nlargest(2).index) for table in every],
            "GCA from CCA": [(table["GCA"] - table["CCA"]).abs().mean() for table in every],
        }
    )


def _times(number: str, counts: Mapping[Reading, pd.DataFrame]) -> pd.DataFrame:
    """One factor turns comparisons into seconds: that which gives GCF its printed mean."""
    printed = printed_table(number).drop("Average")
    found = {reading: table * printed["GCF"].mean() / table["GCF"].mean() for reading, table in counts.items()}
    cells = [table.loc[printed.index, printed.columns].to_numpy().ravel() for table in [printed, *found.values()]]
    return beside_print(number, printed, found).assign(correlation=np.corrcoef(cells)[0])
