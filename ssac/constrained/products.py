"""The inner products of rows with centres, where nearly all the time of a large fit goes."""

import numpy as np
from scipy import sparse

from ssac.core.compiled import compiled, vectorized
from ssac.core.types import Floats, Ints, Matrix


def squared_distances(X: Matrix, centers: Floats, weighed: Floats, mean: Floats) -> Floats:
    """Rows by centres, less each row's own distance from `mean`. `weighed` is the metric times centres - mean.

    Measuring from the mean keeps columns with a large offset, such as timestamps, precise.
    """
    if sparse.issparse(X):
        return X @ (-2 * weighed.T) + np.vecdot(weighed, centers + mean)
    return _dense_distances(np.ascontiguousarray(X), centers, weighed, mean)


@vectorized
def _dense_distances(X: Floats, centers: Floats, weighed: Floats, mean: Floats) -> Floats:
    """Two rows against four centres at a time stay in registers. BLAS is slower on so thin a product."""
    n_rows, k = len(X), len(centers)
    levels, costs = np.zeros(k), np.empty((n_rows, k))
    for c in range(k):
        for j in range(len(mean)):
            levels[c] += weighed[c, j] * (centers[c, j] + mean[j])
    for upper in range(0, n_rows, 2):
        lower = min(upper + 1, n_rows - 1)
        x, z = X[upper], X[lower]
        for a in range(0, k, 4):
            b, c, d = min(a + 1, k - 1), min(a + 2, k - 1), min(a + 3, k - 1)
            wa, wb, wc, wd = weighed[a], weighed[b], weighed[c], weighed[d]
            xa = xb = xc = xd = za = zb = zc = zd = 0.0
            for j in range(len(x)):
                xa, xb, xc, xd = xa + x[j] * wa[j], xb + x[j] * wb[j], xc + x[j] * wc[j], xd + x[j] * wd[j]
                za, zb, zc, zd = za + z[j] * wa[j], zb + z[j] * wb[j], zc + z[j] * wc[j], zd + z[j] * wd[j]
            costs[upper, a], costs[lower, a] = levels[a] - 2 * xa, levels[a] - 2 * za
            costs[upper, b], costs[lower, b] = levels[b] - 2 * xb, levels[b] - 2 * zb
            costs[upper, c], costs[lower, c] = levels[c] - 2 * xc, levels[c] - 2 * zc
            costs[upper, d], costs[lower, d] = levels[d] - 2 * xd, levels[d] - 2 * zd
    return costs


@compiled
def least(costs: Floats) -> Ints:
    """`argmin(axis=1)`, which NumPy does slowly on short rows."""
    labels = np.empty(len(costs), np.intp)
    for i in range(len(costs)):
        best, lowest = 0, np.inf
        for c in range(costs.shape[1]):
            best = c if costs[i, c] < lowest else best
            lowest = min(lowest, costs[i, c])
        labels[i] = best
    return labels


def squared_lengths(X: Matrix) -> Floats:
    return (X * X).sum(axis=1) if sparse.issparse(X) else np.vecdot(X, X)


def scale_columns(X: Matrix, factors: Floats) -> Matrix:
    if not sparse.issparse(X):
        return X * factors
    X = X.tocsr()
    return sparse.csr_array((X.data * factors[X.indices], X.indices, X.indptr), X.shape)
