"""The chance that the rows near each anchor of a graph are of a class that has a label.

Anchors are ranked by how little the labels support them. If the labels, each left out in turn, turn up all along that
ranking, they cover the table. If none falls in its last third, that third may be of other classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from ssac.core.indicators import one_hot
from ssac.core.matrices import TINY, dense, inner_products, reciprocal
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.ngrams import SparseProduct
from ssac.learning.few_label.calibration import HeldOut
from ssac.learning.few_label.regression import GaussianProcess

WALK_STEPS = 5  # Few, since long walks reach every row alike.
# The figures below were fitted to the tables that `scripts.trust` is tuned on.
REACH_WEIGHT, LEAST_REACH = 0.5, 0.05
# The edge between other classes' rows and the rest is tried at even steps between these quantiles of the ranking.
N_EDGES, EDGE_RANGE = 12, (0.15, 0.98)
STEEPNESS = 3.0  # Of that edge, in deviations of the ranking.
STRAYS = 0.03  # The share of rows past that edge that are of a labelled class all the same.
# The log odds of each edge against none: a constant, and a weight for each of the clues in `coverage_clues`.
SHARE_ODDS = np.array([-5.95, 0.36, 0.08, 7, -0.78, -2.0])
# A row is novel past the first chance if the labels themselves show that classes are missing, and else past the second.
NOVEL_CHANCE, SURE_CHANCE = 0.15, 0.65
EDGE_CHANCE = 0.35  # The first is at least this share of the highest chance, which keeps to the edge of a clear gap.
# The log likelihood ratio that shows it, what singletons add to that, and what a gap does, past its usual size.
PROOF, SINGLETON_PROOF, GAP_PROOF, USUAL_GAP = 3.0, 4.0, 5.0, 1.1
FEW_ROWS, FEW_ROWS_CHANCE = 0.04, 0.2  # With no such proof, up to this share of rows is novel past this chance.


@dataclass
class Support:
    """Two measures, for each anchor and for each label with that label left out."""

    likeness: Floats
    """The best of the classes' scores, in a regression that gives the average row none."""
    reach: Floats
    """Visits by short walks from the labels, as a ratio to those from all rows."""
    label_likeness: Floats
    label_reach: Floats

    @classmethod
    def of(cls, sample: list[Matrix], links: Matrix, process: GaussianProcess, label_links: Matrix) -> Self:
        """`sample` and `links` are the features and links of rows that stand for the table."""
        to_anchors = (links * reciprocal(links.sum(axis=0))).T.tocsr()
        across, among = _centred_kernels(sample, to_anchors, process)
        precision = np.linalg.inv(among + process.noise_variance * np.eye(len(among)))
        dual = precision @ one_hot(process.y, process.targets.shape[1])
        scores, cells = across @ dual, label_links.tocoo()
        weights = np.einsum("ij,ij->i", across[cells.col], precision[cells.row]) / np.diag(precision)[cells.row]
        left_out = (scores[cells.col] - weights[:, None] * dual[cells.row]).max(axis=1)
        visits, walk = dense(label_links * (links.shape[0] * reciprocal(links.sum(axis=0)))).T, to_anchors @ links
        for _ in range(WALK_STEPS):
            visits = walk @ visits
        from_others = visits.sum(axis=1)[cells.col] - visits[cells.col, cells.row]
        return cls(
            scores.max(axis=1),
            visits.mean(axis=1),
            np.bincount(cells.row, cells.data * left_out).astype(float),
            np.bincount(cells.row, cells.data * from_others).clip(min=0) / max(len(among) - 1, 1),
        )


def _centred_kernels(sample: list[Matrix], to_anchors: Matrix, process: GaussianProcess) -> tuple[Floats, Floats]:
    """Anchors by labels, and labels by labels, about the sample's mean. N-grams cost much and add little."""
    n_labels = len(process.y)
    across, among = np.zeros((to_anchors.shape[0], n_labels)), np.zeros((n_labels, n_labels))
    for variance, rows, labelled in zip(process.variances, sample, process.labelled, strict=True):
        if not isinstance(rows, SparseProduct):
            centre, anchors = rows.mean(axis=0), to_anchors @ rows
            offsets = labelled @ centre - centre @ centre
            across += variance * (inner_products(anchors, labelled) - (anchors @ centre)[:, None] - offsets)
            among += variance * (inner_products(labelled, labelled) - (labelled @ centre)[:, None] - offsets)
    return across, among


def unseen_share(y: Ints) -> float:
    """Good and Turing's estimate of the share of rows in classes with no label, unless the user gave one to each."""
    counts = np.bincount(y)
    return float(np.mean(counts[y] == 1) * (counts.max() > 1))


def anchor_coverage(
    support: Support, links: Matrix, predicted: Ints, process: GaussianProcess, held_out: HeldOut
) -> tuple[Floats, float]:
    """The chance for each anchor, and the least that a row may have without being novel."""
    beyond, clues = coverage_clues(support, links, predicted, process, held_out)
    chances = beyond @ softmax(np.append(SHARE_ODDS @ clues, 0))[:-1]
    _, fits, _, singletons, _, overlaps = clues
    gaps = np.maximum(-overlaps - USUAL_GAP, 0) * bool(len(held_out.y))
    evidence = np.max(fits + SINGLETON_PROOF * singletons + GAP_PROOF * gaps)
    proved = expit(3 * (evidence - PROOF))
    of_few = max(np.quantile(links @ chances, 1 - FEW_ROWS, method="higher") + 1e-9, FEW_ROWS_CHANCE)
    if_proved = max(NOVEL_CHANCE, EDGE_CHANCE * chances.max())
    return 1 - chances, float(1 - min(SURE_CHANCE + proved * (if_proved - SURE_CHANCE), of_few))


def coverage_clues(
    support: Support, links: Matrix, predicted: Ints, process: GaussianProcess, held_out: HeldOut
) -> tuple[Floats, Floats]:
    """Anchors by edges: how far each lies past each. And the clues for each edge."""
    of_rows = links @ support.likeness
    mean, unit = of_rows.mean(), 1 / (of_rows.std() + TINY)

    def remoteness(likeness: Floats, reach: Floats) -> Floats:
        return (mean - likeness) * unit - REACH_WEIGHT * np.log(reach + LEAST_REACH)

    reach = links @ support.reach
    ranking = remoteness(of_rows, reach)
    low, high = np.quantile(ranking, EDGE_RANGE)
    edges = np.linspace(low, high, N_EDGES + 2)[1:-1]
    steepness = STEEPNESS / (ranking.std() + 1e-6)

    def past_edges(values: Floats) -> Floats:
        return expit(steepness * (values[:, None] - edges))

    rows = past_edges(ranking)
    shares = rows.mean(axis=0)
    # A label is compared with the rows of its predicted class, since classes get labels out of all proportion.
    members = one_hot(predicted, held_out.scores.shape[1])
    of_classes = (members.T @ rows + 2 * shares) / (members.sum(axis=0) + 2)[:, None]
    _, ours, theirs = np.intersect1d(process.rows, held_out.rows, return_indices=True)
    labels = past_edges(remoteness(support.label_likeness, support.label_reach)[ours])
    fits = np.log1p((STRAYS - 1) * labels) - np.log1p((STRAYS - 1) * of_classes[held_out.scores[theirs].argmax(axis=1)])
    clues = [
        1,
        fits.sum(axis=0),
        np.log(shares),
        unseen_share(process.y),
        np.log(reach + LEAST_REACH) @ rows / rows.sum(axis=0),
        np.log((rows * (1 - rows)).mean(axis=0) / (shares * (1 - shares)) + 1e-3),  # Low where a gap lies at the edge.
    ]
    return past_edges(remoteness(support.likeness, support.reach)), np.array(np.broadcast_arrays(*clues))
