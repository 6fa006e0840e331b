import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from ssac.encoding.tfidf import tfidf, thesis_tfidf


def test_tfidf_is_scikit_learns_and_leaves_the_counts():
    counts = np.random.default_rng(0).poisson(0.4, (60, 40)).astype(float)
    counts[3], counts[:, 5] = 0, 0
    stored = sparse.csr_array(counts)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    np.testing.assert_allclose(tfidf(stored).toarray(), expected, rtol=1e-14)
    np.testing.assert_array_equal(stored.toarray(), counts)


def test_a_gap_is_no_count_and_signs_stay():
    row = tfidf(sparse.csr_array([[np.nan, 0.25, -np.e]]), idf=np.array([1, 6, 1])).toarray()
    np.testing.assert_allclose(row, [[0, 0.6, -0.8]])


def test_the_thesis_weighting_takes_its_vocabulary_from_the_given_rows():
    counts, rows = sparse.csr_array([[2.0, 1, 0], [1, 1, 0], [0, 1, 4], [3, 1, 1]]), np.arange(3)
    np.testing.assert_allclose(thesis_tfidf(counts, rows).toarray(), np.outer([2, 1, 0, 3], [np.log(3 / 2), 0, 0]))
    np.testing.assert_array_equal(thesis_tfidf(counts, rows, idf=False).toarray(), counts.toarray() * [1, 1, 0])
