"""What a learner gets from a user's table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Matrix
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.classes import follows_label
from ssac.datasets.tables.guesses.orientation import has_genes_in_rows
from ssac.encoding.roles import LEARNT, Roles
from ssac.encoding.schema import Schema
from ssac.encoding.words import Words

_FOLLOWS_LABEL = "filled only where the label is"


@dataclass
class Inputs:
    X: Any
    """Raw values, as the schema's `frame` or `matrix`."""
    schema: Schema
    roles: Roles


def read_inputs(
    table: Table,
    source: Source,
    reserved: Mapping[int, str] | None = None,
    labelled: Bools | None = None,
    classes: Sequence[str] = (),
    as_frame: bool = False,
) -> Inputs:
    """Encode every column that can be learnt from. `labelled` marks the rows that have a label or a seed.

    Unless it is wanted `as_frame`, text becomes counts of words, and each number of a vector a column.
    """
    if not reserved and source.transpose is None and not source.turned_columns and has_genes_in_rows(table):
        table = table.assuming(Guess("each row is a sample, though the rows have the names of genes", "--transpose"))
    roles, schema = Roles.of(table, source, reserved, classes, by_subject=True), Schema()
    table, codes = roles.table, {}
    numbers = _numbers(roles, schema, labelled)
    for j in roles.of_kind("nominal", "text"):
        if j not in roles.given and follows_label(_blank(table, j, roles.kinds[j])[:, None], labelled)[0]:
            roles.set_aside([j], _FOLLOWS_LABEL)
        elif roles.kinds[j] == "nominal":
            codes[table.names[j]], schema.nominal[table.names[j]] = table.codes(j)
    vectors = {table.names[j]: table.vectors(j) for j in roles.of_kind("vector")}
    counts = None if as_frame else _counts(roles, schema)
    if not roles.of_kind(*LEARNT):
        found = "; ".join(roles.describe())
        remedy = "Try --numeric, --nominal or --text" + ", or give the rows' vectors with --vectors FILE.npy" * as_frame
        raise SsacError(f"{table.path}: no column can be learnt from. {found}. {remedy}.")
    schema.is_sparse = counts is not None or sparse.issparse(numbers)
    if as_frame:
        js = roles.of_kind("text")
        schema.text, schema.vectors = [table.names[j] for j in js], list(vectors)
        return Inputs(schema.frame(list(map(table.trimmed, js)), list(vectors.values()), numbers, codes), schema, roles)
    if vectors:
        schema.numeric += [f"{name}[{k}]" for name, rows in vectors.items() for k in range(rows.shape[1])]
        parts = [numbers, *vectors.values()]
        numbers = sparse.hstack(parts, format="csr") if sparse.issparse(numbers) else np.hstack(parts)
    return Inputs(schema.matrix(counts, numbers, codes), schema, roles)


def _numbers(roles: Roles, schema: Schema, labelled: Bools | None) -> Matrix:
    js = roles.of_kind("numeric")
    numbers = roles.table.numbers(js)
    if not sparse.issparse(numbers):
        follows = follows_label(np.isnan(numbers), labelled) & np.array([j not in roles.given for j in js], bool)
        roles.set_aside(compress(js, follows), _FOLLOWS_LABEL)
        numbers = numbers[:, ~follows] if follows.any() else numbers
        roles.hide_codes(numbers, js := roles.of_kind("numeric"))
    schema.numeric = [roles.table.names[j] for j in js]
    return numbers


def _counts(roles: Roles, schema: Schema) -> Matrix | None:
    table, js = roles.table, roles.of_kind("text")
    if not js:
        return None
    schema.terms, counts = Words.of([table.trimmed(j) for j in js], table.n_rows).common_terms()
    if not schema.terms:
        roles.set_aside(js, "no two rows share a word")
        return None
    schema.text = [table.names[j] for j in js]
    roles.notes.append(f"The text gives {len(schema.terms):,} words and word pairs.")
    return counts


def _blank(table: Table, j: int, kind: str) -> Bools:
    return table.codes(j)[0] < 0 if kind == "nominal" else pc.equal(table.trimmed(j), "").to_numpy()
