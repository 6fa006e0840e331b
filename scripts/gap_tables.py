"""The tables and the three kinds of gaps that the studies of single fills and of multiple imputation share."""

import os
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from ssac.datasets.catalogue import expand
from ssac.datasets.store import Store

KINDS = ("random", "dependent", "blocks")
# NHANES's questions to every adult, so that no skip pattern stands between a study and the truth.
_NHANES = """Gender Age Race1 Education MaritalStatus Poverty HomeRooms HomeOwn Work Weight Height BMI Pulse BPSysAve
BPDiaAve DirectChol TotChol Diabetes HealthGen DaysPhysHlthBad SleepHrsNight PhysActive Smoke100"""
_FILES = {
    "nhanes": ("nhanes.csv.gz", _NHANES.split()),
    "titanic": ("titanic.csv", ["Survived", "Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]),
    "penguins": ("penguins.csv", None),
}
UCI = tuple(expand(["thesis-uci"]))
NAMES = (*_FILES, *UCI)


def natural(name: str) -> pd.DataFrame:
    """A whole table with its own gaps. Text columns are categorical, and the others floats."""
    if name in _FILES:
        path = Path(os.environ["SSAC_DATA"], "tables", _FILES[name][0])
        frame = pd.read_csv(path, keep_default_na=False, na_values=["", "NA"], low_memory=False)
        frame = frame.drop(columns=["ID", "PassengerId", "Name", "Ticket", "Cabin"], errors="ignore")
    else:
        data = Store().load(name)
        frame = data.X if isinstance(data.X, pd.DataFrame) else pd.DataFrame(data.X, columns=data.feature_names)
    return frame.astype({column: float if kind.kind in "iuf" else "category" for column, kind in frame.dtypes.items()})


def complete(name: str, most_rows: int | None = None) -> pd.DataFrame:
    """The rows with no gap, or a fixed sample of them, without constant columns."""
    frame = natural(name)
    frame = frame[(name in _FILES and _FILES[name][1]) or frame.columns].dropna()
    if most_rows and len(frame) > most_rows:
        frame = frame.sample(most_rows, random_state=0)
    frame = frame.loc[:, frame.nunique() > 1].reset_index(drop=True)
    return frame.apply(lambda column: column.cat.remove_unused_categories() if column.dtype == "category" else column)


def generator(*names: object) -> np.random.Generator:
    """Seeded by names, such as a table's, a kind of gap and a repeat."""
    return np.random.default_rng(zlib.crc32(repr(names).encode()))


def make_gaps(frame: pd.DataFrame, kind: str, rng: np.random.Generator, share: float = 0.2) -> np.ndarray:
    """The cells to hide, for `frame.mask`. A column that gets gaps loses about `share` of its cells.

    random: each cell by itself.
    dependent: a third of the columns stay whole. Each other column's log odds of a gap rise by 1.5 for a standard
    deviation of the whole column that is most related to it.
    blocks: a third of the columns stay whole. The others go missing in sets of up to four related columns.
    """
    if kind == "random":
        return rng.random(frame.shape) < share
    codes = frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    ranks = codes.rank().to_numpy()
    scores = (ranks - ranks.mean(axis=0)) / ranks.std(axis=0).clip(1e-9)
    related, hidden = abs(scores.T @ scores), np.zeros(frame.shape, bool)
    whole, rest = np.split(rng.permutation(frame.shape[1]), [max(1, frame.shape[1] // 3)])
    if kind == "dependent":
        for j in rest:
            odds = 1.5 * rng.choice([-1, 1]) * scores[:, whole[related[j, whole].argmax()]]
            shift = brentq(lambda shift, odds=odds: expit(odds + shift).mean() - share, -50, 50)
            hidden[:, j] = rng.random(len(frame)) < expit(odds + shift)
        return hidden
    if kind != "blocks":
        raise ValueError(f"The kinds of gaps are {KINDS}, not {kind!r}.")
    while len(rest):
        block, rest = np.split(rest[np.argsort(-related[rest[0], rest], kind="stable")], [4])
        hidden[:, block] = (rng.random(len(frame)) < share)[:, None]
    return hidden
