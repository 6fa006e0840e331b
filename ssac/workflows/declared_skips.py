"""What a declared code such as "not applicable" says of a row whose routing answer is a gap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.missing.skips import SkipPatterns

_CUSTOMARY = 0.95  # The share of a rule's rows that have the code.
_FEWEST_EXPECTED = 3  # Of rows without the code, for their absence to mean something.


@dataclass
class DeclaredSkips:
    """Columns go by their places in the imputer's matrix."""

    answers: list[tuple[int, Ints, float]] = field(default_factory=list)
    """A filter, rows in which the code tells its missing answer, and the typical one of the answers that fit."""
    unasked: dict[int, Ints] = field(default_factory=dict)
    """By column, the rows that have the code only for want of a routing answer. They follow its fill."""

    @classmethod
    def of(cls, X: Floats, n_levels: Ints, skips: SkipPatterns, coded: Mapping[int, Ints]) -> Self:
        """`coded` holds each column's rows with such a code."""
        self, X, has_code = cls(), X.copy(), np.zeros(X.shape, bool, order="F")
        for j, places in coded.items():
            has_code[places, j] = True
        for j in coded:
            skipped = skips.cells(X)
            rules = [rule for rule in skips.rules if rule.column == j and rule.test != "skipped"]
            is_open = {f: np.isnan(X[:, f]) & ~has_code[:, f] & ~skipped[:, f] for f in (r.filter for r in rules)}
            for rule in rules:
                f, others = rule.filter, [rows for g, rows in is_open.items() if g != rule.filter]
                if not is_open[f].any():
                    continue
                rows, is_known = is_open[f] & has_code[:, j] & ~skipped[:, j], ~np.isnan(X[:, f])
                expected = is_open[f].sum() * (is_known & ~has_code[:, j]).sum() / max(is_known.sum(), 1)
                if expected >= _FEWEST_EXPECTED and (is_open[f] & ~has_code[:, j]).sum() < expected / 4:
                    self.unasked[j] = np.union1d(self.unasked.get(j, np.empty(0, np.intp)), np.flatnonzero(rows))
                    continue
                passes = rule.passes(X[:, f])
                if (rows := rows & ~np.any(others, axis=0)).any() and passes.any():
                    self._answer(X, f, rows, _typical(X[passes, f], n_levels[f] > 0))
                # Where the code is the custom, a plain gap or a refusal shows that the question was put. The custom
                # must hold for rows with no routing answer too, or their cells may be blank just for want of one.
                rest = np.unique(X[is_known & ~passes, f])
                is_customary = has_code[passes, j].sum() > _CUSTOMARY * passes.sum()
                if (
                    len(rest) == 1
                    and is_customary
                    and has_code[is_open[f], j].mean() > has_code[is_known, j].mean() / 2
                ):
                    self._answer(X, f, is_open[f] & ~has_code[:, j] & ~skipped[:, j], float(rest[0]))
        return self

    def _answer(self, X: Floats, f: int, rows: Bools, value: float) -> None:
        X[rows, f] = value
        self.answers.append((f, np.flatnonzero(rows), value))


def _typical(cells: Floats, is_nominal: bool) -> float:
    values, counts = np.unique(cells, return_counts=True)
    return float(values[counts.argmax()] if is_nominal else np.sort(cells)[len(cells) // 2])
