"""Ranks rows by a person's keywords, for the time before there is anything to learn from."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Floats
from ssac.datasets.tables import Table
from ssac.workflows.words import plain

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # The usual constants of BM25.
_SHORTEST_STEM = 4


def keyword_scores(table: Table, js: Sequence[int], keywords: Sequence[str]) -> Floats:
    """BM25 over the phrases and their single words, and 0 for a row with none. "inhibitor" finds "inhibitors"."""
    text = plain(pc.binary_join_element_wise("", *map(table.trimmed, js), "", " "))
    lengths = pc.binary_length(text).to_numpy()
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
    scores = np.zeros(table.n_rows)
    for term in _terms(keywords):
        pattern = " " + term.replace(" ", " +") + " " * (len(term) < _SHORTEST_STEM)
        counts = pc.count_substring_regex(text, pattern).to_numpy()
        n_rows = np.count_nonzero(counts)
        scores += np.log1p((table.n_rows - n_rows + 0.5) / (n_rows + 0.5)) * counts / (counts + damping)
    return scores


def _terms(keywords: Sequence[str]) -> list[str]:
    typed = [phrase for listing in keywords for phrase in re.split("[,;]", listing)]
    phrases = [phrase.split() for phrase in plain(pa.array(typed)).to_pylist()]
    return sorted({term for words in phrases for term in (" ".join(words), *words) if term})
