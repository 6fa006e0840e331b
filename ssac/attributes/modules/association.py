"""How closely modules' scores go with the class, on the labelled rows."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, betaincinv

from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import TINY, reciprocal, squared_lengths
from ssac.core.types import Floats, Ints


class ClassAssociation(NamedTuple):
    """By one-way analysis of variance.

    `explained` is the share of a score's variance that lies between the classes. `strength` is its root, the
    correlation ratio, as if one more row had shown no difference, and less (as Fisher's z) the median of the best of as
    many unrelated scores. `p_values` allow for the number of modules too, by Holm's method. `highest` is the class
    with the highest mean score.
    """

    explained: Floats
    strength: Floats
    p_values: Floats
    highest: Ints

    @classmethod
    def of(cls, scores: Floats, codes: Ints) -> Self:
        classes, places, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        scores = scores - scores.mean(axis=0)
        means = sparse_one_hot(places, len(classes)).T @ scores / sizes[:, None]
        explained = (sizes @ means**2 * reciprocal(squared_lengths(scores.T))).clip(0, 1)
        between, within, count = len(classes) - 1, len(codes) - len(classes), len(explained)
        strength, p_values = np.zeros(count), np.ones(count)
        if between and within and count:
            chance = betaincinv(between / 2, within / 2, 0.5 ** (1 / count)).clip(max=1 - TINY)
            excess = np.arctanh(np.sqrt(explained * (1 - 1 / len(codes)))) - np.arctanh(np.sqrt(chance))
            strength, order = np.tanh(excess.clip(0)), np.argsort(-explained)
            raw = betainc(within / 2, between / 2, 1 - explained[order])
            p_values[order] = np.maximum.accumulate(raw * np.arange(count, 0, -1)).clip(max=1)
        return cls(explained, strength, p_values, classes[means.argmax(axis=0)])
