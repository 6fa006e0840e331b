"""Compares regenerated results with committed ones."""

from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError

TABLES = ("table.csv", "all-tables.csv")


@dataclass
class Drift:
    cells: int = 0
    largest: float = 0.0
    faults: list[str] = field(default_factory=list)


def find_drift(old: Path, new: Path, tolerance: float) -> Drift:
    """Check every score in the tables of `old`, timings aside. New rows and methods are no drift."""
    drift = Drift()
    for table in sorted(old.glob("*/table.csv")):
        folder = table.parent
        if folder.name.endswith("-time") or "~" in folder.name:
            continue
        for path in filter(Path.exists, (folder / name for name in TABLES)):
            twin = new / folder.name / path.name
            if twin.exists():
                _compare(drift, f"{folder.name}/{path.name}", read_cells(path), read_cells(twin), tolerance)
            else:
                drift.faults.append(f"{folder.name}/{path.name}: missing from {new}")
    if not drift.cells and not drift.faults:
        raise SsacError(f"{old} holds no scores to compare. Name the folder that holds the result folders.")
    return drift


def read_cells(path: Path | StringIO) -> dict[tuple[str, ...], float]:
    """Each score of one of the TABLES, by its row's keys, which end with the data set, and its method."""
    try:
        text = pd.read_csv(path, dtype=str, keep_default_na=False)
        rows = text.set_index(list(text.loc[:, :"dataset"].columns)).iterrows()
        return {
            (*np.atleast_1d(keys).tolist(), method): float(cell)
            for keys, row in rows
            for method, cell in row.items()
            if cell
        }
    except (ValueError, KeyError) as error:
        raise SsacError(f"{path} is not a table of ssac's ({str(error).strip()}). Restore or delete it.") from None


def _compare(
    drift: Drift, name: str, old: dict[tuple[str, ...], float], new: dict[tuple[str, ...], float], tolerance: float
) -> None:
    for cell, before in old.items():
        drift.cells += 1
        change = 0 if new.get(cell) == before else abs(new.get(cell, np.nan) - before)
        drift.largest = np.fmax(drift.largest, change)
        if not round(change, 9) <= tolerance:
            drift.faults.append(f"{name}: {', '.join(cell)}: was {before}, is {new.get(cell, 'missing')}")
