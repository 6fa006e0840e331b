"""Skip patterns: gaps that another column fully explains, as sex explains a man's blank number of pregnancies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ssac.core.types import Bools, Floats
from ssac.core.wording import some

Test = Literal["among", "at most", "at least", "skipped"]

_LONGEST_CHAIN = 20
_MOST_IMPLIED = 12  # Of a filter with more values, a rule leaves several open.


class SkipPatternWarning(UserWarning):
    """Another column explains some gaps, so they stay."""


@dataclass(frozen=True)
class SkipRule:
    """`column` is left blank in the rows whose `filter` column passes a test. Both are positions.

    `values` holds the one bound, or the values or level codes to be among. The test "skipped" has none: it passes
    where the filter is itself left blank.
    """

    column: int
    filter: int
    test: Test
    values: tuple[float, ...] = ()
    n_strays: int = 0
    """The training rows that pass the test and have an answer all the same."""
    inside: float | None = None
    """The fill for a gap in the filter if `column` is blank, where that blank tells enough."""
    outside: float | None = None
    """The fill for a gap in the filter if `column` has an answer."""

    def passes(self, cells: Floats) -> Bools:
        if self.test == "at most":
            return cells <= self.values[0]
        return cells >= self.values[0] if self.test == "at least" else np.isin(cells, self.values)

    def describe(self, names: Sequence[Any], levels: Mapping[int, Sequence[Any]]) -> str:
        """Such as "age is at most 19"."""
        if self.test == "skipped":
            return f"{names[self.filter]} is skipped"
        known = levels.get(self.filter)
        values = [str(known[int(value)]) if known else f"{value:.12g}" for value in self.values]
        test = f"{self.test} " if self.test != "among" else "one of " if len(values) > 1 else ""
        return f"{names[self.filter]} is {test}{some(values, 12)}"


@dataclass
class SkipPatterns:
    """The rules of one table. They apply to any dense rows with its columns."""

    rules: list[SkipRule] = field(default_factory=list)

    def cells(self, X: Floats, filled: Floats | None = None) -> Bools:
        """The gaps of `X` to leave blank. A filter that is itself a gap decides by its value in `filled`, if given."""
        values, skipped = X if filled is None else filled, np.zeros(X.shape, bool, order="F")
        gaps = {j: np.isnan(X[:, j]) for j in {rule.column for rule in self.rules}}
        passed = [rule.passes(values[:, rule.filter]) for rule in self.rules]
        for _ in range(_LONGEST_CHAIN):
            before, skipped = skipped, np.zeros_like(skipped)
            for rule, passes in zip(self.rules, passed, strict=True):
                no_filter = before[:, rule.filter]
                skipped[:, rule.column] |= gaps[rule.column] & (
                    no_filter if rule.test == "skipped" else passes & ~no_filter
                )
            if np.array_equal(before, skipped):
                break
        return skipped

    def reconcile(self, X: Floats, filled: Floats) -> None:
        """Change the fills of filters that their row belies: a person with pregnancies is not filled in as a man."""
        rules = [rule for rule in self.rules if rule.outside is not None and np.isnan(X[:, rule.filter]).any()]
        self._move_outside(rules, X, filled)
        if not (telling := [rule for rule in rules if rule.inside is not None]):
            return
        unexplained = np.isnan(X) & ~self.cells(X, filled)
        for rule in telling:
            rows = unexplained[:, rule.filter] & unexplained[:, rule.column]
            filled[rows, rule.filter], unexplained[rows, rule.column] = rule.inside, False
        self._move_outside(rules, X, filled)  # An answer tells more than a blank.

    @staticmethod
    def _move_outside(rules: list[SkipRule], X: Floats, filled: Floats) -> None:
        for rule in rules:
            rows = np.isnan(X[:, rule.filter]) & ~np.isnan(X[:, rule.column]) & rule.passes(filled[:, rule.filter])
            filled[rows, rule.filter] = rule.outside

    def implied(self, X: Floats, f: int) -> Floats:
        """For each row, the fill that a gap in the filter `f` would get whatever was predicted, or else NaN."""
        values = np.unique(X[~np.isnan(X[:, f]), f])
        if not 0 < len(values) <= _MOST_IMPLIED:
            return np.full(len(X), np.nan)
        asked = {rule.column for rule in self.rules if rule.filter == f}
        rules = [rule for rule in self.rules if rule.column in asked]
        place = {j: k for k, j in enumerate(dict.fromkeys([f, *asked, *(rule.filter for rule in rules)]))}
        own = SkipPatterns([replace(rule, column=place[rule.column], filter=place[rule.filter]) for rule in rules])
        X = X[:, list(place)]
        X[:, 0] = np.nan
        fills = np.array([own.apply(X, np.column_stack([np.full(len(X), value), X[:, 1:]]))[:, 0] for value in values])
        return np.where((fills == fills[0]).all(axis=0), fills[0], np.nan)

    def apply(self, X: Floats, filled: Floats) -> Floats:
        """Make `filled`, a completed copy of `X`, obey the rules, in place: skipped cells become NaN again."""
        if self.rules:
            self.reconcile(X, filled)
            filled[self.cells(X, filled)] = np.nan
        return filled

    def describe(self, names: Sequence[Any], levels: Mapping[int, Sequence[Any]]) -> dict[int, str]:
        """Each column's rules, such as "sex is male, or age is at most 19"."""
        found: dict[int, list[str]] = {}
        for rule in self.rules:
            found.setdefault(rule.column, []).append(rule.describe(names, levels))
        return {j: ", or ".join(parts) for j, parts in found.items()}
