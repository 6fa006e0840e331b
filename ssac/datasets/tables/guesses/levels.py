"""Which spellings in a column are one level, and which mean a gap."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal

from ssac.datasets.tables.numbers import NO_NUMBER, looks_numeric

Spelling = Literal["exact", "ignore-case"]
"""A rule that the user has set for a column."""

GAP_WORDS = frozenset({"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"})
_GENOTYPE = re.compile(r"(?i)(?:([a-z])[/|]?\1 ?)+")
_SHORT_ANSWERS = frozenset({"y", "n", "no", "ok", "t", "f", "m", "w", "x", "ja", "si", "na", "mr", "ms", "dr"})


def single_spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def level_key(spelling: str) -> str:
    """The same for spellings that differ only in letter case, spaces, a full stop or a closing `.0`."""
    return _tidy(spelling).casefold()


def _tidy(spelling: str) -> str:
    return re.sub(
        r"^(-?\d+)[.,]0{1,2}$|^([^\W\d]{2,})\.$", r"\1\2", single_spaced(unicodedata.normalize("NFKC", spelling))
    )


def group_spellings(counts: Mapping[str, int], rule: Spelling | None, gaps: Collection[str]) -> list[list[str]]:
    """The spellings of each level, the commonest first. Gaps are left out."""
    alike = defaultdict(list)
    for spelling in sorted(counts, key=lambda spelling: (counts[spelling], spelling), reverse=True):
        alike[level_key(spelling)].append(spelling)
    for gap in ("", *map(level_key, gaps)):
        alike.pop(gap, None)
    numbers = alike.keys() - NO_NUMBER
    if rule != "exact" and numbers and all(map(looks_numeric, numbers)):
        alike = defaultdict(list, {key: spellings for key, spellings in alike.items() if key not in GAP_WORDS})
    levels = []
    for key, spellings in sorted(alike.items()):
        if rule == "exact":
            levels += [[spelling] for spelling in sorted(spellings)]
        elif rule is None and spellings[1:] and _case_has_meaning(key, spellings, counts):
            cases = sorted(set(map(_tidy, spellings)))
            levels += [[spelling for spelling in spellings if _tidy(spelling) == case] for case in cases]
        else:
            levels.append(spellings)
    return levels


def _case_has_meaning(key: str, spellings: list[str], counts: Mapping[str, int]) -> bool:
    """As in the genotypes AA, Aa and aa, or in a short code whose second spelling is too common for a slip."""
    if _GENOTYPE.fullmatch(key):
        return True
    is_short_code = sum(map(str.isalpha, key)) <= 2 and key not in _SHORT_ANSWERS
    return is_short_code and counts[spellings[1]] >= max(2, counts[spellings[0]] / 5)
