"""From a matrix to its modules."""

from dataclasses import dataclass

import numpy as np

from ssac.attributes.modules.association import ClassAssociation
from ssac.attributes.modules.background import find_background
from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.copies import find_originals, with_copies
from ssac.attributes.modules.driven import with_class_modules
from ssac.attributes.modules.mixture import Mixture
from ssac.attributes.modules.sample import sample_table
from ssac.attributes.modules.scaling import RobustScale, are_counts, are_shares, unit_columns
from ssac.attributes.modules.scoring import ModuleScorer
from ssac.attributes.modules.search import search_modules
from ssac.attributes.modules.totals import beyond_closure, beyond_library_size
from ssac.core.indicators import Indicators, commonest_levels
from ssac.core.types import Floats, Ints, Matrix

MOST_LEVELS = 20


@dataclass
class AttributeModules:
    """Modules are numbered from the one that goes most with the class or, without labels, from the largest.

    `labels` is each column's module, or -1. `membership` is its correlation with the rest of its module, and 0 in
    none. `association` is None without labels of two classes. `has_background` says that a factor which moves nearly
    all columns was taken off first.
    """

    labels: Ints
    membership: Floats
    scorer: ModuleScorer
    association: ClassAssociation | None
    has_background: bool

    @property
    def n_modules(self) -> int:
        return len(self.scorer.slopes)

    def members(self) -> list[Ints]:
        """Each module's columns, strongest first."""
        order = np.lexsort((-abs(self.membership), self.labels))
        return list(np.split(order, np.bincount(self.labels + 1).cumsum())[1:-1])

    def scores(self, X: Matrix) -> Floats:
        """Rows by modules, in standard deviations of the fitted rows."""
        return self.scorer.apply(X)


def find_modules(
    X: Matrix, codes: Ints | None = None, n_levels: Ints | None = None, *, remove_background: bool = True
) -> AttributeModules:
    """`X` is dense or CSR, with NaN for gaps. `codes` are classes, -1 for none. `n_levels` marks nominal columns."""
    return modules_and_columns(X, codes, n_levels, remove_background)[0]


def modules_and_columns(
    X: Matrix, codes: Ints | None, n_levels: Ints | None, remove_background: bool
) -> tuple[AttributeModules, UnitColumns]:
    """`find_modules`, and the columns as it saw them, which are too large to keep with the modules."""
    rows, positions, table = sample_table(X)
    indicators = _indicators(table, np.zeros(len(positions), int) if n_levels is None else n_levels[positions])
    table = indicators.expand(table)
    counts = not indicators.any_nominal and are_counts(table)
    shares = not indicators.any_nominal and not counts and are_shares(table)
    scale = RobustScale.fit(table, counts or shares)
    varying = np.flatnonzero(scale.factors)
    scale, table = scale.take(varying), table.take(varying, axis=1)
    inputs = Indicators(positions[indicators.columns[varying]], indicators.levels[varying])
    values = scale.apply(table)
    columns = UnitColumns(*unit_columns(values), (~np.isnan(table)).sum(axis=0).astype(float), inputs.columns)

    known = np.arange(0) if codes is None else np.flatnonzero(codes >= 0)
    if codes is not None and (not len(known) or np.ptp(codes[known]) == 0):
        codes = None
    log_spreads = 1 / scale.factors if counts or shares else None
    background = find_background(columns, log_spreads) if remove_background else None
    if background is not None:
        columns = background.removed_from(columns)
    mixture = _search(columns, None if codes is None else codes[rows])
    if remove_background and (counts or shares):
        mixture = (beyond_library_size if counts else beyond_closure)(mixture, table)

    strengths = np.zeros(len(columns))
    strengths[mixture.members] = mixture.strengths
    turns = np.append(_orientations(mixture), 1)[mixture.labels]
    scorer = ModuleScorer.fit(inputs, scale, values, mixture.labels, mixture.signs * turns, background)
    order, association = np.lexsort((-mixture.cohesion, -mixture.sizes)), None
    if codes is not None:
        association = ClassAssociation.of(scorer.apply(X if len(known) == len(codes) else X[known]), codes[known])
        order = order[np.argsort(-association.explained[order].round(9), kind="stable")]
        association = ClassAssociation._make(part[order] for part in association)
    labels, membership = np.full(X.shape[1], -1), np.zeros(X.shape[1])
    labels[inputs.columns[mixture.members]] = order.argsort()[mixture.homes]
    membership[inputs.columns[mixture.members]] = (strengths * turns)[mixture.members]
    return AttributeModules(labels, membership, scorer.reordered(order), association, background is not None), columns


def _search(columns: UnitColumns, codes: Ints | None) -> Mixture:
    originals = find_originals(columns)
    firsts = np.unique(originals)
    distinct = columns if len(firsts) == len(columns) else columns.take(firsts)
    mixture = Mixture.empty(distinct)
    if len(distinct) > 1:
        mixture = search_modules(distinct)
        mixture = mixture if codes is None else with_class_modules(mixture, codes)
    return mixture if distinct is columns else with_copies(mixture, columns, originals)


def _indicators(table: Floats, n_levels: Ints) -> Indicators:
    """Of two levels, the rarer says it all."""
    levels = {j: commonest_levels(table[:, j], MOST_LEVELS, n_levels[j]) for j in np.flatnonzero(n_levels).tolist()}
    kept = {j: some[1:] if len(some) == 2 else some for j, some in levels.items()}
    return Indicators.of(np.arange(len(n_levels)), kept)


def _orientations(mixture: Mixture) -> Floats:
    """Turns each score to rise with most of its members or, if they are evenly split, with the more skewed side."""
    votes = mixture.signs * (1 + 1e-3 * np.tanh(abs(mixture.columns.skews)) / max(len(mixture.members), 1))
    return np.where(np.bincount(mixture.homes, votes[mixture.members], len(mixture.sizes)) < 0, -1.0, 1.0)
