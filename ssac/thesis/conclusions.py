"""The few conclusions that open the verdict page. Their questions are fixed, and their answers computed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ssac.reports.experiment import Report
from ssac.reports.paired_tables import difference, interval
from ssac.reports.result import Claim
from ssac.thesis.chapter4 import BEATS, LEVEL
from ssac.thesis.chapter5 import CLOSER, FASTER, REDUCED, REDUCED_LEVEL
from ssac.thesis.claims import MEASURED, PRINTED, Family, measured, tally

# Reports by the number of their printed table.
Tables = Mapping[str, Report]
# A headline, and the sentences that bear it out.
Conclusion = tuple[str, str]
BENCHMARK = "4.2"

_LEVEL = ("is level with Ideal", "is not shown to be level with Ideal", "is not level with Ideal")
# What to say of each family if it is supported, inconclusive and contradicted.
_ANSWERS = {
    BEATS.title: ("beats its competitors", "is not shown to beat its competitors", "loses to its competitors"),
    LEVEL.title: _LEVEL,
    CLOSER.title: ("is more accurate", "is not shown to be more accurate", "is less accurate"),
    FASTER.title: ("is faster", "is not shown to be faster", "is slower"),
    REDUCED.title: ("beats imputation", "is not shown to beat imputation", "loses to imputation"),
    REDUCED_LEVEL.title: _LEVEL,
}


def conclusions(tables: Tables) -> list[Conclusion]:
    """One for each of the thesis's main claims that was run."""
    found = [
        _beats(tables, "published", "With the leak"),
        _beats(tables, "strict", "Without the leak"),
        _conclusion(tables, "Ours", [(LEVEL, BENCHMARK, "Ideal", "its AUC")]),
        _conclusion(
            tables,
            "Filling gaps by closest fit within attribute clusters",
            [(CLOSER, "5.7", "GCF", "the error of this local fit (LGCF)"), (FASTER, "5.8", "GCF", "its search time")],
        ),
        _conclusion(
            tables,
            "Predicting without the missing attributes (Reduced)",
            [(REDUCED, "5.14", "KNN", "its AUC"), (REDUCED_LEVEL, "5.14", "", "")],
        ),
    ]
    return [conclusion for conclusion in found if conclusion]


def _answer(family: Family, claims: Sequence[Claim]) -> str:
    """The verdicts in the family's words, with a count unless it holds of them all."""
    yes, unproven, no = _ANSWERS[family.title]
    counts, total = Counter(claim.verdict for claim in claims), len(claims)
    if 2 * counts["contradicted"] > total:
        words, count = no, counts["contradicted"]
    elif counts["supported"]:
        words, count = yes, counts["supported"]
    else:
        return unproven
    return words if count == total else f"{words} in {'only ' * (2 * count < total)}{count} of {total} comparisons"


def _claims(tables: Tables, family: Family) -> dict[str, list[Claim]]:
    """The thesis's claims of this family that could be tested, by setting."""
    found: dict[str, list[Claim]] = {}
    for claim in (claim for report in tables.values() for claim in report.claims):
        if claim.family == family.title and claim.source and claim.verdict != "not run":
            found.setdefault(claim.setting, []).append(claim)
    return found


def _against(tables: Tables, number: str, family: Family, rival: str) -> list[Claim]:
    """In one table, the claims of the family's first method against `rival`."""
    by_setting = _claims({number: tables[number]} if number in tables else {}, family)
    pair = (family.pairs[0][0], rival)
    return [c for claims in by_setting.values() for c in claims if c.test and (c.test.a, c.test.b) == pair]


def _beats(tables: Tables, protocol: str, opening: str) -> Conclusion | None:
    claims = _claims(tables, BEATS)
    if protocol not in claims:
        return None
    beside_print = protocol == "published"
    text = f"Verdicts under {protocol}: {tally(claims[protocol])}."
    if beside_print and PRINTED in claims:
        text += f" The printed figures give {tally(claims[PRINTED])}."
    means = {claim.setting: claim.means for claim in _against(tables, BENCHMARK, BEATS, "Simple") if claim.means}
    if protocol in means:
        ours, simple = means[protocol]
        text += f" In table {BENCHMARK} its mean AUC is {ours:.3f}, and Simple's {simple:.3f}"
        text += " (printed: {:.3f} and {:.3f}).".format(*means[PRINTED]) if beside_print and PRINTED in means else "."
    return f"{opening}, Ours {_answer(BEATS, claims[protocol])}.", text


def _conclusion(tables: Tables, subject: str, parts: Sequence[tuple[Family, str, str, str]]) -> Conclusion | None:
    """Each part is a family, and the table, rival and quantity of an example."""
    answers, examples = [], []
    for family, number, rival, quantity in parts:
        by_setting = {s: _answer(family, claims) for s, claims in _claims(tables, family).items() if measured(claims)}
        if len(set(by_setting.values())) == 1:
            answers.append(next(iter(by_setting.values())))
        elif by_setting:  # Protocols are named only where they disagree.
            answers.append(", and ".join(f"{answer} under {setting}" for setting, answer in by_setting.items()))
        if sizes := _sizes(_against(tables, number, family, rival)):
            examples.append(f"In table {number}, {quantity} differs from {rival}'s by {sizes}.")
    return (f"{subject} {'. It '.join(answers)}.", " ".join(examples)) if answers else None


def _sizes(claims: Sequence[Claim]) -> str:
    """One difference as measured, with its interval, and then as printed."""
    ours = [
        f"{difference(c.test, c.test.estimate)} ({interval(c.test)}) "
        + ("here" if c.setting == MEASURED else f"under {c.setting}")
        for c in measured(claims)
        if c.test
    ]
    printed = [f"{difference(c.test, c.test.estimate)} in print" for c in claims if c.test and c.setting == PRINTED]
    return ", against ".join([" and ".join(ours), *printed]) if ours else ""
