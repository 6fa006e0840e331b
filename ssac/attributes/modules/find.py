"""From a matrix to its modules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ssac.attributes.modules.association import ClassAssociation
from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.copies import find_originals, with_copies
from ssac.attributes.modules.driven import with_class_modules
from ssac.attributes.modules.mixture import MOST_INFLATION, Mixture
from ssac.attributes.modules.nuisance import Findings
from ssac.attributes.modules.sample import sample_rows
from ssac.attributes.modules.scoring import ModuleScorer
from ssac.attributes.modules.search import search_modules
from ssac.attributes.modules.table import SearchedTable
from ssac.attributes.modules.totals import beyond_closure, beyond_library_size
from ssac.core.types import Floats, Ints, Matrix


@dataclass
class AttributeModules:
    """Modules are numbered from the one that goes most with the class or, without labels, from the largest.

    `labels` is each column's module, or -1. `membership` is its correlation with the rest of its module, and 0 in
    none. `association` is None without labels of two classes. `background` says what was taken off first.
    `n_fragile` modules could be chance, if the correlation that the modules leave comes from dependent rows.
    """

    labels: Ints
    membership: Floats
    scorer: ModuleScorer
    association: ClassAssociation | None
    background: Findings
    n_fragile: int

    @property
    def has_background(self) -> bool:
        """Whether any factor that moves nearly all columns was taken off."""
        return len(self.scorer.slopes) > 0

    @property
    def n_modules(self) -> int:
        return self.scorer.slopes.shape[1]

    def members(self) -> list[Ints]:
        """Each module's columns, strongest first."""
        order = np.lexsort((-abs(self.membership), self.labels))
        return list(np.split(order, np.bincount(self.labels + 1).cumsum())[1:-1])

    def scores(self, X: Matrix) -> Floats:
        """Rows by modules, in standard deviations of the fitted rows."""
        return self.scorer.apply(X)


def find_modules(
    X: Matrix,
    codes: Ints | None = None,
    n_levels: Ints | None = None,
    *,
    levels: Mapping[int, Sequence[Any]] | None = None,
    remove_background: bool = True,
) -> AttributeModules:
    """`X` is dense or CSR, with NaN for gaps. `codes` are classes, -1 for none.

    `n_levels` marks nominal columns, and `levels` names their levels, so that ratings in words can be ranked.
    """
    return modules_of(SearchedTable.of(X, n_levels, levels, remove_background), X, codes)


def modules_of(table: SearchedTable, X: Matrix, codes: Ints | None) -> AttributeModules:
    """`table` was made from `X`."""
    known = np.arange(0) if codes is None else np.flatnonzero(codes >= 0)
    if codes is not None and (not len(known) or np.ptp(codes[known]) == 0):
        codes = None
    columns = table.columns
    mixture = _search(columns, None if codes is None else codes[table.rows])
    if table.is_counts or table.is_shares:
        mixture = (beyond_library_size if table.is_counts else beyond_closure)(mixture, table.raw)

    strengths = np.zeros(len(columns))
    strengths[mixture.members] = mixture.strengths
    turns = np.append(_orientations(mixture), 1)[mixture.labels]
    scorer = ModuleScorer.fit(table, mixture.labels, mixture.signs * turns)
    order, association = np.lexsort((-mixture.cohesion, -mixture.sizes)), None
    if codes is not None:
        association = ClassAssociation.of(scorer.apply(X if len(known) == len(codes) else X[known]), codes[known])
        order = order[np.argsort(-association.explained[order].round(9), kind="stable")]
        association = ClassAssociation._make(part[order] for part in association)
    labels, membership = np.full(X.shape[1], -1), np.zeros(X.shape[1])
    labels[columns.sources[mixture.members]] = order.argsort()[mixture.homes]
    membership[columns.sources[mixture.members]] = (strengths * turns)[mixture.members]
    n_fragile = _n_fragile(mixture, columns)
    return AttributeModules(labels, membership, scorer.reordered(order), association, table.findings, n_fragile)


def class_relevance(table: SearchedTable, modules: AttributeModules, X: Matrix, codes: Ints) -> tuple[Floats, Floats]:
    """Each column's association with the class, and the share of its variance that the classes explain.

    A few labels show little of one column among many, so a member has at least its share of its module's association.
    """
    rows: Ints = np.flatnonzero(codes >= 0)
    if len(rows) == len(codes):
        rows = table.rows
    elif len(rows) > len(table.rows):
        rows = rows[sample_rows(X[rows])[0]]
    own = ClassAssociation.of(table.without_background(X[rows]), codes[rows])
    relevance, explained = np.zeros((2, X.shape[1]))
    if modules.association is not None:
        relevance = np.append(modules.association.strength, 0)[modules.labels] * abs(modules.membership)
    np.maximum.at(relevance, table.columns.sources, own.strength)
    np.maximum.at(explained, table.columns.sources, own.explained)
    return relevance, explained


def _search(columns: UnitColumns, codes: Ints | None) -> Mixture:
    originals = find_originals(columns)
    firsts = np.unique(originals)
    distinct = columns if len(firsts) == len(columns) else columns.take(firsts)
    mixture = Mixture.empty(distinct)
    if len(distinct) > 1:
        mixture = search_modules(distinct)
        mixture = mixture if codes is None else with_class_modules(mixture, codes)
    if distinct is columns:
        return mixture
    return with_copies(mixture, replace(columns, inflation=mixture.columns.inflation), originals)


def _n_fragile(mixture: Mixture, columns: UnitColumns) -> int:
    """The modules that would fail their test if the inflation counted in full."""
    inflation = mixture.columns.inflation
    if inflation <= MOST_INFLATION or not len(mixture.sizes):
        return 0
    fewest = replace(columns, n_known=columns.n_known / inflation)
    return len(mixture.sizes) - len(Mixture(fewest, mixture.labels, mixture.signs).significant().sizes)


def _orientations(mixture: Mixture) -> Floats:
    """Turns each score to rise with most of its members or, if they are evenly split, with the more skewed side."""
    votes = mixture.signs * (1 + 1e-3 * np.tanh(abs(mixture.columns.skews)) / max(len(mixture.members), 1))
    return np.where(np.bincount(mixture.homes, votes[mixture.members], len(mixture.sizes)) < 0, -1.0, 1.0)
