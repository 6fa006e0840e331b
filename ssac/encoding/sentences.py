"""Pretrained vectors for a column of texts at a bounded cost, for the names of classes, and for tones of voice."""

import zlib
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy import linalg

from ssac.core.matrices import count_nonzero, dense, unit_rows
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.pretrained import TextModel
from ssac.encoding.pretrained.backend import MAX_TOKENS
from ssac.encoding.tfidf import tfidf
from ssac.encoding.words import commonest

MOST_TOKENS = 1_000_000  # That one fit encodes: about 8,000 abstracts, or 60,000 short messages.
_CARRYING_WORDS = 4000  # The regression from words to vectors costs the cube of these.
_RIDGE = 0.3
# Where a model starts to fail, and where it has failed. English has under 0.01 unknown tokens, and 0.3 a character.
_UNKNOWN_SHARES, _TOKENS_A_CHARACTER = (0.03, 0.15), (0.7, 0.85)
# A bare name is unlike any text, so it is also set in sentences.
_TEMPLATES = ("{}", "This text is about {}.", "The category is {}.", "Something about {}")
_PRAISE_AND_BLAME = (
    ("good", "bad"),
    ("great", "awful"),
    ("the best", "the worst"),
    ("a success", "a failure"),
    ("beautiful and impressive", "ugly and poor"),
    ("This is excellent, I love it.", "This is terrible, I hate it."),
    ("wonderful, enjoyable and well made", "dull, disappointing and badly made"),
    ("It works perfectly and is easy to use.", "It does not work and keeps having problems."),
    ("I am very happy with it and recommend it.", "I am unhappy with it and do not recommend it."),
    ("thank you, that was helpful", "that was useless, what a waste"),
)
_EMOTIONS = (
    ("I am furious and outraged.", "angry, annoyed, insulting", "how dare they, this is disgusting"),
    ("I am so sad and depressed.", "sorrow, grief, lonely", "this is heartbreaking, I could cry"),
    ("I am so happy and delighted.", "joy, fun, laughing", "haha this is amazing, what a great day"),
    ("I am afraid and worried.", "fear, panic, nervous", "this is scary, I am anxious"),
    ("I am hopeful, things will get better.", "hope, confidence, encouragement", "keep going, you can do it"),
    ("I am surprised, I did not expect that.", "shock, astonishment", "wow, I cannot believe it"),
)


def legibility(model: TextModel, texts: Sequence[str]) -> float:
    """From 1, down to 0 for texts in a script that the model lacks, or spells out letter by letter."""
    filled = [text[:100] for text in texts if text]
    sample = [filled[row] for row in _by_content(filled)[:200].tolist()]
    if not sample:
        return 0
    tokens_a_character = (model.count_tokens(sample) - 2).sum() / sum(map(len, sample))
    by_unknown = np.interp(model.unknown_share(sample), _UNKNOWN_SHARES, [1, 0])
    return float(by_unknown * np.interp(tokens_a_character, _TOKENS_A_CHARACTER, [1, 0]))


def _by_content(texts: Sequence[str]) -> Ints:
    return np.argsort([zlib.crc32(text.encode(errors="replace")) for text in texts], kind="stable")


def bounded_vectors(
    model: TextModel, texts: Sequence[str], counts: Matrix, needed: Bools, most_tokens: int
) -> tuple[np.ndarray, Bools]:
    """Each text's vectors, and which were encoded: the `needed` ones, and a sample of `most_tokens`.

    The others are estimated from their word `counts`. The sample goes by content, so a rerun finds it in the cache.
    """
    # Four characters make a token, and two more mark the ends. Counting them would take longer than a rerun does.
    n_tokens = np.minimum([len(text) // 4 + 2 for text in texts], MAX_TOKENS)
    order, encoded = _by_content(texts), needed.copy()
    encoded[order[n_tokens[order].cumsum() <= most_tokens]] = True
    known = model.encode(list(compress(texts, encoded)))
    if encoded.all():
        return known, encoded
    words = tfidf(counts[:, commonest(count_nonzero(counts[encoded]), _CARRYING_WORDS)])
    sample, targets = words[encoded], known.reshape(len(known), -1)
    centre, mean = sample.mean(axis=0), targets.mean(axis=0)
    gram = dense(sample.T @ sample) - len(known) * np.outer(centre, centre) + _RIDGE * np.eye(len(centre))
    weights = linalg.solve(gram, sample.T @ (targets - mean), assume_a="pos").astype(np.float32)
    vectors = words.astype(np.float32) @ weights
    vectors += mean - centre @ weights
    vectors[encoded] = targets
    return vectors.reshape(len(texts), *known.shape[1:]), encoded


def name_vectors(model: TextModel, names: Sequence[str]) -> np.ndarray:
    """As `encode`, for the names or descriptions of classes."""
    return np.mean([model.encode([template.format(name) for name in names]) for template in _TEMPLATES], axis=0)


def tone_axes(model: TextModel) -> Floats:
    """Width by axes, each of unit length: from blame to praise, and then towards each of six emotions."""
    praise, blame = (_mean_direction(model, phrases) for phrases in zip(*_PRAISE_AND_BLAME, strict=True))
    emotions = np.array([_mean_direction(model, phrases) for phrases in _EMOTIONS])
    return unit_rows(np.vstack([praise - blame, emotions - emotions.mean(axis=0)])).T


def _mean_direction(model: TextModel, phrases: Sequence[str]) -> Floats:
    return unit_rows(model.encode(phrases)[:, 0].astype(float)).mean(axis=0)
