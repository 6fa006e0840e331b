"""Puts a classifier's results into words, tables and pictures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from ssac.core.types import Floats, Ints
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
_N_NEXT = 10
_NOVELTY_ROWS = 20_000
_MOST_DRAWN = 40


def start_summary(roles: Roles, remark: str = "") -> Summary:
    return Summary(f"{roles.table.path}: {counted(roles.table.n_rows, 'row')}{remark}", *roles.account())


def add_predictions(summary: Summary, probabilities: Floats, classes: Sequence[str], codes: Ints | None = None) -> None:
    """`codes` are the given labels, whose rows count as no prediction."""
    predicted = probabilities if codes is None else probabilities[codes < 0]
    best, confidence = predicted.argmax(axis=1), predicted.max(axis=1)
    grid = Grid("Classes", ["class", *["given"] * (codes is not None), "predicted", "median confidence"])
    for code, name in enumerate(classes):
        given = [] if codes is None else [f"{np.count_nonzero(codes == code):,}"]
        own = confidence[best == code]
        grid.rows.append([name, *given, f"{len(own):,}", f"{np.median(own):.2f}" if len(own) else ""])
    summary.tables.append(grid)
    summary.findings.append(f"Predicted {counted(len(predicted), 'row')}." if len(predicted) else "No label is blank.")

    def draw() -> list[Picture]:
        from ssac.reports.attributes import confidence_spread

        return [confidence_spread(confidence, best, classes)] if len(best) else []

    summary.add_pictures(draw)


def add_explanations(
    summary: Summary, classifier: FewLabelClassifier, classes: Sequence[str], schema: Schema, X: Any
) -> None:
    names, drivers = schema.attributes, classifier.drivers(CLUSTERS_A_CLASS)
    grid = Grid(
        "Top attributes of each class, by cluster", ["class", "cluster", "attributes (+ high, - low)"], labels=3
    )
    for number, driver in sorted(_numbered(drivers), key=lambda pair: pair[0]):  # A cut table shows every class.
        members = [f"{'+' if high else '-'}{name}" for name, high in _members(driver, names, schema)]
        grid.rows.append([classes[driver.label], str(number), some(members, 10)])
    summary.tables.append(grid)

    def draw() -> list[Picture]:
        from ssac.reports.attributes import related_attributes

        in_turn = chain.from_iterable(zip_longest(*(driver.columns for driver in drivers)))
        top = [j for j in dict.fromkeys(in_turn) if j is not None][:_MOST_DRAWN]
        return related_attributes(X, top if len(names) > _MOST_DRAWN else list(range(len(names))), names)

    summary.add_pictures(draw)


def cluster_members(classifier: FewLabelClassifier, classes: Sequence[str], schema: Schema) -> Table:
    """A row for each attribute of the clusters that the summary shows."""
    names = schema.attributes
    rows = [
        (classes[driver.label], number, round(driver.weight, 4), name, "high" if high else "low")
        for number, driver in _numbered(classifier.drivers(CLUSTERS_A_CLASS))
        for name, high in _members(driver, names, schema)
    ]
    header = ("class", "cluster", "weight", "attribute", "direction")
    return Table.of({name: [row[place] for row in rows] for place, name in enumerate(header)})


def _members(driver: Driver, names: Sequence[str], schema: Schema) -> Iterator[tuple[str, bool]]:
    for j, sign, level in zip(driver.columns, driver.signs, driver.levels, strict=True):
        yield names[j] if level is None else f"{names[j]} = {schema.nominal[names[j]][level]}", sign > 0


def _numbered(drivers: Sequence[Driver]) -> Iterator[tuple[int, Driver]]:
    seen = Counter[int]()
    for driver in drivers:
        seen[driver.label] += 1
        yield seen[driver.label], driver


def add_next(
    summary: Summary, roles: Roles, order: Ints, probabilities: Floats, labels: Labels, sought: int | None
) -> None:
    rows, table = order[:_N_NEXT], roles.table
    if not len(rows):
        return
    columns = {"label_next": [str(rank + 1) for rank in range(len(rows))], "row": roles.row_names(rows)}
    if texts := roles.of_kind("text"):
        j = min(texts, key=lambda j: "title" not in table.names[j].casefold())
        columns["text"] = [cut(" ".join(cell.split()), 200) for cell in table.trimmed(j).take(rows).to_pylist()]
    n_texts, shares = len(columns), probabilities[rows]
    if shares.size and not np.isnan(shares).any():
        if sought is None:
            n_texts += 1
            columns["predicted"] = [labels.classes[code] for code in shares.argmax(axis=1)]
        name = "confidence" if sought is None else f"p_{labels.classes[sought]}"
        columns[name] = [f"{p:.2f}" for p in (shares.max(axis=1) if sought is None else shares[:, sought])]
    summary.tables.append(
        Grid("Label next", list(columns), list(map(list, zip(*columns.values(), strict=True))), n_texts)
    )


def add_novelty(
    summary: Summary, classifier: FewLabelClassifier, X: Any, rows: Ints, name_rows: Callable[[Ints], list[str]]
) -> None:
    """Points out those of `rows` that fit no class. In a long table, a sample shows how many do."""
    every = len(rows) // _NOVELTY_ROWS + 1
    if len(rows) and (novel := rows[::every][classifier.is_novel(getattr(X, "iloc", X)[rows[::every]])]).size:
        number = "About " * (every > 1) + counted(every * len(novel), "row")
        names = some(name_rows(novel[:8])) + " and others" * (every * len(novel) > 8)
        summary.findings.append(f"{number} may be of a class that has no label yet: {names}")
