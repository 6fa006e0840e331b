"""`ssac cluster`: groups the columns of a table that carry the same information."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Ints
from ssac.core.wording import counted, some
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.encoding.first_table import Inputs, read_inputs
from ssac.encoding.target import read_labels
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.attributes import dendrogram, text_dendrogram, tree_and_heat_map
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary
from ssac.workflows.findings import start_summary

MOST_WORDS = 2000


@dataclass
class Clustered:
    clusterer: AttributeClusterer
    names: list[str]
    summary: Summary
    has_labels: bool

    @property
    def order(self) -> Ints:
        """The attributes by cluster, each with its representative first, and the constant ones last."""
        fit = self.clusterer
        others = ~np.isin(np.arange(len(self.names)), fit.representatives_)
        return np.lexsort((fit.spreads_, -fit.relevance_, others, fit.labels_, fit.labels_ < 0))

    def table(self) -> Table:
        fit, order = self.clusterer, self.order
        columns = {
            "attribute": [self.names[j] for j in order],
            "cluster": np.ma.masked_equal(fit.labels_[order] + 1, 0),
            "representative": np.isin(order, fit.representatives_).astype(int),
        }
        return Table.of(columns | ({"relevance": fit.relevance_[order].round(4)} if self.has_labels else {}))

    def tree(self) -> list[str]:
        return text_dendrogram(self.clusterer, self.names)

    def plot(self) -> bytes:
        return dendrogram(self.clusterer, self.names)[1]


def cluster(
    source: Source,
    target: str | None = None,
    labels_file: Path | None = None,
    n_clusters: int | None = None,
    measure: str = "auto",
    step: Callable[[str], None] = lambda name: None,
) -> Clustered:
    step(f"Reading {source.path}")
    inputs, codes, notes = _read(source, target, labels_file)
    X, names = _attributes(inputs)
    step(f"Clustering {counted(len(names), 'attribute')}")
    if n_clusters and n_clusters > len(names):
        raise SsacError(f"{source.path}: it has {counted(len(names), 'attribute')}, fewer than {n_clusters}. Lower -k.")
    clusterer = AttributeClusterer(n_clusters, measure=measure).fit(X, codes)
    if len(clusterer.landmarks_) < 2 or _is_constant(X, clusterer.landmarks_[0]):
        raise SsacError(f"{source.path}: fewer than two columns vary, so there is nothing to cluster. Add some.")
    summary = start_summary(inputs.roles)
    summary.findings += notes
    summary.add_pictures(lambda: tree_and_heat_map(clusterer, X, names))
    result = Clustered(clusterer, names, summary, codes is not None)
    _describe(result)
    return result


def _is_constant(X: Any, j: int) -> bool:
    return pd.DataFrame(dense(getattr(X, "iloc", X)[:, [j]])).nunique().item() < 2


def _read(source: Source, target: str | None, labels_file: Path | None) -> tuple[Inputs, Ints | None, list[str]]:
    if target is None:
        return read_inputs(source.read(), source), None, []
    labels = read_labels(source, target, labels_file, may_add=False)
    if len(labels.classes) < 2:
        raise SsacError(f"{source.path}: column {labels.name!r} needs two classes or more. Or leave out --target.")
    inputs = read_inputs(labels.table, source, {labels.column: "the target"}, labels.codes >= 0)
    return inputs, labels.codes, [*labels.notes, f"The labels: {labels.tally()}."]


def _attributes(inputs: Inputs) -> tuple[Any, list[str]]:
    """Of free text, only the commonest single words: rare ones go together by chance, and a pair with its words."""
    names, terms = inputs.schema.attributes, inputs.schema.terms
    if not terms:
        return inputs.X, names
    n_rows = np.bincount(inputs.X.indices, minlength=len(terms))[: len(terms)] * [" " not in term for term in terms]
    words = np.argsort(-n_rows, kind="stable")[: min(MOST_WORDS, np.count_nonzero(n_rows))]
    inputs.roles.notes.append(f"The commonest {len(words):,} words are clustered.")
    kept = np.append(np.sort(words), np.arange(len(terms), len(names)))
    return inputs.X[:, kept], [names[j] for j in kept]


def _describe(result: Clustered) -> None:
    fit, order, names = result.clusterer, result.order, result.names
    sizes = np.bincount(fit.labels_[fit.labels_ >= 0])
    *clusters, constant = np.split(order, np.cumsum(sizes))
    result.summary.findings.append(f"{counted(sizes.sum(), 'attribute')} form {counted(len(sizes), 'cluster')}.")
    if len(constant):
        result.summary.findings.append(f"Constant, and in no cluster: {some([names[j] for j in constant])}")
    header = ["cluster", "representative", "others", "size", *["relevance"] * result.has_labels]
    grid = Grid("Clusters", header, labels=3)
    for number, (first, *others) in enumerate(clusters, start=1):
        row = [str(number), names[first], some([names[j] for j in others], 5), f"{len(others) + 1:,}"]
        grid.rows.append(row + [f"{fit.relevance_[first]:.2f}"] * result.has_labels)
    result.summary.tables.append(grid)
