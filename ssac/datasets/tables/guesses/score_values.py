"""Whether a table's scores can be ranked as they stand, and which way."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Bools
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.table import Table

_WITH_SPREAD = r"^\s*(-?[\d.,]+(?:[eE][+-]?\d+)?%?)\s*(?:\(?(?:±|\+/?-|\$?\\pm\$?)\s*[\d.,]\S*|\([\d.,]+%?\))\s*$"
_LOWER_IS_BETTER = re.compile(
    r"(?i)(?<![a-z])(?:r?msl?e|nrmse|s?mape|mae|err(?:ors?)?|(?:log)?loss|(?:run)?times?(?!.?series)|seconds|latency"
    r"|duration|memory|cost|regret|brier|perplexity|distances?|deviance|nll|wer|[ab]ic)(?![a-z])"
)
_FAILURES = (-99999, -9999, -999, -99, -9, -1, 999, 9999, 99999)


def without_spreads(table: Table) -> Table:
    """With 0.85 for each cell such as `0.85 ± 0.02` or `0.85 (0.02)`."""
    columns, example = list(table.columns), None
    for j, column in enumerate(columns):
        if column.is_text and len(found := column.cells.filter(pc.match_substring_regex(column.cells, _WITH_SPREAD))):
            columns[j] = replace(column, cells=pc.replace_substring_regex(column.cells, _WITH_SPREAD, r"\1"))
            example = example or found[0].as_py()
    if example is None:
        return table
    guess = Guess(f"in a cell such as {example!r}, the first number is the score", "write the scores alone")
    return replace(table, columns=columns).assuming(guess)


def refuse_doubtful_scores(table: Table, frame: pd.DataFrame) -> None:
    """Asks about a code for a failed run, and about percentages among fractions."""
    values = frame.to_numpy(float)
    is_code = np.isin(values, _FAILURES)
    others = values[~is_code & ~np.isnan(values)]
    if not len(others):
        return
    is_far = (values > 9 * np.abs(others).max()) | (values < -9 * np.abs(others).max())
    if (failed := is_code & (is_far | ((values < 0) & (others.min() >= 0)))).any():
        raise SsacError(
            f"{table.path}: {_first(frame, failed)}, unlike the other scores. If that marks a failed run, leave out "
            "its data set or method; if it is a score, add --as-is."
        )
    if others.min() >= 0 and others.max() <= 100:
        fraction = frame.where(values <= 1).median(axis=1).to_numpy(float)[:, None]
        in_percent = (values > 1) & (values > 30 * fraction) & (values < 300 * fraction)
        if in_percent.sum() > np.count_nonzero(values > 1) / 2:
            raise SsacError(
                f"{table.path}: {_first(frame, in_percent)}, which looks like a percentage among fractions. "
                "Put all scores on one scale; if they are, add --as-is."
            )


def _first(frame: pd.DataFrame, cells: Bools) -> str:
    row, column = np.argwhere(cells)[0]
    return f"{frame.columns[column]!r} has {frame.iloc[row, column]:g} on {frame.index[row]!r}"


def assume_higher_is_better(table: Table, names: Iterable[str]) -> Guess:
    """Asks instead if the scores, or their file, bear a name such as rmse. scikit-learn negates those as `neg_`."""
    for name in (*names, table.path.stem):
        if _LOWER_IS_BETTER.search(name) and not re.search(r"(?i)(?<![a-z])neg", name):
            raise SsacError(
                f"{table.path}: the name {name!r} suggests that lower scores are better. "
                "Add --lower-is-better, or --higher-is-better."
            )
    return Guess("higher scores are better", "--lower-is-better")
