"""A table's complete rows are the population. A trial draws a sample from it, hides cells, and estimates its values."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from scripts.gap_tables import complete, generator, make_gaps

# The method was settled on the first six. No setting was chosen on the others.
TUNED_ON = ("nhanes", "titanic", "penguins", "BCWD", "QSAR", "CB")
HELD_OUT = ("IoPh", "Spamb", "FOTP", "CMSC")
N_ROWS, N_DRAWS = 400, 20
_N_COLUMNS, _N_PREDICTORS, _N_REGRESSIONS, _LEAST_SHARE = 8, 3, 3, 0.05
_NHANES = ["Gender", "Age", "Education", "Poverty", "Weight", "Height", "BMI", "BPSysAve", "DirectChol", "Diabetes"]


def codes(frame: pd.DataFrame) -> np.ndarray:
    return frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)


@dataclass
class Population:
    name: str
    frame: pd.DataFrame
    means: list[int]
    shares: list[tuple[int, int]]
    regressions: list[tuple[int, list[int]]]

    def sample(self, kind: str, repeat: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Rows drawn with replacement, and the cells to hide."""
        rng = generator(self.name, kind, repeat)
        rows = self.frame.iloc[rng.integers(len(self.frame), size=N_ROWS)].reset_index(drop=True)
        return rows, make_gaps(rows, kind, rng)

    def estimands(self) -> list[tuple[str, list[int]]]:
        """What each result of `analyse` is, and the columns that it rests on."""
        slopes = [("slope", [y, *xs]) for y, xs in self.regressions for _ in xs]
        return [("mean", [j]) for j in self.means] + [("share", [j]) for j, _ in self.shares] + slopes

    def analyse(self, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Estimates and variances, tables by estimands. Slopes have HC3 variances, as no model here is exactly true."""
        n_rows = tables.shape[1]
        cells = np.dstack([tables[..., self.means], *(tables[..., j] == level for j, level in self.shares)])
        estimates, variances = [cells.mean(axis=1)], [cells.var(axis=1, ddof=1) / n_rows]
        for y, xs in self.regressions:
            nominal = [self.frame.dtypes.iloc[j] == "category" for j in xs]
            X = np.dstack([np.ones(tables.shape[:2]), np.where(nominal, tables[..., xs] == 0, tables[..., xs])])
            inverse = np.linalg.pinv(X)
            slopes = inverse @ tables[..., [y]]
            leverage = np.einsum("trp,tpr->tr", X, inverse).clip(max=0.999)
            residuals = (tables[..., y] - (X @ slopes)[..., 0]) / (1 - leverage)
            estimates.append(slopes[:, 1:, 0])
            variances.append(((inverse * residuals[:, None]) ** 2).sum(axis=2)[:, 1:])
        return np.hstack(estimates), np.hstack(variances)


@cache
def population(name: str) -> Population:
    """Cut to a few columns, since mice is slow. Columns and regressions are picked by a seed."""
    frame, rng = complete(name), generator(name, "columns")
    if name == "nhanes":
        frame = frame[_NHANES]
    elif frame.shape[1] > _N_COLUMNS:
        # A column that is nearly constant would be constant in some samples.
        varied = [column for column in frame if frame[column].value_counts(normalize=True).iloc[0] < 1 - _LEAST_SHARE]
        frame = frame[[varied[j] for j in np.sort(rng.choice(len(varied), _N_COLUMNS, replace=False))]]
    cells, is_nominal = codes(frame), (frame.dtypes == "category").to_numpy()
    numeric, shares = np.flatnonzero(~is_nominal).tolist(), []
    for j in np.flatnonzero(is_nominal).tolist():
        parts = np.bincount(cells[:, j].astype(int)) / len(cells)
        shares += [(j, level) for level in range(len(parts) == 2, len(parts)) if parts[level] >= _LEAST_SHARE]
    regressions = [
        (y, rng.permutation(np.delete(np.arange(frame.shape[1]), y))[:_N_PREDICTORS].tolist())
        for y in rng.permutation(numeric)[:_N_REGRESSIONS].tolist()
    ]
    return Population(name, frame, numeric, shares, regressions)
