"""A linear SVM with the squared hinge loss, by dual coordinate descent (Hsieh and others, 2008).

It reads a sparse and a dense block side by side, and the sparse rows where they lie. LinearSVC would need them
sliced, joined and copied first.
"""

import numpy as np

from ssac.core.compiled import vectorized
from ssac.core.types import Floats, Ints, Matrix

TOLERANCE, MOST_PASSES = 0.02, 200  # The first is in units of the margin.


def fit_svm(sparse: Matrix, rows: Ints, dense: Floats, signs: Floats, costs: Floats) -> tuple[Floats, Floats, float]:
    """The weights on each block, and the intercept.

    Each of the `rows` of `sparse` has a row of `dense`, a sign of 1 or -1, and its own C above 0.
    """
    # Rows in one fixed order can take a hundred times the passes.
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(len(rows)), (8, 1)), axis=1)
    return _descend(*_arrays(sparse), sparse.shape[1], dense, rows, signs, costs, orders, TOLERANCE)


def product(rows: Matrix, weights: Floats) -> Floats:
    """`rows @ weights`. SciPy adds a row's terms one after another, which is slower."""
    return rows @ weights if isinstance(rows, np.ndarray) else _product(*_arrays(rows), weights)


def _arrays(rows: Matrix) -> tuple[Floats, Ints, Ints]:
    """Of a CSR matrix. Unsigned columns spare Numba its check for negative positions."""
    return rows.data, rows.indices.view(f"u{rows.indices.itemsize}"), rows.indptr


@vectorized
def _dot(values: Floats, columns: Ints, weights: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at] * weights[columns[at]]
    return total


@vectorized
def _product(values: Floats, columns: Ints, starts: Ints, weights: Floats) -> Floats:
    scores = np.empty(len(starts) - 1)
    for row in range(len(scores)):
        scores[row] = _dot(values[starts[row] : starts[row + 1]], columns[starts[row] :], weights)
    return scores


@vectorized
def _descend(
    values: Floats,
    columns: Ints,
    starts: Ints,
    width: int,
    dense: Floats,
    rows: Ints,
    signs: Floats,
    costs: Floats,
    orders: Ints,
    tolerance: float,
) -> tuple[Floats, Floats, float]:
    on_sparse, on_dense, intercept = np.zeros(width), np.zeros(dense.shape[1]), 0.0
    alphas, curvatures = np.zeros(len(rows)), 1 + 0.5 / costs
    for k, row in enumerate(rows):
        for block in (values[starts[row] : starts[row + 1]], dense[k]):
            for value in block:
                curvatures[k] += value * value
    for n_passes in range(MOST_PASSES):
        largest = 0.0
        for k in orders[n_passes % len(orders)]:
            row = rows[k]
            cells, places, numbers = values[starts[row] : starts[row + 1]], columns[starts[row] :], dense[k]
            score = intercept + _dot(cells, places, on_sparse)
            for j in range(len(numbers)):
                score += numbers[j] * on_dense[j]
            change = max((1 - signs[k] * score - 0.5 * alphas[k] / costs[k]) / curvatures[k], -alphas[k])
            if change:
                alphas[k] += change
                largest, step = max(largest, abs(change) * curvatures[k]), change * signs[k]
                for at in range(len(cells)):
                    on_sparse[places[at]] += step * cells[at]
                for j in range(len(numbers)):
                    on_dense[j] += step * numbers[j]
                intercept += step
        if largest < tolerance:
            break
    return on_sparse, on_dense, intercept
