"""The rows to label first, while there are no two classes to tell apart."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import counted
from ssac.encoding.first_table import Inputs
from ssac.encoding.tfidf import tfidf
from ssac.encoding.words import Words, plain
from ssac.learning.few_label import suggest_rows

N_SUGGESTED = 20
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # The usual constants of BM25.
_SHORTEST_STEM = 4


def first_rows(
    inputs: Inputs, codes: Ints, keywords: Sequence[str], screening: bool, sought: int | None, text_model: str
) -> tuple[Ints, str]:
    """The rows, and a sentence on how they were chosen. `sought` is the class screened for, if a row has it."""
    free = np.flatnonzero(codes < 0)
    if keywords and (scores := _keyword_scores(inputs, keywords)[free]).any():
        n_found = np.count_nonzero(scores)
        return free[np.argsort(-scores, kind="stable")[:n_found]], f"The keywords match {counted(n_found, 'row')}."
    remark = "The keywords match no unlabelled row." if keywords else ""
    if inputs.schema.text and not keywords:
        remark = 'To steer them, add --keywords "a phrase, another". To predict from names alone, add --classes a,b.'
    if screening and inputs.schema.text:
        # A search is made to find the includes, so they lie nearer to its centre than the other records do.
        scores = _likeness(inputs, np.ones(len(codes), bool) if sought is None else codes == sought)
        model = "the most typical" if sought is None else "those most like the labelled ones"
        return free[np.argsort(-scores[free], kind="stable")], f"The rows suggested are {model}. {remark}"
    y = np.where(codes < 0, np.nan, 0)
    rows = suggest_rows(inputs.X, y, N_SUGGESTED, kinds=inputs.schema.kinds, text_model=text_model)
    return rows, f"The rows suggested stand for the largest groups that have no label. {remark}".strip()


def _likeness(inputs: Inputs, models: Bools) -> Floats:
    table = inputs.roles.table
    weights = tfidf(Words.of([table.trimmed(j) for j in inputs.roles.of_kind("text")], table.n_rows).common_terms()[1])
    return weights @ (models @ weights)


def _keyword_scores(inputs: Inputs, keywords: Sequence[str]) -> Floats:
    """BM25 over the phrases and their single words, and 0 for a row with none. "inhibitor" finds "inhibitors"."""
    table, js = inputs.roles.table, inputs.roles.of_kind("text", "nominal")
    if not js:
        raise SsacError(f"{table.path}: no column holds text for --keywords to search. Name one with --text.")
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
