"""Finds a model's files in the Hugging Face cache, and downloads them only if they are not there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ssac.encoding.pretrained.errors import TextModelUnavailable, unavailable_on_error

PROBE_SECONDS = 5
MODEL_SUFFIXES = (".json", ".safetensors", ".txt", ".model")  # Neither code nor pickled weights.
_SNAPSHOT_FILES: dict[str, Any] = {
    "allow_patterns": [f"*{suffix}" for suffix in MODEL_SUFFIXES],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}


def fetch_files(repository: str, revision: str, filenames: list[str], megabytes: int) -> list[Path]:
    """The files of a fixed revision."""
    cached = [path for filename in filenames if (path := _cached_file(repository, filename, revision))]
    if len(cached) == len(filenames):
        return cached
    from huggingface_hub import hf_hub_download

    with _downloading(repository, revision, filenames[0]):
        _announce(repository, megabytes)
        return [Path(hf_hub_download(repository, filename, revision=revision)) for filename in filenames]


def fetch_snapshot(repository: str, revision: str) -> Path:
    """The folder of a sentence-transformers model, which is named for its commit. A cached one is not updated."""
    from huggingface_hub import HfApi, RepoFile, snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError
    from huggingface_hub.utils import filter_repo_objects

    with _without_telemetry(), suppress(LocalEntryNotFoundError):
        folder = Path(snapshot_download(repository, revision=revision, local_files_only=True, **_SNAPSHOT_FILES))
        if any(folder.rglob("*.safetensors")):  # Older clients do not notice an interrupted download.
            return folder
    with _downloading(repository, revision, "modules.json"):
        tree = HfApi().list_repo_tree(repository, revision=revision, recursive=True)
        sizes = {entry.path: entry.size for entry in tree if isinstance(entry, RepoFile)}
        _announce(repository, round(sum(sizes[path] for path in filter_repo_objects(sizes, **_SNAPSHOT_FILES)) / 1e6))
        return Path(snapshot_download(repository, revision=revision, **_SNAPSHOT_FILES))


def _cached_file(repository: str, filename: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, filename, revision=revision)
    return Path(path) if isinstance(path, str) else None


def _announce(repository: str, megabytes: int) -> None:
    print(f"Downloading the text model {repository} ({megabytes} MB), once. No text is sent.", file=sys.stderr)


@contextmanager
def _downloading(repository: str, revision: str, filename: str) -> Iterator[None]:
    """Ask once for a file's size first: when the hub is out of reach, the client's own retries take minutes."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise TextModelUnavailable(
            f"The text model {repository} is not downloaded yet, and HF_HUB_OFFLINE is set. "
            "Unset it for one run, or give a folder that holds the model."
        )
    failure = f"The text model {repository} could not be downloaded"
    remedy = "Check its name and the connection, or give a folder that holds the model."
    with _without_telemetry(), unavailable_on_error(failure, remedy):
        get_hf_file_metadata(hf_hub_url(repository, filename, revision=revision), timeout=PROBE_SECONDS)
        yield


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """Setting the variable would not do: the client reads it once, at an import that may have been the user's."""
    from huggingface_hub import constants

    disabled, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = disabled
