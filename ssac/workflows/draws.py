"""`ssac impute --draws`: several completed tables for inference, and what a paper must report of them."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.draws import N_ITER, TableDraws
from ssac.missing.imputer import EmptyColumnWarning
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.fill_findings import describe_skips
from ssac.workflows.fillable import FillableTable, Fills
from ssac.workflows.findings import start_summary
from ssac.workflows.impute import Imputed
from ssac.workflows.long_form import LongForm

_FEW_KNOWN = 10  # With no more known cells, a column's draws repeat a handful of values.


def impute_draws(
    source: Source,
    columns: Sequence[str] = (),
    step: Callable[[str], None] = lambda name: None,
    *,
    out: Path,
    n: int,
    n_iter: int | None = None,
    seed: int = 0,
    fill_skipped: bool = False,
) -> Imputed:
    """The long form, to be written to `out`. Only `columns` are filled, if any are named."""
    step(f"Reading {source.path}")
    data = FillableTable.read(source, columns)
    form = LongForm.of(data, n, out)
    step(f"Drawing {counted(n, 'table')} of {counted(data.table.n_rows, 'row')}")
    imputer = ClusterImputer(fill_skipped=fill_skipped)
    with warnings.catch_warnings(action="ignore", category=EmptyColumnWarning):
        tables = imputer.draw(data.X, n, n_iter=n_iter or N_ITER, random_state=seed)
    draws = [data.fills(tables.pop(0)) for _ in range(n)]
    long, fills = form.stack(draws)
    summary = start_summary(data.roles)
    _describe(summary, form, imputer, draws, seed)
    return Imputed(long, summary, fills)


def _describe(summary: Summary, form: LongForm, imputer: ClusterImputer, draws: list[Fills], seed: int) -> None:
    data, record = form.data, imputer.draws_
    # A gap counts as drawn if any draw fills it: one whose filter is drawn too may be skipped in the others.
    rows = {j: [draw[j][0] for draw in draws if j in draw] for j in data.gaps}
    drawn: Fills = {j: (np.unique(np.concatenate(parts)), None) for j, parts in sorted(rows.items()) if parts}
    counts, names = {j: len(rows) for j, (rows, _) in drawn.items()}, data.table.names
    n_incomplete = len(np.unique(np.concatenate([[], *(rows for rows, _ in drawn.values())])))
    summary.findings += [
        f"Drew {record.n_draws:,} values for each of {counted(sum(counts.values()), 'gap')} in "
        f"{counted(len(counts), 'column')}. They lie in {n_incomplete:,} of {counted(data.table.n_rows, 'row')}.",
        *data.notes,
    ]
    summary.facts |= {"rows": data.table.n_rows, "draws": record.n_draws, "iterations": record.n_iter, "seed": seed}
    summary.facts["filled"] = {names[j]: count for j, count in counts.items()}
    empty = [j for j, reason in data.roles.reasons.items() if reason == "empty"]
    if empty := empty + [data.js[place] for place in imputer.empty_columns_]:
        summary.findings.append(f"Left blank, with no value to go by: {some([names[j] for j in empty])}")
    if data.table.skipped and not all(data.table.skipped.values()):
        summary.findings.append("The rows that are no data, such as totals and notes, are left out of the long form.")
    if counts:
        summary.findings += [
            f"Method: chained equations, {counted(record.n_iter, 'iteration')} for each draw, seed {seed}. Ridge "
            "regression on a Bayesian bootstrap, with predictive mean matching. It assumes that the columns used "
            "explain which cells are missing (missing at random), and it has no interactions.",
            *_cautions(data, record, counts),
        ]
        summary.tables.append(_grid(data, record, counts))
    describe_skips(summary, data, imputer, drawn)
    summary.findings += [
        f"In the output, .imp is 0 for the table as it was and 1 to {record.n_draws} for the draws, and .id numbers "
        f"the rows. A gap is written as {form.mark or 'a blank'}. Analyse each draw by itself, and pool the results.",
        f"In R: imp <- {form.r_code()}; summary(mice::pool(with(imp, lm(y ~ x))))",
        "In Python: fit your model to each .imp above 0, and call ssac.stats.pool(estimates, variances, df).",
    ]


def _cautions(data: FillableTable, record: TableDraws, counts: dict[int, int]) -> list[str]:
    names, found = data.table.names, []
    if drifting := [names[data.js[place]] for place in record.drifting() if data.js[place] in counts]:
        found.append(
            f"Convergence: the means of the drawn cells were still moving in {some(drifting)}. "
            f"Run again with --iterations {4 * record.n_iter}."
        )
    elif record.n_iter > 1:
        found.append("Convergence: in the later iterations, no column's mean of drawn cells moved beyond chance.")
    else:
        found.append("Convergence: one iteration cannot show it.")
    if scant := [
        names[j]
        for j in counts
        if (known := record.columns[data.places[j]].n_known) <= _FEW_KNOWN and known < counts[j]
    ]:
        found.append(f"Known in {_FEW_KNOWN} rows or fewer, which is too few for a sound interval: {some(scant)}")
    return found


def _grid(data: FillableTable, record: TableDraws, counts: dict[int, int]) -> Grid:
    grid = Grid("Drawn", ["column", "kind", "known", "drawn", "share", "predictors", "drift"], labels=2)
    grid.note = (
        "Drift is how far the mean of the drawn cells moved in the second half of the iterations, in standard errors."
    )
    for j, count in counts.items():
        column = record.columns[data.places[j]]
        figures = f"{column.n_known:,}", f"{count:,}", f"{count / (count + column.n_known):.0%}"
        drift = "unknown" if np.isnan(column.drift) else f"{column.drift:.1f}"
        predictors = f"{len(column.predictors):,} of {len(data.js) - 1:,}"
        grid.rows.append([data.table.names[j], data.roles.kinds[j], *figures, predictors, drift])
    return grid
