"""Counts the words and word pairs of free text. Saved models depend on how text is cut into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.types import Ints, Matrix

MAX_WORDS = 100_000
MAX_PAIRS = 100_000
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # Without spaces to go by, each character is a word.


def plain(text: pa.Array) -> pa.Array:
    """Lower case without accents, and with spaces for all that is no part of a word."""
    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKD"), r"[\x{300}-\x{36f}]", "")
    text = pc.replace_substring_regex(pc.utf8_lower(text), r"[^\pL\pN\pM]+", " ")
    return pc.replace_substring_regex(text, f"[{_UNSPACED}]", r" \0 ")


@dataclass(frozen=True)
class Words:
    """Every word of some columns of text, in reading order, as an index into `spellings`."""

    spellings: pa.Array
    sequence: Ints
    cells: Ints
    """The cell of each word, counted down one column after another."""
    n_rows: int

    @classmethod
    def of(cls, columns: Sequence[pa.ChunkedArray], n_rows: int) -> Self:
        text = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
        by_cell = pc.ascii_split_whitespace(text.cast(pa.large_string()))
        pieces = pc.list_flatten(by_cell).dictionary_encode().combine_chunks()
        # The slow work is done once for each distinct piece, such as "(ACE-inhibitors),".
        spellings, words_of_piece = _cut(pieces.dictionary)
        words = words_of_piece.take(pieces.indices)
        cells = np.repeat(np.arange(len(text), dtype=np.int32), pc.list_value_length(by_cell).to_numpy())
        return cls(spellings, words.flatten().to_numpy(), np.repeat(cells, np.diff(words.offsets)), n_rows)

    def common_terms(self) -> tuple[list[str], Matrix]:
        """The commonest words and pairs that two rows or more hold, and their counts. "The" counts only in pairs."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        words = self.spellings.take(_commonest(self.sequence, MAX_WORDS))
        words = words.filter(_positions(words, list(ENGLISH_STOP_WORDS)) < 0)
        first, second = np.divmod(_commonest(self._pairs()[0], MAX_PAIRS), len(self.spellings))
        space = pa.scalar(" ", self.spellings.type)
        pairs = pc.binary_join_element_wise(self.spellings.take(first), self.spellings.take(second), space)
        terms = pa.concat_arrays([words.sort(), pairs.sort()])
        counts = self.count(terms)
        shared = np.flatnonzero(np.bincount(counts.indices, minlength=len(terms)) > 1)
        return terms.take(shared).to_pylist(), counts[:, shared]

    def count(self, terms: Sequence[str] | pa.Array) -> Matrix:
        """Rows by `terms`, each of which is a word, or two with a space between."""
        terms = pa.array(terms, self.spellings.type)
        is_pair = np.flatnonzero(pc.match_substring(terms, " "))
        halves = pc.split_pattern(terms.take(is_pair), " ", max_splits=1).flatten()
        first, second = _positions(halves, self.spellings).reshape(-1, 2).T.astype(np.int64)
        wanted = np.where(np.minimum(first, second) < 0, -1, first * len(self.spellings) + second)
        keys, cells = self._pairs()
        pairs = np.append(is_pair, -1).astype(np.int32)[_positions(keys, wanted)]
        words = _positions(self.spellings, terms)[self.sequence]
        return self._tally(self.cells, words, len(terms)) + self._tally(cells, pairs, len(terms))

    def _pairs(self) -> tuple[Ints, Ints]:
        """A number for each two words that follow each other, and their cell."""
        in_one_cell = self.cells[1:] == self.cells[:-1]
        keys = self.sequence[:-1] * np.int64(len(self.spellings)) + self.sequence[1:]
        return keys[in_one_cell], self.cells[1:][in_one_cell]

    def _tally(self, cells: Ints, terms: Ints, n_terms: int) -> Matrix:
        known = terms >= 0
        places = cells[known] % self.n_rows, terms[known]
        # By way of columns, the entries are sorted in linear time.
        by_term = sparse.csc_array((np.ones(len(places[0]), np.float32), places), shape=(self.n_rows, n_terms))
        return by_term.tocsr().astype(float, copy=False)


def _cut(pieces: pa.Array) -> tuple[pa.Array, pa.ListArray]:
    """The distinct words of the pieces, and each piece as a list of them. A single letter is no word."""
    parts = pc.ascii_split_whitespace(plain(pieces))
    words = parts.flatten()
    is_word = pc.greater(pc.binary_length(words), 1)
    encoded = words.filter(is_word).dictionary_encode()
    n_before = np.append(0, np.cumsum(is_word.to_numpy(zero_copy_only=False)))
    return encoded.dictionary, pa.ListArray.from_arrays(n_before[parts.offsets], encoded.indices)


def _commonest(values: Ints, most: int) -> Ints:
    """Up to `most` of the values that repeat. Those that tie for the last place all go, so order never matters."""
    distinct, counts = np.unique(values, return_counts=True)
    too_few = np.partition(counts, -most - 1)[-most - 1] if len(counts) > most else 1
    return distinct[counts > too_few]


def _positions(values: pa.Array | Ints, among: pa.Array | Ints | list[str]) -> Ints:
    return pc.index_in(values, pa.array(among)).fill_null(-1).to_numpy()
