"""Refuses a sentence-transformers folder whose loading could run code, as a stranger's saved model may name any."""

import json
import re
from pathlib import Path
from typing import Any

from ssac.encoding.pretrained.errors import TextModelUnavailable

_WEIGHTED = ("Transformer", "StaticEmbedding", "Dense", "LayerNorm")
_UNWEIGHTED = ("Pooling", "Normalize", "Dropout")
# Even without trust_remote_code, these settings reach loaders that fetch compiled kernels, or read other files.
_LOADER_SETTING = re.compile(
    r"(model|config)_(args|kwargs)|.*_implementation.*|quantization_config|transformers_weights"
    r"|(tokenizer|processor|base_model)_name_or_path"
)
_HARMLESS: tuple[object, ...] = (None, {}, "eager", "sdpa")


def vetted_modules(folder: Path) -> list[Path]:
    """The folder of each module, in order. All are the library's own, and have their weights in safetensors files."""
    modules = []
    for module in json.loads((folder / "modules.json").read_bytes()):
        kind = module["type"].rpartition(".")[2]
        path = (folder / module["path"]).resolve()
        if not module["type"].startswith("sentence_transformers.") or kind not in _WEIGHTED + _UNWEIGHTED:
            raise _refusal(folder, f"it has the module {module['type']!r}")
        if not path.is_relative_to(folder.resolve()):
            raise _refusal(folder, "it has a module outside its folder")
        if kind in _WEIGHTED and not _has_safetensors(path):
            raise _refusal(folder, "its weights are not in safetensors files")
        modules.append(path)
    for path in {folder, *modules}:
        for config in path.glob("*config*.json"):
            json.loads(config.read_bytes(), object_hook=lambda settings: _vetted_settings(folder, settings))
    return modules


def _has_safetensors(module: Path) -> bool:
    index = module / "model.safetensors.index.json"
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
    return all(name.endswith(".safetensors") and (module / name).is_file() for name in shards)


def _vetted_settings(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    for key, value in settings.items():
        if _LOADER_SETTING.fullmatch(key) and value not in _HARMLESS:
            raise _refusal(folder, f"it sets {key}")
    return settings


def _refusal(folder: Path, reason: str) -> TextModelUnavailable:
    return TextModelUnavailable(
        f"The text model {folder} is refused, as loading it could run code: {reason}. "
        "Choose another, or give ssac its vectors ready made."
    )
