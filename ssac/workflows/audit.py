"""The column `audit`: rows drawn at random for the user to label, numbered in the order drawn."""

import zlib

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.results import AUDIT, earlier_column
from ssac.encoding.target import Labels


def earlier_audit(labels: Labels, id_column: str | None) -> Ints:
    """The rows that an earlier run drew, in that order. Its output may be the table, or the file of labels."""
    table, second = labels.table, labels.second_file
    rows = _marked(table, labels)
    if not len(rows) and second and id_column and second.has(id_column):
        places = {name: row for row, name in enumerate(table.text(table.find(id_column)).tolist())}
        names = second.text(second.find(id_column))[_marked(second, labels)].tolist()
        rows = np.array([places[name] for name in names if name in places], np.intp)
    return rows


def _marked(table: Table, labels: Labels) -> Ints:
    if (j := earlier_column(table, labels.classes, AUDIT)) is None:
        return np.zeros(0, np.intp)
    ranks = next(table.without(set(range(len(table.columns))) - {j}).dense().parsed([0]))[1]
    return ranks.argsort()[: np.count_nonzero(~np.isnan(ranks))]


def extend_audit(earlier: Ints, size: int, free: Ints, table: Table) -> Ints:
    """An audit of `size` rows in all, with new ones from the `free` rows. The same table gives the same draw."""
    pool, n_new = np.setdiff1d(free, earlier), max(size - len(earlier), 0)
    if n_new > len(pool):
        raise SsacError(
            f"{table.path}: --audit {size} needs {n_new:,} more rows with no label, but there are {len(pool):,}. "
            "Lower it, or label them all."
        )
    # With a fixed seed, a user who chose rows by that seed too would get a draw that depends on theirs.
    random = np.random.default_rng([zlib.crc32(pool.astype("<i8").tobytes()), len(earlier)])
    return np.concatenate([earlier, random.permutation(pool)[:n_new]])
