"""The drawn values, and the record of how they were made."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from ssac.core.matrices import dense, with_values
from ssac.core.types import Floats, Ints, Matrix

_FALSE_ALARM_RATE = 0.01  # How often a table whose chains have settled is said to drift.


@dataclass
class ColumnDraws:
    """`values` is draws by `rows`, with NaN where a draw skips the question.

    `predictors` lists the columns that it was drawn from. `means` is rounds by draws: the mean of the drawn cells, in
    standard deviations, or for a nominal column the share of its second level, less that among the known cells.
    """

    rows: Ints
    values: Floats
    n_known: int
    predictors: Ints
    means: Floats

    @property
    def drift(self) -> float:
        """How far the means moved in the second half of the rounds, in standard errors. NaN if it cannot be told."""
        changes = self.means[-1] - self.means[(len(self.means) - 1) // 2]
        if min(self.means.shape) < 2:
            return np.nan
        return float(abs(changes.mean()) / max(changes.std(ddof=1), 1e-6) * len(changes) ** 0.5)


@dataclass
class TableDraws:
    """The draws of each column that has gaps to fill. If `is_monotone`, one round was exact, so no more were run."""

    n_draws: int
    n_iter: int
    columns: dict[int, ColumnDraws] = field(default_factory=dict)
    is_monotone: bool = False

    def completed(self, X: Matrix, draw: int) -> Matrix:
        """A copy of the table `X`, with the values of one draw."""
        filled = dense(X).copy() if self.columns else X.copy()
        for j, column in self.columns.items():
            filled[column.rows, j] = column.values[draw]
        if self.columns and sparse.issparse(X):
            return with_values(X, filled[np.arange(X.shape[0]).repeat(np.diff(X.indptr)), X.indices])
        return filled

    @property
    def drift_limit(self) -> float:
        """The most drift that chance gives, in any of the columns."""
        return float(stdtrit(self.n_draws - 1, 1 - _FALSE_ALARM_RATE / 2 / max(len(self.columns), 1)))

    def drifting(self) -> list[int]:
        """The columns whose drift is more than chance gives."""
        limit = self.drift_limit
        return [j for j, column in self.columns.items() if column.drift > limit]
