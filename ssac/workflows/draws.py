"""`ssac impute --draws`: several completed tables for inference."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables.guesses import option
from ssac.datasets.tables.guesses.gaps import gap_option
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.draws import N_ITER
from ssac.missing.imputer import EmptyColumnWarning
from ssac.workflows.draw_findings import describe_draws
from ssac.workflows.fillable import FillableTable
from ssac.workflows.findings import start_summary
from ssac.workflows.impute import Imputed
from ssac.workflows.long_form import LongForm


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
    _refuse_unnamed_codes(data)
    form = LongForm.of(data, n, out)
    step(f"Drawing {counted(n, 'table')} of {counted(data.table.n_rows, 'row')}")
    imputer = ClusterImputer(fill_skipped=fill_skipped)
    with warnings.catch_warnings(action="ignore", category=EmptyColumnWarning):
        tables = imputer.draw(data.X, n, n_iter=n_iter or N_ITER, random_state=seed)
    draws = [data.fills(tables.pop(0)) for _ in range(n)]
    long, fills = form.stack(draws)
    summary = start_summary(data.roles)
    describe_draws(summary, form, imputer, draws, seed)
    return Imputed(long, summary, fills)


def _refuse_unnamed_codes(data: FillableTable) -> None:
    """A likely code such as -99 is not learnt from, but an analysis of the long form would take it for a value."""
    if sparse.issparse(data.X):  # It is not searched for codes.
        return
    columns = defaultdict[int, list[str]](list)
    for j, values, _ in data.table.dense().parsed(data.roles.of_kind("numeric")):
        for code in np.unique(values[np.isnan(data.column(j)) & np.isfinite(values)]):
            columns[int(code)].append(data.table.names[j])
    if columns:
        found = some([f"{code} in {some(names)}" for code, names in columns.items()])
        as_gaps = " ".join(gap_option(names, code) for code, names in columns.items())
        as_values = option("--numeric", list(dict.fromkeys(name for names in columns.values() for name in names)))
        raise SsacError(
            f"{data.table.path}: {found} may be a code for no answer, which would spoil every analysis of the draws. "
            f"If it is, add {as_gaps}. If it is a value, add {as_values}."
        )
