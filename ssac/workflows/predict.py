"""`ssac predict`: applies a saved classifier to new rows, whose columns are matched by name."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, column_kinds
from ssac.datasets.tables.guesses.orientation import names_in_first_column, transposition
from ssac.datasets.tables.guesses.results import NOVEL, OUTSIDE_RANGE
from ssac.encoding.later_table import LaterTable
from ssac.encoding.matching import NEEDED_WEIGHT, weight_of
from ssac.encoding.roles import row_names
from ssac.learning.few_label import FewLabelClassifier
from ssac.learning.few_label.model_file import ModelFile, read_model_file
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.results import result_columns, result_rows, with_results
from ssac.workflows.trust import Describe, add_novel


def load(model_file: Path) -> FewLabelClassifier:
    return read_model_file(model_file).classifier


def predict(model_file: Path, source: Source, step: Callable[[str], None] = lambda name: None) -> tuple[Table, Summary]:
    step(f"Reading {source.path}")
    model = read_model_file(model_file)
    table, probabilities, marks, summary = apply_model(model, source, step, _mark_novel, OUTSIDE_RANGE)
    classes = list(map(str, model.classifier.classes_.tolist()))
    results = result_columns(classes, probabilities) | marks
    return with_results(result_rows(table, source, model.target), classes, results, summary), summary


def apply_model(
    model: ModelFile,
    source: Source,
    step: Callable[[str], None],
    mark_novel: Callable[..., dict[str, Any]],
    outside_column: str,
) -> tuple[Table, Floats, dict[str, Any], Summary]:
    """The table, its rows' probabilities, the columns that mark odd rows, and the summary."""
    table, classifier, classes = source.read(), model.classifier, list(map(str, model.classifier.classes_.tolist()))
    if source.transpose is None and names_in_first_column(table, model.schema.columns):
        table = source.turned(table).assuming(transposition("its rows bear the names of the model's columns"))
    step(f"Predicting {counted(table.n_rows, 'row')}")
    rows = LaterTable(
        table,
        source,
        model.schema,
        classifier.scale_,
        classifier.encoder_,
        model.weights(),
        bool(classifier.text_identity_),
    )
    X, outside = model.arrange(rows.X), classifier.scale_.outside(rows.numbers)
    probabilities, novel = classifier.assess(X)
    answers = classifier.classes_[probabilities.argmax(axis=1)]
    rows.refuse_other_units(lambda other: (classifier.predict(model.arrange(other)) != answers).any())
    summary = Summary(f"{table.title}: {counted(table.n_rows, 'row')}", rows.notes, rows.guesses)
    summary.facts["rows"] = table.n_rows
    if absent := [name for name, js in rows.matches.items() if not js]:
        _note_lost_evidence(summary, model.evidence(), absent)
    texts = [js[0] for name in model.schema.text if (js := rows.matches[name])]
    name_rows = _row_namer(table.without(j for js in rows.matches.values() for j in js), source.id)
    results = mark_novel(summary, novel, table.n_rows, partial(findings.describe_rows, table, texts, name_rows))
    findings.add_predictions(summary, probabilities, classes)
    findings.add_textless(summary, findings.textless(table, texts))
    if len(marked := np.flatnonzero(outside.any(axis=1))):
        results.setdefault(outside_column, np.full(table.n_rows, "", object))
        results[outside_column][marked] = [some(rows.names[outside[row]].tolist()) for row in marked]
        summary.findings.append(
            f"Values far outside the model's range are used as they are, and named in the column {outside_column}, "
            f"in {counted(len(marked), 'row')}: {some(name_rows(marked[:8]))}"
        )
    findings.add_explanations(summary, classifier, model.schema, X)
    return table, probabilities, results, summary


def _note_lost_evidence(summary: Summary, evidence: dict[str, float], absent: list[str]) -> None:
    absent = sorted(filter(evidence.get, absent), key=lambda name: -evidence[name])
    if (share := weight_of(absent, evidence)) >= NEEDED_WEIGHT:
        summary.notices.append(
            f"The table lacks {some(absent, 4)}, which gave {share:.0%} of what told the model's classes apart. "
            "Expect more wrong answers than with every column."
        )


def _mark_novel(summary: Summary, novel: list[Ints], n_rows: int, describe: Describe) -> dict[str, Any]:
    return {NOVEL: add_novel(summary, novel, n_rows, describe)}


def _row_namer(unused: Table, id_column: str | None) -> Callable[[Ints], list[str]]:
    """The kinds of the columns are judged only if a row is named."""
    kinds = cache(lambda: column_kinds(unused))
    return lambda rows: row_names(unused, kinds(), unused.find(id_column) if id_column else None, rows)
