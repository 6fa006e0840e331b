"""Finds a model's files in the Hugging Face cache, and downloads them only if they are not there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ssac.encoding.pretrained.errors import TextModelUnavailable, unavailable_on_error

PROBE_SECONDS = 5


def cached_file(repository: str, filename: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, filename, revision=revision)
    return Path(path) if isinstance(path, str) else None


def fetch_files(repository: str, revision: str, filenames: list[str], megabytes: int) -> list[Path]:
    """The files of a fixed revision."""
    cached = [path for filename in filenames if (path := cached_file(repository, filename, revision))]
    if len(cached) == len(filenames):
        return cached
    from huggingface_hub import hf_hub_download

    with _downloading(repository, revision, filenames[0]):
        _announce(repository, megabytes)
        return [Path(hf_hub_download(repository, filename, revision=revision)) for filename in filenames]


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
    # The client reads its variable once, at import, which may have been before ssac's.
    disabled, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        with unavailable_on_error(
            f"The text model {repository} could not be downloaded",
            "Check its name and the connection, or give a folder that holds the model.",
        ):
            get_hf_file_metadata(hf_hub_url(repository, filename, revision=revision), timeout=PROBE_SECONDS)
            yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = disabled
