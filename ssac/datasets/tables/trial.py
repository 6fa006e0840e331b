"""ReadStat and HDF5 crash or hang on some damaged SPSS and HDF5 files, so another process opens them first."""

import subprocess
import sys
from pathlib import Path

from ssac.datasets.tables.limits import TableError

_SECONDS, _BYTES_A_SECOND = 30, 2**23
_FAILED = 1  # Python's status after an exception, which the reader will meet too and can explain.
_QUICK_EXIT = "\nimport os; os._exit(0)"  # Unloading the libraries would add a sixth to the time.

READSTAT = """
import sys, pyreadstat
path, encoding = sys.argv[1:]
pyreadstat.read_sav(path, metadataonly=True, user_missing=True, output_format="dict", encoding=encoding or None)
"""
HDF5 = """
import sys, contextlib, h5py
def visit(name, item):
    with contextlib.suppress(Exception):
        dict(item.attrs)
    with contextlib.suppress(Exception):
        if item.dtype.hasobject and item.size <= 20_000_000 and not (item.is_virtual or item.external):
            item[()]
with h5py.File(sys.argv[1], "r") as file:
    visit("", file)
    file.visititems(visit)
"""


def try_apart(script: str, path: Path, *arguments: str) -> None:
    """-P keeps the current folder's files from being imported."""
    seconds = _SECONDS + path.stat().st_size / _BYTES_A_SECOND
    watchdog = (
        f"import faulthandler; faulthandler.dump_traceback_later({2 * seconds}, exit=True)\n"  # If we are killed.
    )
    command = [sys.executable, "-P", "-c", watchdog + script + _QUICK_EXIT, str(path), *arguments]
    try:
        status = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds).returncode
    except subprocess.TimeoutExpired:
        raise TableError(
            f"it seems damaged: opening it took over {seconds:.0f} seconds. Save or copy it again."
        ) from None
    if status not in (0, _FAILED):
        raise TableError("it is damaged, so that its library can't open it. Save or copy it again.")
