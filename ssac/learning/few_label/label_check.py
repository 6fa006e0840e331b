"""What the labels say of each other: each is compared with the answer of a fit that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betainc, softmax

from ssac.core.matrices import TINY
from ssac.core.types import Floats, Ints
from ssac.learning.few_label.calibration import HeldOut, Prior, most_probable

CARELESS = np.array([0.02, 0.06, 0.12, 0.2, 0.3])  # The shares of labels given at random that are held possible.
SHARPNESS, SHARPNESS_DEVIATION = 3.0, 0.7  # The log-normal prior on the log odds of scores of unit deviation.
_STEPS = np.linspace(-2.5, 1.5, 13)
SUSPECT_CHANCE = 0.5
ALPHA = 0.05
DISPERSION = 1.6  # Labels vouch for each other, so on shuffled ones the hits vary this much more than a binomial's.


@dataclass(frozen=True)
class LabelCheck:
    """What `FewLabelClassifier.check_labels` finds. A class's only label can't be checked, and is in none of it.

    Attributes
    ----------
    rows : ndarray of int
        Positions of the labels that were checked, most suspect first.
    suspicion : ndarray of float
        For each, the chance that it is wrong.
    likeliest : list
        For each, the other class that the evidence favours most.
    n_right : int
        The labels that get their own class, when every class is taken as equally common.
    n_by_chance : float
        How many would, if the same answers were dealt out at random.
    p_value : float
        The chance of `n_right` or more from such guessing.
    """

    rows: Ints
    suspicion: Floats
    likeliest: list[Any]
    n_right: int
    n_by_chance: float
    p_value: float

    @property
    def suspects(self) -> Ints:
        """Positions of the labels that are likelier wrong than right, worst first."""
        return self.rows[self.suspicion > SUSPECT_CHANCE]

    @property
    def beats_guessing(self) -> bool:
        return self.p_value <= ALPHA


def check_labels(held_out: HeldOut, classes: Sequence[Any], is_screening: bool) -> LabelCheck:
    y, n_classes = held_out.y, len(classes)
    if not len(y) or n_classes < 2:
        return LabelCheck(np.zeros(0, np.intp), np.zeros(0), [], 0, 0.0, 1.0)
    scores, counts = held_out.scores - held_out.scores.mean(axis=1, keepdims=True), np.bincount(y, minlength=n_classes)
    # A careless label names each class by its share of the labels, or any alike. The second account would take a
    # review's odd includes, which it is there to find, for slips.
    accounts = np.array([counts[y] / len(y), np.full(len(y), 1 / n_classes)])[: 1 if is_screening else 2]
    own, suspicion = (np.arange(len(y)), y), _suspicion(scores, y, accounts)
    # The table's shares of the classes are not the labels', so the scores are calibrated anew for the labels.
    point = most_probable(held_out, Prior(np.zeros(n_classes + 1), 1, 5))[0]
    answers = (np.exp(point[0]) * scores + point[1:] - np.log(np.maximum(counts, 1))).argmax(axis=1)
    n_right, by_chance = int(np.sum(answers == y)), counts[answers].sum() / len(y)
    p_value = (
        float(betainc(n_right / DISPERSION, (len(y) - n_right) / DISPERSION + 1, by_chance / len(y)))
        if n_right
        else 1.0
    )
    scores[own], order = -np.inf, np.argsort(-suspicion, kind="stable")
    likeliest = [classes[code] for code in scores[order].argmax(axis=1)]
    return LabelCheck(held_out.rows[order], suspicion[order], likeliest, n_right, float(by_chance), p_value)


def _suspicion(scores: Floats, y: Ints, accounts: Floats) -> Floats:
    """Averaged over how careless the labels are, and how sharp the scores, by how well each pair explains the labels.

    Each of the `accounts` has, for each label, the chance that a careless one would name its class.
    """
    units = scores / (scores.std() + TINY)
    true = np.array([softmax(SHARPNESS * np.exp(step) * units, axis=1)[np.arange(len(y)), y] for step in _STEPS])
    rates = np.tile(CARELESS, len(accounts))[:, None, None]
    careless = rates * np.repeat(accounts, len(CARELESS), axis=0)[:, None]
    chances = careless + (1 - rates) * true
    posterior = softmax(np.log(chances).sum(axis=2) - (_STEPS / SHARPNESS_DEVIATION) ** 2 / 2)
    return np.einsum("ij,ijk->k", posterior, careless * (1 - true) / chances)
