"""Finds a model's columns in a new table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.encoding.schema import Schema

LEAST_OVERLAP = 0.5 - 1e-9  # Of the weight, which is summed with rounding errors.
NEEDED_WEIGHT = 0.1  # A column of text or vectors that carries this much may not be missing.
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


def weight_of(names: Iterable[str], weights: Mapping[str, float]) -> float:
    return sum(weights[name] for name in names)


def refuse_missing(
    table: Table, schema: Schema, matches: Matches, weights: Mapping[str, float], ignored: Collection[int]
) -> None:
    """Text or vectors that the answers rest on must be there, unless the user left them out."""
    waived = {table.names[j].casefold() for j in ignored}
    for name, kind in schema.kinds.items():
        if not matches[name] and weights[name] >= NEEDED_WEIGHT and name.casefold() not in waived:
            remedy = ", or give them with --vectors FILE.npy" if kind == "vector" else ""
            raise SsacError(
                f"{table.path}: it has no column {name!r}, which carries {weights[name]:.0%} of the model's weight. "
                f"Its columns are {some(table.names)}. Give that name to the column of "
                f"{'vectors' if kind == 'vector' else 'text'}{remedy}."
            )


def describe_overlap(table: Table, matches: Matches, weights: Mapping[str, float]) -> list[str]:
    absent = [name for name, js in matches.items() if not js]
    n_found = len(matches) - len(absent)
    found = f"{n_found:,} of the model's {counted(len(matches), 'column')} ({n_found / len(matches):.1%})"
    carried = max(1 - weight_of(absent, weights), 0)
    if carried < LEAST_OVERLAP:
        found += f", with {carried:.0%} of its weight" * (abs(carried - n_found / len(matches)) >= 0.005)
        raise SsacError(
            f"{table.path}: it has only {found}, and half is needed. Missing: {some(absent, 4)}. Name them alike."
        )
    used = {j for js in matches.values() for j in js}
    others = [name for j, name in enumerate(table.names) if j not in used]
    details = {"Missing, and taken as gaps": absent, "Not used": others}
    return [f"Found {found}.", *(f"{heading}: {some(names)}" for heading, names in details.items() if names)]
