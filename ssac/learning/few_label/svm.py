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
    starts, columns = sparse.indptr, sparse.indices.view(f"u{sparse.indices.itemsize}")  # No check for negatives.
    return _descend(sparse.data, columns, starts, sparse.shape[1], dense, rows, signs, costs, orders, TOLERANCE)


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
        curvatures[k] += np.square(values[starts[row] : starts[row + 1]]).sum() + np.square(dense[k]).sum()
    for n_passes in range(MOST_PASSES):
        largest = 0.0
        for k in orders[n_passes % len(orders)]:
            row, score = rows[k], intercept
            cells, places, numbers = values[starts[row] : starts[row + 1]], columns[starts[row] :], dense[k]
            for at in range(len(cells)):
                score += cells[at] * on_sparse[places[at]]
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
