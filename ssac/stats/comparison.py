"""`compare`: the rank tests and the paired tests of one table, in one record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from itertools import combinations, product
from typing import Any

import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.wording import some
from ssac.stats.paired import Pair, PairedTest, paired_tests
from ssac.stats.ranks import Comparison, checked_scores, compare_ranks


@dataclass(frozen=True)
class PairedComparison(Comparison):
    """The rank tests of a `Comparison`, with verdicts on pairs of methods.

    Attributes
    ----------
    beats : list of PairedTest
        For each pair, the test of "`a` beats `b`".
    level : list of PairedTest
        For each pair, the test of "`a` is level with `b`". Empty without a margin.
    """

    beats: list[PairedTest]
    level: list[PairedTest]

    @property
    def verdicts(self) -> pd.DataFrame:
        """Both lists as a frame, with a row for each test."""
        return verdict_frame([*self.beats, *self.level])


def compare(
    table: Any,
    higher_is_better: bool = True,
    alpha: float = 0.05,
    *,
    margin: float | None = None,
    control: Any = None,
    relative: bool = False,
    bounds: Collection[Any] = (),
) -> PairedComparison:
    """Test whether methods differ: Friedman's and Nemenyi's tests, and Wilcoxon's with Holm's correction.

    Parameters
    ----------
    table : frame or array of shape (n_datasets, n_methods)
        Scores, with no gap. At least five data sets and two methods.
    higher_is_better : bool, default=True
        False for errors and times. It changes the ranks and verdicts, and no p-value.
    alpha : float, default=0.05
        The level of the tests. For the verdicts, it is that of the whole family of pairs.
    margin : float, optional
        Also test whether each pair is level: whether it differs by less than this.
    control : column name, or list of them, optional
        Pair only these methods with each of the others. A smaller family needs fewer data sets.
        By default every pair is tested, with the better mean rank first.
    relative : bool, default=False
        Pair scores by their ratios, as suits errors and times whose scale varies with the data set.
        A margin of 0.1 then means a factor of 1.1.
    bounds : list of column names, optional
        Methods that are no rivals, such as one with every label. Their pairs come last, as a family of their own.

    Returns
    -------
    PairedComparison

    References
    ----------
    Seifi, *Improving Classification and Attribute Clustering*, section 4.2.3, for the rank tests.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssac.stats import compare
    >>> table = pd.DataFrame({"a": [0.9, 0.8, 0.7, 0.9, 0.6, 0.8], "b": [0.7, 0.6, 0.5, 0.8, 0.5, 0.5]})
    >>> result = compare(table)
    >>> round(result.friedman_p, 3)
    0.014
    >>> test = result.beats[0]
    >>> test.verdict, test.p_holm, test.low, test.high
    ('supported', 0.03125, 0.1, 0.3)
    """
    scores = checked_scores(table)
    ranks = compare_ranks(scores, higher_is_better, alpha)
    controls = None if control is None else _checked_controls(list(scores), control)
    beats: list[PairedTest] = []
    level: list[PairedTest] = []
    for pairs in filter(None, pair_families(scores, higher_is_better, controls, bounds)):
        beats += paired_tests(scores, pairs, higher_is_better, alpha, None, relative)
        level += [] if margin is None else paired_tests(scores, pairs, higher_is_better, alpha, margin, relative)
    return PairedComparison(**vars(ranks), beats=beats, level=level)


def pair_families(
    table: pd.DataFrame, higher_is_better: bool, controls: Sequence[Any] | None, bounds: Collection[Any]
) -> tuple[list[Pair], list[Pair]]:
    """The pairs of rivals, and those with a bound, which must not make the rivals' tests harder."""
    if controls:
        pairs = list(product(controls, (name for name in table if name not in controls)))
    else:
        pairs = ranked_pairs(table, higher_is_better)
    apart = set(bounds).difference(controls or ())
    return [pair for pair in pairs if apart.isdisjoint(pair)], [pair for pair in pairs if apart.intersection(pair)]


def ranked_pairs(table: pd.DataFrame, higher_is_better: bool) -> list[Pair]:
    """Every pair of methods, with the better mean rank first."""
    ranks = table.rank(axis=1, ascending=not higher_is_better).mean()
    return list(combinations(ranks.sort_values(kind="stable").index, 2))


def verdict_frame(tests: Sequence[PairedTest]) -> pd.DataFrame:
    return pd.DataFrame([vars(test) for test in tests], columns=[field.name for field in fields(PairedTest)])


def _checked_controls(methods: list[Any], control: Any) -> list[Any]:
    controls = list(dict.fromkeys(control)) if pd.api.types.is_list_like(control) else [control]
    for name in (name for name in controls if name not in methods):
        raise SsacError(f"The control {name!r} is not a method. The methods are {some(list(map(str, methods)))}.")
    if not 0 < len(controls) < len(methods):
        raise SsacError("Name at least one method as a control, and leave at least one to compare it with.")
    return controls
