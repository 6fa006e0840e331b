"""Runs several chains of imputations side by side."""

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.missing.draws.design import RegressionDesign
from ssac.missing.draws.effects import regress_with_effects
from ssac.missing.draws.filters import dependants
from ssac.missing.draws.matching import match, match_levels, match_residuals
from ssac.missing.draws.plan import ChainStep
from ssac.missing.draws.regression import discriminants, regress
from ssac.missing.skips import SkipPatterns


class Chains:
    """`donors` holds, by column, the row whose value each chain has put in each of its `gaps`."""

    def __init__(
        self,
        X: Floats,
        design: RegressionDesign,
        skips: SkipPatterns,
        gaps: dict[int, Ints],
        n_chains: int,
        rng: np.random.Generator,
    ) -> None:
        self.X, self.design, self.skips, self.gaps, self.rng = X, design, skips, gaps, rng
        self.Z = np.tile(design.Z, (n_chains, 1, 1))
        self.donors = {j: np.full((n_chains, len(rows)), -1, np.int32) for j, rows in gaps.items()}
        self._dependants = {j: dependants(skips, j) for j in {rule.filter for rule in skips.rules} & set(gaps)}
        # Columns by chains by rows: the table with each chain's drawn filters.
        self._filtered = np.repeat(X.T[:, None], n_chains if self._dependants else 0, axis=1)

    def run_round(self, steps: list[ChainStep], is_first: bool) -> None:
        """A Bayesian bootstrap weighs the rows anew, which gives the uncertainty of the models and of the donors."""
        weights = self.rng.standard_exponential((len(self.Z), len(self.X)), np.float32) + np.float32(1e-6)
        for step in steps:
            predictors = step.first_predictors if is_first else step.predictors
            self._put(step, self._match(step, predictors, weights.take(step.known, axis=1)))

    def mean(self, j: int) -> Floats:
        """Each chain's mean of a column's first feature, over its gaps."""
        return self.Z[:, self.design.features[j][:1], :].take(self.gaps[j], axis=2).sum(axis=1).mean(axis=1)

    def _codes(self, j: int) -> Ints:
        """Each chain's levels of a column that predicts through effects, with 0 where it is skipped."""
        codes = np.tile(self.design.codes[j], (len(self.Z), 1))
        if j in self.gaps:
            codes[:, self.gaps[j]] = self.design.codes[j][self.donors[j]]
        if j in self.design.skip_marks:
            codes[self.Z[:, self.design.skip_marks[j]] > 0] = 0
        return codes

    def _put(self, step: ChainStep, donors: Ints) -> None:
        j, features = step.column, self.design.features[step.column]
        self.donors[j][:, step.places] = donors
        drawn = self.design.Z[features].take(donors, axis=1).swapaxes(0, 1)
        if j in self.design.skip_marks:
            drawn *= 1 - self.Z[:, None, self.design.skip_marks[j], step.gaps]
        for place, feature in enumerate(features):
            self.Z[:, feature, step.gaps] = drawn[:, place]
        if j in self._dependants:
            self._filtered[j][:, step.gaps] = self.X[:, j][donors]
            self._mark_skips(self._dependants[j], step.gaps)

    def _match(self, step: ChainStep, predictors: Ints, weights: np.ndarray) -> Ints:
        """Each chain's donors for the step's gaps."""
        features, ranks = self.design.features[step.column], self.design.ranks.get(step.column)
        donors = np.full((len(self.Z), len(step.gaps)), step.known[0])
        if not len(features):  # A constant.
            return donors
        targets = self.design.Z[features[:1] if ranks is None else features].take(step.known, axis=1)
        inputs = self.Z.take(predictors, axis=1)
        if codes := [self._codes(j) for j in self.design.with_effects(predictors)]:
            inputs, slopes, residuals = regress_with_effects(inputs, codes, step.known, targets, weights, self.rng)
        else:
            slopes, residuals = regress(inputs.take(step.known, axis=2), targets, weights)
        if ranks is not None and len(targets) > 1:
            slopes = discriminants(slopes, residuals, ranks[step.known], weights)
        scores = slopes @ inputs
        for pool in step.pools:
            rows, chances = step.known[pool.donors], weights[:, pool.donors] * pool.factors
            known, wanted = scores.take(rows, axis=2), scores.take(step.gaps[pool.gaps], axis=2)
            if ranks is None:
                values = targets[0, pool.donors]
                found = match_residuals(known[:, 0], wanted[:, 0], values, chances, len(predictors), self.rng)
            elif len(targets) == 1:
                found = match(known[:, 0], wanted[:, 0], chances, self.rng)
            else:
                found = match_levels(known, wanted, ranks[rows], chances, self.rng)
            donors[:, pool.gaps] = rows[found]
        return donors

    def _mark_skips(self, questions: list[int], rows: Ints) -> None:
        """The filter of these questions has changed in these rows."""
        cells = np.tile(self.X.T.take(rows, axis=1), len(self.Z))
        skipped = self.skips.cells(cells.T, self._filtered.take(rows, axis=2).reshape(cells.shape).T)
        for j in questions:
            self.Z[:, self.design.skip_marks[j], rows] = is_skipped = skipped[:, j].reshape(len(self.Z), -1)
            self.Z[:, self.design.features[j][:, None], rows] *= ~is_skipped[:, None]
