"""From a name to the model that it means: the default, a folder, or a sentence-transformers model on the hub."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from ssac.encoding.pretrained import hub
from ssac.encoding.pretrained.backend import TextBackend
from ssac.encoding.pretrained.errors import TextModelUnavailable, unavailable_on_error
from ssac.encoding.pretrained.model import TextModel, identity_of
from ssac.encoding.pretrained.onnx_backend import OnnxBackend, onnx_runtime
from ssac.encoding.pretrained.torch_backend import TorchBackend, torch_runtime
from ssac.encoding.pretrained.vetting import vetted_modules

DEFAULT = "all-MiniLM-L6-v2"
WORDS = "words"

DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_DEFAULT_MEGABYTES = 24
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def open_text_model(name: str | os.PathLike[str], identity: str | None = None) -> TextModel:
    """Find a pretrained text model, and download it if need be.

    Parameters
    ----------
    name : str or path
        `DEFAULT`, a folder, or the name of a sentence-transformers model.
    identity : str, default=None
        The identity that a saved model recorded, which the model found must have.

    Raises
    ------
    TextModelUnavailable
        If the model cannot be had or run, or has another identity.
    """
    with unavailable_on_error(f"The text model {name} cannot be read", "Check its files, or choose another."):
        if name == DEFAULT:
            weights, backend = _default()
        elif isinstance(name, str) and _HUB_NAME.fullmatch(name) and not Path(name).exists():
            name = name if "/" in name else f"sentence-transformers/{name}"
            weights, backend = _on_hub(name, identity)
        else:
            name = Path(name).expanduser().resolve()
            weights, backend = _in_folder(name)
    found = identity_of(weights)
    if identity not in (None, found):
        raise TextModelUnavailable(
            f"The text model {name} is not the one that this model was trained with ({found}, not {identity}). "
            "Restore that one, or train again."
        )
    return TextModel(str(name), found, backend)


def _default() -> tuple[str, TextBackend]:
    onnx_runtime()  # Without it, the download would be in vain.
    paths = hub.fetch_files(DEFAULT_REPOSITORY, DEFAULT_REVISION, list(DEFAULT_SHA256), _DEFAULT_MEGABYTES)
    for path, expected in zip(paths, DEFAULT_SHA256.values(), strict=True):
        if _sha256(path) != expected:
            raise TextModelUnavailable(
                f"The text model {DEFAULT} has a damaged file. Delete {path.resolve()} to have it downloaded again."
            )
    return _joint_hash(DEFAULT_SHA256.values()), OnnxBackend(*paths)


def _on_hub(repository: str, identity: str | None) -> tuple[str, TextBackend]:
    torch_runtime(repository)
    # A saved model gets the revision that it was trained with, however the repository has moved on.
    recorded = re.match(r"revision:([0-9a-f]{40})/", identity or "")
    folder = hub.fetch_snapshot(repository, recorded[1] if recorded else "main")
    return f"revision:{folder.name}", TorchBackend(folder, vetted_modules(folder))


def _in_folder(folder: Path) -> tuple[str, TextBackend]:
    if not folder.is_dir():
        raise TextModelUnavailable(f"The text model {folder} is not a folder. Check the path.")
    if (folder / "modules.json").is_file() and any(folder.rglob("*.safetensors")):
        modules = vetted_modules(folder)
        backend = TorchBackend(folder, modules)
        files = [path for module in dict.fromkeys([folder, *modules]) for path in sorted(module.glob("*"))]
        read = [path for path in files if path.suffix in hub.MODEL_SUFFIXES and path.is_file()]
        return _joint_hash(map(_sha256, read)), backend
    return _in_onnx_folder(folder)


def _in_onnx_folder(folder: Path) -> tuple[str, TextBackend]:
    tokenizer = folder / "tokenizer.json"
    models = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    # The quantised one is first so that a copy of the default's repository is the default.
    usual = [path for name in ("model_quantized.onnx", "model.onnx") for path in models if path.name == name]
    if not tokenizer.is_file() or not (usual or len(models) == 1):
        raise TextModelUnavailable(
            f"The folder {folder} holds no text model. It needs tokenizer.json and model.onnx, "
            "or a sentence-transformers model with safetensors weights."
        )
    weights = (usual or models)[0]
    # A large model keeps its weights beside it, as in model.onnx_data.
    parts = sorted(path for path in weights.parent.iterdir() if path.name.startswith(weights.name) and path.is_file())
    return _joint_hash(map(_sha256, [tokenizer, *parts])), OnnxBackend(tokenizer, weights)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _joint_hash(hashes: Iterable[str]) -> str:
    return "sha256:" + hashlib.sha256(" ".join(hashes).encode()).hexdigest()[:32]
