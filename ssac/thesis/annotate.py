"""Adds to an experiment's report what the thesis or the survey says of it."""

from dataclasses import replace

from ssac.reports.experiment import Report
from ssac.reports.result import Claim, Exhibit, Result
from ssac.thesis import chapter3, chapter4, chapter5, model_counts, survey
from ssac.thesis.oddities import oddities
from ssac.thesis.published import reference

_TEST_GROUPS = {"classification": chapter4.TEST_GROUPS, "missing-at-prediction": (chapter5.AT_PREDICTION,)}


def annotate(report: Report, task: str, table: str | None) -> Report:
    """`table` is the number of a printed table to set beside the result."""
    printed = reference(table) if table else None
    result = replace(report.result, reference=printed, test_groups=_TEST_GROUPS.get(task, ()))
    verdicts, notes, exhibits = _additions(result, task, table)
    notes = [*report.notes, *notes, *(oddities(table) if table else ())]
    return Report(result, [*report.claims, *verdicts], notes, [*report.exhibits, *exhibits])


def _additions(result: Result, task: str, table: str | None) -> tuple[list[Claim], list[str], list[Exhibit]]:
    match task:
        case "classification":
            return chapter4.claims(result), chapter4.notes(result), []
        case "attribute-clustering":
            return chapter3.claims(result), [], []
        case "imputation":
            return chapter5.imputation_claims(result), chapter5.imputation_notes(result), []
        case "missing-at-prediction" if table == "5.14":
            verdicts = chapter5.prediction_claims(result) + model_counts.claims()
            return verdicts, model_counts.notes(), model_counts.exhibits()
        case "missing-at-prediction":
            return chapter5.prediction_claims(result), [], []
        case "clustering":
            return survey.claims(result), survey.notes(result), survey.exhibits(result)
    return [], [], []
