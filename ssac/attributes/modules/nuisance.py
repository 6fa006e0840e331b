"""Takes each kind of background off in turn: response style, then batches or a single factor."""

from typing import NamedTuple

from ssac.attributes.modules.background import find_background
from ssac.attributes.modules.batches import Batches, find_batches
from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.factors import Factor, without
from ssac.attributes.modules.style import find_style
from ssac.core.types import Floats

_FIRST = slice(2000)  # Enough columns to estimate them.


class Findings(NamedTuple):
    """What was taken off: a response `style`, a `single` factor such as library size, and `n_batches` groups of rows.

    `n_doubtful` counts groups of rows that look like batches, but were left in.
    """

    style: bool = False
    single: bool = False
    n_batches: int = 0
    n_doubtful: int = 0


def without_nuisance(
    columns: UnitColumns, raw: Floats, log_spreads: Floats | None
) -> tuple[UnitColumns, list[Factor], Findings]:
    """Counts and shares come with `log_spreads`, the standard deviations of their logs."""
    style: list[Factor] = []
    single: list[Factor] = []
    batches = Batches(0, [])
    if log_spreads is None:
        style = find_style(columns.take(_FIRST), raw[:, _FIRST])
        columns = without(columns, style)
        batches = find_batches(columns.take(_FIRST), after_single=False)
    if not batches.factors:
        single = find_background(columns.take(_FIRST), raw[:, _FIRST], log_spreads)
        columns = without(columns, single)
        if single or log_spreads is not None:  # Library size would have hidden them.
            batches = find_batches(columns.take(_FIRST), bool(single))
    counts = (batches.n_groups, 0) if batches.factors else (0, batches.n_groups)
    findings = Findings(bool(style), bool(single), *counts)
    return without(columns, batches.factors), style + single + batches.factors, findings
