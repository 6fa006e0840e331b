"""How often skip rules are found where there are none, and where one was planted."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from scripts.gap_tables import KINDS, NAMES, complete, generator, make_gaps
from ssac.encoding.frames import read_matrix
from ssac.missing.skip_search import find_skips

SIZES = (30, 100, 500, 2000)
# The made-up tables have a sex, an age and a measurement first. These give the chance of a gap in the fourth column.
UNDETERMINED = {
    "log odds rise by 3 for a standard deviation": lambda X: expit(3 * X[:, 2] - 1.5),
    "80% of one level, 10% of the other": lambda X: 0.1 + 0.7 * X[:, 0],
    "95% of one level, 10% of the other": lambda X: 0.1 + 0.85 * X[:, 0],
}
PLANTED = {
    "a level, and 10% of the rest": lambda X: np.where(X[:, 0], 1, 0.1),
    "a level with 1% stray answers, and 10% of the rest": lambda X: np.where(X[:, 0], 0.99, 0.1),
    "age under 20, and 10% of the rest": lambda X: np.where(X[:, 1] < 20, 1, 0.1),
}


def _made_up(shape: tuple[int, int], chance: Callable, rng: np.random.Generator) -> np.ndarray:
    X = rng.normal(size=shape)
    X[:, 0], X[:, 1] = rng.integers(2, size=len(X)), rng.integers(80, size=len(X))
    X[rng.random(len(X)) < chance(X), 3] = np.nan
    X[:, 4:][rng.random(X[:, 4:].shape) < 0.2] = np.nan
    return X


def _outcome(table: pd.DataFrame | np.ndarray) -> tuple[bool, float]:
    """Whether there is a rule, and the share of the gaps that stay."""
    columns, X = read_matrix(table)
    skips = find_skips(X, columns.n_levels)
    return bool(skips.rules), skips.cells(X).sum() / max(1, np.isnan(X).sum())


def _trials(repeats: int) -> Iterator[tuple]:
    for name in NAMES:
        whole = complete(name)
        for size in sorted({min(size, len(whole)) for size in SIZES}):
            for kind in KINDS:
                for repeat in range(repeats):
                    rng = generator("rules", name, size, kind, repeat)
                    part = whole.sample(size, random_state=rng)
                    rows = next(limit for limit in SIZES if size <= limit)
                    yield "none", f"real tables, {kind}", rows, *_outcome(part.mask(make_gaps(part, kind, rng)))
    wide = {"2,000 columns, 20% at random": lambda X: 0.2}
    for truth, designs, width in ("none", wide, 2000), ("none", UNDETERMINED, 10), ("planted", PLANTED, 10):
        for design, chance in designs.items():
            for size in SIZES[: 2 if width > 10 else None]:
                make = partial(_made_up, (size, width), chance, generator("rules", design, size))
                for _ in range(repeats * (5 if width > 10 else 30)):
                    yield truth, design, size, *_outcome(make())


def measure(repeats: int) -> pd.DataFrame:
    trials = pd.DataFrame(_trials(repeats), columns=["rule", "gaps", "rows", "found", "blank"])
    groups = trials.groupby(["rule", "gaps", "rows"], sort=False)
    return groups.agg(tables=("found", "size"), found=("found", "mean"), blank=("blank", "mean")).reset_index()
