"""Refines modules as a mixture of one-factor models, with a class for the columns that follow no factor."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ssac.attributes.modules.columns import UnitColumns, skewness, trusted
from ssac.attributes.modules.evidence import MOST_CORRELATION, group_evidence, pair_evidence, search_cost
from ssac.core.indicators import sparse_one_hot
from ssac.core.matrices import blocks, reciprocal, squared_lengths, unit_rows
from ssac.core.types import Bools, Floats, Ints, Matrix

# With enough rows every correlation is beyond chance. A member needs this one, and this share of its module's usual
# unless its members differ so much anyway.
WEAKEST, WEAKEST_SHARE = 0.25, 0.55
# The standard deviation of a module's loadings, as Fisher's z, and the share of members that may have any loading.
LOADING_SPREAD, STRAYS = 0.14, 0.1
SAME_FACTOR = 0.8  # Factors that correlate by more are one.
RELATED = 0.5  # From here on, the smaller module must show more than the larger one's factor explains.
# Real modules shade into each other, and a few other rows would move the columns on a border. To take a column from a
# larger module, a smaller one needs odds of the ratio of their sizes, to this power.
SIZE_PREFERENCE = 2
GROWING_ROUNDS, MOST_ROUNDS = 3, 12
LEAST_INFLATION, MOST_INFLATION = 1.05, 2.0
# What modules leave may be real structure, and not dependent rows. But where most columns are in none, and this many,
# they show what chance is in this table, and a module must beat that.
FEWEST_NULL, MOST_NULL_INFLATION = 15, 10.0
_CALIBRATING = 400  # Columns.


class Loadings(NamedTuple):
    """Columns' correlations with modules: as `seen` on each column's known rows, and as `complete` rows would give.

    The first is the evidence. By the second, columns that have different gaps can be compared.
    """

    seen: Floats
    complete: Floats


class Mixture:
    """Each column's module and sign. Modules are renumbered from the largest, and a lone member leaves."""

    def __init__(self, columns: UnitColumns, labels: Ints, signs: Floats) -> None:
        sizes = np.bincount(labels[labels >= 0])
        kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
        numbers = np.full(len(sizes) + 1, -1)
        numbers[kept] = np.arange(len(kept))
        self.columns, self.labels, self.sizes = columns, numbers[labels], sizes[kept]
        self.signs: np.ndarray = signs.astype(np.float32)  # Products then stay in single precision.
        self.members = np.flatnonzero(self.labels >= 0)
        self.homes = self.labels[self.members]

    @classmethod
    def empty(cls, columns: UnitColumns) -> Self:
        return cls(columns, np.full(len(columns), -1), np.ones(len(columns)))

    @property
    def sides(self) -> Ints:
        """As `labels`, but the negative members of all modules are numbered after the positive ones."""
        return np.where(self.labels < 0, -1, self.labels + len(self.sizes) * (self.signs < 0))

    @cached_property
    def sums(self) -> Floats:
        return self._pooling @ self.columns.vectors

    @cached_property
    def _pooling(self) -> Matrix:
        return sparse_one_hot(self.labels, len(self.sizes), self.signs).T

    @cached_property
    def squares(self) -> Floats:
        return squared_lengths(self.sums).astype(float)

    @cached_property
    def scores(self) -> Floats:
        return self.sums * self._scales[:, None]

    @cached_property
    def _scales(self) -> np.ndarray:
        return reciprocal(np.sqrt(self.squares)).astype(np.float32)

    @cached_property
    def cohesion(self) -> Floats:
        """The mean correlation between two members."""
        return (self._mean_products / self._overlaps).clip(max=MOST_CORRELATION)

    @cached_property
    def _mean_products(self) -> Floats:
        return self._between_members(self.squares).clip(1e-6, MOST_CORRELATION)

    @cached_property
    def _coverage(self) -> Floats:
        return abs(self._pooling) @ self.columns.coverage

    @cached_property
    def _overlaps(self) -> Floats:
        return trusted(self._between_members(squared_lengths(self._coverage)), self._n_rows)

    @property
    def strengths(self) -> Floats:
        """Each member's correlation with the sum of the others, which its own noise cannot raise."""
        return self._own_fit.complete

    @cached_property
    def _own_fit(self) -> Loadings:
        products = np.einsum("ij,ij->i", self.columns.vectors[self.members], self.sums[self.homes]).astype(float)
        return self._fit(self.members, self.homes, products, self.signs[self.members])

    @cached_property
    def _n_rows(self) -> Floats:
        return self._mean(self.columns.n_known[self.members])

    @cached_property
    def _skews(self) -> Floats:
        return skewness(self.scores)

    @cached_property
    def _loadings(self) -> tuple[Floats, Floats]:
        """For each module: its usual strength as Fisher's z, and the least that it admits."""
        sizes = abs(self.strengths).clip(max=0.9)
        usual = self._mean(sizes)
        deviations = np.sqrt(self._mean((sizes - usual[self.homes]) ** 2))
        return np.arctanh(usual), np.minimum(WEAKEST_SHARE * usual, usual - 2.5 * deviations).clip(WEAKEST)

    def refined(self) -> "Mixture":
        """Seeds get a few rounds to grow before they must be beyond chance."""
        mixture = self
        for done in range(MOST_ROUNDS):
            if not len(mixture.sizes):
                return mixture
            before, mixture = mixture.labels, mixture.reassigned().merged()
            is_settled = np.array_equal(before, mixture.labels)
            if done >= GROWING_ROUNDS or is_settled:
                mixture = mixture.significant()
                if np.array_equal(before, mixture.labels):
                    break
        return mixture

    def recalibrated(self) -> "Mixture":
        """With fewer effective rows, if what the modules leave is still correlated, as in most real tables."""
        inflation = self._inflation() if len(self.sizes) else 1
        if inflation < LEAST_INFLATION:
            return self

        def with_fewer_rows(mixture: Mixture, most: float) -> Mixture:
            fewer = replace(self.columns, n_known=self.columns.n_known / min(inflation, most), inflation=inflation)
            return Mixture(fewer, mixture.labels, mixture.signs)

        mixture = with_fewer_rows(self, MOST_INFLATION).refined()
        n_free = len(np.unique(self.columns.sources)) - len(mixture.members)
        if inflation <= MOST_INFLATION or n_free < max(FEWEST_NULL, len(mixture.members)):
            return mixture
        return with_fewer_rows(with_fewer_rows(mixture, MOST_NULL_INFLATION).significant(), MOST_INFLATION)

    def _inflation(self) -> float:
        """The squared correlations that the modules leave, over those of independent rows."""
        columns, labels = self.columns.take(slice(_CALIBRATING)), self.labels[:_CALIBRATING]
        residuals = unit_rows(columns.less(self.scores[labels] * (labels >= 0)[:, None]))
        apart = ((labels[:, None] != labels) | (labels < 0)) & (columns.sources[:, None] != columns.sources)
        scaled = columns.coverage * reciprocal(np.sqrt(columns.n_known - 1))[:, None]
        squares, by_chance = (residuals @ residuals.T)[apart] ** 2, (scaled @ scaled.T)[apart]
        # Less two standard errors.
        return float((squares.sum() - 4 * np.linalg.norm(by_chance)) * reciprocal(by_chance.sum()))

    def with_seeds(self, labels: Ints, signs: Floats) -> "Mixture":
        """Further modules, numbered from 0 in `labels`."""
        new = labels >= 0
        labels = np.where(new, labels + len(self.sizes), self.labels)
        return Mixture(self.columns, labels, np.where(new, signs, self.signs))

    def reassigned(self) -> "Mixture":
        """Each column goes to its own module or the nearest other, whichever is likelier, or to none."""
        everyone = np.arange(len(self.columns))
        labels, r = self._nearest_other()
        odds = self._log_odds(everyone, labels, self._fit(everyone, labels, r * np.sqrt(self.squares)[labels]))
        own_odds = self._log_odds(self.members, self.homes, self._own_fit)
        stays = own_odds >= odds[self.members]
        staying = self.members[stays]
        labels[staying], r[staying], odds[staying] = self.homes[stays], self.strengths[stays], own_odds[stays]
        if self.columns.any_siblings:
            order = np.argsort(-odds, kind="stable")
            odds[np.delete(order, np.unique(self.columns.sources[order], return_index=True)[1])] = -np.inf
        return Mixture(self.columns, np.where(odds > 0, labels, -1), np.where(r < 0, -1.0, 1.0))

    def merged(self) -> "Mixture":
        """Each module joins the larger one whose factor is nearest its own, unless the two are distinct."""
        count = len(self.sizes)
        if count < 2:
            return self
        own = np.arange(count)
        factors = self.sums / (self.sizes * np.sqrt(self.cohesion)).astype(np.float32)[:, None]
        partners, agreement = own.copy(), np.zeros(count)  # Correlations of the factors, corrected for attenuation.
        # Members that are never known together seem unrelated, and the correction would make them agree with all.
        has_factor = self.cohesion >= WEAKEST**2
        coverage = self._coverage / self.sizes.astype(np.float32)[:, None]
        for part in blocks(count, count):
            products = np.tril(factors[part] @ factors.T, part.start - 1) * has_factor
            if self.columns.known is not None:
                products /= trusted(coverage[part] @ coverage.T, np.sqrt(np.outer(self._n_rows[part], self._n_rows)))
            partners[part] = abs(products).argmax(axis=1)
            agreement[part] = products[np.arange(len(products)), partners[part]]
        explained = np.minimum(agreement**2, 1) * self.cohesion
        left = group_evidence((self.cohesion - explained) / (1 - explained), self.sizes, self._n_rows * self._overlaps)
        is_distinct = left > search_cost(self.sizes, self.sizes + self.sizes[partners])
        joins = abs(agreement) > np.where(is_distinct, SAME_FACTOR, RELATED)
        if not joins.any():
            return self
        flips = np.ones(count + 1)
        for module in np.flatnonzero(joins):
            own[module], flips[module] = own[partners[module]], flips[partners[module]] * np.sign(agreement[module])
        return Mixture(self.columns, np.append(own, -1)[self.labels], self.signs * flips[self.labels])

    def significant(self) -> "Mixture":
        """Without the modules that a search of independent columns could have found."""
        n_rows = self.columns.n_known[self.members]
        skews = self.columns.skews[self.members] * self._skews[self.homes]
        as_normal = self._mean(pair_evidence(self._own_fit.seen, n_rows))
        discount = self._mean(pair_evidence(self._own_fit.seen, n_rows, skews)) * reciprocal(as_normal)
        evidence = group_evidence(self._mean_products, self.sizes, self._n_rows) * discount
        return self.keeping(evidence > search_cost(self.sizes, len(self.columns)))

    def keeping(self, kept: Bools) -> "Mixture":
        if kept.all():
            return self
        return Mixture(self.columns, np.where(np.append(kept, False)[self.labels], self.labels, -1), self.signs)

    def _nearest_other(self) -> tuple[Ints, Floats]:
        labels, r = np.empty_like(self.labels), np.empty(len(self.labels))
        for part in blocks(len(labels), len(self.sizes)):
            products, own = self._correlations_with(part), self.labels[part]
            products[own >= 0, own[own >= 0]] = 0
            labels[part] = abs(products).argmax(axis=1)
            r[part] = products[np.arange(len(products)), labels[part]]
        return labels, r

    def _correlations_with(self, part: slice) -> Floats:
        """Columns by modules."""
        if self.columns.correlations is None:
            return self.columns.vectors[part] @ self.scores.T
        return (self._pooling @ self.columns.correlations[:, part]).T * self._scales

    def _fit(self, columns: Ints, modules: Ints, products: Floats, signs: Floats | float = 0.0) -> Loadings:
        """From the columns' products with the modules' sums. Members come with their signs, and are left out."""
        own = np.abs(signs)

        def correlations(squares: Floats) -> Floats:
            return ((products - signs) / np.sqrt(np.maximum(squares - 2 * signs * products + own, 1e-6))).clip(-1, 1)

        r = correlations(self.squares[modules])
        if self.columns.known is None:
            return Loadings(r, r)
        seen = correlations(np.einsum("ij,ij->i", self.columns.known[columns], (self.sums**2)[modules]))
        others = self.sizes[modules] - own
        overlaps = (np.einsum("ij,ij->i", self.columns.coverage[columns], self._coverage[modules]) - own) / others
        overlaps = trusted(overlaps, np.sqrt(self.columns.n_known[columns] * self._n_rows[modules]))
        # Gaps shorten the others' sum too.
        shortened, whole = (1 + (others - 1) * mean[modules] for mean in (self._mean_products, self.cohesion))
        return Loadings(seen, (r / overlaps * np.sqrt(shortened / whole)).clip(-1, 1))

    def _log_odds(self, columns: Ints, modules: Ints, fit: Loadings) -> Floats:
        """That the columns belong to these modules and not to none. Odds above evens also favour larger modules."""
        n_rows, size = self.columns.n_known[columns], abs(fit.complete).clip(max=MOST_CORRELATION)
        usual, floors = (part[modules] for part in self._loadings)
        variances = 1 / np.maximum(n_rows - 3, 1)
        spreads = variances + LOADING_SPREAD**2
        shortfall = (usual - np.arctanh(size)).clip(0)
        odds = pair_evidence(fit.seen, n_rows, self.columns.skews[columns] * self._skews[modules])
        density = (1 - STRAYS) * np.exp(-(shortfall**2) / spreads / 2) / np.sqrt(spreads) + STRAYS * (2 * np.pi) ** 0.5
        odds += np.log(density * np.sqrt(variances))
        # The prior counts all columns as noise, or each that a module took would make it easier to take the next.
        odds += np.log(self.sizes / 2 / len(self.columns))[modules]
        odds += (odds > 0) * SIZE_PREFERENCE * np.log(self.sizes)[modules]
        return np.where(size >= floors, odds, -np.inf)

    def _between_members(self, squares: Floats) -> Floats:
        """The mean product of two of the unit vectors whose sums have these squared lengths."""
        return (squares - self.sizes) / (self.sizes * (self.sizes - 1))

    def _mean(self, of_members: Floats) -> Floats:
        return np.bincount(self.homes, of_members, len(self.sizes)) / self.sizes
