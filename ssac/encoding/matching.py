"""Finds a model's columns in a new table."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.encoding.schema import Schema

LEAST_OVERLAP = 0.5
Matches = dict[str, list[int]]
"""For each of the model's columns, the table's columns of that name."""


def match_columns(table: Table, schema: Schema, sizes: Floats, ignored: Collection[int]) -> tuple[Matches, list[Guess]]:
    """By name, in any letter case if none has it exactly. `sizes` are the usual sizes of the numeric columns."""
    ignored = set(ignored)
    exact, folded = defaultdict(list), defaultdict(list)
    wanted, pooled = set(schema.columns), set(schema.numeric if schema.pools_repeats else ())
    for j, (name, given) in enumerate(zip(table.names, table.given_names, strict=True)):
        if j in ignored:
            continue
        if given in pooled or name in wanted:
            exact[given if given in pooled else name].append(j)
        else:
            folded[name.casefold()].append(j)
    matches = {name: exact[name] or folded[name.casefold()][:1] for name in schema.columns}
    return matches, _match_repeats(table, schema.numeric, sizes, matches)


def _match_repeats(table: Table, numeric: list[str], sizes: Floats, matches: Matches) -> list[Guess]:
    """Columns of one name go by their order, or by the size of their values if the table is in another order."""
    places = {name: place for place, name in enumerate(numeric) if matches[name]}
    repeats = defaultdict(list)
    for name in places:
        repeats[re.sub(r" \(\d+\)$", "", name)].append(name)
    groups = {
        stem: names
        for stem, names in repeats.items()
        if names[1:] and len({table.given_names[matches[name][0]].casefold() for name in names}) == 1
    }
    order = [matches[name][0] for name in places]
    if not groups or order == sorted(order) or not len(sizes):
        return []
    for names in groups.values():
        js = [matches[name][0] for name in names]
        found = np.ma.masked_invalid(np.abs(dense(table.numbers(js)))).mean(axis=0).filled(0)
        for name, k in zip(sorted(names, key=lambda name: sizes[places[name]]), found.argsort(), strict=True):
            matches[name] = [js[k]]
    taken = f"the columns that share a name ({some(list(groups))}) match the model's by the size of their values"
    return [Guess(taken, "put the columns in the order of the model's table")]


def describe_overlap(table: Table, matches: Matches) -> list[str]:
    absent = [name for name, js in matches.items() if not js]
    n_found = len(matches) - len(absent)
    found = f"{n_found:,} of the model's {counted(len(matches), 'column')} ({n_found / len(matches):.1%})"
    if n_found < LEAST_OVERLAP * len(matches):
        raise SsacError(
            f"{table.path}: it has only {found}, and half are needed. Missing: {some(absent, 4)}. Name them alike."
        )
    used = {j for js in matches.values() for j in js}
    others = [name for j, name in enumerate(table.names) if j not in used]
    details = {"Missing, and taken as gaps": absent, "Not used": others}
    return [f"Found {found}.", *(f"{heading}: {some(names)}" for heading, names in details.items() if names)]
