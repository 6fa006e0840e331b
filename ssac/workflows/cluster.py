"""`ssac cluster`: groups the columns of a table that carry the same information."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.attributes.modules import AttributeModules
from ssac.attributes.modules.association import ClassAssociation
from ssac.attributes.modules.nuisance import Findings
from ssac.attributes.modules.ratings import find_ratings
from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints, Matrix
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.annotations import with_annotations
from ssac.encoding.first_table import Inputs, read_inputs
from ssac.encoding.frames import new_matrix
from ssac.encoding.roles import Roles
from ssac.encoding.target import read_labels
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.attributes import TEXT_LEAVES, dendrogram, text_dendrogram, tree_and_heat_map
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.findings import start_summary

MOST_WORDS = 2000
FEW_ROWS = 15  # With fewer, chance alone gives strong correlations.
SERIAL = 0.25  # Neighbouring rows that correlate by less hardly widen chance.


@dataclass
class Clustered:
    clusterer: AttributeClusterer
    X: Any
    names: list[str]
    roles: Roles
    codes: Ints | None
    classes: list[str]
    summary: Summary

    @property
    def noun(self) -> str:
        return "cluster" if self.clusterer.modules_ is None else "module"

    @property
    def order(self) -> Ints:
        """The attributes by cluster, each with its representative first, and those in none last."""
        fit = self.clusterer
        others = ~np.isin(np.arange(len(self.names)), fit.representatives_)
        keys = (fit.spreads_, -fit.relevance_) if fit.modules_ is None else (-fit.relevance_, fit.spreads_)
        return np.lexsort((*keys, others, fit.labels_, fit.labels_ < 0))

    @cached_property
    def scores(self) -> Floats:
        fit = self.clusterer
        return np.asarray(
            fit.transform(self.X) if fit.modules_ is None else fit.modules_.scores(new_matrix(fit, self.X))
        )

    @cached_property
    def association(self) -> ClassAssociation | None:
        if self.clusterer.modules_ is not None:
            return self.clusterer.modules_.association
        if self.codes is None:
            return None
        return ClassAssociation.of(self.scores[self.codes >= 0], self.codes[self.codes >= 0])

    def table(self) -> Table:
        fit, order = self.clusterer, self.order
        clusters = fit.labels_[order]
        columns = {
            "attribute": [self.names[j] for j in order],
            "cluster": np.ma.masked_equal(clusters + 1, 0),
            "representative": np.isin(order, fit.representatives_).astype(int),
        }
        if self.association is not None:
            columns["relevance"] = fit.relevance_[order].round(4)
        if fit.modules_ is not None:
            columns["membership"] = np.where(clusters < 0, np.nan, fit.membership_[order].round(4))
        if self.association is not None:
            columns["cluster_association"] = np.append(self.association.strength.round(4), np.nan)[clusters]
            p_values = [float(f"{p:.3g}") for p in self.association.p_values]
            columns["cluster_p_value"] = np.append(p_values, np.nan)[clusters]
        return with_annotations(Table.of(columns), self.roles.table)

    def score_table(self) -> Table:
        columns = {f"{self.noun}_{k}": score.round(4) for k, score in enumerate(self.scores.T, start=1)}
        return Table.of({"row": self.roles.row_names(range(len(self.scores)))} | columns)

    def tree(self) -> list[str]:
        """The modules of a wide table are easier to read from their table."""
        fit = self.clusterer
        is_shown = fit.n_clusters_ and (fit.modules_ is None or len(self.names) <= TEXT_LEAVES)
        return text_dendrogram(fit.branches(TEXT_LEAVES), self.names) if is_shown else []

    def plot(self) -> bytes:
        return dendrogram(self.clusterer, self.names)[1]


def cluster(
    source: Source,
    target: str | None = None,
    labels_file: Path | None = None,
    n_clusters: int | None = None,
    measure: str = "auto",
    step: Callable[[str], None] = lambda name: None,
    remove_background: bool = True,
) -> Clustered:
    step(f"Reading {source.path}")
    inputs, codes, classes, notes = _read(source, target, labels_file)
    X, names = _attributes(inputs)
    step(f"Clustering {counted(len(names), 'attribute')}")
    if n_clusters and n_clusters > len(names):
        raise SsacError(f"{source.path}: it has {counted(len(names), 'attribute')}, fewer than {n_clusters}. Lower -k.")
    output = "extract" if n_clusters or measure != "auto" else "select"  # Modules have their scores anyway.
    clusterer = AttributeClusterer(n_clusters, measure=measure, output=output, remove_background=remove_background)
    clusterer.fit(X, codes)
    if len(clusterer.landmarks_) < 2 or _is_constant(X, clusterer.landmarks_[0]):
        raise SsacError(f"{source.path}: fewer than two columns vary, so there is nothing to cluster. Add some.")
    summary = start_summary(inputs.roles)
    summary.findings += notes
    summary.add_pictures(lambda: tree_and_heat_map(clusterer, X, names))
    result = Clustered(clusterer, X, names, inputs.roles, codes, classes, summary)
    _describe(result)
    return result


def _is_constant(X: Any, j: int) -> bool:
    return pd.DataFrame(dense(getattr(X, "iloc", X)[:, [j]])).nunique().item() < 2


def _read(
    source: Source, target: str | None, labels_file: Path | None
) -> tuple[Inputs, Ints | None, list[str], list[str]]:
    """The inputs, the class codes, the classes' names, and notes on the labels."""
    if target is None:
        return read_inputs(source.read(genes_as_columns=True), source), None, [], []
    labels = read_labels(source, target, labels_file, may_add=False)
    if len(labels.classes) < 2:
        raise SsacError(f"{source.path}: column {labels.name!r} needs two classes or more. Or leave out --target.")
    inputs = read_inputs(labels.table, source, {labels.column: "the target"}, labels.codes >= 0)
    return inputs, labels.codes, list(labels.classes), [*labels.notes, f"The labels: {labels.tally()}."]


def _attributes(inputs: Inputs) -> tuple[Any, list[str]]:
    """Of free text, only the commonest single words: rare ones go together by chance, and a pair with its words."""
    names, terms = inputs.schema.attributes, inputs.schema.terms
    if isinstance(inputs.X, pd.DataFrame):  # Its levels are numbers, and ratings are known by their names.
        for j, levels in enumerate(inputs.schema.nominal.values(), start=len(inputs.schema.numeric)):
            inputs.X[j] = inputs.X[j].cat.rename_categories(levels)
    if not terms:
        return inputs.X, names
    n_rows = np.bincount(inputs.X.indices, minlength=len(terms))[: len(terms)] * [" " not in term for term in terms]
    words = np.argsort(-n_rows, kind="stable")[: min(MOST_WORDS, np.count_nonzero(n_rows))]
    inputs.roles.notes.append(f"The commonest {len(words):,} words are clustered.")
    kept = np.append(np.sort(words), np.arange(len(terms), len(names)))
    return inputs.X[:, kept], [names[j] for j in kept]


def _describe(result: Clustered) -> None:
    fit, names, association = result.clusterer, result.names, result.association
    sizes = np.bincount(fit.labels_[fit.labels_ >= 0])
    *clusters, others = np.split(result.order, np.cumsum(sizes))
    result.summary.findings += _findings(result, [names[j] for j in others])
    if not clusters:
        return
    if fit.modules_ is not None and (fit.membership_ < 0).any():
        names = [f"{name} (-)" if r < 0 else name for name, r in zip(names, fit.membership_, strict=True)]
        result.summary.findings.append("(-) marks an attribute that falls as its module's score rises.")
    header = [result.noun, "representative", "others"]
    header += ["size"] if association is None else ["highest in", "size", "association", "p"]
    grid = Grid(f"{result.noun.title()}s", header, labels=header.index("size"))
    for k, (first, *rest) in enumerate(clusters):
        row, size = [str(k + 1), names[first], some([names[j] for j in rest], 5)], f"{len(rest) + 1:,}"
        if association is None:
            grid.rows.append([*row, size])
        else:
            figures = f"{association.strength[k]:.2f}", f"{association.p_values[k]:.2g}"
            grid.rows.append([*row, result.classes[association.highest[k]], size, *figures])
    result.summary.tables.append(grid)


def _findings(result: Clustered, unclustered: list[str]) -> list[str]:
    fit, association = result.clusterer, result.association
    n_members = len(result.names) - len(unclustered)
    lines = [f"{counted(n_members, 'attribute')} form {counted(fit.n_clusters_, result.noun)}."]
    has_background = fit.modules_ is not None and fit.modules_.has_background
    if not n_members:
        lines = [f"No module: {_why_none(len(unclustered), result.X.shape[0], has_background)}"]
    elif unclustered:
        which = "Constant, and in no cluster" if fit.modules_ is None else f"{len(unclustered):,} in no module"
        lines.append(f"{which}: {some(unclustered)}")
    if fit.modules_ is not None:
        lines += _taken_off(fit.modules_.background)
        lines += _doubts(fit.modules_, new_matrix(fit, result.X)) if n_members else []
    if association is not None and n_members and association.p_values.min() > 0.05:
        lines.append(f"No {result.noun} goes with the class beyond chance on these labels, so their order is a guess.")
    return lines + ([] if fit.modules_ is None else _unranked(fit, result.names))


def _taken_off(background: Findings) -> list[str]:
    lines = []
    if background.style:
        lines.append("Some rows rate all items higher, reversed ones too. This response style was taken off.")
    if background.single:
        lines.append("One factor moves nearly all attributes, as a library size or a batch does, and was taken off.")
    if background.n_batches:
        lines.append(f"{_groups(background.n_batches)}, and the shifts were taken off.")
    return [f"{line} If it is what you are studying, add --keep-background." for line in lines]


def _doubts(modules: AttributeModules, X: Matrix) -> list[str]:
    if modules.scorer.serial_correlation(X) > SERIAL:
        return [
            "Neighbouring rows are alike, as in a time series or repeated measures, so modules may be chance. "
            "Cluster the changes from row to row, or one row for each subject."
        ]
    if modules.background.n_doubtful:
        return [
            f"{_groups(modules.background.n_doubtful)}. They were left in, and modules may only reflect them. "
            "If they are batches, subtract each one's means first."
        ]
    if modules.n_fragile:
        return [
            "Attributes also correlate in ways that no module explains. If that is because a subject has several rows, "
            f"{counted(modules.n_fragile, 'module')} may be chance: keep one row for each subject."
        ]
    return []


def _groups(count: int) -> str:
    return f"The rows fall into {count} groups that shift nearly all attributes, as batches do"


def _why_none(n_attributes: int, n_rows: int, has_background: bool) -> str:
    if n_rows < FEW_ROWS:
        return f"{counted(n_rows, 'row')} are too few to tell one from chance. Give {FEW_ROWS} at least, and better 40."
    if has_background:
        return f"the {n_attributes:,} attributes share one factor, and nothing else."
    return f"none of the {n_attributes:,} attributes go together beyond chance. -k forces clusters."


def _unranked(fit: AttributeClusterer, names: list[str]) -> list[str]:
    """Several columns with the same three words or more are likely to be ratings."""
    ratings = find_ratings(fit.columns_.levels)
    words = {j: frozenset(levels) for j, levels in fit.columns_.levels.items() if len(levels) > 2 and j not in ratings}
    counts = Counter(words.values())
    alike = [names[j] for j, levels in words.items() if counts[levels] > 2]
    lines = [f"Ratings in words, taken in their order: {some([names[j] for j in ratings])}"] if ratings else []
    if alike:
        lines.append(
            f"Words of no known order, so each column counts by one word: {some(alike)}. Save ratings as numbers."
        )
    return lines
