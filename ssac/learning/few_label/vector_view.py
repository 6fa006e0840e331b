"""Views of vectors and of text: each row's direction, and that direction smoothed over the rows near it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ssac.core.matrices import TINY, column_means, leading_eigenpairs, reciprocal, unit_rows
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.mixed import MixedRows, TextRows
from ssac.learning.few_label.blocks import CountScaler
from ssac.learning.few_label.graph import NEIGHBOURS, AnchorGraph
from ssac.learning.few_label.views import BlockView

MOST_AXES, MOST_ANCHORS = 128, 768  # These bound the cost of each row. The rest were tuned on seven sets of texts.
# A class is likelier to lie along a main axis, so scores are stretched by this power of the axis's deviation.
STRETCH, GRAPH_STRETCH, SMOOTH_STRETCH = 0.5, 0.3, 0.7
# The share of a row that comes from its neighbours, and the rounds: for groups that are small, and large.
SMOOTHINGS = ((0.5, 4), (0.85, 15))
WORDS_BESIDE_VECTORS = 0.5
NAME_SPELLING = 0.5  # The weight of the n-grams that a text shares with a name, beside their likeness in meaning.
# The prior variance of each feature, in the order of the parts.
VECTOR_VARIANCES = {"own": 0.6, "near": 0.6, "far": 0.6}
TEXT_VARIANCES = VECTOR_VARIANCES | {"n-grams": 4.0}
MEANING_VARIANCES = TEXT_VARIANCES | {"topics": 0.4, "form": 0.5, "praise": 0.07, "mood": 0.08}


@dataclass
class PrincipalAxes:
    centre: Floats
    axes: Floats
    deviations: Floats

    @classmethod
    def fit(cls, sample: Floats) -> Self:
        offsets = np.nan_to_num(sample - (centre := column_means(sample)))
        if offsets.shape[1] <= len(offsets):
            values, axes = leading_eigenpairs(offsets.T @ offsets, MOST_AXES)
        else:
            values, vectors = leading_eigenpairs(offsets @ offsets.T, MOST_AXES)
            axes = offsets.T @ vectors / np.sqrt(values)
        return cls(centre, axes, np.sqrt(values / values.sum()))

    @classmethod
    def fit_sparse(cls, sample: Matrix, random: np.random.RandomState) -> Self:
        """By subspace iteration, which starts from the rows, so that the order of the columns decides nothing."""
        centre, basis = column_means(sample), random.standard_normal((sample.shape[0], min(MOST_AXES, *sample.shape)))
        for _ in range(3):
            basis = sample @ (sample.T @ (basis - basis.mean(axis=0)))
            basis -= basis.mean(axis=0)
            values, vectors = leading_eigenpairs(basis.T @ basis, MOST_AXES)
            basis = basis @ (vectors / np.sqrt(values))
        axes = sample.T @ basis
        values, vectors = leading_eigenpairs(axes.T @ axes, MOST_AXES)
        return cls(centre, axes @ vectors / np.sqrt(values), np.sqrt(values / values.sum()))

    def scores(self, rows: Matrix) -> Floats:
        """A row of gaps, or with no word, lies at the centre."""
        if sparse.issparse(rows):
            return rows @ self.axes - np.outer(np.diff(rows.indptr) > 0, self.centre @ self.axes)
        return np.nan_to_num(rows - self.centre, copy=False) @ self.axes

    def directions(self, scores: Floats, stretch: float = STRETCH) -> Floats:
        return unit_rows(scores * self.deviations**stretch)


@dataclass
class Smoother:
    """Mixes each row's direction with its neighbours', and theirs with their neighbours', by way of the anchors."""

    principal: PrincipalAxes
    graph: AnchorGraph
    """Its positions are what the anchors add, for each of `SMOOTHINGS` in turn."""

    @classmethod
    def fit(cls, sample: Floats, random: np.random.RandomState) -> Self:
        principal = PrincipalAxes.fit(sample)
        scores = principal.scores(sample)
        graph = AnchorGraph.among(points := principal.directions(scores, GRAPH_STRETCH), MOST_ANCHORS, random)
        links = graph.links(points, NEIGHBOURS)
        to_anchors = (links * reciprocal(links.sum(axis=0))).T.tocsr()
        walk, start, added = to_anchors @ links, to_anchors @ principal.directions(scores, SMOOTH_STRETCH), []
        centre = links.mean(axis=0) @ start
        for share, n_rounds in SMOOTHINGS:
            values = start
            for _ in range(n_rounds - 1):
                values = (1 - share) * start + share * (walk @ values)
            added.append(share * values - centre)  # A row's links sum to one.
        graph.positions = np.hstack(added)
        return cls(principal, graph)

    def apply(self, rows: Floats) -> list[Matrix]:
        """The rows' own directions, their links, and each smoothing."""
        scores = self.principal.scores(rows)
        links = self.graph.links(self.principal.directions(scores, GRAPH_STRETCH), NEIGHBOURS)
        own, added = self.principal.directions(scores, SMOOTH_STRETCH), np.hsplit(self.graph.positions, len(SMOOTHINGS))
        is_known = scores.any(axis=1, keepdims=True)
        smoothed = (
            is_known * unit_rows((1 - share) * own + links @ values)
            for (share, _), values in zip(SMOOTHINGS, added, strict=True)
        )
        return [self.principal.directions(scores), links, *smoothed]


class SmoothedView(BlockView):
    """Its features are its parts, but for the links."""

    smoother: Smoother

    @property
    def anchor_positions(self) -> Floats:
        return self.smoother.graph.positions

    def features(self, parts: Sequence[Matrix]) -> list[Matrix]:
        return [parts[0], *parts[2:]]

    def fold(self, weights: Sequence[Floats]) -> list[Floats]:
        return [weights[0], np.zeros((len(self.smoother.graph.anchors), weights[0].shape[1])), *weights[1:]]


@dataclass
class VectorView(SmoothedView):
    name = "vectors"
    source: int
    smoother: Smoother

    def parts(self, rows: MixedRows) -> list[Matrix]:
        return self.smoother.apply(rows.vectors[self.source])

    @property
    def variances(self) -> list[float]:
        return list(VECTOR_VARIANCES.values())


@dataclass
class Meaning:
    """What a pretrained model says of a text beside its subject: its form, such as the kind of question, and tone."""

    centre: Floats
    form: PrincipalAxes
    tones: Floats
    """Axes of praise and of mood, scaled so that they count the more, the more the texts vary along them."""
    legibility: float

    @classmethod
    def fit(cls, sample: np.ndarray, tones: Floats, legibility: float) -> Self:
        sentences = _sentences(sample)
        centre = column_means(sentences)
        offsets = np.nan_to_num(sentences - centre)
        (praise, *moods), usual = np.mean((offsets @ tones) ** 2, axis=0), np.mean(offsets**2) + TINY
        # Each then varies by the square of its variance over that of a usual axis. The moods share theirs.
        scale = np.sqrt([praise, *[np.mean(moods) / len(moods)] * len(moods)]) / usual
        return cls(centre, PrincipalAxes.fit(_first_tokens(sample)), tones * scale, legibility)

    def subject(self, vectors: np.ndarray) -> Floats:
        return self.legibility * unit_rows(np.nan_to_num(_sentences(vectors) - self.centre, copy=False))

    def form_and_tone(self, vectors: np.ndarray) -> list[Floats]:
        tones = np.nan_to_num(_sentences(vectors) - self.centre, copy=False) @ self.tones
        parts = self.form.directions(self.form.scores(_first_tokens(vectors))), tones[:, :1], tones[:, 1:]
        return [self.legibility * part for part in parts]


def _sentences(vectors: np.ndarray) -> Floats:
    """Of unit length, and NaN for an empty text."""
    sentences = unit_rows(vectors[:, 0].astype(float))
    sentences[~sentences.any(axis=1)] = np.nan
    return sentences


def _first_tokens(vectors: np.ndarray) -> Floats:
    return np.hstack([_sentences(vectors[:, 1:]), _sentences(vectors[:, 2:])])


@dataclass
class TextView(SmoothedView):
    """Joins a text's latent topics to its pretrained vector, if it has one, and adds its character n-grams."""

    name = "text"
    source: int
    words: CountScaler
    topics: PrincipalAxes
    meaning: Meaning | None
    smoother: Smoother

    @classmethod
    def fit(
        cls,
        source: int,
        words: CountScaler,
        text: TextRows,
        sample: Ints,
        tones: Floats | None,
        random: np.random.RandomState,
    ) -> Self:
        """`words` scales the commonest terms, and `sample` lists the rows to learn from."""
        counts, vectors = text.counts[sample], None if text.vectors is None else text.vectors[sample]
        topics = PrincipalAxes.fit_sparse(words.apply(counts), random)
        meaning = None if vectors is None or tones is None else Meaning.fit(vectors, tones, text.legibility)
        joint = _joint(topics.directions(topics.scores(words.apply(counts))), meaning, vectors)
        return cls(source, words, topics, meaning, Smoother.fit(joint, random))

    def parts(self, rows: MixedRows) -> list[Matrix]:
        return self.parts_of(rows.texts[self.source])

    def parts_of(self, text: TextRows) -> list[Matrix]:
        topics = self.topics.directions(self.topics.scores(self.words.apply(text.counts)))
        parts = [*self.smoother.apply(_joint(topics, self.meaning, text.vectors)), text.ngrams]
        if self.meaning and text.vectors is not None:
            parts += [topics, *self.meaning.form_and_tone(text.vectors)]
        return parts

    def name_weights(self, names: TextRows) -> dict[int, Floats]:
        """Weights on some features, by their position, which score a text's likeness to each class's name."""
        features = dict(zip(TEXT_VARIANCES, self.features(self.parts_of(names)), strict=False))
        own = unit_rows((features["own"] - features["own"].mean(axis=0)) * self.smoother.principal.deviations**-STRETCH)
        weights = {"own": own.T, "n-grams": NAME_SPELLING * features["n-grams"][:].T.toarray()}
        return {list(TEXT_VARIANCES).index(name): found for name, found in weights.items()}

    @property
    def variances(self) -> list[float]:
        return list((MEANING_VARIANCES if self.meaning else TEXT_VARIANCES).values())


def _joint(topics: Floats, meaning: Meaning | None, vectors: np.ndarray | None) -> Floats:
    """NaN for a row with neither."""
    joint = topics
    if meaning and vectors is not None:
        joint = np.hstack([meaning.subject(vectors), WORDS_BESIDE_VECTORS * topics])
    return np.where(joint.any(axis=1, keepdims=True), joint, np.nan)
