"""Groups of one shape are fitted and filled as a stack, whose arrays are groups by rows by columns.

One group of a short table is too little work for a call of NumPy: threads would only wait for the interpreter.
Work on single columns takes the stack as one table, with its groups side by side.
"""

import numpy as np


def stacked(table: np.ndarray, n_groups: int) -> np.ndarray:
    return np.ascontiguousarray(table.reshape(len(table), n_groups, table.shape[1] // n_groups).swapaxes(0, 1))


def side_by_side(stack: np.ndarray) -> np.ndarray:
    """Undo `stacked`."""
    return stack.swapaxes(0, 1).reshape(stack.shape[1], len(stack) * stack.shape[2])


def by_column(stack: np.ndarray) -> np.ndarray:
    """The transpose of `side_by_side`."""
    return np.ascontiguousarray(stack.mT).reshape(len(stack) * stack.shape[2], stack.shape[1])


def own_rows(stack: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` has a line of them for each group."""
    return stack[np.arange(len(stack))[:, None], rows]
