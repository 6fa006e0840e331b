"""Runs a model on ONNX Runtime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ssac.encoding.pretrained.errors import TextModelUnavailable

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_FATAL_ONLY = 4  # Errors are raised, so to log them too would say them twice.


def onnx_runtime() -> str:
    """The name and version of the installed ONNX Runtime, found without importing it."""
    for package in ("onnxruntime", "onnxruntime-gpu"):
        for installed in metadata.distributions(name=package):
            return f"{package} {installed.version}"
    raise TextModelUnavailable(
        "The text model needs onnxruntime, which is not installed. "
        "Run `pip install onnxruntime`, or use Python 3.11 to 3.14 if there is none for this Python."
    )


class OnnxBackend:
    """A transformer whose outputs include a vector for each token. The sentence vector is their mean."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self.runtime = onnx_runtime()
        self._tokenizer = tokenizer
        self._weights = weights
        self._session: Any = None

    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self._tokenizer))

    @contextmanager
    def loaded(self) -> Iterator[None]:
        if self._session is None:
            self._load()
        yield

    def _load(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Only this stops the event that is sent at start-up.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(self._weights, options, providers=["CPUExecutionProvider"])

    def run(self, text: str, ids: list[int]) -> tuple[np.ndarray, np.ndarray]:
        known = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
        inputs = {
            wanted.name: np.array([known[wanted.name]], _INTEGERS[wanted.type])
            for wanted in self._session.get_inputs()
            if wanted.name in known
        }
        for output in self._session.run(None, inputs):
            if output.shape[:-1] == (1, len(ids)):
                tokens = output[0].astype(np.float32)
                return tokens.sum(axis=0) / max(len(ids), 1), tokens
        raise ValueError("none of its outputs has a vector for each token")
