"""`ssac group`: clusters the rows of a table, from seeds in a column or pairs in a file."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ssac import constrained
from ssac.constrained import ConstraintConflict, FewLabelClusterer, Pairs
from ssac.constrained.few_label.clusterer import group_names
from ssac.constrained.few_label.model_file import GroupsFile
from ssac.constrained.few_label.spaces import LEAST_AXES, main_axes
from ssac.core.errors import SsacError
from ssac.core.types import Floats, Ints
from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.results import GROUP, earlier_groups
from ssac.encoding.first_table import read_inputs
from ssac.encoding.target import Labels, read_labels
from ssac.learning.few_label.model_file import ModelFile
from ssac.learning.few_label.representation import MOST_SAMPLED, evenly
from ssac.reports.summary import Picture, Summary
from ssac.workflows import group_findings
from ssac.workflows.findings import start_summary
from ssac.workflows.group_profiles import GroupProfiles, scaled, with_counted_words
from ssac.workflows.group_survey import fit_survey_method
from ssac.workflows.pairs import PairFile, read_pairs
from ssac.workflows.results import with_groups
from ssac.workflows.subjects import find_subjects, named_subject
from ssac.workflows.words_only import noting_words_only

DEFAULT = "few-label"
MAX_GROUPS = 1000


@dataclass
class Grouped:
    """Only the default method has a model to save."""

    table: Table
    summary: Summary
    saved: GroupsFile | None
    profiles: GroupProfiles

    def page(self) -> bytes:
        groups, *others = self.summary.tables
        return replace(self.summary, tables=[groups, *self.profiles.grids(), *others]).page()

    def model(self) -> bytes:
        assert self.saved
        self.summary.findings.append(group_findings.WHAT_A_MODEL_HOLDS)
        return self.saved.to_bytes()


def group(
    source: Source,
    k: int | Literal["auto"] | None = None,
    seeds: str | None = None,
    pairs: Path | None = None,
    method: str = DEFAULT,
    text_model: str = "auto",
    step: Callable[[str], None] = lambda name: None,
    labels_file: Path | None = None,
    subject: str | None = None,
) -> Grouped:
    """The table with each row's group added. By default no seed or pair is gone against, unless pairs have weights."""
    step(f"Reading {source.path}")
    labels = read_labels(source, seeds, labels_file, may_add=False) if seeds else _no_labels(source.read())
    table, seeded = labels.table, labels.codes >= 0
    if seeds and (not seeded.any() or labels.name == GROUP):
        raise SsacError(f"{table.path}: column {labels.name!r} holds no seeds. Name a column with some rows' groups.")
    reserved = dict.fromkeys(earlier_groups(table), "results of ssac") | ({labels.column: "the seeds"} if seeds else {})
    inputs = read_inputs(
        table, source, named_subject(table, subject) | reserved, seeded, labels.classes, as_frame=method == DEFAULT
    )
    file = read_pairs(pairs, source, inputs.roles) if pairs else PairFile(Pairs.read([], [], 0), False, None, [])
    summary = start_summary(inputs.roles)
    summary.findings += [*labels.notes, *file.notes]
    subjects = find_subjects(labels, inputs.roles, subject, summary) if seeds and method == DEFAULT else None
    if earlier_groups(table):
        summary.notices.append(group_findings.EARLIER_GROUPS)
    name = _namer(table, file) if pairs else lambda row: inputs.roles.row_names([row])[0]
    count, given = k if k == "auto" else _checked(k, labels), file.pairs.as_arguments()
    given["y"] = np.array([*labels.classes, None], object)[labels.codes]

    step(f"Grouping {counted(table.n_rows, 'row')}")
    X, schema = with_counted_words(inputs.X, inputs.schema) if method == DEFAULT else (inputs.X, inputs.schema)
    soft = "a column of weights" if method == DEFAULT and pairs else "--method pck"
    with noting_words_only(summary), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        try:
            if method == DEFAULT:
                reading: dict[str, Any] = {"kinds": inputs.schema.kinds, "text_model": text_model, "unlabeled": None}
                model = FewLabelClusterer(count, hard=not file.is_weighted, **reading)
                model.fit(inputs.X, **given, groups=subjects)
            else:
                model = fit_survey_method(method, scaled(X, schema), given, file.pairs, count, summary)
        except ConstraintConflict as conflict:
            raise SsacError(f"{pairs or table.path}: {conflict.describe(name, soft)}") from None

    is_default = isinstance(model, FewLabelClusterer)
    groups = model.labels_ if is_default else _by_size(model.labels_, len(model.classes_))
    names = group_names(model.classes_.tolist(), model.n_clusters_)
    confidence = model.confidence_ if is_default else None
    group_findings.add_outcome(summary, method, model, names[groups] == given["y"], seeded, len(file.pairs))
    if is_default:
        group_findings.add_evidence(summary, model, bool(len(file.pairs) or seeded.any()))
    profiles = GroupProfiles(X, schema, groups, names.tolist())
    profiles.add_groups(summary, seeded, confidence)
    if len(broken := file.pairs[file.pairs.broken(groups)]):
        summary.tables.append(group_findings.broken_grid(broken, name))
    summary.first_pictures = partial(_draw, model, profiles, groups, names.tolist(), seeded)
    if source.turned_columns:
        summary.findings.append("The output is the transposed table.")
    saved = GroupsFile(model, ModelFile(model.classifier_, inputs.schema, seeds or "")) if is_default else None
    return Grouped(with_groups(table, names[groups], confidence, {}), summary, saved, profiles)


def _no_labels(table: Table) -> Labels:
    return Labels(table, -1, np.full(table.n_rows, -1), [])


def _namer(table: Table, file: PairFile) -> Callable[[int], str]:
    """Names rows as the file of pairs does."""
    if file.id_column is None:
        return lambda row: str(row + 1)
    ids = table.trimmed(file.id_column)
    return lambda row: " ".join(ids[row].as_py().split())


def _checked(k: int | None, labels: Labels) -> int:
    table, n_classes = labels.table, len(labels.classes)
    if k is None and n_classes < 2:
        raise SsacError("Say how many groups with -k, which may be auto, or give --seeds with a seed for each group.")
    k = k or n_classes
    if k < n_classes:
        raise SsacError(f"{table.path}: the seeds name {n_classes} groups, more than -k {k}: {labels.tally()}.")
    if k > min(table.n_rows, MAX_GROUPS):
        most = f"{MAX_GROUPS} is the most" if k <= table.n_rows else f"it has only {counted(table.n_rows, 'row')}"
        raise SsacError(f"{table.path}: {k} groups were asked for, but {most}. Lower -k.")
    return k


def _by_size(clusters: Ints, n_seeded: int) -> Ints:
    """The groups with no seed are numbered from the largest down."""
    sizes = np.bincount(clusters, minlength=n_seeded)
    order = np.concatenate([np.arange(n_seeded), n_seeded + (-sizes[n_seeded:]).argsort(kind="stable")])
    return order.argsort()[clusters]


def _draw(model: Any, profiles: GroupProfiles, groups: Ints, names: list[str], seeded: Any) -> list[Picture]:
    from ssac.reports.groups import row_map

    points: Floats
    if isinstance(model, FewLabelClusterer):
        rows, points, confidence = model.sample_, model.embedding_, model.confidence_[model.sample_]
    else:
        rows = np.union1d(evenly(np.arange(len(groups)), MOST_SAMPLED), np.flatnonzero(seeded))
        numbers, confidence = constrained.as_numbers(scaled(profiles.X, profiles.schema))[rows], np.ones(len(rows))
        points = numbers @ main_axes(numbers, LEAST_AXES)
    return [row_map(points, groups[rows], names, seeded[rows], confidence, len(groups))] if points.size else []
