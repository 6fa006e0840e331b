"""Twenty draws beside R's mice and miceforest, each with its defaults."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from scripts.bench.harness import Growth, Job, Race
from scripts.bench.missing import _table
from scripts.draws import mice
from scripts.gap_tables import complete, generator, make_gaps
from ssac import ClusterImputer

N_DRAWS = 20
_ADULTS = ["Gender", "Age", "Race1", "Poverty", "Weight", "Height", "BPSysAve", "Diabetes"]


def _numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
    return pd.DataFrame(_table(n_rows, n_columns)[0]).add_prefix("x")


def _narrow() -> pd.DataFrame:
    return _numbers(5000, 5).iloc[:, :4]


def _one_gappy() -> pd.DataFrame:
    frame = _numbers(5000, 10)
    return frame.fillna(frame.iloc[:, 1:].median())


def _two_levels() -> pd.DataFrame:
    """The nominal columns at which mice is quickest."""
    return _numbers(5000, 10).apply(pd.qcut, q=2, labels=["low", "high"])


def _nhanes() -> pd.DataFrame:
    frame = complete("nhanes", 5000)[_ADULTS]
    return frame.mask(make_gaps(frame, "random", generator("bench"), 0.1))


def _ours(frame: pd.DataFrame) -> Job:
    return partial(ClusterImputer().draw, frame, N_DRAWS, random_state=0)


def _beside_mice(make) -> dict[str, Job]:
    frame = make()
    mice.run(mice.as_csv(frame.head(100)), 1)  # So that starting R is not timed.
    return {"ssac": _ours(frame), "mice": partial(mice.run, mice.as_csv(frame), N_DRAWS)}


def _beside_miceforest(make) -> dict[str, Job]:
    import miceforest
    from lightgbm import Booster

    # miceforest passes by position an argument that the newest LightGBM takes only by name.
    predict = Booster._Booster__inner_predict
    Booster._Booster__inner_predict = lambda self, data_idx: predict(self, data_idx=data_idx)

    def peer() -> list[pd.DataFrame]:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            kernel = miceforest.ImputationKernel(frame, num_datasets=N_DRAWS, random_state=0)
            kernel.mice(2)  # It has no default. mice makes five rounds, and ssac six.
            return [kernel.complete_data(draw) for draw in range(N_DRAWS)]

    frame = make()
    return {"ssac": _ours(frame), "miceforest, 2 rounds": peer}


def races() -> list[Race]:
    job = f"ClusterImputer.draw, {N_DRAWS} tables"
    tables = {
        "5,000 x 4 numbers": _narrow,
        "5,000 x 10 numbers": partial(_numbers, 5000, 10),
        "5,000 x 10 numbers, gaps in one": _one_gappy,
        "5,000 x 10 nominal": _two_levels,
        "20,000 x 10 numbers": partial(_numbers, 20_000, 10),
        "NHANES, 5,000 x 8 mixed": _nhanes,
    }
    # miceforest takes many seconds for each column with gaps, so it gets the tables with the fewest.
    few = "5,000 x 4 numbers", "5,000 x 10 numbers, gaps in one"
    return [
        *(Race(job, f"{name}, beside mice", partial(_beside_mice, make), 10) for name, make in tables.items()),
        *(Race(job, f"{name}, beside miceforest", partial(_beside_miceforest, tables[name]), 2) for name in few),
    ]


def growths() -> list[Growth]:
    job = f"ClusterImputer.draw, {N_DRAWS} tables"
    return [
        Growth(job, "10,000 x 10, rows", lambda scale: _ours(_numbers(10_000 * scale, 10))),
        Growth(job, "200 x 20, columns", lambda scale: _ours(_numbers(200, 20 * scale))),
    ]
