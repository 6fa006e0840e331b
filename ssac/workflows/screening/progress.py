"""How far a screening is from its stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ssac import stats
from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import counted
from ssac.workflows.screening.order import PASSED_OVER, in_order
from ssac.workflows.sought import kept_codes, unclear_codes

RECALL, ALPHA = 0.95, 0.05


@dataclass(frozen=True)
class StoppingState:
    """Copies count once."""

    n_papers: int
    n_decided: int
    n_found: int
    decisions: Bools
    """Those whose order is known, in that order: whether each is an include."""
    n_passed_over: int
    p_value: float
    excludes_needed: int
    n_unclear: int = 0
    """Decisions that are neither an include nor an exclude. They count as unread."""

    @classmethod
    def of_labels(cls, order: Floats, codes: Ints, classes: Sequence[str], positive: str | None) -> Self:
        is_unclear = np.isin(codes, unclear_codes(classes, positive))
        is_decided, is_kept = (codes >= 0) & ~is_unclear, np.isin(codes, kept_codes(classes, positive))
        state = cls.of(np.where(is_unclear, np.nan, order), is_decided, is_kept)
        return replace(state, n_unclear=int(is_unclear.sum()))

    @classmethod
    def of(cls, order: Floats, is_decided: Bools, is_sought: Bools) -> Self:
        """Includes of unknown order count as found before the rest. Such excludes leave the sample and the pool."""
        decisions, n_decided, n_found = is_sought[in_order(order, is_sought)], is_decided.sum(), is_sought.sum()
        tested = np.concatenate([np.ones(n_found - decisions.sum(), bool), decisions])
        n_rows = int(len(tested) + len(order) - n_decided)
        test = stats.recall_test(tested, n_rows, RECALL), stats.excludes_to_stop(tested, n_rows, RECALL, ALPHA)
        return cls(len(order), int(n_decided), int(n_found), decisions, int((order == PASSED_OVER).sum()), *test)

    @property
    def n_unread(self) -> int:
        return self.n_papers - self.n_decided

    @property
    def may_stop(self) -> bool:
        return not (self.excludes_needed or self.n_passed_over or self.n_unclear)

    @property
    def excludes_in_a_row(self) -> int:
        return len(self.decisions) - 1 - int(np.max(np.flatnonzero(self.decisions), initial=-1))

    @property
    def p_text(self) -> str:
        """With as many decimals as it takes to show on which side of `ALPHA` it lies."""
        decimals = next((n for n in range(3, 8) if round(self.p_value, n) != ALPHA), 3)
        return "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.{decimals}f}"

    def verdict(self) -> str:
        if not self.n_unread:
            return "You can stop: every record is decided."
        if self.may_stop:
            return f"You can stop: a recall under {RECALL:.0%} is rejected ({self.p_text})."
        if self.n_unclear:
            return f"Do not stop yet: first mend {counted(self.n_unclear, 'unclear decision')} in the file."
        if not self.excludes_needed:
            return f"Do not stop yet: first decide {counted(self.n_passed_over, 'skipped, added or disputed record')}."
        return f"Do not stop yet ({self.p_text}): it takes {counted(self.excludes_needed, 'more exclude')} in a row."
