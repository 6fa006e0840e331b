"""Orders rows for screening, where one class is sought and the others are only its background."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.utils.extmath import randomized_svd

from ssac.core.matrices import TINY, column_moments, column_varies, count_nonzero, reciprocal, select_columns
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.words import commonest
from ssac.learning.few_label.representation import Representation, evenly
from ssac.learning.few_label.svm import fit_svm, product

# The figures below were tuned on the six Cohen reviews. A row of words has length 1.
N_TOPICS, TOPIC_TERMS, TOPIC_VARIANCE = 45, 10_000, 0.15
COLUMN_VARIANCE = 0.1  # Of any other view, times the share of its reading.
EFFECT_GAIN = 20  # A column's variance grows by this factor for each unit of its squared effect size.
EFFECT_ODDS = 0.2  # The prior odds that any column has an effect.
# The SVM's C. The includes weigh this many times as much as the excludes in all, since it is recall that counts.
SVM_COST, INCLUDE_WEIGHT = 0.15, 20
# Naive Bayes adds this to each word's total, and to the includes' totals as many average rows.
SMOOTHING, PRIOR_ROWS = 0.01, 80
BAYES_LABELS = 400  # At this many labels it has half the SVM's weight, and in the end as much.
TYPICAL_WEIGHT, TYPICAL_LABELS = 0.6, 20  # The weight of being typical, and the labels at which it has halved.
MOST_SAMPLED = 1000  # The three scores are standardised over this many rows.


@dataclass
class Screener:
    """Holds what needs no label, so that each new order costs one small SVM and one pass over the rows.

    The score is the sum of three linear ones: an SVM on words, latent topics and columns; likeness to the average
    row, while labels are few; and naive Bayes, once they are many. `y` holds class codes, with -1 for no label.
    """

    parts: list[Matrix]
    """The scaled rows of each view."""
    factors: list[float]
    """What each part is multiplied by, in `words` or in `numbers`."""
    words: Matrix
    numbers: Floats
    """The topics, and then the dense parts, all centred."""
    topic_axes: Floats
    topic_terms: Ints
    totals: Floats
    """Of each word, over all rows."""
    typical: Floats
    """Weights that score a row's likeness to the average one, with a deviation of 1."""
    row_order: Ints
    sample: Matrix

    @classmethod
    def of(cls, table: Representation) -> Self:
        parts, shares = [own[0] for own in table.parts], np.array(table.shares)[table.readings]
        is_sparse = np.array([sparse.issparse(part) for part in parts])
        variances = shares * np.where(is_sparse, 1, COLUMN_VARIANCE)
        variances /= variances.sum()
        factors, texts, columns = [], list[Matrix](), list[Matrix]()
        for part, variance, of_words in zip(parts, variances, is_sparse.tolist(), strict=True):
            size = 1 if of_words else column_moments(part)[1].sum()
            factors.append(float(np.sqrt(variance / size)) if size > TINY else 0.0)
            (texts if of_words else columns).append(part if factors[-1] == 1 else part * factors[-1])
        texts = texts or [sparse.csr_array((len(table.order), 0))]
        words = texts[0] if len(texts) == 1 else sparse.hstack(texts, format="csr")
        terms = np.flatnonzero(commonest(count_nonzero(words), TOPIC_TERMS))
        axes, topics = _topics(select_columns(words, terms), table.order, TOPIC_VARIANCE * variances[is_sparse].sum())
        numbers = np.ascontiguousarray(np.hstack([topics, *columns]))
        numbers -= numbers.mean(axis=0)
        sample, totals = words[evenly(table.order, MOST_SAMPLED)], abs(words).sum(axis=0)
        typical = totals * _to_unit_spread(totals, sample)
        return cls(parts, factors, words, numbers, axes, terms, totals, typical, table.order, sample)

    def order(self, y: Ints, sought: int) -> Ints:
        """The unlabelled rows, likeliest first."""
        free = np.flatnonzero(y < 0)
        scores = self.scores(y, sought)[free]
        order = np.argsort(-scores)
        # Ties keep the table's order. NumPy's stable sort takes three times as long as these two.
        ranks = np.cumsum(np.diff(scores[order], prepend=np.inf) != 0)
        return np.sort(ranks * len(y) + free[order]) % len(y)

    def scores(self, y: Ints, sought: int) -> Floats:
        """One for each row, labelled or not. Higher is likelier."""
        return self.apply(self.weights(y, sought))

    def apply(self, weights: list[Floats]) -> Floats:
        return sum(map(product, self.parts, weights), np.zeros(len(self.row_order)))

    def weights(self, y: Ints, sought: int) -> list[Floats]:
        """The score, as weights on the first part of each view."""
        labelled = self.row_order[y[self.row_order] >= 0]
        is_include, n_labels = y[labelled] == sought, len(labelled)
        # A search is made to find the includes, so they lie nearer to its centre than the other records do.
        on_words, on_columns = self.typical, np.zeros(self.numbers.shape[1] - self._n_topics)
        if is_include.any():
            on_words, on_columns = self._svm(labelled, is_include)
            # The other two read words alone, so they count only as much as the SVM's words do.
            includes = labelled[is_include]
            spread, by_bayes = product(self.sample, on_words).std(), self._word_odds(includes)
            by_bayes *= spread * _to_unit_spread(by_bayes, self.sample) / (1 + (BAYES_LABELS / n_labels) ** 2)
            on_words += by_bayes
            # Includes that lie far from the centre show that this table is no such search.
            nearness = np.mean(self.words[includes] @ self.typical) - product(self.sample, self.typical).mean()
            weight = TYPICAL_WEIGHT * np.clip(1 + 2 * nearness * np.sqrt(len(includes)), 0, 1)
            on_words += self.typical * (spread * weight / (1 + n_labels / TYPICAL_LABELS))
        remaining, weights = [on_columns, on_words], []
        for part, factor in zip(self.parts, self.factors, strict=True):
            own, remaining[sparse.issparse(part)] = np.split(remaining[sparse.issparse(part)], [part.shape[1]])
            weights.append(factor * own)
        return weights

    @property
    def _n_topics(self) -> int:
        return self.topic_axes.shape[1]

    def _svm(self, labelled: Ints, is_include: Bools) -> tuple[Floats, Floats]:
        """Its weights on the words, which take in those on the topics, and on the columns."""
        n_includes, n_topics = int(is_include.sum()), self._n_topics
        shares = np.where(is_include, INCLUDE_WEIGHT / n_includes, 1 / max(len(labelled) - n_includes, 1))
        costs, numbers = shares * SVM_COST * len(labelled) / (INCLUDE_WEIGHT + 1), self.numbers[labelled]
        gains = _gains(numbers[:, n_topics:], is_include)
        numbers[:, n_topics:] *= gains
        on_words, on_numbers, _ = fit_svm(self.words, labelled, numbers, np.where(is_include, 1.0, -1.0), costs)
        on_words[self.topic_terms] += self.topic_axes @ on_numbers[:n_topics]
        return on_words, gains * on_numbers[n_topics:]

    def _word_odds(self, includes: Ints) -> Floats:
        """Naive Bayes against all other rows, read or not: late in a review, the excludes read are no fair sample."""
        rows = self.words[includes]
        found = np.bincount(rows.indices, np.abs(rows.data), len(self.totals)).astype(float, copy=False)
        others = self.totals - found
        others += SMOOTHING
        found += self.totals * (PRIOR_ROWS / len(self.row_order))
        found += SMOOTHING
        found *= others.sum() * reciprocal(found.sum())
        found /= others
        return np.log(found, out=found)


def _gains(columns: Floats, is_include: Bools) -> Floats:
    """A factor for each column: 1, or more if the labels leave little doubt that it tells includes from excludes.

    Among thousands of words, a column with a fixed weight would either be drowned or bring its noise. The prior is
    a spike and slab: most columns have no effect, and an effect is of about one deviation.
    """
    if is_include.all() or not columns.size:
        return np.ones(columns.shape[1])
    gaps, variances = columns[is_include].mean(axis=0) - columns[~is_include].mean(axis=0), columns.var(axis=0)
    effects = gaps**2 * reciprocal(variances * column_varies(columns))
    precision = len(columns) * is_include.var()  # Of a gap, in a column of unit deviation.
    log_factors = (effects * precision**2 / (1 + precision) - np.log1p(precision)) / 2
    return np.sqrt(1 + EFFECT_GAIN * effects * expit(log_factors + np.log(EFFECT_ODDS / len(effects))))


def _to_unit_spread(weights: Floats, sample: Matrix) -> float:
    """The factor that gives the sample's scores a deviation of 1, or 0 if they differ by rounding alone."""
    scores = product(sample, weights)
    return 1 / spread if (spread := float(scores.std())) > TINY * np.abs(scores).max() else 0.0


def _topics(words: Matrix, row_order: Ints, variance: float) -> tuple[Floats, Floats]:
    """Latent semantic axes, and the rows' coordinates on them, which have this total variance."""
    if not words.shape[1]:
        return np.zeros((0, 0)), np.zeros((words.shape[0], 0))
    # The random start is dealt to the rows in `row_order`, so that where rows and columns stand decides nothing.
    by_term = words[row_order].astype(np.float32).T
    axes = randomized_svd(by_term, N_TOPICS, n_iter=3, transpose=False, random_state=0)[0].astype(float)
    topics = words @ axes
    total = topics.var(axis=0).sum()
    factor = np.sqrt(variance / total) if total > TINY else 0
    return factor * axes, factor * topics
