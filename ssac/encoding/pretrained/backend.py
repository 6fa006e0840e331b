"""What a library that runs text models must provide."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_TOKENS = 128


class TextBackend(Protocol):
    """Constructing one loads nothing. `runtime` names the library's version, on which the last bits depend."""

    runtime: str

    def tokenizer(self) -> "Tokenizer":
        """A new tokenizer, which the caller may configure."""

    def loaded(self) -> AbstractContextManager[None]:
        """The context in which to call `run`. The weights are loaded the first time."""

    def run(self, text: str, ids: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The sentence vector, and a vector for each token. Threads call this at once, and each uses one core."""
