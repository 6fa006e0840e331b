"""R's mice with its defaults, in one process that outlives the calls."""

import hashlib
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ssac.core.files import cache_dir


@cache
def _process() -> subprocess.Popen:
    script = Path(__file__).with_suffix(".R")
    return subprocess.Popen(["Rscript", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


def as_csv(frame: pd.DataFrame) -> bytes:
    """Plain names, and levels as L0, L1 and so on, so that R takes them as factors."""
    columns = {
        f"x{j}": column.cat.rename_categories(lambda level, c=column: f"L{c.cat.categories.get_loc(level)}")
        if column.dtype == "category"
        else column
        for j, (_, column) in enumerate(frame.items())
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()


def run(table: bytes, n: int, out: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_bytes(table)
        _process().stdin.write(f"{path}\t{out or ''}\t{n}\n")
        if _process().stdout.readline() != "done\n":
            raise RuntimeError("mice failed. It needs Debian's r-cran-mice.")


def draws(frame: pd.DataFrame, n: int, *, only_cached: bool = False) -> np.ndarray | None:
    """Draws by rows by columns, with codes for levels. mice leaves NaN in a column that it finds collinear."""
    table = as_csv(frame)
    path = cache_dir() / "mice" / f"{hashlib.sha256(table).hexdigest()[:24]}-{n}.npz"
    if not path.exists():
        if only_cached:
            return None
        path.parent.mkdir(parents=True, exist_ok=True)
        run(table, n, long := path.with_suffix(".csv"))
        cells = pd.read_csv(long).apply(lambda column: column if column.dtype.kind in "if" else column.str[1:])
        np.savez_compressed(
            unfinished := path.with_suffix(".part.npz"), cells.to_numpy(float).reshape(n, len(frame), -1)
        )
        unfinished.replace(path)
        long.unlink()
    with np.load(path) as stored:
        return stored["arr_0"]
