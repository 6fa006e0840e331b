"""Draws the gaps of a table."""

from itertools import groupby

import numpy as np
from sklearn.utils import check_random_state, gen_even_slices

from ssac.core.errors import SsacError
from ssac.core.matrices import dense, has_gaps
from ssac.core.parameters import whole
from ssac.core.threads import in_parts, single_threaded_blas
from ssac.core.types import Ints, Matrix, Seed
from ssac.missing.draws.chains import Chains
from ssac.missing.draws.design import RegressionDesign
from ssac.missing.draws.plan import ChainStep, plan
from ssac.missing.draws.record import ColumnDraws, TableDraws
from ssac.missing.skips import SkipPatterns

N_ITER = 6
MAX_CELLS = 200_000_000  # The table is worked on as a dense one.
_CELLS_AT_ONCE = 1 << 19  # Small chains run side by side, while they fit in the processor's cache.


def draw_tables(
    X: Matrix, n_levels: Ints, skips: SkipPatterns, n: int, n_iter: int = N_ITER, random_state: Seed = None
) -> TableDraws:
    """`n` draws for the gaps of an encoded table, each after `n_iter` iterations of chained equations."""
    for name, value in ("n", n), ("n_iter", n_iter):
        if not whole(1).accepts(value):
            raise SsacError(f"{name} must be {whole(1).description}, not {value!r}.")
    seeds = np.random.SeedSequence(check_random_state(random_state).randint(2**31, size=4))
    if not has_gaps(X):
        return TableDraws(n, n_iter)
    if X.shape[0] * X.shape[1] > MAX_CELLS:
        raise SsacError(
            f"Draws are made for up to {MAX_CELLS:,} cells, not {X.shape[0]:,} rows of {X.shape[1]:,} columns. "
            "Leave out columns that the analysis does not need."
        )
    X = np.asfortranarray(dense(X))
    skipped, is_gap = skips.cells(X), np.isnan(X)
    is_open = is_gap & ~skipped & ~is_gap.all(axis=0)
    gaps: dict[int, Ints] = {j: np.flatnonzero(is_open[:, j]) for j in np.flatnonzero(is_open.any(axis=0)).tolist()}
    if not gaps:
        return TableDraws(n, n_iter)
    draws_filters = any(rule.filter in gaps for rule in skips.rules)
    with single_threaded_blas():
        design = RegressionDesign.of(X, n_levels, skipped, sorted({rule.column for rule in skips.rules}))
        steps = plan(X, n_levels, is_open, design, skips)
        is_monotone = not draws_filters and all(len(step.first_predictors) == len(step.predictors) for step in steps)
        n_iter = 1 if is_monotone else n_iter
        draws = TableDraws(n, n_iter, _records(design, steps, gaps, n, n_iter), is_monotone)
        batches = list(gen_even_slices(n, -(-n // max(1, _CELLS_AT_ONCE // design.Z.size))))
        generators = [np.random.default_rng(seed) for seed in seeds.spawn(len(batches))]

        def work(part: slice) -> None:
            for some, rng in zip(batches[part], generators[part], strict=True):
                chains = Chains(X, design, skips, gaps, some.stop - some.start, rng)
                for done in range(n_iter):
                    chains.run_round(steps, is_first=not done)
                    for j, column in draws.columns.items():
                        column.means[done, some] = chains.mean(j)
                for j, column in draws.columns.items():
                    column.values[some] = X[:, j][chains.donors[j]]

        in_parts(work, len(batches), n * design.Z.size)
    if draws_filters:
        for draw in range(n):
            skipped = skips.cells(X, draws.completed(X, draw))
            for j, column in draws.columns.items():
                column.values[draw, skipped[column.rows, j]] = np.nan
    return draws


def _records(
    design: RegressionDesign, steps: list[ChainStep], gaps: dict[int, Ints], n: int, n_iter: int
) -> dict[int, ColumnDraws]:
    """With room for the values and means."""
    owners, records = design.owners, {}
    for j, group in groupby(steps, lambda step: step.column):
        own = list(group)
        features = np.concatenate([step.predictors for step in own])
        used, values = np.unique(owners[features[features < len(owners)]]), np.empty((n, len(gaps[j])))
        records[j] = ColumnDraws(gaps[j], values, len(own[0].known), used, np.empty((n_iter, n)))
    return records
