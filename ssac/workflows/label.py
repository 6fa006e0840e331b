"""`ssac label`: predicts the blank labels of a table, and says which rows to label next."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
from ssac.encoding.target import Labels, read_labels
from ssac.learning.few_label import FewLabelClassifier, WordsOnlyWarning
from ssac.learning.few_label.class_names import describe_classes
from ssac.learning.few_label.model_file import ModelFile
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.class_names import (
    lost_classes,
    read_class_names,
    refuse_column_of_classes,
    refuse_names_without_text,
    unnamed_classes,
    with_named_classes,
)
from ssac.workflows.cold_start import N_SUGGESTED, first_rows
from ssac.workflows.results import result_columns, result_rows, with_results

_MOSTLY = 0.5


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
        return ModelFile(self.classifier, self.inputs.schema, self.labels.name).to_bytes()

    def clusters(self) -> Table:
        assert self.classifier
        return findings.cluster_members(self.classifier, self.inputs.schema, self.inputs.X)


def label(
    source: Source,
    target: str | None,
    labels_file: Path | None = None,
    positive: str | None = None,
    keywords: Sequence[str] = (),
    classes: Sequence[str] = (),
    text_model: str = "auto",
    step: Callable[[str], None] = lambda name: None,
) -> Labelled:
    step(f"Reading {source.path}")
    described = read_class_names(classes)
    labels = read_labels(source, target or "label", labels_file, may_add=bool(described))
    labels, descriptions = with_named_classes(labels, described) if described else (labels, None)
    positive, guesses = guess_positive(labels.table, labels.classes) if positive is None else (positive, [])
    table, sought = labels.table.assuming(*guesses), _find_class(labels, positive, keywords)
    step(f"Encoding {counted(table.n_rows, 'row')}")
    given, labelled = source.kinds(table), labels.codes >= 0
    reserved = {j: "named as a result" for j in named_as_results(table, labels.classes) if j not in given}
    inputs = read_inputs(
        table, source, reserved | {labels.column: "the target"}, labelled, labels.classes, as_frame=True
    )
    if described:
        if target is None:
            refuse_column_of_classes(inputs.roles, described)
        refuse_names_without_text(inputs.roles, labels)
    summary = findings.start_summary(inputs.roles, f", {np.count_nonzero(labelled):,} with a label")
    summary.findings += labels.notes
    summary.notices += unnamed_classes(labels, described)
    summary.notices += lost_classes(labels, may_lack_names=bool(inputs.schema.text) and not described)
    step("Learning")
    classifier = None
    with _noting_words_only(summary):
        if len(labels.classes) < 2 or (positive and sought is None):
            probabilities = np.full((table.n_rows, len(labels.classes)), np.nan)
            cause = f"no row is labelled {positive!r} yet" if positive and sought is None else "it takes two classes"
            summary.findings.append(f"Nothing is predicted: {cause}. The labels so far: {labels.tally() or 'none'}.")
            order, basis = first_rows(inputs, labels.codes, keywords, bool(positive), sought, text_model)
            summary.findings.append(basis)
        else:
            classifier = _fit(inputs, labels, descriptions, sought, text_model)
            probabilities, order = classifier.label_distributions_, next_rows(classifier, labels.codes, sought)
            _describe(summary, classifier, inputs, labels, is_screening=sought is not None)
            if keywords:
                summary.findings.append("The keywords were not needed: the labels now give the order.")
    textless = findings.textless(table, inputs.roles.of_kind("text")) & ~labelled
    if not classifier or findings.weight_of_kinds(classifier, "text") >= _MOSTLY:
        order = order[np.argsort(textless[order], kind="stable")]  # They give a person nothing to read.
    findings.add_textless(summary, textless)
    findings.add_next(summary, inputs.roles, order, probabilities, labels, sought)
    if len(order):
        is_apart = source.turned_columns or table.dialect.extension == ".npy"
        again = "with the output as --labels" if is_apart else "on the output"
        again += ", with the same --classes" * bool(described)
        summary.findings.append(f"Fill in {labels.name!r} in the order of label_next, then run this again {again}.")
    results = result_columns(labels.classes, probabilities, order)
    table = with_results(result_rows(table, source, labels.name), labels.classes, results, summary)
    return Labelled(table, summary, labels, inputs, classifier)


@contextmanager
def _noting_words_only(summary: Summary) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordsOnlyWarning)
        try:
            yield
        except SsacError as error:  # There will be no summary, and the notice may be the cause.
            raise SsacError(" ".join([str(error), *_words_only_notices(caught)])) from error
    summary.notices += _words_only_notices(caught)
    for other in (one for one in caught if one.category is not WordsOnlyWarning):
        warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)


def _words_only_notices(caught: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(str(one.message) for one in caught if one.category is WordsOnlyWarning))


def _fit(
    inputs: Inputs, labels: Labels, descriptions: list[str] | None, sought: int | None, text_model: str
) -> FewLabelClassifier:
    """On the classes' positions, which keeps them in the order of the labels. They get their names back afterwards."""
    classifier = FewLabelClassifier(kinds=inputs.schema.kinds, text_model=text_model, positive=sought)
    if descriptions:
        named = describe_classes(dict(zip(labels.classes, descriptions, strict=True)))
        classifier.set_params(classes=dict(enumerate(named.values())))
    classifier.fit(inputs.X, labels.codes)
    classifier.classes_ = np.array(labels.classes, object)
    return classifier


def _describe(
    summary: Summary, classifier: FewLabelClassifier, inputs: Inputs, labels: Labels, is_screening: bool
) -> None:
    if inputs.schema.text:
        n_terms = sum(len(text.terms) for text in classifier.encoder_.texts)
        model = f", and vectors from {classifier.text_model_}" if classifier.text_identity_ else ""
        summary.columns.append(f"The text gives {n_terms:,} words and word pairs{model}.")
    if classifier.n_estimated_:
        summary.columns.append(
            f"To save time, {classifier.n_estimated_:,} rows' vectors are estimated from their words."
        )
    findings.add_predictions(summary, classifier.label_distributions_, labels.classes, labels.codes)
    if not is_screening:  # There a row on any other subject is simply an exclude.
        findings.add_novelty(summary, np.flatnonzero(classifier.is_novel_ & (labels.codes < 0)), inputs.roles.row_names)
    findings.add_explanations(summary, classifier, inputs.schema, inputs.X)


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
