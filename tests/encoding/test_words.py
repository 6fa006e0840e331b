import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ssac.encoding import words
from ssac.encoding.words import Words


def words_of(*columns):
    return Words.of([pa.chunked_array([column], pa.string()) for column in columns], len(columns[0]))


def test_counts_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    pieces = ["The", "ACE-inhibitor,", "(ace)", "a", "naïve", "NAIVE", "10mg/kg", "x\u2013ray", "of\n", "...", "heart"]
    texts = [" ".join(rng.choice(pieces, rng.integers(8))) for _ in range(80)]
    oracle = CountVectorizer(ngram_range=(1, 2), min_df=2, strip_accents="unicode")
    expected = oracle.fit_transform(texts).toarray()
    terms, counts = words_of(texts).common_terms()
    assert set(terms) == oracle.vocabulary_.keys() - ENGLISH_STOP_WORDS
    assert np.array_equal(counts.toarray(), expected[:, [oracle.vocabulary_[term] for term in terms]])


def test_columns_add_up_and_no_pair_spans_two():
    counts = words_of(["red wine", ""], ["red", "wine"]).count(["red", "wine red", "red wine", "beer", "red beer"])
    assert counts.toarray().tolist() == [[2, 0, 1, 0, 0], [0, 0, 0, 0, 0]]


def test_text_with_no_spaces_is_cut_into_characters():
    assert words_of(["心脏衰竭", "心脏病"]).common_terms()[0] == ["心", "脏", "心 脏"]


def test_only_the_commonest_words_are_kept(monkeypatch):
    monkeypatch.setattr(words, "MAX_WORDS", 2)
    assert words_of(["red", "red", "red", "tan", "tan", "blue", "blue"]).common_terms()[0] == ["red"]


def test_blank_text_has_no_terms():
    assert words_of(["", " ", "?!"]).common_terms()[0] == []
    assert words_of(["", ""]).count(["red", "red wine"]).nnz == 0
