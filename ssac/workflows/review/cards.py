"""What is shown of one row."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import pyarrow as pa

from ssac.core.wording import cut
from ssac.datasets.tables.citations.fields import citation_columns
from ssac.encoding.roles import Roles
from ssac.encoding.words import plain

_MOST_VALUES, _LONGEST_VALUE, _LONGEST_TEXT = 30, 200, 10_000
_BYLINE = "authors", "year", "journal", "doi"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")


@dataclass
class Card:
    place: str
    title: str
    byline: str
    texts: dict[str, str]
    values: dict[str, str]


class CardMaker:
    """It shows what is learnt from, and what names the row. A column that is ignored may give the answer away."""

    def __init__(self, roles: Roles, ignored: Collection[int]) -> None:
        self.table = roles.table
        shown = [j for j, kind in enumerate(roles.kinds) if roles.reasons.get(j, kind) == kind and kind != "vector"]
        fields = {name: [j for j in js if j not in ignored] for name, js in citation_columns(self.table).items()}
        self._title = fields.get("title", [])
        is_citation = bool(self._title and fields.keys() & {"abstract", "authors", "doi"})
        self._byline = [fields.get(name, []) for name in _BYLINE] if is_citation else []
        rest = [j for j in shown if j not in (*self._title, *chain(*self._byline))]
        self._texts = sorted(
            (j for j in rest if roles.kinds[j] == "text"), key=lambda j: j not in fields.get("abstract", [])
        )
        ids = [] if is_citation else [j for j in rest if j in roles.reasons]
        self._values = [*ids, *(j for j in rest if roles.kinds[j] != "text" and j not in roles.reasons)]

    def __call__(self, row: int, telling: Iterable[int] = ()) -> Card:
        """Of many columns, it shows the first and the `telling` ones."""
        js = self._values[:_MOST_VALUES]
        if len(self._values) > _MOST_VALUES:
            js = list(islice(dict.fromkeys([js[0], *telling, *js]), _MOST_VALUES))
        byline = (cut(self._first(js, row), _LONGEST_VALUE // 2) for js in self._byline)
        return Card(
            self.table.row_place(row),
            self._first(self._title, row),
            " | ".join(filter(None, byline)),
            {self.table.names[j]: text for j in self._texts if (text := self._first([j], row))},
            {self.table.names[j]: cut(self._first([j], row), _LONGEST_VALUE) for j in js},
        )

    def name(self, row: int) -> str:
        return cut(self._first([*self._title, *self._texts, *self._values[:1]], row), 80) or self.table.row_place(row)

    def _first(self, js: Iterable[int], row: int) -> str:
        columns = (self.table.columns[j].dense(self.table.n_rows) for j in js)
        cells = (column.spelt(self.table.decimal, row, 1)[0].as_py().strip() for column in columns)
        return cut(next(filter(None, cells), ""), _LONGEST_TEXT)


def find_terms(text: str, terms: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Where these words and word pairs stand, in whatever case and accents."""
    if not (wanted := set(terms)):
        return
    tokens = list(_TOKEN.finditer(text))
    spelt = plain(pa.array([token[0] for token in tokens], pa.string())).to_pylist()
    words = [(word.strip(), token) for word, token in zip(spelt, tokens, strict=True) if len(word.encode()) > 1]
    yield from (token.span() for word, token in words if word in wanted)
    yield from ((a.start(), b.end()) for (first, a), (second, b) in pairwise(words) if f"{first} {second}" in wanted)
