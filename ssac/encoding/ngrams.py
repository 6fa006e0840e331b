"""Character n-grams of words, which join spellings such as "refund" and "refunded", and the parts of compounds."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ssac.core.matrices import (
    count_nonzero,
    reciprocal,
    scale_columns,
    scale_rows,
    squared,
    squared_lengths,
    with_values,
)
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.tfidf import smooth_idf
from ssac.encoding.words import UNSPACED, Words, commonest

# Saved models depend on these three.
LENGTHS = (3, 4, 5)
_LONGEST_WORD = 200
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
MAX_NGRAMS = 100_000


@dataclass
class SparseProduct:
    """Rows by n-grams, kept as rows by words and words by n-grams: the product has ten times the cells."""

    left: Matrix
    right: Matrix

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[1]

    def __getitem__(self, rows: Any) -> Matrix:
        return self.left[rows] @ self.right

    def take(self, rows: Ints) -> "SparseProduct":
        return SparseProduct(self.left[rows], self.right)

    def mean(self, axis: Literal[0]) -> Floats:
        return self.left.mean(axis=axis) @ self.right

    def __matmul__(self, weights: Floats) -> Floats:
        return self.left @ (self.right @ weights)


@dataclass
class NgramEncoder:
    """TF-IDF of the commonest n-grams, each known by a hash."""

    hashes: Ints
    idf: Floats

    @classmethod
    def fit(cls, words: Words) -> Self:
        owners, hashes = _ngrams(words.spellings)
        distinct, places = np.unique(hashes, return_inverse=True)
        # A row seldom holds one n-gram in two words, so the words' rows can be summed.
        n_rows = np.bincount(places, count_nonzero(words.counts)[owners], len(distinct)).clip(max=words.n_rows)
        kept = commonest(n_rows, MAX_NGRAMS)
        return cls(distinct[kept], smooth_idf(n_rows[kept], words.n_rows))

    def apply(self, words: Words) -> SparseProduct:
        """Rows have unit length, but for what their words share."""
        owners, hashes = _ngrams(words.spellings)
        places = self.hashes.searchsorted(hashes)
        known = np.flatnonzero(np.append(self.hashes, 0)[places] == hashes)
        cells = np.ones(len(known)), (owners[known], places[known])
        of_words = scale_columns(sparse.csr_array(cells, (len(words.spellings), len(self.hashes))), self.idf)
        weights = with_values(words.counts, 1 + np.log(words.counts.data))
        return SparseProduct(
            scale_rows(weights, reciprocal(np.sqrt(squared(weights) @ squared_lengths(of_words)))), of_words
        )


def spelt_words(cells: pa.ChunkedArray, words: Words) -> Words:
    """The cells' `words`, but with phrases in a script without spaces. Those seldom recur, so are cut short."""
    if not pc.any(pc.match_substring_regex(words.spellings, f"[{UNSPACED}]")).as_py():
        return words
    is_unspaced = pc.match_substring_regex(cells, f"[{UNSPACED}]")
    return Words.of(
        [pc.if_else(is_unspaced, pc.utf8_slice_codeunits(cells, 0, _LONGEST_WORD), cells)], len(cells), False
    )


def _ngrams(spellings: pa.Array) -> tuple[Ints, Ints]:
    """The word of each n-gram, and its hash, which is never 0. A space marks each end of a word."""
    short = pc.utf8_slice_codeunits(spellings, 0, _LONGEST_WORD)
    letters = np.frombuffer("".join(f" {word} " for word in short.to_pylist()).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(short), dtype=np.int32), pc.utf8_length(short).to_numpy() + 2)
    found, hashes = [], letters * _HASH_FACTOR
    for length in range(2, max(LENGTHS) + 1):
        hashes = (hashes[:-1] + letters[length - 1 :]) * _HASH_FACTOR
        if length in LENGTHS:
            inside = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
            found.append((owners[inside], (hashes[inside] >> np.uint64(2)).astype(np.int64) + 1))
    return np.concatenate([owner for owner, _ in found]), np.concatenate([hashed for _, hashed in found])
