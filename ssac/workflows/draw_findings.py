"""What a paper must report of multiple imputations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.draws import TableDraws
from ssac.missing.draws.design import MOST_INDICATED, MOST_LEVELS
from ssac.reports.grid import Grid
from ssac.reports.summary import Picture, Summary
from ssac.workflows.fill_findings import describe_empty, describe_skips
from ssac.workflows.fillable import FillableTable, Fills
from ssac.workflows.long_form import LongForm
from ssac.workflows.r_code import mids_code

_FEW_KNOWN = 10  # With no more known cells, a column's draws repeat a handful of values.
_FEW_PER_LEVEL = 3  # With fewer known cells, a level's effect is largely noise, which the bootstrap understates.
_NOTABLE_SHARE = 0.05  # Of a column's gaps.


@dataclass
class _DrawnGaps:
    """A column's `rows` that any draw fills. Where a filter is drawn too, some draws skip a gap that others fill."""

    rows: Ints
    n_always: int
    per_draw: float

    @classmethod
    def of(cls, parts: list[Ints], n_draws: int) -> Self:
        rows, counts = np.unique(np.concatenate(parts), return_counts=True)
        return cls(rows, int((counts == n_draws).sum()), float(counts.sum() / n_draws))


def describe_draws(summary: Summary, form: LongForm, imputer: ClusterImputer, draws: list[Fills], seed: int) -> None:
    data, record, names = form.data, imputer.draws_, form.data.table.names
    parts = {j: [draw[j][0] for draw in draws if j in draw] for j in sorted(data.gaps)}
    drawn = {j: _DrawnGaps.of(rows, len(draws)) for j, rows in parts.items() if rows}
    summary.findings += [*_counts(data, drawn, len(draws)), *data.notes]
    summary.facts |= {"rows": data.table.n_rows, "draws": record.n_draws, "iterations": record.n_iter, "seed": seed}
    summary.facts["filled"] = {names[j]: round(gaps.per_draw) for j, gaps in drawn.items()}
    describe_empty(summary, data)
    if data.table.skipped and not all(data.table.skipped.values()):
        summary.findings.append("The rows that are no data, such as totals and notes, are left out of the long form.")
    # A gap that a declared code settles is filled before the chains run.
    if modelled := {j: gaps for j, gaps in drawn.items() if data.places[j] in record.columns}:
        summary.findings += [
            f"Method: chained equations, {counted(record.n_iter, 'iteration')} for each draw, seed {seed}. Ridge "
            "regression on a Bayesian bootstrap, with predictive mean matching. It assumes that the columns used "
            "explain which cells are missing (missing at random), and it has no interactions.",
            _convergence(data, record, modelled),
        ]
        known = {j: record.columns[data.places[j]].n_known for j in modelled}
        if scant := [names[j] for j, n in known.items() if n <= _FEW_KNOWN and n < drawn[j].per_draw]:
            summary.findings.append(
                f"Known in {_FEW_KNOWN} rows or fewer, which is too few for a sound interval: {some(scant)}"
            )
        summary.findings += _level_limits(data, record, modelled)
        summary.tables.append(_grid(data, record, modelled))
        summary.add_pictures(lambda: _pictures(data, imputer, modelled))
    describe_skips(summary, data, imputer, {j: (gaps.rows, None) for j, gaps in drawn.items()})
    summary.notices += _undrawn(data, imputer, drawn)
    summary.findings += [
        f"In the output, .imp is 0 for the table as it was and 1 to {record.n_draws} for the draws, and .id numbers "
        f"the rows. {form.describe_gaps()} Analyse each draw by itself, and pool the results.",
        f"In R: {mids_code(form)}; summary(mice::pool(with(imp, lm(y ~ x))))",
        "In Python: fit your model to each .imp above 0, and call ssac.stats.pool(estimates, variances, df).",
    ]


def _counts(data: FillableTable, drawn: Mapping[int, _DrawnGaps], n_draws: int) -> list[str]:
    always = [gaps.n_always for gaps in drawn.values() if gaps.n_always]
    found = [f"Drew {n_draws:,} values for each of {counted(sum(always), 'gap')} in {counted(len(always), 'column')}."]
    if routed := {j: gaps for j, gaps in drawn.items() if gaps.n_always < len(gaps.rows)}:
        n_gaps = sum(len(gaps.rows) - gaps.n_always for gaps in routed.values())
        per_draw = sum(gaps.per_draw - gaps.n_always for gaps in routed.values())
        found.append(
            f"{counted(n_gaps, 'other gap')}, in {some([data.table.names[j] for j in routed])}, got a value only in "
            f"the draws whose drawn answers lead to that question: {per_draw:,.0f} in a draw, on average."
        )
    n_rows = len(np.unique(np.concatenate([[], *(gaps.rows for gaps in drawn.values())])))
    return [" ".join([*found, f"The drawn gaps lie in {n_rows:,} of {counted(data.table.n_rows, 'row')}."])]


def _undrawn(data: FillableTable, imputer: ClusterImputer, drawn: Mapping[int, _DrawnGaps]) -> list[str]:
    """Dropout beside a column such as "completed" looks just like a skipped question."""
    left = {j for j, rows in data.gaps.items() if len(rows) > (len(drawn[j].rows) if j in drawn else 0)}
    if not (rules := [rule for rule in imputer.skips_.rules if data.js[rule.column] in left]):
        return []
    columns, filters = (
        some([data.table.names[data.js[place]] for place in sorted(places)])
        for places in ({rule.column for rule in rules}, {rule.filter for rule in rules})
    )
    return [
        f"Gaps in {columns} got no draws where they follow from {filters}, as a skipped question's do. An analysis "
        "will leave those rows out. That is right for a question that did not apply, but biased for values that were "
        "lost, as by dropout. If a column only records who dropped out or answered, name it with --ignore and run "
        "again. For any other column, --fill-skipped draws these gaps too."
    ]


def _level_limits(data: FillableTable, record: TableDraws, drawn: Mapping[int, _DrawnGaps]) -> list[str]:
    """Where a nominal column has more levels than the known rows can carry."""
    names, unseen, scarce, unused = data.table.names, [], [], []
    codes = {k: pd.factorize(data.column(k))[0] for k in data.js if data.roles.kinds[k] == "nominal"}
    sizes = {k: int(column.max()) + 1 for k, column in codes.items()}
    for j, gaps in drawn.items():
        is_known, used = ~pd.isna(data.column(j)), {data.js[k] for k in record.columns[data.places[j]].predictors}
        for k in sorted(codes.keys() - {j}):
            pair = f"{names[j]} by {names[k]}"
            if k not in used:
                unused += [pair] * (sizes[k] > MOST_INDICATED)
                continue
            at_gaps = codes[k][gaps.rows]
            n_known = np.bincount(codes[k][is_known] + 1, minlength=sizes[k] + 1)[at_gaps[at_gaps >= 0] + 1]
            if (n_unseen := np.count_nonzero(n_known == 0)) > _NOTABLE_SHARE * len(at_gaps):
                unseen.append(f"{pair} ({counted(n_unseen, 'gap')})")
            if np.count_nonzero((n_known > 0) & (n_known < _FEW_PER_LEVEL)) > len(at_gaps) / 3:
                scarce.append(pair)
    limits = {
        "Some gaps lie at levels with no known value, so their draws assume that these are like other levels": unseen,
        f"Many gaps lie at levels with under {_FEW_PER_LEVEL} known values, so the draws make a level's rows too "
        "alike, and intervals are somewhat too narrow": scarce,
        "A column with many levels was left out of a model, so the draws flatten differences between them": unused,
        f"Past {MOST_LEVELS} levels, the rarer ones are drawn from groups of similar levels, so differences within a "
        "group shrink": [names[j] for j in drawn if sizes.get(j, 0) > MOST_LEVELS],
    }
    return [f"{limit}: {some(cases)}" for limit, cases in limits.items() if cases]


def _convergence(data: FillableTable, record: TableDraws, drawn: Mapping[int, _DrawnGaps]) -> str:
    if record.is_monotone:
        return "Convergence: no column is drawn from one that is drawn after it, so one iteration is exact."
    if record.n_iter == 1:
        return "Convergence: one iteration cannot show it."
    drifting = [data.table.names[j] for place in record.drifting() if (j := data.js[place]) in drawn]
    verdict = (
        f"the means of the drawn cells were still moving in {some(drifting)}. "
        f"Run again with --iterations {4 * record.n_iter}."
        if drifting
        else "in the later iterations, no column's mean of drawn cells moved beyond chance."
    )
    return (
        f"Convergence: {verdict} A column's drift is how far that mean moved in the second half of the iterations, "
        f"in standard errors. Chance gives up to {record.drift_limit:.1f} here."
    )


def _grid(data: FillableTable, record: TableDraws, drawn: Mapping[int, _DrawnGaps]) -> Grid:
    has_drift = record.n_iter > 1
    header = ["column", "kind", "known", "drawn", "share", "predictors", *["drift"] * has_drift]
    grid = Grid("Drawn, in an average draw", header, labels=2)
    for j, gaps in drawn.items():
        column, count = record.columns[data.places[j]], gaps.per_draw
        figures = f"{column.n_known:,}", f"{count:,.0f}", f"{count / (count + column.n_known):.0%}"
        predictors, drift = f"{len(column.predictors):,} of {len(data.js) - 1:,}", [f"{column.drift:.1f}"] * has_drift
        grid.rows.append([data.table.names[j], data.roles.kinds[j], *figures, predictors, *drift])
    return grid


def _pictures(data: FillableTable, imputer: ClusterImputer, drawn: Mapping[int, _DrawnGaps]) -> list[Picture]:
    from ssac.reports.draws import MOST_PANELS, DrawnColumn, draw_pictures

    columns = []
    for j in sorted(sorted(drawn, key=lambda j: -drawn[j].per_draw)[:MOST_PANELS]):
        column, levels = imputer.draws_.columns[data.places[j]], imputer.columns_.levels.get(data.places[j], [])
        known = np.asarray(pd.Series(data.column(j)).dropna())
        known = pd.Index(levels).get_indexer(known) if levels else known
        values = column.values[:, np.isin(column.rows, drawn[j].rows)]
        columns.append(DrawnColumn(data.table.names[j], list(map(str, levels)), known, values, column.means))
    return draw_pictures(columns, len(drawn))
