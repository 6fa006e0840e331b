"""A family of claims, judged on our figures and, by the same test, on the printed ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ssac.reports.paired_tables import how_tested, statement
from ssac.reports.result import Claim, Metric, Result, ranks_among
from ssac.stats.paired import paired_tests
from ssac.thesis.published import THESIS, number_of, printed_rows

ALPHA = 0.05
# AUC. The thesis calls a gap of 0.006 close, and its smallest leads that it calls wins are about 0.02.
MARGIN = 0.02
# The settings of verdicts on the printed figures: on the data sets that we have, and on all.
PRINTED, ALL_PRINTED = "printed", "printed, all rows"
MEASURED = "measured"
VERDICTS = ("supported", "inconclusive", "contradicted", "not run")


@dataclass(frozen=True)
class Family:
    """Claims that are corrected together: in each pair the first beats the second or, with a margin, is level."""

    title: str
    pairs: Sequence[tuple[str, str]]
    metric: str
    # The rank tests shown beside a pair are those of the first group that holds it, or else of the two alone.
    groups: Sequence[Sequence[str]] = ()
    margin: float | None = None
    relative: bool = False
    verb: str | None = None


def protocols(result: Result) -> dict[str, dict[str, str]]:
    """The points at which claims are judged, by the name of their setting."""
    if "protocol" not in result.settings:
        return {MEASURED: {}}
    return {protocol: {"protocol": protocol} for protocol in result.values("protocol")}


def judge(family: Family, result: Result) -> list[Claim]:
    """The family's verdicts, if the experiment has its metric and its methods."""
    methods = {name for pair in family.pairs for name in pair}
    if not methods or not methods <= set(result.methods) or family.metric not in result.metrics:
        return []
    number = number_of(result) if family.metric == result.headline else None
    printed = printed_rows(number) if number else None
    tables = {setting: result.table(family.metric, **point) for setting, point in protocols(result).items()}
    is_printed = printed is not None and methods <= set(printed.columns)
    return judge_tables(family, tables, result.metrics[family.metric], printed if is_printed else None)


def judge_tables(
    family: Family, tables: Mapping[str, pd.DataFrame], metric: Metric, printed: pd.DataFrame | None
) -> list[Claim]:
    """Verdicts on each setting's table. With `printed` they are the thesis's claims, and it is judged too."""
    if printed is not None:
        ours = printed[printed.index.isin(next(iter(tables.values())).dropna(how="all").index)]
        whole = {ALL_PRINTED: printed} if len(ours) < len(printed) else {}
        tables = whole | ({PRINTED: ours} if len(ours) else {}) | dict(tables)
    # One scale for all settings, and a score of zero has no ratio.
    family = replace(family, relative=family.relative and not any(_has_zero(t, family) for t in tables.values()))
    claims = [claim for setting, table in tables.items() for claim in judge_table(family, table, metric, setting)]
    cut = f" “{PRINTED.capitalize()}” is the thesis's figures, cut to the rows that ran here." * (PRINTED in tables)
    return claims if printed is None else [replace(c, source=THESIS, method=c.method + cut) for c in claims]


def judge_table(family: Family, table: pd.DataFrame, metric: Metric, setting: str = MEASURED) -> list[Claim]:
    relative = family.relative and not _has_zero(table, family)
    tests = paired_tests(table, family.pairs, metric.higher_is_better, ALPHA, family.margin, relative)
    groups = [next((tuple(g) for g in family.groups if set(pair) <= set(g)), pair) for pair in family.pairs]
    ranks = {group: ranks_among(table, group, metric.higher_is_better) for group in set(groups)}
    claims = []
    for test, group in zip(tests, groups, strict=True):
        a, b = table.reindex(columns=[test.a, test.b]).dropna().mean()
        ranked = ranks[group]
        claims.append(
            Claim(
                statement(test, family.verb),
                test.verdict,
                setting=setting,
                family=family.title,
                method=f"{metric.title}. {how_tested(test)}",
                test=test,
                means=(a, b) if test.n else None,
                rank_p=(ranked.friedman_p, ranked.pairwise.loc[test.a, test.b]) if ranked else None,
            )
        )
    return claims


def measured(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.setting not in (PRINTED, ALL_PRINTED)]


def tally(claims: Sequence[Claim]) -> str:
    """Such as "4 supported, 2 inconclusive"."""
    counts = Counter[str](claim.verdict for claim in claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def _has_zero(table: pd.DataFrame, family: Family) -> bool:
    return bool((table.filter({name for pair in family.pairs for name in pair}) <= 0).any(axis=None))
