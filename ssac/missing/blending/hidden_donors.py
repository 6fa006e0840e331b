"""Gives hidden cells no nearer donors than the real gaps have.

A person's visits, or copies of a row, often lack a value together. Their hidden cell would be read off a twin row,
where a real gap has only strangers to go by.
"""

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.missing.blending.group_model import GroupModel, RowPredictions
from ssac.missing.blending.neighbours import NearestRows
from ssac.missing.blending.trials import HiddenCells, ranks_in_column

_GAPS_COMPARED = 64  # Of each column. Each costs a search.
_CLEARLY_FURTHER = 3.0  # In standard errors of a Mann-Whitney test.


def hidden_donors(model: GroupModel, predictions: RowPredictions, hidden: HiddenCells) -> NearestRows:
    if not model.neighbours:
        return model.donors(predictions, hidden.places, hidden.columns)
    columns, rows = np.nonzero(hidden.wanted)
    some = np.flatnonzero(ranks_in_column(columns) % (-(-np.bincount(columns) // _GAPS_COMPARED))[columns] == 0)
    columns, n_hidden = columns[some], len(hidden.columns)
    found = model.donors(predictions, np.append(hidden.places, rows[some]), np.append(hidden.columns, columns))
    donors = NearestRows(found.rows[:n_hidden], found.distances[:n_hidden])
    donors.distances[donors.rows == hidden.rows[:, None]] = np.inf
    nearest = found.distances.min(axis=1)
    least = _least_distances(nearest[:n_hidden], hidden.columns, nearest[n_hidden:], columns, len(hidden.wanted))
    donors.distances[donors.distances < least[:, None]] = np.inf
    return donors


def _least_distances(own: Floats, columns: Ints, of_gaps: Floats, gap_columns: Ints, n_columns: int) -> Floats:
    """For each hidden cell: 0 or, if its column's gaps are clearly further from donors, their distance of like rank."""
    keys, gap_keys = (js + np.arctan(apart, dtype=float) / 2 for js, apart in ((columns, own), (gap_columns, of_gaps)))
    n_cells, n_gaps = (np.bincount(js, minlength=n_columns) for js in (columns, gap_columns))
    order = gap_keys.argsort()
    gap_keys, firsts = gap_keys[order], gap_columns.searchsorted(columns)
    n_nearer = (gap_keys.searchsorted(keys) + gap_keys.searchsorted(keys, "right")) / 2 - firsts
    n_pairs = n_cells * n_gaps
    excess = n_pairs / 2 - np.bincount(columns, n_nearer, n_columns)
    is_further = excess > _CLEARLY_FURTHER * np.sqrt(n_pairs * (n_cells + n_gaps + 1) / 12)
    least, cells = np.zeros(len(own)), np.flatnonzero(is_further[columns])
    cells, js = cells[keys[cells].argsort(kind="stable")], columns[cells]
    least[cells] = of_gaps[order[firsts[cells] + ranks_in_column(js) * n_gaps[js] // n_cells[js]]]
    return least
