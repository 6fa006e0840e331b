"""Encodes a table as a model's first table was."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.core.wording import counted, some
from ssac.datasets.source import Source, find_all
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.gaps import hide_codes
from ssac.datasets.tables.guesses.levels import level_key
from ssac.encoding.matching import LEAST_OVERLAP, describe_overlap, match_columns, refuse_missing, weight_of
from ssac.encoding.mixed import MixedEncoder
from ssac.encoding.scale import MANY_ROWS, Scale
from ssac.encoding.schema import Schema
from ssac.encoding.words import Words

_TEXTS_TRIED = 1000


class LaterTable:
    """`X` is the model's input, as the schema's frame. `notes` and `guesses` tell how it was made."""

    def __init__(
        self,
        table: Table,
        source: Source,
        schema: Schema,
        scale: Scale,
        encoder: MixedEncoder,
        weights: Mapping[str, float],
        reads_meaning: bool,
    ) -> None:
        self.table, self.schema, self.scale = source.with_spellings(table), schema, scale
        self.names = np.array(schema.numeric, object)
        self.matches, guesses = match_columns(table, schema, scale.sizes, source.left_out(table))
        refuse_missing(table, schema, self.matches, weights, source.left_out(table))
        self.notes, self.guesses = describe_overlap(table, self.matches, weights), [*table.guesses, *guesses]
        self._trusted = set(find_all(table, source.numeric))
        blank = pa.chunked_array([pa.repeat("", table.n_rows)])
        self._texts = [table.trimmed(js[0]) if (js := self.matches[name]) else blank for name in schema.text]
        self._vectors = [self._read_vectors(name, n) for name, n in zip(schema.vectors, encoder.widths, strict=True)]
        self._codes = {name: self._read_codes(name, levels) for name, levels in schema.nominal.items()}
        self.numbers = self._read_numbers()
        self._refuse_if_few_known(encoder, weights, reads_meaning)
        is_trusted = np.array([not self._trusted.isdisjoint(self.matches[name]) for name in self.names], bool)
        self._in_other_units = compare_scales(self.table, scale, self.numbers, is_trusted, self.guesses)
        self.X = schema.frame(self._texts, self._vectors, self.numbers, self._codes)

    def refuse_other_units(self, changes_answers: Callable[[Any], bool]) -> None:
        """Asks about the columns that may be in other units, if an input without them gives other answers."""
        if not self._in_other_units.any():
            return
        without = np.where(self._in_other_units, np.nan, self.numbers)
        if changes_answers(self.schema.frame(self._texts, self._vectors, without, self._codes)):
            raise other_units(self.table, self.names[self._in_other_units].tolist(), "decide the answers")

    def _read_codes(self, name: str, levels: list[str]) -> Ints:
        """Each row's index among `levels`, and -1 for a gap or another level."""
        if not self.matches[name]:
            return np.full(self.table.n_rows, -1)
        return later_codes(self.table, self.matches[name][0], name, levels, self.notes, self.guesses)

    def _read_numbers(self) -> Matrix:
        groups = [self.matches[name] for name in self.names]
        numbers = _pooled_numbers(self.table, groups)
        if not len(self.scale.sizes):  # The model learnt from sparse counts, in which what is absent is 0.
            return sparse.csr_array(numbers if sparse.issparse(numbers) else np.nan_to_num(numbers))
        numbers, ranges = dense(numbers), np.array([self.scale.lows, self.scale.highs])
        self.guesses += hide_codes(self.table, [js[0] if js else None for js in groups], numbers, self._trusted, ranges)
        return numbers

    def _read_vectors(self, name: str, width: int) -> Floats:
        vectors = self.table.vectors(self.matches[name][0]) if self.matches[name] else np.empty((0, 0))
        return vectors if vectors.size else np.full((self.table.n_rows, width), np.nan)

    def _refuse_if_few_known(self, encoder: MixedEncoder, weights: Mapping[str, float], reads_meaning: bool) -> None:
        """A pretrained model knows words that the first table lacked."""
        texts = [cells.filter(pc.not_equal(cells, ""))[:_TEXTS_TRIED] for cells in self._texts]
        terms = [term for text in encoder.texts for term in text.terms]
        is_known = [bool(len(t) and (reads_meaning or Words.of([t], len(t)).count(terms).nnz)) for t in texts]
        is_known += [not np.isnan(vectors).all() for vectors in self._vectors]
        is_known += [True] * len(self.names) if sparse.issparse(self.numbers) else list(~np.isnan(self.numbers).all(0))
        is_known += [bool((column >= 0).any()) for column in self._codes.values()]
        known = list(compress(self.schema.columns, is_known))
        # One new row may well have many gaps.
        if not known or (self.table.n_rows >= MANY_ROWS and weight_of(known, weights) < LEAST_OVERLAP):
            rest = sorted(compress(self.schema.columns, np.logical_not(is_known)), key=lambda name: -weights[name])
            raise SsacError(
                f"{self.table.path}: only {len(known):,} of the model's {counted(len(self.matches), 'column')} hold "
                f"values that it knows; the rest ({some(rest, 4)}) are empty, or in other levels or words. "
                "Prepare both tables alike."
            )


def compare_scales(table: Table, scale: Scale, numbers: Matrix, is_trusted: Bools, guesses: list[Guess]) -> Bools:
    """The columns that seem to be in other units. If the whole table is, that is an error. Adds to `guesses`."""
    numbers = np.where(is_trusted, np.nan, dense(numbers)) if is_trusted.any() else numbers
    problem, columns = scale.compare(numbers)
    if problem:
        raise SsacError(
            f"{table.path}: it is on another scale than the model: {problem}. Prepare both alike: the same "
            "units, and logs or raw counts for both. If the values are right, name their columns with --numeric."
        )
    if ratio := scale.mild_change(numbers):
        taken = f"the units are the model's, though most columns are about {ratio:.2g} times as large"
        guesses.append(Guess(taken, "prepare both tables alike"))
    return columns


def other_units(table: Table, names: list[str], effect: str) -> SsacError:
    return SsacError(
        f"{table.path}: most values of {some(names)} lie far outside the model's range, and {effect}. "
        f"If they are in other units, convert them or add {option('--ignore', names)}; "
        f"if they are right, add {option('--numeric', names)}."
    )


def later_codes(
    table: Table,
    j: int,
    name: str,
    levels: list[str],
    notes: list[str],
    guesses: list[Guess],
    fate: str = "taken as gaps",
) -> Ints:
    """Column `j` as indices among the levels of the model's column `name`. Adds to `notes` and `guesses`."""
    codes, found = table.with_spelling([j], "exact").codes(j)
    index, keys = {level: code for code, level in enumerate(levels)}, Counter(map(level_key, levels))
    may_respell = table.columns[j].spelling != "exact"
    alike = {level_key(level): code for level, code in index.items() if may_respell and keys[level_key(level)] == 1}
    lookup = [index.get(level, alike.get(level_key(level), -1)) for level in found]
    present = [(found[code], lookup[code]) for code in np.unique(codes[codes >= 0])]
    if unseen := [level for level, code in present if code < 0]:
        notes.append(f"Levels of {name} that are new, and {fate}: {some(unseen)}")
    if respelt := [f"{level} = {levels[code]}" for level, code in present if code >= 0 and level != levels[code]]:
        guesses.append(Guess(f"in {name}, {some(respelt, 50)}", option("--exact", [name])))
    return np.array([*lookup, -1])[codes]


def _pooled_numbers(table: Table, groups: Sequence[Sequence[int]]) -> Matrix:
    """A column for each group of the table's columns: the highest of their values, and a gap if it is empty."""
    js = [j for group in groups for j in group]
    numbers = table.numbers(js)
    sizes = np.array([len(group) for group in groups], dtype=np.intp)
    if (sizes == 1).all():
        return numbers
    present, starts = np.flatnonzero(sizes), np.cumsum(sizes) - sizes
    if sparse.issparse(numbers):  # A word that the file does not list is a count of 0.
        places = np.arange(len(js)), np.repeat(np.arange(len(groups)), sizes)
        return numbers @ sparse.csr_array((np.ones(len(js)), places), shape=(len(js), len(groups)))
    pooled = np.full((table.n_rows, len(groups)), np.nan)
    if js:
        pooled[:, present] = np.fmax.reduceat(numbers, starts[present], axis=1)
    return pooled
