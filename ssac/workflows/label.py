"""`ssac label`: predicts the blank labels of a table, and says which rows to label next."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.types import Floats, Ints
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
from ssac.workflows.audit import earlier_audit, extend_audit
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
from ssac.workflows.trust import add_trust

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


@dataclass
class Job:
    """A table that is read once, and learnt from as often as its labels change."""

    source: Source
    labels: Labels
    inputs: Inputs
    descriptions: dict[str, str]
    """Of the classes, if the user named them."""
    positive: str | None
    keywords: Sequence[str]
    text_model: str
    audit: Ints
    """The rows drawn for the audit, in order."""
    classifier: FewLabelClassifier | None = None
    """Of the last fit that could predict."""

    def learn(self, labels: Labels) -> "Round":
        """A later round keeps what the first learnt without labels."""
        sought = _find_class(labels, self.positive, self.keywords)
        if len(labels.classes) < 2 or (self.positive and sought is None):
            is_screening = bool(self.positive)
            order, basis = first_rows(self.inputs, labels.codes, self.keywords, is_screening, sought, self.text_model)
            return Round(None, np.full((len(labels.codes), len(labels.classes)), np.nan), order, sought, basis)
        classifier = self._fit(labels, sought)
        return Round(classifier, classifier.label_distributions_, next_rows(classifier, labels.codes, sought), sought)

    def _fit(self, labels: Labels, sought: int | None) -> FewLabelClassifier:
        """On the classes' positions, which keeps them in the order of the labels. They get their names afterwards."""
        classifier = self.classifier or FewLabelClassifier(kinds=self.inputs.schema.kinds, text_model=self.text_model)
        classifier.set_params(positive=sought)
        if self.descriptions:
            named = describe_classes({name: self.descriptions.get(name) for name in labels.classes})
            classifier.set_params(classes=dict(enumerate(named.values())))
        self.classifier = (
            classifier.refit(labels.codes) if self.classifier else classifier.fit(self.inputs.X, labels.codes)
        )
        classifier.classes_ = np.array(labels.classes, object)
        return classifier


@dataclass
class Round:
    """With fewer than two classes there is no classifier, the probabilities are NaN, and `basis` explains the order."""

    classifier: FewLabelClassifier | None
    probabilities: Floats
    order: Ints
    sought: int | None
    basis: str = ""


def label(
    source: Source,
    target: str | None,
    labels_file: Path | None = None,
    positive: str | None = None,
    keywords: Sequence[str] = (),
    classes: Sequence[str] = (),
    text_model: str = "auto",
    audit: int = 0,
    step: Callable[[str], None] = lambda name: None,
) -> Labelled:
    job, summary = read_job(source, target, labels_file, positive, keywords, classes, text_model, audit, step)
    step("Learning")
    return conclude(job, job.labels, summary)


def read_job(
    source: Source,
    target: str | None,
    labels_file: Path | None,
    positive: str | None,
    keywords: Sequence[str],
    classes: Sequence[str],
    text_model: str,
    audit: int,
    step: Callable[[str], None],
) -> tuple[Job, Summary]:
    """The summary says how the file was read."""
    step(f"Reading {source.path}")
    described = read_class_names(classes)
    labels = read_labels(source, target or "label", labels_file, may_add=bool(described))
    labels, descriptions = with_named_classes(labels, described) if described else (labels, None)
    positive, guesses = guess_positive(labels.table, labels.classes) if positive is None else (positive, [])
    table = labels.table.assuming(*guesses)
    _find_class(labels, positive, keywords)  # A slip is refused before the slow work.
    drawn = extend_audit(earlier_audit(labels, source.id), audit, np.flatnonzero(labels.codes < 0), table)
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
    named = dict(zip(labels.classes, descriptions, strict=True)) if descriptions else {}
    return Job(source, replace(labels, table=table), inputs, named, positive, keywords, text_model, drawn), summary


def conclude(job: Job, labels: Labels, summary: Summary) -> Labelled:
    """Learns from these labels, and adds the results to their table and to the summary."""
    source, table, inputs = job.source, labels.table, job.inputs
    with _noting_words_only(summary):
        answers = job.learn(labels)
    classifier, order = answers.classifier, answers.order
    marks = add_trust(summary, classifier, labels, inputs.roles, job.audit)
    if classifier:
        _describe(summary, classifier, inputs, labels)
        if job.keywords:
            summary.findings.append("The keywords were not needed: the labels now give the order.")
    else:
        is_unfound = job.positive and answers.sought is None
        cause = f"no row is labelled {job.positive!r} yet" if is_unfound else "it takes two classes"
        summary.findings.append(f"Nothing is predicted: {cause}. The labels so far: {labels.tally() or 'none'}.")
        summary.findings.append(answers.basis)
    textless = findings.textless(table, inputs.roles.of_kind("text")) & (labels.codes < 0)
    if not classifier or findings.weight_of_kinds(classifier, "text") >= _MOSTLY:
        order = order[np.argsort(textless[order], kind="stable")]  # They give a person nothing to read.
    findings.add_textless(summary, textless)
    findings.add_next(summary, inputs.roles, order, answers.probabilities, labels, answers.sought)
    if len(order):
        is_apart = source.turned_columns or table.dialect.extension == ".npy"
        again = "with the output as --labels" if is_apart else "on the output"
        again += ", with the same --classes" * bool(job.descriptions)
        summary.findings.append(f"Fill in {labels.name!r} in the order of label_next, then run this again {again}.")
    results = result_columns(labels.classes, answers.probabilities, order) | marks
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


def _describe(summary: Summary, classifier: FewLabelClassifier, inputs: Inputs, labels: Labels) -> None:
    if inputs.schema.text:
        n_terms = sum(len(text.terms) for text in classifier.encoder_.texts)
        model = f", and vectors from {classifier.text_model_}" if classifier.text_identity_ else ""
        summary.columns.append(f"The text gives {n_terms:,} words and word pairs{model}.")
    if classifier.n_estimated_:
        summary.columns.append(
            f"To save time, {classifier.n_estimated_:,} rows' vectors are estimated from their words."
        )
    findings.add_predictions(summary, classifier.label_distributions_, labels.classes, labels.codes)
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
