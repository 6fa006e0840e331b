"""Puts a classifier's results into words, tables and pictures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow.compute as pc

from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import counted, cut, some
from ssac.datasets.tables import Table
from ssac.encoding.roles import Roles
from ssac.encoding.schema import Schema
from ssac.encoding.target import Labels
from ssac.reports.grid import Grid
from ssac.reports.summary import Picture, Summary

if TYPE_CHECKING:
    from ssac.learning.few_label import Driver, FewLabelClassifier

CLUSTERS_A_CLASS = 5
_LEAST_WEIGHT = 0.02  # Of the class's strongest driver. Chance gives as much to the best of many noisy columns.
_N_NEXT = 10
_VIEWS = {"profile": "each row's profile across the columns", "level": "each row's overall size"}


def start_summary(roles: Roles, remark: str = "") -> Summary:
    return Summary(f"{roles.table.title}: {counted(roles.table.n_rows, 'row')}{remark}", *roles.account())


def add_predictions(summary: Summary, probabilities: Floats, classes: Sequence[str], codes: Ints | None = None) -> None:
    """`codes` are the given labels, whose rows count as no prediction."""
    predicted = probabilities if codes is None else probabilities[codes < 0]
    best, confidence = predicted.argmax(axis=1), predicted.max(axis=1)
    grid = Grid("Classes", ["class", *["given"] * (codes is not None), "predicted", "expected", "median confidence"])
    summary.facts["mean_confidence"] = float(confidence.mean()) if len(confidence) else None
    summary.facts["classes"] = {}
    for code, name in enumerate(classes):
        given = [] if codes is None else [f"{np.count_nonzero(codes == code):,}"]
        own = confidence[best == code]
        expected = float(predicted[:, code].sum())
        summary.facts["classes"][name] = {"predicted": len(own), "expected": expected}
        grid.rows.append(
            [name, *given, f"{len(own):,}", f"{expected:,.0f}", f"{np.median(own):.2f}" if len(own) else ""]
        )
    summary.tables.append(grid)
    summary.findings.append(f"Predicted {counted(len(predicted), 'row')}." if len(predicted) else "No label is blank.")

    def draw() -> list[Picture]:
        from ssac.reports.confidence import confidence_spread

        cutoffs = {
            cutoff["accuracy"]: cutoff["confidence"] for cutoff in (summary.facts.get("audit") or {}).get("cutoffs", [])
        }
        return [confidence_spread(confidence, best, classes, cutoffs)] if len(best) else []

    summary.add_pictures(draw)


def textless(table: Table, js: Sequence[int]) -> Bools:
    """The rows in which all these columns of text are empty. With no such column, none."""
    blanks = [pc.equal(table.trimmed(j), "").to_numpy() for j in js]
    return np.logical_and.reduce(blanks) if blanks else np.zeros(table.n_rows, bool)


def add_textless(summary: Summary, rows: Bools) -> None:
    if n_rows := np.count_nonzero(rows):
        summary.findings.append(f"The text is empty in {counted(n_rows, 'row')}, so no answer there rests on it.")


def weight_of_kinds(classifier: FewLabelClassifier, *kinds: str) -> float:
    """The share of the answers that rests on the columns of these kinds."""
    from ssac.learning.few_label.drivers import column_weights

    return float(column_weights(classifier.predictor_, classifier.encoder_)[np.isin(classifier.kinds_, kinds)].sum())


def describe_shares(classifier: FewLabelClassifier) -> str:
    """How much each view counts, if there are several."""
    shares = classifier.importances_
    parts = [f"{_VIEWS.get(name, name)} ({share:.0%})" for name, share in shares.items() if share >= 0.005]
    return ", ".join(parts) if len(shares) > 1 else ""


def add_explanations(summary: Summary, classifier: FewLabelClassifier, schema: Schema, X: Any) -> None:
    if shares := describe_shares(classifier):
        summary.findings.append(f"The answers rest on {shares}.")
    numbered, kinds = list(_ranked_drivers(classifier)), classifier.kinds_
    has_modules = any(driver.module >= 0 for _, driver in numbered)
    header = ["class", "weight", *["module"] * has_modules, "attributes (+ high, - low)"]
    grid = Grid("Top attributes of each class", header, labels=len(header))
    for _, driver in numbered:
        members = list(_members(driver, schema, X))
        if kinds[driver.columns[0]] == "text":
            members = [member for member in members if says_something(member[0])] or members
        module = [str(driver.module + 1 or "none")] * has_modules
        signed = some([f"{'+' if high else '-'}{name}" for name, high in members], 10)
        grid.rows.append(
            [str(driver.label), f"{driver.weight:.0%}" if driver.weight >= 0.01 else "<1%", *module, signed]
        )
    if numbered:
        starts = {place for place, (number, _) in enumerate(numbered) if place and number == 1}
        summary.tables.append(replace(grid, rules=starts))


def says_something(term: str) -> bool:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return not ENGLISH_STOP_WORDS.issuperset(term.split())


def cluster_members(classifier: FewLabelClassifier, schema: Schema, X: Any) -> Table:
    """A row for each attribute of the drivers that the summary shows. Modules are numbered as by `ssac cluster`."""
    rows = [
        (str(driver.label), number, round(driver.weight, 4), name, "high" if high else "low", driver.module + 1)
        for number, driver in _ranked_drivers(classifier)
        for name, high in _members(driver, schema, X)
    ]
    header = ("class", "cluster", "weight", "attribute", "direction", "module")
    columns: dict[str, Any] = {name: [row[place] for row in rows] for place, name in enumerate(header)}
    return Table.of(columns | {"module": np.ma.masked_equal(np.array(columns["module"], int), 0)})


def _members(driver: Driver, schema: Schema, X: Any) -> Iterator[tuple[str, bool]]:
    names = driver.names if hasattr(X, "columns") else np.take(schema.attributes, driver.columns).tolist()
    for name, sign, level in zip(names, driver.signs, driver.levels, strict=True):
        yield name if level is None else f"{name} = {level}", sign > 0


def _ranked_drivers(classifier: FewLabelClassifier) -> Iterator[tuple[int, Driver]]:
    for _, of_class in groupby(classifier.drivers(CLUSTERS_A_CLASS), lambda driver: driver.label):
        drivers = list(of_class)
        yield from enumerate((d for d in drivers if d.weight >= _LEAST_WEIGHT * drivers[0].weight), 1)


def add_next(
    summary: Summary, roles: Roles, order: Ints, probabilities: Floats, labels: Labels, sought: int | None
) -> None:
    if not len(rows := order[:_N_NEXT]):
        return
    columns = {"label_next": [str(rank + 1) for rank in range(len(rows))]}
    columns |= describe_rows(roles.table, roles.of_kind("text"), roles.row_names, rows)
    n_texts, shares = len(columns), probabilities[rows]
    if shares.size and not np.isnan(shares).any():
        if sought is None:
            n_texts += 1
            columns["predicted"] = [labels.classes[code] for code in shares.argmax(axis=1)]
        name = "confidence" if sought is None else f"p_{labels.classes[sought]}"
        columns[name] = [f"{p:.2f}" for p in (shares.max(axis=1) if sought is None else shares[:, sought])]
    summary.tables.append(Grid.of("Label next", columns, n_texts))


def describe_rows(
    table: Table, texts: Sequence[int], name_rows: Callable[[Ints], list[str]], rows: Ints
) -> dict[str, list[str]]:
    """Each row's name, and the start of its title or first text."""
    columns = {"row": name_rows(rows)}
    if texts:
        j = min(texts, key=lambda j: "title" not in table.names[j].casefold())
        columns["text"] = [cut(" ".join(cell.split()), 200) for cell in table.trimmed(j).take(rows).to_pylist()]
    return columns
