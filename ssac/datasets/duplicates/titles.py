"""Whether two titles are one. They are compared by words, since a single word can make another paper."""

import re
from difflib import SequenceMatcher
from enum import IntEnum

from ssac.datasets.duplicates.citation import Citation, words_of

SMALL_WORDS = frozenset(words_of("a an the of and in on for to de la le der die das und"))
_NOTICES = frozenset(
    words_of(
        "addendum author authors comment commentary comments correction corrections corrigendum discussion editor "
        "editorial editors errata erratum leter leters protocol re rejoinder reply response retraction"
    )
)
_HEADINGS = _NOTICES | frozenset(
    words_of(
        "abstracts announcement board book brief chief conclusion conclusions contents correspondence foreword from "
        "guest highlights index introduction invited issue message news note notes obituary preface presidents review "
        "reviews section special this untitled welcome"
    )
)
_SERIAL = re.compile(r"\d+|[ivx]{1,4}|[b-z]|part|one|two|three|four|five|first|second|third|update")
_OPPOSITE_STEMS = re.compile(r"hyp(?:er|o)|int(?:er|ra)|m[ai]cro|[ae]fferent|a[bd]duct|e(?:nd|x)o")
_SHORTEST_MISSPELT, _SHORTEST_CUT = 5, 25  # In letters.


class TitleMatch(IntEnum):
    NONE = 0
    CUT = 1
    """One lacks a subtitle, a translation or its end."""
    MISSPELT = 2
    EQUAL = 3


def match_titles(first: Citation, second: Citation) -> TitleMatch:
    if first.letters == second.letters:
        same_numbers = re.findall(r"\d+", first.title) == re.findall(r"\d+", second.title)
        return TitleMatch.EQUAL if first.letters and same_numbers else TitleMatch.NONE
    short, long = sorted((first, second), key=lambda citation: len(citation.letters))
    ours, theirs = short.title.split(), long.title.split()
    if abs(len(ours) - len(theirs)) <= 3 and _differ_by_slips(ours, theirs):
        return TitleMatch.MISSPELT
    if len(short.letters) >= _SHORTEST_CUT and long.letters.startswith(short.letters):
        rest = long.title[_n_same(short.title, long.title) :].split()
        if _NOTICES.isdisjoint(rest) and not any(map(_SERIAL.fullmatch, rest[:2])):
            return TitleMatch.CUT
    return TitleMatch.NONE


def is_vague(citation: Citation) -> bool:
    """Whether one author may well use the title twice in a year, as with "Editorial" or "Reply to the editor"."""
    words = [word for word in citation.title.split() if word not in SMALL_WORDS and word not in _HEADINGS]
    return len(words) < 2 and len("".join(words).encode()) < 20  # Chinese has no spaces.


def are_unrelated(first: Citation, second: Citation) -> bool:
    ours, theirs = (set(citation.title.split()) - SMALL_WORDS for citation in (first, second))
    return 2 * len(ours & theirs) < min(len(ours), len(theirs))


def _differ_by_slips(ours: list[str], theirs: list[str]) -> bool:
    """Up to two, each a small word that is left out or a word with one wrong letter."""
    if len(set(ours) ^ set(theirs)) > 6:
        return False
    changes = [change for change in SequenceMatcher(None, ours, theirs, False).get_opcodes() if change[0] != "equal"]
    for _, start, stop, their_start, their_stop in changes:
        first, second = ours[start:stop], theirs[their_start:their_stop]
        if first and second:
            pairs = (
                zip(first, second, strict=True) if len(first) == len(second) else [("".join(first), "".join(second))]
            )
            if not all(_is_slip(*pair) for pair in pairs):
                return False
        elif not SMALL_WORDS.issuperset(first + second):
            return False
    return len(changes) <= 2


def _n_same(first: str, second: str) -> int:
    """The length of their common start."""
    places = (place for place, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(places, min(len(first), len(second)))


def _is_slip(first: str, second: str) -> bool:
    if first == second:
        return True
    if max(len(first), len(second)) < _SHORTEST_MISSPELT or first[0] != second[0]:  # "Typical" and "atypical".
        return False
    if _OPPOSITE_STEMS.findall(first) != _OPPOSITE_STEMS.findall(second) or not (first + second).isalpha():
        return False
    n_same = _n_same(first, second)
    ours, theirs = first[n_same:], second[n_same:]
    is_swap = ours[:2] == theirs[:2][::-1] and ours[2:] == theirs[2:]
    return is_swap or ours[1:] == theirs[1:] or ours[1:] == theirs or ours == theirs[1:]
