"""Makes gaps in a table, and has any imputer fill them on equal terms."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ssac.core.errors import SsacError
from ssac.core.indicators import NUMERIC, Indicators
from ssac.core.scans import summarise
from ssac.core.types import Bools, Floats, Ints
from ssac.encoding.estimator import Estimator
from ssac.encoding.frames import Columns
from ssac.experiments.protocol import TrainTest


def gaps_in_each_row(shape: tuple[int, ...], columns: Ints, count: int, rng: np.random.Generator) -> Bools:
    """Marks `count` of `columns` in every row."""
    if count > len(columns):
        raise SsacError(f"{count} gaps a row need as many attributes, and there are {len(columns)}. Ask for fewer.")
    marks = np.zeros(shape, dtype=bool)
    np.put_along_axis(marks, columns[rng.random((shape[0], len(columns))).argsort(axis=1)[:, :count]], True, axis=1)
    return marks


def impute(imputer: Any, X: Floats, y: Ints, n_levels: Ints, new: Floats | None = None) -> Floats:
    """Fit to `X`, and return it filled, or else the rows `new`.

    Our imputers get frames and labels. Others get standardised numbers and an indicator for each level.
    """
    inputs = TrainTest(X, X if new is None else new, n_levels)
    if isinstance(imputer, Estimator):
        train, test = inputs.framed()
        filled = imputer.fit_transform(train, y) if new is None else imputer.fit(train, y).transform(test)
        return Columns.of(filled, X.shape[1]).encode(filled)
    coding = _Coding(X, n_levels)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        train = coding.encode(X)
        filled = imputer.fit_transform(train) if new is None else imputer.fit(train).transform(coding.encode(new))
    return coding.decode(np.asarray(filled), inputs.test)


class _Coding:
    """Leaves out the columns with no known cell, which imputers would drop."""

    def __init__(self, X: Floats, n_levels: Ints) -> None:
        summary = summarise(X)
        levels = {j: range(n) for j, n in enumerate(n_levels.tolist()) if n}
        self.indicators = Indicators.of(np.flatnonzero(summary.n_known), levels)
        self.sources, self.is_number = self.indicators.columns, self.indicators.levels == NUMERIC
        self.means, self.scales = summary.means[self.sources], deviations(X)[self.sources]

    def encode(self, X: Floats) -> Floats:
        # In column order, which the committed results rest on: rounding in BLAS breaks ties between neighbours.
        values = np.asfortranarray(self.indicators.expand(X))
        return np.where(self.is_number, (values - self.means) / self.scales, values)

    def decode(self, filled: Floats, X: Floats) -> Floats:
        if filled.shape != (len(X), len(self.sources)):
            raise SsacError(f"It returned a table of shape {filled.shape} for one of {len(X), len(self.sources)}.")
        guesses = X.copy()
        guesses[:, self.sources[self.is_number]] = (filled * self.scales + self.means)[:, self.is_number]
        for j in np.unique(self.sources[~self.is_number]):
            guesses[:, j] = filled[:, self.sources == j].argmax(axis=1)
        return np.where(np.isnan(X), guesses, X)


def deviations(X: Floats) -> Floats:
    """Each column's standard deviation over its known cells, or 1 where they do not vary."""
    summary = summarise(X)
    variances = summarise((X - summary.means) ** 2).means
    return np.where(summary.highs > summary.lows, np.sqrt(variances), 1)


def ranges(X: Floats) -> Floats:
    """Each column's range over its known cells, or 1 where they do not vary."""
    summary = summarise(X)
    return np.where(summary.highs > summary.lows, summary.highs - summary.lows, 1)
