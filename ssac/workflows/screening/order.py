"""The column `decision_order`. Whatever is in doubt is settled so that the stop comes later."""

import numpy as np

from ssac.core.types import Bools, Floats, Ints

NOT_IN_ORDER, PASSED_OVER = 0, -1
"""For a decision that was not made in the suggested order, and for an undecided row that the test does not cover."""
_FEW_SKIPS, _SKIP_RATE = 5, 0.1  # Past this many gaps, the user was picking rows rather than reading down the list.


def extend_order(earlier: Floats, label_next: Floats, is_decided: Bools, is_sought: Bools) -> Floats:
    """Numbers the decisions that were typed since the earlier run. NaN is for a row that is still to come.

    The stopping test trusts a long run of excludes, which only means something if the rows were read best first.
    So an exclude that was picked from further down does not count, and such an include counts as the latest decision.
    Nor does an exclude count that held back the stop: it led the list for that reason, however unlikely it was.
    """
    order = np.where(np.where(is_decided, earlier >= NOT_IN_ORDER, earlier == PASSED_OVER), earlier, np.nan)
    is_new, has_begun = is_decided & np.isnan(order), not np.isnan([earlier, label_next]).all()
    listed = np.flatnonzero(~np.isnan(label_next) & (is_new | (~is_decided & np.isnan(order))))
    listed = listed[np.argsort(label_next[listed], kind="stable")]
    n_read = np.cumsum(is_new[listed])
    is_reading = np.logical_and.accumulate(np.cumsum(~is_new[listed]) <= _FEW_SKIPS + _SKIP_RATE * n_read)
    reached = listed[: np.max(np.flatnonzero(is_reading & is_new[listed]), initial=-1) + 1]
    read = reached[(is_new & (is_sought | (earlier != PASSED_OVER)))[reached]]
    order[reached], order[is_new] = PASSED_OVER, NOT_IN_ORDER
    late = np.setdiff1d(np.flatnonzero(is_new & is_sought & has_begun), read)
    order[np.concatenate([read, late])] = next_number(order) + np.arange(len(read) + len(late))
    return order


def next_number(order: Floats) -> int:
    return int(np.fmax.reduce(order, initial=0)) + 1


def in_order(order: Floats, is_sought: Bools) -> Ints:
    """The rows that have a place in the order. Of two with one number, an include is the later."""
    rows = np.flatnonzero(order > NOT_IN_ORDER)
    return rows[np.lexsort((is_sought[rows], order[rows]))]
