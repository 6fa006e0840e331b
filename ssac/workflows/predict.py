"""`ssac predict`: applies a saved model to new rows, whose columns are matched by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ssac.core.columns import dense
from ssac.core.errors import SsacError
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.gaps import hide_codes
from ssac.datasets.tables.guesses.orientation import names_in_first_column, transposition
from ssac.datasets.tables.guesses.results import OUTSIDE_RANGE
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.encoding import read_codes, read_numbers
from ssac.workflows.matching import LEAST_OVERLAP, Matches, describe_overlap, match_columns
from ssac.workflows.model import Model, load_model
from ssac.workflows.results import result_columns, result_rows, with_results
from ssac.workflows.roles import Roles
from ssac.workflows.scale import MANY_ROWS
from ssac.workflows.source import Source, find_all
from ssac.workflows.words import Words


def predict(model_file: Path, source: Source, step: Callable[[str], None] = lambda name: None) -> tuple[Table, Summary]:
    step(f"Reading {source.path}")
    model, table = load_model(model_file), source.read()
    header = model.header
    if source.transpose is None and names_in_first_column(table, header.encoding.columns):
        table = source.turned(table).assuming(transposition("its rows bear the names of the model's columns"))
    table = source.with_spellings(table)
    step(f"Predicting {counted(table.n_rows, 'row')}")
    matches, guesses = match_columns(table, model, source.left_out(table))
    title = f"{source.path}: {counted(table.n_rows, 'row')}"
    summary = Summary(title, describe_overlap(table, matches), [*table.guesses, *guesses])
    rows = _NewRows(table, model, matches, summary, set(find_all(table, source.numeric)))
    X, probabilities, outside = rows.predict()
    findings.add_predictions(summary, probabilities, header.classes)
    results = result_columns(header.classes, probabilities)
    name_rows = partial(_row_names, table.without(j for js in matches.values() for j in js), source.id)
    if len(marked := np.flatnonzero(outside.any(axis=1))):
        results[OUTSIDE_RANGE] = np.full(table.n_rows, "", object)
        results[OUTSIDE_RANGE][marked] = [some(rows.names[outside[row]].tolist()) for row in marked]
        summary.findings.append(
            f"Values far outside the model's range are used as they are, and named in the column {OUTSIDE_RANGE}, "
            f"in {counted(len(marked), 'row')}: {some(name_rows(marked[:8]))}"
        )
    findings.add_novelty(summary, model.classifier, X, np.arange(table.n_rows), name_rows)
    findings.add_explanations(summary, model.classifier, header.classes, header.encoding, X)
    return with_results(result_rows(table, source, header.target), header.classes, results, summary), summary


def _row_names(unused: Table, id_column: str | None, rows: Ints) -> list[str]:
    return Roles.of(unused, Source(unused.path, id=id_column), dict.fromkeys(range(len(unused.columns)), "")).row_names(
        rows
    )


@dataclass
class _NewRows:
    """Encodes a table as a model's first table was, and notes in the summary what it assumes."""

    table: Table
    model: Model
    matches: Matches
    summary: Summary
    trusted: set[int]
    """The columns whose numbers the user vouches for."""

    @property
    def names(self) -> np.ndarray:
        return np.array(self.model.header.encoding.numeric, object)

    def predict(self) -> tuple[Any, Floats, Bools]:
        """The model's input, its probabilities, and which of the numbers lie far outside its range."""
        encoding, scale = self.model.header.encoding, self.model.scale
        counts = self._counts() if encoding.text else None
        codes = {name: self._codes(name, levels) for name, levels in encoding.nominal.items()}
        numbers = self._numbers()
        self._refuse_if_few_known(counts, numbers, codes)
        in_other_units = self._columns_in_other_units(numbers)
        X = encoding.assemble(counts, numbers, codes)
        probabilities = self.model.classifier.predict_proba(X)
        if in_other_units.any():
            without = encoding.assemble(counts, np.where(in_other_units, np.nan, numbers), codes)
            if (self.model.classifier.predict(without) != probabilities.argmax(axis=1)).any():
                odd = self.names[in_other_units].tolist()
                raise SsacError(
                    f"{self.table.path}: most values of {some(odd)} lie far outside the model's range, and decide the "
                    f"answers. If they are in other units, convert them or add {option('--ignore', odd)}; "
                    f"if they are right, add {option('--numeric', odd)}."
                )
        return X, probabilities, scale.outside(numbers)

    def _counts(self) -> Matrix:
        encoding = self.model.header.encoding
        cells = [self.table.trimmed(j) for name in encoding.text for j in self.matches[name]]
        return Words.of(cells, self.table.n_rows).count(encoding.terms)

    def _codes(self, name: str, levels: list[str]) -> Ints:
        if not (js := self.matches[name]):
            return np.full(self.table.n_rows, -1)
        codes, unseen, respelt = read_codes(self.table, js[0], levels)
        if unseen:
            self.summary.columns.append(f"Levels of {name} that are new, and taken as gaps: {some(unseen)}")
        if respelt:
            self.summary.guesses.append(Guess(f"in {name}, {some(respelt, 50)}", option("--exact", [name])))
        return codes

    def _numbers(self) -> Matrix:
        groups, scale = [self.matches[name] for name in self.names], self.model.scale
        numbers = read_numbers(self.table, groups)
        if not len(scale.sizes):  # The model learnt from sparse counts, in which what is absent is 0.
            return sparse.csr_array(numbers if sparse.issparse(numbers) else np.nan_to_num(numbers))
        numbers = dense(numbers)
        js = [group[0] if group else None for group in groups]
        self.summary.guesses += hide_codes(self.table, js, numbers, self.trusted, np.array([scale.lows, scale.highs]))
        return numbers

    def _refuse_if_few_known(self, counts: Matrix | None, numbers: Matrix, codes: dict[str, Ints]) -> None:
        n_texts = sum(bool(self.matches[name]) for name in self.model.header.encoding.text)
        n_known = n_texts if counts is not None and counts.nnz else 0
        n_known += sum(bool((column >= 0).any()) for column in codes.values())
        n_known += numbers.shape[1] if sparse.issparse(numbers) else int((~np.isnan(numbers)).any(axis=0).sum())
        # One new row may well have many gaps.
        if n_known < (LEAST_OVERLAP * len(self.matches) if self.table.n_rows >= MANY_ROWS else 1):
            raise SsacError(
                f"{self.table.path}: only {n_known:,} of the model's {counted(len(self.matches), 'column')} hold "
                "values that it knows; the rest are empty, or in other levels or words. Prepare both tables alike."
            )

    def _columns_in_other_units(self, numbers: Matrix) -> Bools:
        """If the whole table is, that is an error."""
        trusted = np.array([bool(self.trusted.intersection(self.matches[name])) for name in self.names], bool)
        problem, columns = self.model.scale.compare(np.where(trusted, np.nan, numbers) if trusted.any() else numbers)
        if problem:
            raise SsacError(
                f"{self.table.path}: it is on another scale than the model: {problem}. Prepare both alike: the same "
                "units, and logs or raw counts for both. If the values are right, name their columns with --numeric."
            )
        if ratio := self.model.scale.mild_change(numbers):
            taken = f"the units are the model's, though most columns are about {ratio:.2g} times as large"
            self.summary.guesses.append(Guess(taken, "prepare both tables alike"))
        return columns
