"""Groups records into papers, by the sorted-neighbourhood method: only records that sort side by side are compared."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from itertools import combinations, groupby
from operator import attrgetter

import numpy as np

from ssac.core.garbage import collection_paused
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


@collection_paused()
def group_copies(citations: Sequence[Citation]) -> Ints:
    """For each record, the position of the first record of its paper. The groups do not depend on the order."""
    numbers = dict[Citation, int]()
    number_of_row = [numbers.setdefault(citation, len(numbers)) for citation in citations]
    as_read = list(numbers)
    contents = list(map(attrgetter(*(field.name for field in fields(Citation))), as_read))
    order = sorted(range(len(as_read)), key=contents.__getitem__)
    distinct, places = [as_read[number] for number in order], np.argsort(order).tolist()
    links = {(a, b): weight for a, b in _neighbours(as_read, places) if (weight := support(distinct[a], distinct[b]))}
    paper_of = _join(_unambiguous(links, distinct), distinct)
    firsts, found = dict[int, int](), np.arange(len(citations))
    for row, citation in enumerate(citations):
        first = firsts.setdefault(paper_of[places[number_of_row[row]]], row)
        # Two records that say only "Editorial" are equal, and yet no copies.
        if first != row and (citation != citations[first] or support(citation, citation)):
            found[row] = first
    return found


def _neighbours(citations: list[Citation], places: list[int]) -> Iterator[tuple[int, int]]:
    """Pairs of `places`, each once. Both loops go in the order that keeps most records in the processor's cache."""
    pairs = []
    for key in _PASSES:
        blocks = defaultdict(list)
        for place, found in zip(places, map(key, citations), strict=True):
            if found[0]:
                blocks[found[0]].append((*found[1:], place))
        shared = [sorted(members) for members in blocks.values() if len(members) > 1]
        in_order = np.array([member[-1] for members in shared for member in members], np.int64)
        block_of = np.arange(len(shared)).repeat(np.array([len(members) for members in shared], np.intp))
        for step in range(1, _WINDOW + 1):
            ends = np.sort([in_order[:-step], in_order[step:]], axis=0)[:, block_of[:-step] == block_of[step:]]
            pairs.append(ends[0] * len(places) + ends[1])
    return (divmod(pair, len(places)) for pair in np.unique(np.concatenate(pairs)).tolist())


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
