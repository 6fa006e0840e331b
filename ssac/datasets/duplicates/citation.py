"""A record's fields, without what differs from one database to the next."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from ssac.core.garbage import collection_paused
from ssac.datasets.tables import Table
from ssac.datasets.tables.citations.fields import citation_field

_MARKUP = re.compile(
    r"</?(?:i|b|u|em|strong|su[bp]|inf|scp?|p|span|italic|bold)\b[^<>]{0,80}>|\\[a-z]+(?=\{)|\\\W|[{}]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+|(?<=\w)\+")  # "CD4+" is not "CD4".
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i", "'": "", "\u2019": ""}
    | {"\u03b1": " alpha ", "β": " beta ", "\u03b3": " gamma ", "δ": " delta ", "κ": " kappa "}
)
_BRITISH = re.compile(r"[ao](?=e)|(?<=\wo)u(?=r)|(?<=l)l|(?<=gram)me")
_LANGUAGE_NOTE = re.compile(r"(?<=[.\]])\s*\[[^\[\]\d]{3,30}\]\.?$")  # Ovid adds "[German]" or "[References]".
_NUMBER = re.compile(r"\d{1,12}")
_NEXT_AUTHOR = re.compile(r";|\n|\||\s(?:and|&)\s|\set al\b")
_NO_NAME = {"anonymous", "anon", "unknown", "na", "none", "available", "listed", "authorship", "indicated", "jr"}
_LONGEST_TITLE, _LONGEST_AUTHORS, _LONGEST_ABSTRACT = 1000, 500, 1500  # In characters. The rest is not compared.
_SHORTEST_ABSTRACT = 12  # In words. "No abstract available" is none.


def words_of(text: str) -> list[str]:
    """In lower case, without markup or accents."""
    text = _MARKUP.sub("", html.unescape(text).casefold())
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.translate(_LETTERS))


@dataclass(frozen=True)
class Citation:
    """An empty field, or a year of 0, is unknown."""

    title: str
    """Words with spaces between, in American spelling."""
    surname: str
    initial: str
    year: int
    volume: str
    issue: str
    page: str
    doi: str
    journal: str
    authors: str
    abstract: str

    @classmethod
    def of(
        cls,
        title: str = "",
        authors: str = "",
        year: str = "",
        doi: str = "",
        abstract: str = "",
        journal: str = "",
        volume: str = "",
        issue: str = "",
        pages: str = "",
    ) -> Self:
        """From the values that `citation_field` gives."""
        title = " ".join(words_of(_LANGUAGE_NOTE.sub("", title[:_LONGEST_TITLE].strip())))
        authors = authors[:_LONGEST_AUTHORS]
        return cls(
            _BRITISH.sub("", title).replace("z", "s"),
            *_first_author(authors),
            int(year or 0),
            _first_number(volume),
            _first_number(issue),
            _first_number(pages),
            doi,
            journal,
            authors,
            abstract[:_LONGEST_ABSTRACT],
        )

    @cached_property
    def letters(self) -> str:
        """The title without spaces, since "well-being" is also "wellbeing"."""
        return self.title.replace(" ", "")

    @cached_property
    def names(self) -> set[str]:
        return set(map(_without_umlauts, words_of(self.authors)))

    @cached_property
    def journal_words(self) -> list[str]:
        return words_of(self.journal[:_LONGEST_TITLE])

    def phrases(self) -> set[tuple[str, str]]:
        """The abstract's word pairs. Not kept, as they take thirty times the memory of the text."""
        words = _WORD.findall(self.abstract.casefold())
        return set(pairwise(words)) if len(words) >= _SHORTEST_ABSTRACT else set()


@collection_paused()
def citations_of(table: Table) -> list[Citation]:
    names = "title", "authors", "year", "doi", "abstract", "journal", "volume", "issue", "pages"
    return list(map(Citation.of, *(citation_field(table, name) for name in names)))


def _first_author(authors: str) -> tuple[str, str]:
    """Surname and initial, from "Browne, M.", "Browne MJ, Li E" or "Matthew Browne and En Li"."""
    name, _, given = _NEXT_AUTHOR.split(authors, maxsplit=1)[0].partition(",")
    parts = name.replace(".", " ").split()
    while len(parts) > 1 and parts[-1].isupper() and len(parts[-1]) <= (1 if given and name.isupper() else 3):
        given = parts.pop()
    words = [word for word in words_of(" ".join(parts)) if word not in _NO_NAME]
    if not words or words[:2] in (["no", "author"], ["no", "authors"], ["no"], ["n", "a"]):
        return "", ""
    # Two words before a comma may be a double surname, or a whole name before the next author's.
    initial = "".join(words_of(given))[:1] if len(words) == 1 else ""
    return _without_umlauts(words[-1]), initial


def _without_umlauts(name: str) -> str:
    return name.replace("ue", "u").replace("oe", "o").replace("ae", "a")


def _first_number(text: str) -> str:
    found = _NUMBER.search(text)
    return found[0].lstrip("0") if found else ""
