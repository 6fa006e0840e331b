"""Says which gaps were filled and how well, and which were left blank and why."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from ssac.core.types import Floats
from ssac.core.wording import counted, some
from ssac.missing.cluster_imputer import ENOUGH_KNOWN, ClusterImputer
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.fillable import FillableTable, Fills

_RULE_WIDTH = 60  # A longer rule goes on in the next row, since a terminal would cut it.
_PLAIN_SHARE = 0.98  # Of the error of the median or mode.


def describe_counts(summary: Summary, data: FillableTable, fills: Fills) -> None:
    """The gaps that were filled, and the columns with nothing to go by."""
    table, counts = data.table, {data.table.names[j]: len(rows) for j, (rows, _) in fills.items()}
    summary.findings += [
        f"Filled {counted(sum(counts.values()), 'gap')} in {counted(len(fills), 'column')}.",
        *data.notes,
    ]
    summary.facts |= {"rows": table.n_rows, "filled": counts}
    describe_empty(summary, data)


def describe_empty(summary: Summary, data: FillableTable) -> None:
    if empty := [j for j, reason in data.roles.reasons.items() if reason == "empty"] + data.empty:
        summary.findings.append(f"Left blank, with no value to go by: {some([data.table.names[j] for j in empty])}")


def describe_fills(
    summary: Summary,
    data: FillableTable,
    imputer: ClusterImputer,
    fills: Fills,
    names: Sequence[str],
    later: tuple[Floats, Floats] | None = None,
) -> None:
    """`names` are those of the imputer's columns. `later` has the errors that were measured on a later file."""
    table, kinds = data.table, data.roles.kinds
    describe_counts(summary, data, fills)
    describe_skips(summary, data, imputer, fills, names)
    if not fills:
        return
    errors = np.array([imputer.expected_error_, imputer.baseline_error_])
    errors = errors if later is None else np.where(np.isnan(later), errors, later)
    is_plain = errors[0] >= _PLAIN_SHARE * errors[1]
    if plain := [table.names[j] for j in sorted(fills) if is_plain[data.places[j]]]:
        summary.findings.append(
            f"Filled hardly better than by the median or mode, since little predicts them: {some(plain)}"
        )
    js = sorted(fills)
    n_known = np.count_nonzero(~np.isnan(imputer.stored_columns([data.places[j] for j in js])), axis=0)
    if scant := [table.names[j] for j, n in zip(js, n_known, strict=True) if n < min(ENOUGH_KNOWN, len(fills[j][0]))]:
        summary.findings.append(
            f"Mostly blank, and known in under {ENOUGH_KNOWN} rows, so the fills and their error are rough: "
            f"{some(scant)}. To predict a column of labels, use ssac label."
        )
    summary.findings.append("The error is that on known cells, hidden as the real gaps are, in the column's own unit.")
    if later is not None and (earlier := [table.names[j] for j in js if np.isnan(later[0][data.places[j]])]):
        summary.findings.append(
            f"This file has too few new known cells to measure the error of {some(earlier)}. The first file's is "
            "shown, which is too low if more of the related columns are missing here."
        )
    summary.findings.append(
        "Each fill is a best guess, which suits prediction. For inference (standard errors, intervals, tests, "
        "or a skewed column's mean), use ssac impute --draws 20."
    )
    grid = Grid("Filled", ["column", "kind", "filled", "expected error", "with the median or mode"], labels=2)
    # A terminal shows only the first rows. In a later file, columns that had no gaps before are the news.
    for j in sorted(fills, key=lambda j: (imputer.n_filled_[data.places[j]] > 0, j)):
        figures = (_error(error, kinds[j]) for error in errors[:, data.places[j]])
        grid.rows.append([table.names[j], kinds[j], f"{len(fills[j][0]):,}", *figures])
    summary.tables.append(grid)


def describe_skips(
    summary: Summary, data: FillableTable, imputer: ClusterImputer, fills: Fills, names: Sequence[str] = ()
) -> None:
    """The gaps that a rule left blank: those of `data` that got no fill."""
    rules = imputer.skips_.describe(names or [data.table.names[j] for j in data.js], imputer.columns_.levels)
    left = {j: len(rows) - len(fills[j][0] if j in fills else ()) for j, rows in sorted(data.gaps.items())}
    if left := {j: count for j, count in left.items() if count and data.places[j] in rules}:
        summary.findings.append(
            f"Left {counted(sum(left.values()), 'gap')} in {counted(len(left), 'column')} blank, since another column "
            "explains them, as with a question that was not put. ssac impute --fill-skipped fills them too."
        )
    # The table also counts the cells that keep a code such as "not applicable".
    coded = {j: len(rows) for j, rows in data.coded.items() if data.places[j] in rules}
    if n_coded := sum(coded.values()):
        summary.findings.append(f"A code such as not applicable stays in {counted(n_coded, 'skipped cell')}.")
    left |= {j: left.get(j, 0) + count for j, count in coded.items()}
    if not (left := {j: left[j] for j in sorted(left) if left[j]}):
        return
    grid = Grid("Left blank", ["column", "where", "blank"], labels=2)
    for j, count in left.items():
        first, *more = textwrap.wrap(rules[data.places[j]], _RULE_WIDTH, break_on_hyphens=False)
        grid.rows += [[data.table.names[j], first, f"{count:,}"], *(["", line, ""] for line in more)]
    summary.tables.append(grid)
    summary.facts["skipped"] = {
        data.table.names[j]: {"rule": rules[data.places[j]], "blank": n} for j, n in left.items()
    }
    if strays := _strays(imputer, {data.places[j]: data.table.names[j] for j in left}):
        summary.findings.append(f"Stray answers, which go against these rules and stay as they are: {strays}")


def _strays(imputer: ClusterImputer, names: Mapping[int, str]) -> str:
    counts = {
        name: sum(rule.n_strays for rule in imputer.skips_.rules if rule.column == k) for k, name in names.items()
    }
    return some([f"{count:,} in {name}" for name, count in counts.items() if count]) if any(counts.values()) else ""


def _error(error: float, kind: str) -> str:
    if np.isnan(error):
        return "unknown"
    return f"{error:.0%} wrong" if kind == "nominal" else f"{error:,.0f}" if error >= 100 else f"{error:.3g}"
