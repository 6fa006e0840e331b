"""Counts the words and word pairs of free text. Saved models depend on how text is cut into words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.types import Bools, Ints, Matrix

MAX_WORDS = 100_000
MAX_PAIRS = 100_000
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"  # Without spaces to go by, each character is a word.


def plain(text: pa.Array, by_character: bool = True) -> pa.Array:
    """Lower case without accents, and with spaces for all that is no part of a word."""
    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKD"), r"[\x{300}-\x{36f}]", "")
    text = pc.replace_substring_regex(pc.utf8_lower(text), r"[^\pL\pN\pM]+", " ")
    return pc.replace_substring_regex(text, f"[{UNSPACED}]", r" \0 ") if by_character else text


@dataclass(frozen=True)
class Words:
    """Every word of some columns of text, in reading order, as an index into `spellings`."""

    spellings: pa.Array
    sequence: Ints
    cells: Ints
    """The cell of each word, counted down one column after another."""
    n_rows: int

    @classmethod
    def of(cls, columns: Sequence[pa.ChunkedArray], n_rows: int, by_character: bool = True) -> Self:
        """Unless `by_character`, a script without spaces is cut at its punctuation only."""
        text = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
        by_cell = pc.ascii_split_whitespace(text.cast(pa.large_string()))
        pieces = pc.list_flatten(by_cell).dictionary_encode().combine_chunks()
        # The slow work is done once for each distinct piece, such as "(ACE-inhibitors),".
        spellings, words_of_piece = _cut(pieces.dictionary, by_character)
        words = words_of_piece.take(pieces.indices)
        cells = np.repeat(np.arange(len(text), dtype=np.int32), pc.list_value_length(by_cell).to_numpy())
        return cls(spellings, words.flatten().to_numpy(), np.repeat(cells, np.diff(words.offsets)), n_rows)

    def common_terms(self) -> tuple[list[str], Matrix]:
        """The commonest words and pairs that two rows or more hold, and their counts. "The" counts only in pairs."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        words = self.spellings.filter(commonest(np.bincount(self.sequence), MAX_WORDS))
        words = words.filter(_positions(words, list(ENGLISH_STOP_WORDS)) < 0)
        pairs, frequencies = np.unique(self._pairs, return_counts=True)
        first, second = np.divmod(pairs[commonest(frequencies, MAX_PAIRS) & (pairs >= 0)], len(self.spellings))
        space = pa.scalar(" ", self.spellings.type)
        pairs = pc.binary_join_element_wise(self.spellings.take(first), self.spellings.take(second), space)
        terms = pa.concat_arrays([words.sort(), pairs.sort()])
        counts = self.count(terms)
        shared = np.flatnonzero(np.bincount(counts.indices, minlength=len(terms)) > 1)
        return terms.take(shared).to_pylist(), counts if len(shared) == len(terms) else counts[:, shared]

    def count(self, terms: Sequence[str] | pa.Array) -> Matrix:
        """Rows by `terms`, each of which is a word, or two with a space between."""
        terms = pa.array(terms, self.spellings.type)
        is_pair = np.flatnonzero(pc.match_substring(terms, " "))
        halves = pc.split_pattern(terms.take(is_pair), " ", max_splits=1).flatten()
        first, second = _positions(halves, self.spellings).reshape(-1, 2).T.astype(np.int64)
        wanted = np.where(np.minimum(first, second) < 0, -2, first * len(self.spellings) + second)
        pairs = np.append(is_pair, -1).astype(np.int32)[_positions(self._pairs, wanted)]
        words = _positions(self.spellings, terms)[self.sequence]
        rows = self._row_keys
        return self._tally(np.concatenate([(rows | words)[words >= 0], (rows[1:] | pairs)[pairs >= 0]]), len(terms))

    @cached_property
    def counts(self) -> Matrix:
        """Rows by `spellings`: every word, however rare."""
        return self._tally(self._row_keys | self.sequence, len(self.spellings))

    @property
    def _row_keys(self) -> Ints:
        return (self.cells % self.n_rows).astype(np.int64) << 32

    def _tally(self, places: Ints, n_terms: int) -> Matrix:
        """One sort of row and term, packed in one number, gives the matrix in order."""
        places, counts = np.unique(places, return_counts=True)
        starts = places.searchsorted(np.arange(self.n_rows + 1) << 32).astype(np.int32)
        return sparse.csr_array((counts.astype(float), places.astype(np.int32), starts), (self.n_rows, n_terms))

    @cached_property
    def _pairs(self) -> Ints:
        """A number for each word with the one after it, and -1 where a cell ends between them."""
        keys = self.sequence[:-1] * np.int64(len(self.spellings))
        keys += self.sequence[1:]
        keys[self.cells[1:] != self.cells[:-1]] = -1
        return keys


def thesis_counts(documents: Iterable[str]) -> tuple[list[str], Matrix]:
    """`Words.common_terms` for the thesis's reviews, whose tables rest on scikit-learn's way of cutting words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    vectorizer = CountVectorizer(ngram_range=(1, 2), min_df=2, dtype=np.float64)
    counts, terms = sparse.csr_array(vectorizer.fit_transform(documents)), vectorizer.get_feature_names_out()
    kept = np.flatnonzero([term not in ENGLISH_STOP_WORDS for term in terms])
    return terms[kept].tolist(), counts[:, kept]


def _cut(pieces: pa.Array, by_character: bool) -> tuple[pa.Array, pa.ListArray]:
    """The distinct words of the pieces, and each piece as a list of them. A single letter is no word."""
    parts = pc.ascii_split_whitespace(plain(pieces, by_character))
    words = parts.flatten()
    is_word = pc.greater(pc.binary_length(words), 1)
    encoded = words.filter(is_word).dictionary_encode()
    n_before = np.append(0, np.cumsum(is_word.to_numpy(zero_copy_only=False)))
    return encoded.dictionary, pa.ListArray.from_arrays(n_before[parts.offsets], encoded.indices)


def commonest(counts: Ints, most: int) -> Bools:
    """Up to `most` of those above 1. All that tie for the last place go, so that order never matters."""
    return counts > max(1, np.partition(counts, -most - 1)[-most - 1] if len(counts) > most else 1)


def _positions(values: pa.Array | Ints, among: pa.Array | Ints | list[str]) -> Ints:
    return pc.index_in(values, pa.array(among)).fill_null(-1).to_numpy()
