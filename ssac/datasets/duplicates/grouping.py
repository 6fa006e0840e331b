"""Groups records into papers, by the sorted-neighbourhood method: only records that sort side by side are compared."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from itertools import combinations, groupby
from operator import attrgetter

import numpy as np

from ssac.core.types import Ints
from ssac.datasets.duplicates.citation import Citation
from ssac.datasets.duplicates.evidence import BY_DOI, contradict, support

_WINDOW = 4  # The records after each that it is compared with. This keeps the cost linear in any block.
_END = 12  # The letters at one end of a title that make a block.
_MOST_CHECKED = 12  # The records of a paper that a newcomer must not contradict.

Key = Callable[[Citation], tuple]
_PASSES: list[Key] = [
    # The first item of a key is the block, and a record in which it is empty takes no part.
    lambda c: (c.doi, c.surname),
    lambda c: (c.letters, c.surname, c.year, c.volume, c.page),
    lambda c: (c.letters, c.abstract[:80].casefold(), c.year, c.volume, c.page),
    lambda c: (c.surname and (c.surname, c.letters[:_END]), c.letters),
    lambda c: (c.surname and (c.surname, c.letters[-_END:]), c.letters[::-1]),
    lambda c: (c.year and c.surname and (c.surname, c.year), c.letters[_END:]),
    lambda c: (c.volume and c.page and (c.volume, c.page), c.letters),
    lambda c: (c.letters[: 2 * _END], c.letters),
]


def group_copies(citations: Sequence[Citation]) -> Ints:
    """For each record, the position of the first record of its paper. The groups do not depend on the order."""
    distinct = sorted(set(citations), key=attrgetter(*(field.name for field in fields(Citation))))
    supports = {pair: support(distinct[pair[0]], distinct[pair[1]]) for pair in set(_neighbours(distinct))}
    links = _unambiguous({pair: weight for pair, weight in supports.items() if weight}, distinct)
    paper_of = dict(zip(distinct, _join(links, distinct), strict=True))
    firsts, found = dict[int, int](), np.arange(len(citations))
    for row, citation in enumerate(citations):
        first = firsts.setdefault(paper_of[citation], row)
        # Two records that say only "Editorial" are equal, and yet no copies.
        if first != row and (citation != citations[first] or support(citation, citation)):
            found[row] = first
    return found


def _neighbours(citations: list[Citation]) -> Iterator[tuple[int, int]]:
    for key in _PASSES:
        blocks = defaultdict(list)
        for place, (block, *rest) in enumerate(map(key, citations)):
            if block:
                blocks[block].append((rest, place))
        for members in (members for members in blocks.values() if len(members) > 1):
            places = [place for _, place in sorted(members)]
            for step in range(1, _WINDOW + 1):
                yield from ((min(pair), max(pair)) for pair in zip(places, places[step:], strict=False))


def _unambiguous(links: dict[tuple[int, int], int], citations: list[Citation]) -> list[tuple[int, int]]:
    """Strongest first. A record that fits two different papers equally well is left with neither."""
    partners = defaultdict(list)
    for (first, second), weight in links.items():
        partners[first].append((-weight, second))
        partners[second].append((-weight, first))
    torn = set()
    for place, own in partners.items():
        weight, best = next(groupby(sorted(own), key=lambda partner: partner[0]))
        if -weight < BY_DOI and any(contradict(citations[a], citations[b]) for (_, a), (_, b) in combinations(best, 2)):
            torn.add(place)
    return sorted((pair for pair in links if torn.isdisjoint(pair)), key=lambda pair: (-links[pair], pair))


def _join(links: list[tuple[int, int]], citations: list[Citation]) -> list[int]:
    """Two groups are joined unless a record of one contradicts a record of the other."""
    paper_of, members = list(range(len(citations))), dict[int, list[int]]()
    dois = [citation.doi for citation in citations]
    for pair in links:
        small, large = sorted((paper_of[place] for place in pair), key=lambda paper: len(members.get(paper, ())))
        if small == large or (dois[small] and dois[large] and dois[small] != dois[large]):
            continue
        ours, theirs = members.get(small, [small]), members.get(large, [large])
        if not any(
            contradict(citations[a], citations[b]) for a in ours[:_MOST_CHECKED] for b in theirs[:_MOST_CHECKED]
        ):
            for place in ours:
                paper_of[place] = large
            theirs += ours
            members[large], dois[large] = theirs, dois[large] or dois[small]
            members.pop(small, None)
    return paper_of
