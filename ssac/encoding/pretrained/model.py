"""Encodes texts one at a time, on all cores, through the cache."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ssac.core.threads import in_parts
from ssac.core.types import Ints
from ssac.encoding.pretrained.backend import MAX_TOKENS, TextBackend
from ssac.encoding.pretrained.cache import VectorCache
from ssac.encoding.pretrained.errors import unavailable_on_error

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

POOLING_VERSION = 1  # Raise it whenever a text's vectors change: saved models and the cache go by it.
_MAX_CHARACTERS = 32 * MAX_TOKENS  # For a text with few spaces.
_TEXTS_A_STEP = 128  # Between writes to the cache and reports of progress.
_CELLS_A_TEXT = 10**6  # Any text is work enough for a thread.
_FLOAT16_MAX = float(np.finfo(np.float16).max)


def identity_of(weights: str) -> str:
    """What a saved model records of its text model, given a hash or revision of the weights."""
    return f"{weights}/pooling-{POOLING_VERSION}"


class TextModel:
    """A pretrained model, as `open_text_model` gives it.

    Attributes
    ----------
    name : str
        The name that opens it again. That of a folder is its absolute path.
    identity : str
        A hash or revision of the weights, and the version of the pooling.
    width : int
        The length of a vector.
    """

    def __init__(self, name: str, identity: str, backend: TextBackend) -> None:
        self.name = name
        self.identity = identity
        self._backend = backend
        # A model that cannot run fails here. One that has run before is not loaded, since the cache answers.
        [(_, vectors)] = self._vectors(["a"], None)
        self.width = len(vectors) // 3

    def encode(self, texts: Sequence[str], progress: Callable[[int, int], None] | None = None) -> np.ndarray:
        """Three vectors for each text, which depend on that text alone.

        Parameters
        ----------
        texts : sequence of str
            Each is cut at 128 tokens.
        progress : callable, default=None
            Called with the numbers done and to do, of the distinct texts that the cache lacks, if there are any.

        Returns
        -------
        float32 array of shape (n_texts, 3, width)
            The sentence vector, the vector of the first token, and the mean of the first three tokens' vectors.
            Special tokens are not counted among the first. An empty text has zeros.
        """
        rows: dict[str, list[int]] = {}
        for row, text in enumerate(map(_shortened, texts)):
            if text:
                rows.setdefault(text, []).append(row)
        encoded = np.zeros((len(texts), 3 * self.width), np.float32)
        for text, vectors in self._vectors(list(rows), progress):
            for row in rows[text]:
                encoded[row] = vectors
        return encoded.reshape(len(texts), 3, self.width)

    def count_tokens(self, texts: Sequence[str]) -> Ints:
        """The tokens that `encode` reads of each text, special ones included: 0 for an empty text, and at most 128."""
        shortened = [_shortened(text) for text in texts]
        counts = dict.fromkeys(shortened, MAX_TOKENS) | {"": 0}
        # A word is at least one token, so a text of many words needs no tokenising.
        short = [text for text in counts if text and len(text.split()) < MAX_TOKENS]
        counts.update(zip(short, map(len, self._tokenized(short)), strict=True))
        return np.array([counts[text] for text in shortened], dtype=np.intp)

    def unknown_share(self, texts: Sequence[str]) -> float:
        """The share of the tokens read, special ones aside, that are the unknown token."""
        with self._explained():
            unknown = _unknown_id(self._tokenizer)
        n_unknown = n_tokens = 0
        for tokens in self._tokenized([text for text in map(_shortened, texts) if text]):
            n_unknown += sum(token == unknown for token in tokens.ids)
            n_tokens += tokens.special_tokens_mask.count(0)
        return n_unknown / max(n_tokens, 1)

    def _vectors(
        self, texts: list[str], progress: Callable[[int, int], None] | None
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Each of the distinct texts with its vectors, end to end in float16, in any order."""
        with closing(VectorCache(f"{self.identity} {self._backend.runtime}")) as cache:
            missing = dict.fromkeys(texts)
            for text, vectors in cache.get(texts):
                del missing[text]
                yield text, vectors
            todo = list(missing)
            if todo and progress:
                progress(0, len(todo))
            for start in range(0, len(todo), _TEXTS_A_STEP):
                fresh = self._run(todo[start : start + _TEXTS_A_STEP])
                cache.put(fresh)
                yield from fresh.items()
                if progress:
                    progress(start + len(fresh), len(todo))

    def _run(self, texts: list[str]) -> dict[str, np.ndarray]:
        """One text a call, because a quantised model's output varies with the rest of its batch."""
        tokenized = list(zip(texts, self._tokenized(texts), strict=True))
        vectors = {}
        stopped = threading.Event()

        def run_part(part: slice) -> None:
            try:
                for text, tokens in tokenized[part]:
                    if not stopped.is_set():
                        vectors[text] = _pooled(*self._backend.run(text, tokens.ids), tokens.special_tokens_mask)
            except BaseException:
                stopped.set()
                raise

        with self._explained(), self._backend.loaded():
            in_parts(run_part, len(texts), len(texts) * _CELLS_A_TEXT)
        return vectors

    def _tokenized(self, texts: list[str]) -> Iterator["Encoding"]:
        # The batch calls would start threads that ignore OMP_NUM_THREADS, and warn after a fork.
        with self._explained():
            yield from (self._tokenizer.encode(text) for text in texts)

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        tokenizer = self._backend.tokenizer()
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    def _explained(self) -> AbstractContextManager[None]:
        return unavailable_on_error(
            f"The text model {self.name} cannot be run", "Check that its files are whole, or choose another."
        )


def _shortened(text: str) -> str:
    """Without the end that the model would not read, and without lone surrogates, which tokenizers refuses."""
    text = text.strip()[:_MAX_CHARACTERS]
    words = text.split(maxsplit=MAX_TOKENS)
    if len(words) > MAX_TOKENS:
        text = text[: -len(words[-1])].rstrip()
    return text.encode(errors="replace").decode()


def _pooled(sentence: np.ndarray, tokens: np.ndarray, special: list[int]) -> np.ndarray:
    first = tokens[np.flatnonzero(np.logical_not(special[: len(tokens)]))[:3]]
    if not len(first):  # The tokenizer drops some characters, such as zero-width spaces.
        return np.zeros(3 * len(sentence), np.float16)
    vectors = np.stack([sentence, first[0], first.mean(axis=0)])
    if not np.isfinite(vectors).all():
        raise ValueError("it gives numbers that are not finite")
    return vectors.clip(-_FLOAT16_MAX, _FLOAT16_MAX).astype(np.float16).ravel()


def _unknown_id(tokenizer: "Tokenizer") -> int | None:
    """A unigram model has no `unk_token`, but by SentencePiece's custom spells it <unk>."""
    return tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")
