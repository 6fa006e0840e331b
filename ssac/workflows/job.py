"""A labelling job: a table that is read once, and learnt from as often as its labels change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ssac.core.types import Floats, Ints
from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables.guesses.results import carried_columns, named_as_results
from ssac.encoding.first_table import Inputs, read_inputs
from ssac.encoding.target import read_labels
from ssac.learning.few_label import FewLabelClassifier
from ssac.learning.few_label.class_names import describe_classes
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.audit import extend_audit
from ssac.workflows.class_names import (
    lost_classes,
    read_class_names,
    refuse_column_of_classes,
    refuse_names_without_text,
    unnamed_classes,
    with_named_classes,
)
from ssac.workflows.cold_start import N_SUGGESTED, first_rows
from ssac.workflows.screening.account import add_copies, add_doubts
from ssac.workflows.screening.ledger import Ledger
from ssac.workflows.screening.positive import guess_positive
from ssac.workflows.screening.replay import Replay
from ssac.workflows.sought import class_code, refuse_unknown_positive
from ssac.workflows.subjects import find_subjects, named_subject

Step = Callable[[str], None]
_MOSTLY = 0.5


@dataclass(frozen=True)
class JobOptions:
    """The options that `ssac label` and `ssac review` share."""

    target: str | None
    labels_file: Path | None = None
    positive: str | None = None
    keywords: Sequence[str] = ()
    classes: Sequence[str] = ()
    text_model: str = "auto"
    audit: int = 0
    deduplicate: bool = True
    subject: str | None = None


@dataclass
class Job:
    """Its rows are papers: a duplicate is left out."""

    inputs: Inputs
    descriptions: dict[str, str]
    """Of the classes, if the user named them."""
    positive: str | None
    keywords: Sequence[str]
    text_model: str
    subjects: Ints | None = None
    classifier: FewLabelClassifier | None = None
    """Of the last fit that could predict."""

    def learn(self, classes: list[str], codes: Ints) -> "Round":
        """A later round keeps what the first learnt without labels."""
        sought, classifier, basis = class_code(classes, self.positive), None, ""
        if len(classes) < 2 or (self.positive and sought is None):
            order, basis = first_rows(self.inputs, codes, self.keywords, bool(self.positive), sought, self.text_model)
            probabilities = np.full((len(codes), len(classes)), np.nan)
        else:
            classifier = self._fit(classes, codes, sought)
            probabilities, order = classifier.label_distributions_, next_rows(classifier, codes)
        if not classifier or findings.weight_of_kinds(classifier, "text") >= _MOSTLY:
            textless = findings.textless(self.inputs.roles.table, self.inputs.roles.of_kind("text"))
            order = order[np.argsort(textless[order], kind="stable")]  # They give a person nothing to read.
        return Round(classifier, probabilities, order, sought, basis)

    def _fit(self, classes: list[str], codes: Ints, sought: int | None) -> FewLabelClassifier:
        """On the classes' positions, which keeps them in the order of the labels. They get their names afterwards."""
        classifier = self.classifier or FewLabelClassifier(kinds=self.inputs.schema.kinds, text_model=self.text_model)
        classifier.set_params(positive=sought)
        if self.descriptions:
            named = describe_classes({name: self.descriptions.get(name) for name in classes})
            classifier.set_params(classes=dict(enumerate(named.values())))
        self.classifier = (
            classifier.refit(codes) if self.classifier else classifier.fit(self.inputs.X, codes, self.subjects)
        )
        classifier.classes_ = np.array(classes, object)
        return classifier


@dataclass
class Round:
    """With fewer than two classes there is no classifier, the probabilities are NaN, and `basis` explains the order."""

    classifier: FewLabelClassifier | None
    probabilities: Floats
    order: Ints
    sought: int | None
    basis: str = ""


def read_ledger(source: Source, options: JobOptions) -> tuple[Ledger, dict[str, str]]:
    """The labels, with any that are still in a journal, and the classes that the user described."""
    described = read_class_names(options.classes)
    labels = read_labels(source, options.target or "label", options.labels_file)
    replay = Replay.of(labels, source.id, [*source.paths, options.labels_file])
    labels, positive = with_named_classes(replay.labels, described)[0] if described else replay.labels, options.positive
    if positive is None:
        positive, guesses = guess_positive(labels, source.id)
        labels = replace(labels, table=labels.table.assuming(*guesses))
    else:
        refuse_unknown_positive(labels, positive, bool(options.keywords or carried_columns(labels.table)))
    ledger = Ledger.of(labels, source.id, positive, options.deduplicate, replay)
    ledger.audit = extend_audit(ledger.audit, options.audit, np.flatnonzero(ledger.labels.codes < 0), labels.table)
    return ledger, described


def read_job(source: Source, options: JobOptions, step: Step) -> tuple[Job, Ledger, Summary]:
    """The summary says how the file was read."""
    step(f"Reading {source.path}")
    ledger, described = read_ledger(source, options)
    named = {}
    if described:
        ledger.labels, descriptions = with_named_classes(ledger.labels, described)
        named = dict(zip(ledger.labels.classes, descriptions, strict=True))
    labels, table = ledger.labels, ledger.labels.table
    step(f"Encoding {counted(table.n_rows, 'row')}")
    given, labelled = source.kinds(table), labels.codes >= 0
    reserved = {j: "named as a result" for j in named_as_results(table, labels.classes) if j not in given}
    reserved |= named_subject(table, options.subject)
    inputs = read_inputs(
        table, source, reserved | {labels.column: "the target"}, labelled, labels.classes, as_frame=True
    )
    if described:
        if options.target is None:
            refuse_column_of_classes(inputs.roles, described)
        refuse_names_without_text(inputs.roles, labels)
    n_copies = ledger.whole.table.n_rows - table.n_rows
    rows = counted(table.n_rows, "row") + f" and {counted(n_copies, 'duplicate')}" * bool(n_copies)
    summary = Summary(f"{table.title}: {rows}, {np.count_nonzero(labelled):,} with a label", *inputs.roles.account())
    summary.findings += labels.notes
    summary.notices += ledger.replay.problems + ledger.replay.applied + unnamed_classes(labels, described)
    summary.notices += lost_classes(labels, may_lack_names=bool(inputs.schema.text) and not described)
    add_copies(summary, ledger)
    add_doubts(summary, ledger)
    subjects = find_subjects(labels, inputs.roles, options.subject, summary)
    return Job(inputs, named, ledger.positive, options.keywords, options.text_model, subjects), ledger, summary


def next_rows(classifier: FewLabelClassifier, codes: Ints) -> Ints:
    """Every unlabelled row: the likeliest of the class sought first, or else the most informative."""
    free = np.flatnonzero(codes < 0)
    first = classifier.suggest(N_SUGGESTED if classifier.positive is None else len(free)) if len(free) else free
    rest = np.setdiff1d(free, first, assume_unique=True)
    return np.concatenate([first, rest[classifier.label_distributions_[rest].max(axis=1).argsort(kind="stable")]])
