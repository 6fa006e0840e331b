"""`ssac label`: predicts the blank labels of a table, and says which rows to label next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.types import Ints
from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.classes import guess_positive
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.guesses.results import named_as_results
from ssac.encoding.first_table import Inputs, read_inputs
from ssac.encoding.scale import Scale
from ssac.encoding.target import Labels, read_labels
from ssac.learning.few_label import FewLabelClassifier
from ssac.learning.few_label.screening import adapt_to_screening
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.cold_start import N_SUGGESTED, first_rows
from ssac.workflows.model_file import Header, Model
from ssac.workflows.results import result_columns, result_rows, with_results


@dataclass
class Labelled:
    """With fewer than two classes there is no classifier, and nothing is predicted."""

    table: Table
    summary: Summary
    labels: Labels
    inputs: Inputs
    classifier: FewLabelClassifier | None = None

    def model(self) -> bytes:
        assert self.classifier
        header = Header(self.labels.name, self.labels.classes, self.inputs.schema)
        return Model(header, Scale.of(self.inputs.numbers), self.classifier).to_bytes()

    def clusters(self) -> Table:
        assert self.classifier
        return findings.cluster_members(self.classifier, self.labels.classes, self.inputs.schema)


def label(
    source: Source,
    target: str,
    labels_file: Path | None = None,
    positive: str | None = None,
    keywords: Sequence[str] = (),
    step: Callable[[str], None] = lambda name: None,
) -> Labelled:
    step(f"Reading {source.path}")
    labels = read_labels(source, target, labels_file)
    positive, guesses = guess_positive(labels.table, labels.classes) if positive is None else (positive, [])
    table, sought = labels.table.assuming(*guesses), _find_class(labels, positive, keywords)
    step(f"Encoding {counted(table.n_rows, 'row')}")
    given = source.kinds(table)
    reserved = {j: "named as a result" for j in named_as_results(table, labels.classes) if j not in given}
    inputs = read_inputs(table, source, reserved | {labels.column: "the target"}, labels.codes >= 0, labels.classes)
    summary = findings.start_summary(inputs.roles, f", {np.count_nonzero(labels.codes >= 0):,} with a label")
    summary.findings += labels.notes
    step("Learning")
    if len(labels.classes) < 2 or (positive and sought is None):
        classifier, probabilities = None, np.full((table.n_rows, len(labels.classes)), np.nan)
        cause = f"no row is labelled {positive!r} yet" if positive and sought is None else "it takes two classes"
        summary.findings.append(f"Nothing is predicted: {cause}. The labels so far: {labels.tally() or 'none'}.")
        order, basis = first_rows(inputs, labels.codes, keywords, screening=bool(positive), sought=sought)
        summary.findings.append(basis)
    else:
        classifier = fit(inputs, labels.codes, sought)
        probabilities, order = classifier.label_distributions_, next_rows(classifier, labels.codes, sought)
        findings.add_predictions(summary, probabilities, labels.classes, labels.codes)
        if sought is None:  # In screening, a row on any other subject is simply an exclude.
            free = np.flatnonzero(labels.codes < 0)
            findings.add_novelty(summary, classifier, inputs.X, free, inputs.roles.row_names)
        findings.add_explanations(summary, classifier, labels.classes, inputs.schema, inputs.X)
        if keywords:
            summary.findings.append("The keywords were not needed: the labels now give the order.")
    findings.add_next(summary, inputs.roles, order, probabilities, labels, sought)
    if len(order):
        again = "with the output as --labels" if source.turned_columns else "on the output"
        summary.findings.append(f"Fill in {labels.name!r} in the order of label_next, then run this again {again}.")
    results = result_columns(labels.classes, probabilities, order)
    table = with_results(result_rows(table, source, labels.name), labels.classes, results, summary)
    return Labelled(table, summary, labels, inputs, classifier)


def fit(inputs: Inputs, codes: Ints, sought: int | None) -> FewLabelClassifier:
    classifier = FewLabelClassifier(count_columns=inputs.schema.count_columns).fit(inputs.X, codes)
    if sought is not None and inputs.schema.text:
        adapt_to_screening(classifier, inputs.X, codes, sought)
    return classifier


def next_rows(classifier: FewLabelClassifier, codes: Ints, sought: int | None) -> Ints:
    """Every unlabelled row: the likeliest of the class sought first, or else the most informative."""
    free, probabilities = np.flatnonzero(codes < 0), classifier.label_distributions_
    if sought is not None:
        # The other classes' sum tells apart rows whose own probability has rounded to 1.
        others = np.delete(probabilities[free], sought, axis=1).sum(axis=1)
        return free[np.lexsort((others, -probabilities[free, sought]))]
    first = classifier.suggest(N_SUGGESTED) if len(free) else free
    rest = np.setdiff1d(free, first, assume_unique=True)
    return np.concatenate([first, rest[probabilities[rest].max(axis=1).argsort(kind="stable")]])


def _find_class(labels: Labels, positive: str | None, keywords: Sequence[str]) -> int | None:
    """None if no row has it yet. Where that looks more like a slip of the keyboard, an error."""
    if not positive:
        return None
    keys, key = list(map(level_key, labels.classes)), level_key(positive)
    if positive in labels.classes or key in keys:
        return labels.classes.index(positive) if positive in labels.classes else keys.index(key)
    # "Irrelevant" is near to "relevant", but no slip.
    slip = any(other[:1] == key[:1] for other in get_close_matches(key, keys, cutoff=0.8))
    if slip or (len(keys) > 1 and not keywords):
        remedy = "" if slip else " If none has been found yet, add --keywords."
        raise SsacError(
            f"{labels.table.path}: no row of column {labels.name!r} has the label {positive!r}; it holds "
            f"{labels.tally()}. {did_you_mean(positive, labels.classes)}{remedy}"
        )
    return None
