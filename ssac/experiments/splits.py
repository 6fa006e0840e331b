"""Which rows are tested on, which are trained on, and which of those keep their label."""

from dataclasses import dataclass

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Ints
from ssac.experiments.task import Draw


@dataclass(frozen=True)
class Split:
    """Row numbers, shuffled because files are often sorted by class. `known` marks rows of `train`."""

    train: Ints
    test: Ints
    known: Bools


def draw_split(y: Ints, folds: int, labels: int | None, draw: Draw) -> Split:
    """One stratified fold, with `labels` of its training rows labelled, or all for None."""
    train, test = stratified_fold(y, folds, draw)
    return Split(train, test, first_labels(y[train], len(train) if labels is None else labels))


def stratified_fold(y: Ints, folds: int, draw: Draw) -> tuple[Ints, Ints]:
    """The training and test rows of `draw`."""
    counts = np.bincount(y, minlength=2)
    if counts.min() < 2 or np.sort(counts)[-2] < folds:
        raise SsacError(
            f"{folds} folds need two classes of at least {folds} rows, and 2 rows of every class; "
            f"the smallest class has {counts.min()}. Use fewer folds, or drop rare classes."
        )
    shuffled = draw.repeat_rng("folds").permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    tested = np.zeros(len(y), dtype=bool)
    tested[by_class[draw.fold :: folds]] = True
    order = draw.rng("row order").permutation(len(y))
    return order[~tested[order]], order[tested[order]]


def first_labels(y: Ints, labels: int) -> Bools:
    """Mark the first rows of each class: `labels` in all, in the classes' proportions, one each at least."""
    counts = np.bincount(y)
    if labels >= len(y):
        return np.ones(len(y), dtype=bool)
    quota = labels * counts / len(y)
    taken = np.minimum(counts, 1)
    for _ in range(labels - taken.sum()):
        taken[np.argmax(quota - taken)] += 1
    known = np.zeros(len(y), dtype=bool)
    for code, count in enumerate(taken):
        known[np.flatnonzero(y == code)[:count]] = True
    return known
