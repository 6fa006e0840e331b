"""`ssac predict`: applies a saved model to new rows, whose columns are matched by name."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ssac.core.columns import dense
from ssac.core.errors import SsacError
from ssac.core.types import Ints, Matrix
from ssac.core.wording import counted, some
from ssac.datasets.tables import Table
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.encoding import Encoding, read_codes, read_numbers
from ssac.workflows.model import Model, load_model
from ssac.workflows.results import result_rows, with_results
from ssac.workflows.roles import Roles
from ssac.workflows.scale import MANY_ROWS
from ssac.workflows.source import Source
from ssac.workflows.words import Words

LEAST_OVERLAP = 0.5
Matches = dict[str, list[int]]
"""For each of the model's columns, the table's columns of that name."""


def predict(model_file: Path, source: Source, step: Callable[[str], None] = lambda name: None) -> tuple[Table, Summary]:
    step(f"Reading {source.path}")
    model = load_model(model_file)
    header, table = model.header, _oriented(source, model.header.encoding)
    step(f"Predicting {counted(table.n_rows, 'row')}")
    matches = _match(table, header.encoding)
    summary = Summary(f"{source.path}: {counted(table.n_rows, 'row')}", [*_overlap(table, matches), *source.notes])
    X = _encode(table, model, matches, summary)
    probabilities = model.classifier.predict_proba(X)
    findings.add_predictions(summary, probabilities, header.classes)
    name_rows = partial(_row_names, table.without(j for js in matches.values() for j in js), source.id)
    findings.add_novelty(summary, model.classifier, X, np.arange(table.n_rows), name_rows)
    findings.add_explanations(summary, model.classifier, header.classes, header.encoding, X)
    return with_results(result_rows(table, source, header.target), header.classes, probabilities), summary


def _row_names(unused: Table, id_column: str | None, rows: Ints) -> list[str]:
    return Roles.of(unused, Source(unused.path, id=id_column)).row_names(rows)


def _oriented(source: Source, encoding: Encoding) -> Table:
    """The table is transposed if more of the model's names stand in its first column than in its header."""
    table, names = source.read(), set(map(str.casefold, encoding.columns))
    in_header = len(names.intersection(map(str.casefold, table.names)))
    if source.transpose or in_header >= LEAST_OVERLAP * len(names):
        return table
    return source.turned(table) if len(names.intersection(map(str.casefold, table.text(0)))) > in_header else table


def _match(table: Table, encoding: Encoding) -> Matches:
    exact, folded = defaultdict(list), defaultdict(list)
    wanted, pooled = set(encoding.columns), set(encoding.numeric if encoding.pools_repeats else ())
    for j, (name, given) in enumerate(zip(table.names, table.given_names, strict=True)):
        if given in pooled or name in wanted:
            exact[given if given in pooled else name].append(j)
        else:
            folded[name.casefold()].append(j)
    return {name: exact[name] or folded[name.casefold()][:1] for name in encoding.columns}


def _overlap(table: Table, matches: Matches) -> list[str]:
    absent = [name for name, js in matches.items() if not js]
    n_found = len(matches) - len(absent)
    found = f"{n_found:,} of the model's {counted(len(matches), 'column')} ({n_found / len(matches):.1%})"
    if n_found < LEAST_OVERLAP * len(matches):
        raise SsacError(
            f"{table.path}: it has only {found}, and half are needed. Missing: {some(absent, 4)}. Name them alike."
        )
    used = {j for js in matches.values() for j in js}
    others = [name for j, name in enumerate(table.names) if j not in used]
    details = {"Missing, and taken as gaps": absent, "Not in the model": others}
    return [f"Found {found}.", *(f"{heading}: {some(names)}" for heading, names in details.items() if names)]


def _encode(table: Table, model: Model, matches: Matches, summary: Summary) -> Any:
    encoding = model.header.encoding
    counts = _counts(table, encoding, matches) if encoding.text else None
    codes = {name: _codes(table, matches[name], levels, summary) for name, levels in encoding.nominal.items()}
    numbers = _numbers(table, model, matches, summary)
    n_usable = sum(bool(matches[name]) for name in encoding.text) * (counts is not None and counts.nnz > 0)
    n_usable += sum(bool((column >= 0).any()) for column in codes.values())
    n_usable += len(encoding.numeric) if sparse.issparse(numbers) else int((~np.isnan(numbers)).any(axis=0).sum())
    # One new row may well have many gaps.
    if n_usable < (LEAST_OVERLAP * len(matches) if table.n_rows >= MANY_ROWS else 1):
        raise SsacError(
            f"{table.path}: only {n_usable:,} of the model's {counted(len(matches), 'column')} hold values that it "
            "knows; the rest are empty, or in other units, levels or words. Prepare both tables alike."
        )
    return encoding.assemble(counts, numbers, codes)


def _counts(table: Table, encoding: Encoding, matches: Matches) -> Matrix:
    js = [j for name in encoding.text for j in matches[name]]
    return Words.of([table.trimmed(j) for j in js], table.n_rows).count(encoding.terms)


def _codes(table: Table, js: list[int], levels: list[str], summary: Summary) -> Ints:
    if not js:
        return np.full(table.n_rows, -1)
    codes, unseen = read_codes(table, js[0], levels)
    if unseen:
        summary.columns.append(f"Levels of {table.names[js[0]]} that are new, and taken as gaps: {some(unseen)}")
    return codes


def _numbers(table: Table, model: Model, matches: Matches, summary: Summary) -> Matrix:
    names = model.header.encoding.numeric
    numbers = read_numbers(table, [matches[name] for name in names])
    if not len(model.scale.sizes):  # The model learnt from sparse counts, in which what is absent is 0.
        return sparse.csr_array(numbers if sparse.issparse(numbers) else np.nan_to_num(numbers))
    problem, in_other_units = model.scale.compare(numbers := dense(numbers))
    if problem:
        raise SsacError(
            f"{table.path}: it is on another scale than the model: {problem}. "
            "Prepare both alike: the same units, and logs or raw counts for both."
        )
    if in_other_units.any():
        numbers[:, in_other_units] = np.nan
        odd = [names[j] for j in np.flatnonzero(in_other_units)]
        summary.columns.append(f"Far outside the model's range, and taken as gaps (other units?): {some(odd)}")
    return numbers
