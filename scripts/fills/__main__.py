"""Measures single fills: their error beside an earlier release's, the error that they expect, and skip rules."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from scripts.fills import fill, rules
from scripts.gap_tables import KINDS, NAMES, complete, generator, make_gaps

PAGE = """# Single fills

`make fills` writes this folder. The earlier release is the last one that hid each cell alone.

## Error and expected error

In each table's complete rows, a column loses a fifth of its cells, {repeats} times for each kind of gap: at random;
with log odds that rise by 1.5 for a standard deviation of a related whole column; or in blocks of up to four related
columns. NHANES keeps 23 columns that are put to every adult. Both releases get the same gaps. The settings were chosen
on most of these tables, with other gaps.

- `error` is the mean absolute error in standard deviations, or the share wrong, averaged over the columns.
- `expected` is the same mean of `expected_error_`, over `error`.
- `within` is the share of columns whose expected error lies within a quarter of the real one, in a single run.
- `noise_allows` is that share for an estimate that is exact, since the real error is itself a mean of few cells. It
  comes from resampling each column's errors. It allows nothing for the noise of the known cells, which is as large.

{means}

{tables}

## Skip rules

The share of tables in which any rule is found, by their number of rows. Where there is none, that is a false alarm.
rules.csv also has the number of tables, and the share of all gaps that stay blank. The made-up tables have ten columns.
A small level that is 95% blank is often wholly blank, and then no test can tell it from a rule.

{rules}
"""


def _earlier(tables: list[pd.DataFrame], release: Path) -> list:
    """Kept beside that release, so that it runs once for the same gaps."""
    given, filled = (release / f"{joblib.hash([table.to_csv() for table in tables])}.{end}" for end in ("in", "out"))
    if not filled.exists():
        pd.to_pickle(tables, given)
        subprocess.run(
            [sys.executable, fill.__file__, given, filled], env=os.environ | {"PYTHONPATH": release}, check=True
        )
    return pd.read_pickle(filled)


def _scores(whole: pd.DataFrame, hidden: np.ndarray, filled: pd.DataFrame, expected: np.ndarray) -> Iterator[tuple]:
    rng = np.random.default_rng(0)
    for j in np.flatnonzero(hidden.any(axis=0)):
        truth, fills = whole.iloc[hidden[:, j], j], filled.iloc[hidden[:, j], j]
        scale = 1 if truth.dtype == "category" else whole.iloc[:, j].std()
        errors = (truth != fills if truth.dtype == "category" else abs(truth - fills)).to_numpy(float) / scale
        again, real = rng.choice(errors, (100, len(errors))).mean(axis=1), errors.mean()
        yield (
            real,
            expected[j] / scale,
            abs(expected[j] / scale - real) <= real / 4,
            (abs(real - again) <= again / 4).mean(),
        )


def measure(repeats: int, release: Path) -> pd.DataFrame:
    rows = []
    for name in NAMES:
        whole, runs = complete(name), list(product(KINDS, range(repeats)))
        marks = [make_gaps(whole, kind, generator(name, kind, repeat)) for kind, repeat in runs]
        tables = [whole.mask(hidden) for hidden in marks]
        for version, results in ("now", map(fill.fill, tables)), ("earlier", _earlier(tables, release)):
            for (kind, _), hidden, result in zip(runs, marks, results, strict=True):
                rows += [(name, kind, version, *scores) for scores in _scores(whole, hidden, *result)]
    cells = pd.DataFrame(rows, columns=["table", "gaps", "version", "error", "expected", "within", "noise_allows"])
    means = cells.groupby(["table", "gaps", "version"], sort=False).mean()
    means["expected"] /= means.error
    now, earlier = (means.xs(version, level="version") for version in ("now", "earlier"))
    scores = now.join(earlier.drop(columns="noise_allows").add_prefix("earlier_"))
    return scores.assign(error_ratio=now.error / earlier.error).reset_index()


def _markdown(frame: pd.DataFrame) -> str:
    cells = frame.map(lambda value: "" if pd.isna(value) else f"{value:.3f}" if isinstance(value, float) else value)
    lines = [frame.columns, ["---"] * frame.shape[1], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, required=True, help="A folder that holds the earlier release.")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    found, scores = rules.measure(options.repeats), measure(options.repeats, options.earlier.resolve())
    found.round(4).to_csv(options.out / "rules.csv", index=False)
    scores.round(4).to_csv(options.out / "errors.csv", index=False)
    page = PAGE.format(
        repeats=options.repeats,
        means=_markdown(scores.drop(columns="table").groupby("gaps", sort=False).mean().reset_index()),
        tables=_markdown(scores),
        rules=_markdown(found.pivot_table("found", ["rule", "gaps"], "rows", sort=False).reset_index()),
    )
    (options.out / "README.md").write_text(page)


if __name__ == "__main__":
    main()
