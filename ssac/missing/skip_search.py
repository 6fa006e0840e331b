"""Finds a table's skip patterns.

A rule must pass three tests. Its rows hold no answers, but for a few strays. Chance would not give so clean a set of
rows anywhere in the table. And the answers stop abruptly, which tells it from gaps that merely grow likelier.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import lgamma, log

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.missing.skips import SkipPatterns, SkipRule, Test

_FALSE_ALARM_RATE = 0.005  # For a whole table whose gaps are at random.
_STRAY_SHARE = 0.02  # A rule's rows may be answered this often, relative to the other rows.
# A rule needs the first number of rows if it explains all of a column's gaps, and the second if under half.
_FEWEST_ROWS, _AMPLE_ROWS = 5, 30
_BULK_SHARE = 0.6  # Of a column's gaps, which a rule such as "anything above 0" must explain.
_FEW_VALUES = 12  # Numbers with no more distinct values may be codes, so any set of them is tried.
_EDGE_ANSWERS, _EDGE_EVIDENCE = 12, 22.0  # The answers that show the rate beside a threshold; a log likelihood ratio.
# These bound the search: the filters tried (those of fewest values), and the rows in which they are screened.
MOST_FILTERS, _MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 1024, 16384, 512, 1 << 22
_N_PROBES = 4  # The handfuls of rows tried in screening, since a stray answer may spoil some.
_TESTS: tuple[Test, ...] = ("among", "at most", "at least")


def find_skips(X: Matrix, n_levels: Ints) -> SkipPatterns:
    """`X` has NaN for gaps, and codes in the columns that `n_levels` marks as nominal."""
    sample = dense(X[:: -(-X.shape[0] // np.clip(_MOST_CELLS // X.shape[1], _LEAST_ROWS, _MOST_ROWS))])
    candidates, limit = _screen(sample, n_levels)
    if not candidates:
        return SkipPatterns()
    by_column = X.tocsc() if sparse.issparse(X) else X

    @cache
    def column(j: int) -> Floats:
        return np.ascontiguousarray(dense(by_column[:, j : j + 1])[:, 0])

    @cache
    def tally(j: int) -> _FilterValues:
        return _FilterValues.of(column(j))

    rules, covered = [], {}
    for j, filters in candidates.items():
        known, covered[j] = ~np.isnan(column(j)), np.zeros(X.shape[0], bool)
        while filters:
            rest, answered = np.flatnonzero(~covered[j]), np.flatnonzero(known & ~covered[j])
            found = []
            for f, tests in list(filters.items()):
                counts = tally(f).count(rest), tally(f).count(answered)
                regions = {test: _region(test, *counts) for test in tests}
                filters[f] = [test for test, region in regions.items() if region]
                found += [
                    (r, f, test) for test, r in regions.items() if r and r.holds(len(rest) - len(answered), limit)
                ]
            if not found:
                break
            region, f, test = max(found, key=lambda entry: (entry[0].n_blank, -len(tally(entry[1]).values)))
            rules.append(rule := _rule(j, f, test, region, tally(f), known))
            covered[j] |= rule.passes(column(f))
            filters = {f: tests for f, tests in filters.items() if tests}

    chained = []
    for j, f in dict.fromkeys((rule.column, rule.filter) for rule in rules):
        if f in covered and (rows := covered[f] & np.isnan(column(f))).any():
            n_strays = np.count_nonzero(~np.isnan(column(j)[rows]))
            if n_strays <= _STRAY_SHARE * rows.sum() and (rows & ~covered[j]).any():
                chained.append(SkipRule(j, f, "skipped"))
    rules = [
        _with_inside(rule, tally(rule.filter), column(rule.filter), column(rule.column), covered[rule.column])
        for rule in rules
    ]
    return SkipPatterns(sorted(rules + chained, key=lambda rule: rule.column))


@dataclass
class _FilterValues:
    """A column's distinct values, and each row's index among them. A gap's index is one past the last."""

    values: Floats
    codes: Ints

    @classmethod
    def of(cls, cells: Floats) -> "_FilterValues":
        values, codes = np.unique(cells, return_inverse=True)
        return cls(values[~np.isnan(values)], codes)

    def count(self, rows: Ints | Bools | slice) -> Ints:
        return np.bincount(self.codes[rows], minlength=len(self.values) + 1)[:-1]


@dataclass
class _BlankRegion:
    """Some of a filter's values, whose rows have next to no answers."""

    members: Ints
    n_blank: int
    n_strays: int
    log_chance: float
    is_abrupt: bool
    borders_bulk: bool
    """Whether it is a range that ends at a value which most rows share, such as 0."""

    def holds(self, n_gaps: int, limit: float) -> bool:
        # A dozen blank rows are no surprise in a group that seldom answers, unless nobody else leaves a blank.
        needed = np.clip(2 * _AMPLE_ROWS * (1 - self.n_blank / n_gaps), _FEWEST_ROWS, _AMPLE_ROWS)
        if self.borders_bulk:  # Few rows lie between, so gaps that only grow likelier stop abruptly too.
            needed = max(needed, _BULK_SHARE * n_gaps)
        return bool(self.is_abrupt and self.log_chance < limit and self.n_blank >= needed)


def _screen(X: Floats, n_levels: Ints) -> tuple[dict[int, dict[int, list[Test]]], float]:
    """For each column, the filters and tests that are worth trying. Also the log of the chance that a rule must beat.

    A filter is worth it if the column is blank in one of the first handfuls of rows at one of its ends or levels.
    """
    gaps, n_rows = np.isnan(X), len(X)
    n_gaps = gaps.sum(axis=0)
    limit = log(_FALSE_ALARM_RATE / max(1, int((n_gaps > 0).sum())) / (2 * min(X.shape[1], MOST_FILTERS)))
    least_chance = gammaln(n_gaps + 1) + gammaln(n_rows - n_gaps + 1) - gammaln(n_rows + 1)
    columns = np.flatnonzero((n_gaps >= _FEWEST_ROWS) & (least_chance < limit))
    candidates: dict[int, dict[int, list[Test]]] = defaultdict(lambda: defaultdict(list))
    if not len(columns):
        return {}, limit
    order, (filters, tests, firsts, steps, sizes) = _sides(X, n_levels)
    # A rule has at least as many rows as make a run of gaps unlikely. Rounding down leaves few distinct lengths.
    needed = np.minimum(0.7 * limit / np.log(n_gaps[columns] / n_rows), 0.7 * n_gaps[columns])
    lengths = (_FEWEST_ROWS * 1.3 ** np.floor(np.log(np.maximum(needed / _FEWEST_ROWS, 1)) / log(1.3))).astype(int)
    for length in np.unique(lengths).tolist():
        some, sides = columns[lengths == length], np.flatnonzero(2 * sizes >= length)
        bits, hits = np.packbits(gaps[:, some], axis=1), []
        for start in range(0, _N_PROBES * length, length):
            blank = np.full((len(sides), bits.shape[1]), 255, np.uint8)
            for places in np.array_split(np.arange(start, start + length), -(-length * blank.size // _MOST_CELLS) or 1):
                rows = order[firsts[sides] + steps[sides] * (places[:, None] % sizes[sides])]
                blank &= np.bitwise_and.reduce(bits[rows], axis=0)
            hits.append(blank)
        hit = np.flatnonzero((either := np.bitwise_or.reduce(hits)).any(axis=1))
        for side, place in np.argwhere(np.unpackbits(either[hit], axis=1)).tolist():
            found = candidates[int(some[place])][int(filters[sides[hit[side]]])]
            if (test := _TESTS[tests[sides[hit[side]]]]) not in found:
                found.append(test)
    return {j: dict(sorted(candidates[j].items())) for j in sorted(candidates)}, limit


def _sides(X: Floats, n_levels: Ints) -> tuple[Ints, Ints]:
    """The filters' rows in order of value, end to end; and each level's and end's filter, test, start, step, size."""
    in_order = np.sort(X.T, axis=1)
    is_new = in_order[:, 1:] > in_order[:, :-1]
    n_values, n_known = is_new.sum(axis=1) + 1, (~np.isnan(in_order)).sum(axis=1)
    varied = np.flatnonzero(n_values > 1)
    filters = np.sort(varied[n_values[varied].argsort(kind="stable")[:MOST_FILTERS]])
    starts, n_values, n_known = np.arange(len(filters)) * len(X), n_values[filters], n_known[filters]
    is_nominal = n_levels[filters] > 0
    ordered = np.flatnonzero(~is_nominal & (n_values > 2))
    has_levels = (is_nominal | (n_values <= _FEW_VALUES))[:, None]
    owners, places = np.nonzero(np.column_stack([has_levels, is_new[filters] & has_levels]))
    firsts = starts[owners] + places
    ends = np.minimum(np.append(firsts[1:], X.size), (starts + n_known)[owners])
    sides = [
        (filters[owners], 0, firsts, 1, ends - firsts),
        (filters[ordered], 1, starts[ordered], 1, n_known[ordered]),
        (filters[ordered], 2, (starts + n_known - 1)[ordered], -1, n_known[ordered]),
    ]
    table = np.hstack([np.array(np.broadcast_arrays(*side)) for side in sides])
    # Gaps as infinity, since NaN would take the sort off its fast path.
    return np.fmin(X.T[filters], np.inf).argsort(axis=1).ravel(), table[:, table[4] >= _FEWEST_ROWS]


def _region(test: Test, sizes: Ints, answers: Ints) -> _BlankRegion | None:
    """`sizes` and `answers` count the rows of each of a filter's values, and those of them with an answer."""
    present = np.flatnonzero(sizes)[:: -1 if test == "at least" else 1]
    sizes, answers = sizes[present], answers[present]
    n_rows, n_answers, fallback = int(sizes.sum()), int(answers.sum()), None
    if not n_answers:
        return None
    for members, log_choices, is_abrupt in _blank_levels(sizes, answers) if test == "among" else _ends(sizes, answers):
        size, n_strays = int(sizes[members].sum()), int(answers[members].sum())
        if size - n_strays < _FEWEST_ROWS or size == n_rows:
            continue
        chance = _log_comb(size, n_strays) + _log_comb(n_rows - size, n_answers - n_strays)
        is_clean = n_strays <= _STRAY_SHARE * size * min(1, 2 * (n_answers - n_strays) / (n_rows - size))
        chance += log_choices - _log_comb(n_rows, n_answers)
        far = answers.cumsum().searchsorted(n_strays + _EDGE_ANSWERS)
        borders_bulk = test != "among" and bool(2 * sizes[len(members) : far + 1].max(initial=0) > n_rows)
        fallback = _BlankRegion(
            present[members], size - n_strays, n_strays, chance, is_abrupt and is_clean, borders_bulk
        )
        if fallback.is_abrupt:
            break
    return fallback


def _blank_levels(sizes: Ints, answers: Ints) -> Iterator[tuple[Ints, float, bool]]:
    """The levels with next to no answers, but for those so small that they may be blank by chance."""
    is_blank = answers <= _STRAY_SHARE * sizes
    gap_rate = ((sizes - answers)[~is_blank].sum() + 0.5) / (sizes[~is_blank].sum() + 1)
    members = np.flatnonzero(is_blank & (sizes * log(gap_rate) < log(0.02)))
    yield members, _log_comb(len(sizes), len(members)), True


def _ends(sizes: Ints, answers: Ints) -> Iterator[tuple[Ints, float, bool]]:
    """The first values, up to where the answers start: passing over strays, and then hardly."""
    rows, answered = sizes.cumsum(), answers.cumsum()
    for cost in (3, 40):
        last = int((rows - answered * (cost * rows[-1] / answered[-1])).argmax())
        if answered[last] == answered[-1] or answered[last] > _STRAY_SHARE * rows[last]:
            continue
        # The rate of answers just past the threshold. Where gaps only grow likelier, it has dwindled by then.
        far = min(answered.searchsorted(answered[last] + _EDGE_ANSWERS), len(rows) - 1)
        n_answers = min(_EDGE_ANSWERS, answered[far] - answered[last])
        unneeded = (answered[far] - answered[last] - n_answers) * sizes[far] / max(answers[far], 1)
        rate = (n_answers - 0.5) / (rows[far] - rows[last] - unneeded)
        near = rows.searchsorted(rows[last] - 2 * _EDGE_ANSWERS / rate, "right")
        n_near = answered[last] - (answered[near - 1] if near else 0)
        is_sharp = n_near <= max(1, _STRAY_SHARE * (rows[last] - (rows[near - 1] if near else 0)))
        evidence = -rows[last] * log(1 - rate) / (1 + answered[last]) ** 0.5
        # A few rows past a common value, such as 0, may be blank by chance.
        plausible = np.flatnonzero((rows[last] - rows[: last + 1]) * log(1 - rate) > log(0.001))[0]
        last = int(plausible) if sizes[plausible] > 10 * (rows[last] - rows[plausible]) else last
        yield np.arange(last + 1), log(1 + answered[last]), bool(is_sharp and evidence > _EDGE_EVIDENCE)


def _rule(j: int, f: int, test: Test, region: _BlankRegion, tally: _FilterValues, known: Bools) -> SkipRule:
    values, counts = tally.values[region.members], tally.count(known)
    counts[region.members] = 0
    if test == "among":
        return SkipRule(
            j, f, "among", tuple(values.tolist()), region.n_strays, None, float(tally.values[counts.argmax()])
        )
    nearest = tally.values[np.flatnonzero(counts)[0 if test == "at most" else -1]]
    return SkipRule(j, f, test, (float(values[-1]),), region.n_strays, None, float(nearest))


def _with_inside(rule: SkipRule, tally: _FilterValues, filters: Floats, cells: Floats, covered: Bools) -> SkipRule:
    """A blank tells what a filter with a gap would have been, unless the two columns tend to go missing together."""
    unknown, is_answered, passes = np.isnan(filters), ~np.isnan(cells), rule.passes(filters)
    n_unexplained = np.count_nonzero(~unknown & ~covered & ~is_answered)
    expected = is_answered[~unknown].mean() * unknown.sum()
    if is_answered[unknown].sum() < expected / 2 or passes.sum() < 4 * n_unexplained:
        return rule
    inside = tally.values[tally.count(passes).argmax()] if rule.test == "among" else rule.values[0]
    return replace(rule, inside=float(inside))


def _log_comb(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
