"""How far correlations lie beyond chance, as log likelihood ratios."""

import numpy as np
from scipy.special import gammaln

from ssac.core.types import Floats, Ints

MOST_CORRELATION = 0.9999  # Copies would have infinite evidence.
MARGIN = 3.0  # Chance passes a test about once in exp(MARGIN) tables.


def pair_evidence(r: Floats, n_rows: Floats, skew: Floats | float = 0.0) -> Floats:
    """For a correlation between two vectors, the product of whose skewnesses is `skew`.

    Rare values coincide by chance far more often than the normal law says. Their tail is Poisson's, and the
    correlation is shrunk to match it, by the function in Bennett's inequality.
    """
    u = np.maximum(abs(skew * r), 1e-3, dtype=float)
    squares = np.minimum(r * r, MOST_CORRELATION**2) * 2 * ((1 + u) * np.log1p(u) - u) / u**2
    return -np.maximum(n_rows - 2, 0) / 2 * np.log1p(-squares)


def group_evidence(r: Floats, sizes: Ints, n_rows: Floats) -> Floats:
    """For groups whose members correlate by `r` on average, against independence."""
    r = r.clip(0, MOST_CORRELATION)
    return -np.maximum(n_rows - 2, 0) / 2 * ((sizes - 1) * np.log1p(-r) + np.log1p((sizes - 1) * r))


def search_cost(sizes: Ints, among: Ints | int) -> Floats:
    """The evidence that the best of all groups of this size, with any signs, may reach by chance."""
    choices = gammaln(among + 1) - gammaln(sizes + 1) - gammaln(among - sizes + 1)
    return choices + (sizes - 2) * np.log(2) + MARGIN
