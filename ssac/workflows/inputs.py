"""The matrix that a learner gets from a user's table."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Ints, Matrix
from ssac.core.wording import some
from ssac.datasets.tables import Table
from ssac.workflows.encoding import Encoding, read_numbers
from ssac.workflows.roles import Roles
from ssac.workflows.source import Source
from ssac.workflows.words import Words

_FOLLOWS_LABEL = "filled only where the label is"


@dataclass
class Inputs:
    X: Any
    """Raw values: an array, a frame with categorical columns, or a sparse array that starts with word counts."""
    numbers: Matrix
    """The numeric columns alone."""
    encoding: Encoding
    roles: Roles


def read_inputs(
    table: Table, source: Source, reserved: Mapping[int, str] | None = None, labelled: Bools | None = None
) -> Inputs:
    """Encode every column that can be learnt from. `labelled` marks the rows that have a label or a seed."""
    roles = Roles.of(table, source, reserved)
    encoding = Encoding(pools_repeats=len(table.columns) > table.n_rows)
    numbers = _numbers(roles, encoding, labelled)
    codes = {}
    for j in roles.of_kind("nominal", "text"):
        if j not in roles.given and _follows_label(_blank(table, j, roles.kinds[j])[:, None], labelled)[0]:
            roles.set_aside([j], _FOLLOWS_LABEL)
        elif roles.kinds[j] == "nominal":
            codes[table.names[j]], encoding.nominal[table.names[j]] = table.codes(j)
    counts = _counts(roles, encoding)
    if not encoding.columns:
        found = "; ".join(roles.describe())
        raise SsacError(f"{table.path}: no column can be learnt from. {found}. Try --numeric, --nominal or --text.")
    encoding.is_sparse = counts is not None or sparse.issparse(numbers)
    return Inputs(encoding.assemble(counts, numbers, codes), numbers, encoding, roles)


def _numbers(roles: Roles, encoding: Encoding, labelled: Bools | None) -> Matrix:
    names = roles.table.given_names if encoding.pools_repeats else roles.table.names
    groups = defaultdict(list)
    for j in roles.of_kind("numeric"):
        groups[names[j]].append(j)
    numbers = read_numbers(roles.table, list(groups.values()))
    if not sparse.issparse(numbers):
        follows = _follows_label(np.isnan(numbers), labelled)
        follows &= np.array([js[0] not in roles.given for js in groups.values()], bool)
        for name in np.array(list(groups), object)[follows]:
            roles.set_aside(groups.pop(name), _FOLLOWS_LABEL)
        numbers = numbers[:, ~follows] if follows.any() else numbers
    encoding.numeric = list(groups)
    if repeated := [name for name, js in groups.items() if js[1:]]:
        roles.notes.append(f"Repeated names, each taken once at its highest value: {some(repeated)}")
    return numbers


def _counts(roles: Roles, encoding: Encoding) -> Matrix | None:
    table, js = roles.table, roles.of_kind("text")
    if not js:
        return None
    encoding.terms, counts = Words.of([table.trimmed(j) for j in js], table.n_rows).common_terms()
    if not encoding.terms:
        roles.set_aside(js, "no two rows share a word")
        return None
    encoding.text = [table.names[j] for j in js]
    roles.notes.append(f"The text gives {len(encoding.terms):,} words and word pairs.")
    return counts


def _blank(table: Table, j: int, kind: str) -> Bools:
    return table.codes(j)[0] < 0 if kind == "nominal" else pc.equal(table.trimmed(j), "").to_numpy()


def _follows_label(blank: Bools, labelled: Bools | None) -> Bools:
    """Which columns are filled in with the label, as a reason for exclusion is. A stray note changes nothing."""
    if labelled is None or labelled.all() or not labelled.any():
        return np.zeros(blank.shape[1], bool)
    n_labelled = np.count_nonzero(labelled)
    with_label: Ints = n_labelled - blank[labelled].sum(axis=0)
    without = len(blank) - blank.sum(axis=0) - with_label
    return (2 * without < with_label) & (10 * without / (len(blank) - n_labelled) < with_label / n_labelled)
