"""The commands on a user's file, as whole processes"""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scripts.bench.harness import Job, Process, Race
from ssac.datasets.tables import Table, write_table

SSAC = (sys.executable, "-m", "ssac")
PLAIN = (sys.executable, "-W", "ignore", Path(__file__).with_name("_plain_commands.py"))
N_LABELS = 20


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def scratch_folder() -> Path:
    return Path(_folder().name)


def saved(name: str, columns: dict[str, object], classes: np.ndarray) -> Path:
    labels = np.where(np.arange(len(classes)) < N_LABELS, np.array(["a", "b"])[classes], "")
    path = scratch_folder() / f"{name}.csv"
    write_table(Table.of({"id": np.arange(len(classes)), **columns, "label": labels}), path)
    return path


@cache
def numbers(n_rows: int, n_columns: int, gaps: float = 0) -> Path:
    """Noisy mixtures of ten factors, the first of which follows the class."""
    rng, classes = np.random.default_rng(0), np.arange(n_rows) % 2
    factors = rng.normal(size=(10, n_rows))
    factors[0] += 3 * classes
    values = (rng.normal(size=(n_columns, 10)) @ factors + rng.normal(size=(n_columns, n_rows))).round(3)
    if gaps:
        values[rng.random(values.shape) < gaps] = np.nan
    return saved(f"{n_rows}-{n_columns}-{gaps}", {f"x{j}": column for j, column in enumerate(values)}, classes)


@cache
def abstracts(n_rows: int) -> Path:
    """Words by Zipf's law, from 100,000, with a tenth of them swapped for the class's own."""
    rng, classes = np.random.default_rng(0), np.arange(n_rows) % 2
    letters = rng.integers(ord("a"), ord("z") + 1, (100_000, 10), dtype=np.uint8)
    spellings = pa.array([row.tobytes()[: 3 + j % 8].decode() + "," * (j % 15 == 7) for j, row in enumerate(letters)])

    def text(n_words: int) -> pa.Array:
        words = (len(spellings) ** rng.random((n_rows, n_words))).astype(np.int32) - 1
        words = np.where(rng.random(words.shape) < 0.1, 100 + words // 2 * 2 % 2000 + classes[:, None], words)
        return pc.binary_join(
            pa.ListArray.from_arrays(np.arange(n_rows + 1) * n_words, spellings.take(words.ravel())), " "
        )

    return saved(f"abstracts-{n_rows}", {"title": text(12), "abstract": text(200)}, classes)


def _entrants(job: str, make: Callable[[], Path], cold: bool = False) -> dict[str, Job]:
    path = make()
    out, model, plain_model = (path.with_name(name) for name in ("out.csv", "model.ssac", "model.joblib"))
    ours: list[str | Path] = [*SSAC, job, path, "-o", out, "--force"]
    plain: list[str | Path] = [*PLAIN, job, path, out]
    if job == "label":
        ours += ["--text-model", "words"]  # As the peer has no pretrained model.
    if job == "predict":
        Process([*SSAC, "label", *ours[4:], "--target", "label", "--save-model", model])()
        Process([*PLAIN, "label", path, out, plain_model])()
        ours.insert(4, model)
        plain.append(plain_model)
    else:
        ours += ["--target" if job == "label" else "--ignore", "label"]
    return {"ssac": FirstRun(ours) if cold else Process(ours), "pandas and scikit-learn": Process(plain)}


@dataclass
class FirstRun(Process):
    """With an empty cache, by default that of compiled code."""

    cache_variable: str = "NUMBA_CACHE_DIR"

    def __call__(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            self.environment = os.environ | {self.cache_variable: empty}
            super().__call__()


def races() -> list[Race]:
    small, survey = partial(numbers, 1000, 20), partial(numbers, 1000, 20, 0.1)
    cases = [
        ("label", "1,000 x 20", small),
        ("label", "2,000 abstracts", partial(abstracts, 2000)),
        ("label", "100 x 20,000", partial(numbers, 100, 20_000)),
        ("label", "100,000 abstracts", partial(abstracts, 100_000)),
        ("label", "1,000,000 x 50", partial(numbers, 1_000_000, 50)),
        ("predict", "1,000 x 20", small),
        ("predict", "200,000 x 50", partial(numbers, 200_000, 50)),
        ("cluster", "1,000 x 20", small),
        ("cluster", "100 x 20,000", partial(numbers, 100, 20_000)),
        ("impute", "1,000 x 20, 10% gaps", survey),
        ("impute", "100,000 x 30, 10% gaps", partial(numbers, 100_000, 30, 0.1)),
    ]
    warm = [Race(f"ssac {job}", title, partial(_entrants, job, make)) for job, title, make in cases]
    firsts = [case for case in cases if case[2] in (small, survey)]
    return warm + [
        Race(f"ssac {job}, first run", title, partial(_entrants, job, make, True)) for job, title, make in firsts
    ]
