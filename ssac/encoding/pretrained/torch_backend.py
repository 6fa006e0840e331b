"""Runs a sentence-transformers model on PyTorch."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ssac.encoding.pretrained.backend import MAX_TOKENS
from ssac.encoding.pretrained.errors import TextModelUnavailable

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_limiting_threads = threading.Lock()  # The limit is process-wide, so overlapping uses would restore the wrong one.


def torch_runtime(name: str) -> str:
    """The versions of the libraries that the model `name` needs, found without importing them."""
    try:
        return " ".join(map(metadata.version, ("sentence-transformers", "transformers", "torch")))
    except metadata.PackageNotFoundError:
        raise TextModelUnavailable(
            f"The text model {name} is neither the default nor a folder with an ONNX model, so it needs an extra. "
            "Check the name, or run `pip install sentence-transformers`."
        ) from None


class TorchBackend:
    """`modules` are the folders of the model's modules, as `vetted_modules` gives them."""

    def __init__(self, folder: Path, modules: list[Path]) -> None:
        self.runtime = torch_runtime(str(folder))
        self._folder = folder
        self._tokenizer = modules[0] / "tokenizer.json"
        self._model: Any = None
        self._n_prompt_tokens = 0

    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        if self._tokenizer.is_file():
            return Tokenizer.from_file(str(self._tokenizer))
        with self.loaded():  # An older model has only a vocabulary, which transformers converts.
            return Tokenizer.from_str(self._model.tokenizer.backend_tokenizer.to_str())

    @contextmanager
    def loaded(self) -> Iterator[None]:
        import torch

        with _limiting_threads:
            if self._model is None:
                self._load()
            n_threads = torch.get_num_threads()
            torch.set_num_threads(1)
            try:
                yield
            finally:
                torch.set_num_threads(n_threads)

    def _load(self) -> None:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(
            str(self._folder),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True, "dtype": "float32"},
        )
        if hasattr(model[0], "auto_model"):  # A static model has no limit to set, and no vectors for tokens.
            model.max_seq_length = min(model.max_seq_length, MAX_TOKENS)
            self._n_prompt_tokens = len(model.tokenizer.tokenize(model.prompts.get(model.default_prompt_name, "")))
        # The first call configures the tokenizer, which threads must not do at once.
        model.encode("a", show_progress_bar=False)
        self._model = model

    def run(self, text: str, ids: list[int]) -> tuple[np.ndarray, np.ndarray]:
        output = self._model.encode(text, output_value=None, show_progress_bar=False)
        sentence = output["sentence_embedding"].float().numpy()
        tokens = output.get("token_embeddings")
        # A dense layer may give the sentence another width than its tokens.
        if tokens is None or tokens.shape[1] != len(sentence):
            return sentence, np.tile(sentence, (len(ids), 1))
        return sentence, tokens[self._n_prompt_tokens :].float().numpy()
