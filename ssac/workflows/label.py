"""`ssac label`: predicts the blank labels of a table, and says which rows to label next."""

from dataclasses import dataclass, replace

from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.encoding.first_table import Inputs
from ssac.encoding.target import Labels
from ssac.learning.few_label import FewLabelClassifier
from ssac.learning.few_label.model_file import ModelFile
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows import findings
from ssac.workflows.job import JobOptions, Step, read_job
from ssac.workflows.results import is_apart, result_columns, result_rows, with_results
from ssac.workflows.screening.account import add_stop
from ssac.workflows.trust import add_trust
from ssac.workflows.words_only import noting_words_only


@dataclass
class Labelled:
    """With fewer than two classes there is no classifier, and nothing is predicted."""

    table: Table
    summary: Summary
    labels: Labels
    inputs: Inputs
    classifier: FewLabelClassifier | None
    page_tables: list[Grid]
    """For the report alone."""

    def page(self) -> bytes:
        return replace(self.summary, tables=[*self.page_tables, *self.summary.tables]).page()

    def model(self) -> bytes:
        assert self.classifier
        return ModelFile(self.classifier, self.inputs.schema, self.labels.name).to_bytes()

    def clusters(self) -> Table:
        assert self.classifier
        return findings.cluster_members(self.classifier, self.inputs.schema, self.inputs.X)


def label(source: Source, options: JobOptions, step: Step = lambda name: None) -> Labelled:
    job, ledger, summary = read_job(source, options, step)
    labels, inputs = ledger.labels, job.inputs
    step("Learning")
    with noting_words_only(summary):
        answers = job.learn(labels.classes, labels.codes)
    classifier, order = answers.classifier, ledger.blocking_first(answers.order)
    marks = add_trust(
        summary, classifier, labels, inputs.roles, ledger.audit, "rows" if job.subjects is None else "subjects"
    )
    page_tables = add_stop(summary, ledger) if job.positive else []
    if classifier:
        _describe(summary, classifier, inputs, labels)
        if job.keywords:
            summary.findings.append("The keywords were not needed: the labels now give the order.")
    else:
        is_unfound = job.positive and answers.sought is None
        cause = f"no row is labelled {job.positive!r} yet" if is_unfound else "it takes two classes"
        summary.findings.append(f"Nothing is predicted: {cause}. The labels so far: {labels.tally() or 'none'}.")
        summary.findings.append(answers.basis)
    findings.add_textless(summary, findings.textless(labels.table, inputs.roles.of_kind("text")) & (labels.codes < 0))
    if not (job.positive and summary.facts["stopping"]["stop"]) and len(order):
        findings.add_next(summary, inputs.roles, order, answers.probabilities, labels, answers.sought)
        again = "with the output as --labels" if is_apart(labels.table, source) else "on the output"
        again += ", with the same --classes" * bool(job.descriptions)
        summary.findings.append(f"Fill in {labels.name!r} in the order of label_next, then run this again {again}.")
    results = ledger.spread(result_columns(labels.classes, answers.probabilities, order) | marks) | ledger.columns()
    table = with_results(result_rows(ledger.whole.table, source, labels.name), labels.classes, results, summary)
    return Labelled(table, summary, labels, inputs, classifier, page_tables)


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
