"""What two records say for and against being one paper."""

from ssac.datasets.duplicates.citation import Citation
from ssac.datasets.duplicates.titles import SMALL_WORDS, TitleMatch, are_unrelated, is_vague, match_titles

BY_DOI = 100
_SAME, _ALIKE, _UNLIKE = 0.85, 0.7, 0.3  # Shares of the shorter abstract's word pairs that the other holds too.


def contradict(first: Citation, second: Citation) -> bool:
    """Whether they can't be one paper, whatever else agrees."""
    if first.doi and second.doi:
        # The abstracts of a conference may all bear the DOI of their supplement.
        return first.doi != second.doi or (_authors_differ(first, second) and are_unrelated(first, second))
    if first.year and second.year and abs(first.year - second.year) > 1:  # A paper may be online a year before print.
        return True
    if _differ(first.volume, second.volume) or _authors_differ(first, second):
        return True
    if _differ(first.issue, second.issue) and (is_vague(first) or not _agree(first.page, second.page)):
        return True
    # Before print, every paper starts on page 1.
    return _differ(first.page, second.page) and ("1" not in (first.page, second.page) or is_vague(first))


def support(first: Citation, second: Citation) -> int:
    """0 unless they are taken as one paper, and more the more of them agrees."""
    if first.doi and first.doi == second.doi:
        return 0 if contradict(first, second) else BY_DOI
    if contradict(first, second) or not (title := match_titles(first, second)):
        return 0
    author = _agree(first.surname, second.surname) and not _differ(first.initial, second.initial)
    year = bool(first.year) and first.year == second.year
    place = _agree(first.volume, second.volume) and _agree(first.page, second.page)
    if _journals_differ(first, second) and not place:
        return 0
    if first.year and second.year and not year and bool(first.journal) != bool(second.journal) and not place:
        return 0  # A preprint, and the next year's article.
    shared = _shared_text(first, second)
    alike, unlike = shared is not None and shared >= _ALIKE, shared is not None and shared < _UNLIKE
    if is_vague(first) or title == TitleMatch.CUT:
        is_enough = (alike and (author or year or title == TitleMatch.EQUAL)) or (place and author and not unlike)
    elif title == TitleMatch.MISSPELT:
        is_enough = not unlike and ((author and year) or ((alike or place) and (author or year)))
    else:
        # Editions of one review share their title and much of their abstract.
        is_enough = (author and year) or place or (alike and (author or year or (shared or 0) >= _SAME))
    return title + author + year + alike + 2 * place if is_enough else 0


def _agree(first: str, second: str) -> bool:
    return bool(first) and first == second


def _differ(first: str, second: str) -> bool:
    return bool(first and second) and first != second


def _authors_differ(first: Citation, second: Citation) -> bool:
    """Databases cut double names in different places, and some put a study group first."""
    return _differ(first.surname, second.surname) and not (
        first.surname in second.names or second.surname in first.names
    )


def _journals_differ(first: Citation, second: Citation) -> bool:
    """A name may be abridged, as "J Gambl Stud" or "BMJ" is, or have a subtitle or a translation."""
    if first.journal == second.journal:
        return False
    ours, theirs = ([w for w in one.journal_words if w not in SMALL_WORDS] for one in (first, second))
    return not (_abridges(ours, theirs) or _abridges(theirs, ours))


def _abridges(short: list[str], long: list[str]) -> bool:
    if not short or (len(short[0]) > 2 and "".join(word[0] for word in long).startswith(short[0])):
        return True
    n_found = sum(any(other.startswith(word[:3]) for other in long) for word in short)
    return n_found >= 0.75 * len(short)


def _shared_text(first: Citation, second: Citation) -> float | None:
    """None unless both have an abstract."""
    if not (first.abstract and second.abstract):
        return None
    ours, theirs = first.phrases(), second.phrases()
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else None
