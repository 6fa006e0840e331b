"""`ssac group`: clusters the rows of a table, from seeds in a column or pairs in a file."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ssac import constrained
from ssac.constrained import ConstraintConflict, Pairs, RowClusterer
from ssac.core.errors import SsacError
from ssac.core.indicators import NUMERIC
from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.encoding.first_table import read_inputs
from ssac.encoding.schema import Schema
from ssac.encoding.target import Labels, read_labels
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.findings import start_summary
from ssac.workflows.pairs import PairFile, read_pairs

COLUMN = "ssac_group"
METHODS: dict[str, Callable[..., RowClusterer]] = {
    "cop": constrained.COPKMeans,
    "seeded": constrained.SeededKMeans,
    "pck": constrained.PCKMeans,
    "mpck": constrained.MPCKMeans,
    "mpck-full": partial(constrained.MPCKMeans, metric="full"),
    "cosine": partial(constrained.MPCKMeans, metric="cosine"),
    "ensemble": constrained.BoostedEnsemble,
    "agglomerative": constrained.ConstrainedAgglomerative,
    "kmedians": constrained.ConstrainedKMedians,
}
MAX_GROUPS = 1000
_MOST_STARTS = 10
_CELLS_FOR_STARTS = 5_000_000  # A larger table gets fewer starts.
_MARKS = 4


@dataclass
class Grouped:
    table: Table
    summary: Summary


def group(
    source: Source,
    k: int | Literal["auto"] | None = None,
    seeds: str | None = None,
    pairs: Path | None = None,
    method: str | None = None,
    step: Callable[[str], None] = lambda name: None,
) -> Grouped:
    """The table with each row's group added. By default no seed or pair is gone against, unless pairs have weights."""
    step(f"Reading {source.path}")
    labels = read_labels(source, seeds, may_add=False) if seeds else _no_labels(source.read())
    table, seeded = labels.table, labels.codes >= 0
    if seeds and (not seeded.any() or labels.name == COLUMN):
        raise SsacError(f"{table.path}: column {labels.name!r} holds no seeds. Name a column with some rows' groups.")
    reserved = {j: "results of ssac" for j, name in enumerate(table.names) if name == COLUMN}
    inputs = read_inputs(table, source, reserved | ({labels.column: "the seeds"} if seeds else {}), seeded)
    file = read_pairs(pairs, source, inputs.roles) if pairs else PairFile(Pairs.read([], [], 0), False, None, [])
    summary = start_summary(inputs.roles)
    summary.findings += file.notes
    X = constrained.comparable(inputs.X, len(inputs.schema.terms) or None)
    method = method or ("pck" if file.is_weighted else "cop")
    name = _namer(table, file) if pairs else lambda row: inputs.roles.row_names([row])[0]

    step(f"Grouping {counted(table.n_rows, 'row')}")
    try:
        model = _fit(METHODS[method](), X, labels, file.pairs, k, summary)
    except ConstraintConflict as conflict:
        raise SsacError(f"{pairs or table.path}: {conflict.describe(name, '--method pck')}") from None
    groups, names = _named(model.labels_, labels.classes)
    summary.findings += _findings(method, model, labels, len(file.pairs))
    summary.tables.insert(0, _groups_grid(X, inputs.schema, groups, names, seeded))
    if len(broken := file.pairs[file.pairs.broken(groups)]):
        summary.tables.append(_broken_grid(broken, name))
    if source.turned_columns:
        summary.findings.append("The output is the transposed table.")
    return Grouped(table.with_columns({COLUMN: np.array(names, object)[groups]}), summary)


def _no_labels(table: Table) -> Labels:
    return Labels(table, -1, np.full(table.n_rows, -1), [])


def _namer(table: Table, file: PairFile) -> Callable[[int], str]:
    """Names rows as the file of pairs does."""
    if file.id_column is None:
        return lambda row: str(row + 1)
    ids = table.trimmed(file.id_column)
    return lambda row: " ".join(ids[row].as_py().split())


def _fit(model: Any, X: Any, labels: Labels, pairs: Pairs, k: Any, summary: Summary) -> RowClusterer:
    given = {"y": np.where(labels.codes < 0, np.nan, labels.codes), **pairs.as_arguments()}
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `_findings` tells of it.
        k = _choose(model, X, given, pairs, summary) if k == "auto" else _checked(k, labels)
        if "n_init" in model.get_params():
            model.set_params(n_init=int(np.clip(_CELLS_FOR_STARTS // max(X.size, X.shape[0] * k), 1, _MOST_STARTS)))
        return model.set_params(n_clusters=k).fit(X, **given)


def _checked(k: int | None, labels: Labels) -> int:
    table, n_classes = labels.table, len(labels.classes)
    if k is None and n_classes < 2:
        raise SsacError("Say how many groups with -k, or give --seeds with a seed for each group.")
    k = k or n_classes
    if k < n_classes:
        raise SsacError(f"{table.path}: the seeds name {n_classes} groups, more than -k {k}: {labels.tally()}.")
    if k > min(table.n_rows, MAX_GROUPS):
        most = f"{MAX_GROUPS} is the most" if k <= table.n_rows else f"it has only {counted(table.n_rows, 'row')}"
        raise SsacError(f"{table.path}: {k} groups were asked for, but {most}. Lower -k.")
    return k


def _choose(model: RowClusterer, X: Any, given: dict[str, Any], pairs: Pairs, summary: Summary) -> int:
    if pairs.must.all() or not pairs.must.any():
        raise SsacError("-k auto needs --pairs with both must-links and cannot-links. Add them, or give a number.")
    choice = constrained.choose_n_clusters(model, X, **given, random_state=0)
    rows = [[str(k), "ruled out" if np.isnan(score) else f"{score:.3f}"] for k, score in choice.scores.items()]
    summary.tables.append(Grid("Held-out pairs that each number of groups keeps", ["groups", "score"], rows))
    if choice.n_clusters == choice.scores.index[-1]:
        summary.findings.append("The best number of groups is the largest that was tried, so try more with -k.")
    return choice.n_clusters


def _named(clusters: Ints, classes: list[str]) -> tuple[Ints, list[str]]:
    """Seeded groups bear their seeds' name. The others are numbered from the largest down."""
    sizes = np.bincount(clusters, minlength=len(classes))
    order = np.concatenate([np.arange(len(classes)), len(classes) + (-sizes[len(classes) :]).argsort(kind="stable")])
    numbered = (f"new {i}" if classes else str(i) for i in count(1))
    free = (name for name in numbered if name not in map(str.casefold, classes))
    return order.argsort()[clusters], [*classes, *(next(free) for _ in order[len(classes) :])]


def _findings(method: str, model: RowClusterer, labels: Labels, n_pairs: int) -> list[str]:
    seeded, found = labels.codes >= 0, len(np.unique(model.labels_))
    lines = [f"Method {method} made {counted(found, 'group')}, which are in the column {COLUMN}."]
    if found < model.n_clusters_:
        lines.append(f"Too few rows differ for {model.n_clusters_} groups.")
    if seeded.any():
        kept = np.count_nonzero(model.labels_[seeded] == labels.codes[seeded])
        lines.append(f"Seeds in their own group: {kept:,} of {seeded.sum():,}.")
    if n_pairs:
        lines.append(f"Pairs kept: {n_pairs - len(model.broken_pairs_):,} of {n_pairs:,}.")
    return lines


def _groups_grid(X: Any, schema: Schema, groups: Ints, names: list[str], seeded: Any) -> Grid:
    """Each group's size, and the columns in which its mean is furthest from the table's."""
    offsets, indicators = constrained.cluster_profiles(X, groups, len(names))
    attributes, levels = schema.attributes, list(schema.nominal.values())
    marks = []  # What to say of each column when it is high, and when it is low.
    for j, level in zip(indicators.columns.tolist(), indicators.levels.tolist(), strict=True):
        name = attributes[j]
        if level != NUMERIC:
            marks.append((f"{name} = {levels[j - len(schema.numeric)][level]}", ""))
        else:
            is_number = 0 <= j - len(schema.terms) < len(schema.numeric)
            marks.append((f"high {name}", f"low {name}") if is_number else (name, ""))
    strengths = np.where([bool(low) for _, low in marks], np.abs(offsets), offsets)
    grid = Grid("Groups", ["group", "marked by", "rows", "seeds"], labels=2)
    sizes, seeds = np.bincount(groups, minlength=len(names)), np.bincount(groups[seeded], minlength=len(names))
    for code in sizes.nonzero()[0]:
        top = [j for j in (-strengths[code]).argsort(kind="stable")[:_MARKS] if strengths[code, j] > 1e-9]
        said = some([marks[j][int(offsets[code, j] < 0)] for j in top])
        grid.rows.append([names[code], said, f"{sizes[code]:,}", f"{seeds[code]:,}"])
    return grid


def _broken_grid(broken: Pairs, name: Callable[[int], str]) -> Grid:
    lines = zip(broken.first.tolist(), broken.second.tolist(), broken.must, strict=True)
    rows = [[name(first), name(second), "must" if must else "cannot"] for first, second, must in lines]
    return Grid("Pairs that were not kept", ["first", "second", "link"], rows, labels=3)
