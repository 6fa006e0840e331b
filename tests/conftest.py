import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.tiny_model import write_tiny_model

# Taken before any fixture changes it.
USERS_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def real_data():
    """The folder of benchmark data that SSAC_DATA names."""
    if not os.environ.get("SSAC_DATA"):
        pytest.skip("needs the benchmark data: set SSAC_DATA to its folder")
    return Path(os.environ["SSAC_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _scratch_cache(tmp_path_factory):
    """Keep tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSAC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_hub(tmp_path_factory):
    """Make the default text model unavailable, here and in subprocesses, whatever the user has downloaded."""
    from huggingface_hub import constants

    empty = str(tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", empty)
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.setattr(constants, "HF_HUB_CACHE", empty)
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        yield


@pytest.fixture(scope="session")
def tiny_text_model(tmp_path_factory):
    """The folder of a text model with random weights, whose vectors have 32 numbers."""
    if not find_spec("onnxruntime"):
        pytest.skip("needs onnxruntime")
    return write_tiny_model(tmp_path_factory.mktemp("tiny-text-model"))


@pytest.fixture(scope="session")
def _users_hub_cache():
    """The user's cache, once it holds the default text model. Only SSAC_REQUIRE_TEXT_MODEL=1 allows a download."""
    required = os.environ.get("SSAC_REQUIRE_TEXT_MODEL") == "1"
    script = """
from huggingface_hub import constants
from ssac.encoding.pretrained import DEFAULT, hub, open_text_model
hub.PROBE_SECONDS = 300  # A mirror may be slow to give a file for the first time.
open_text_model(DEFAULT)
print(constants.HF_HUB_CACHE)
"""
    environment = USERS_ENVIRONMENT | {"SSAC_CACHE": os.environ["SSAC_CACHE"]}
    if not required:
        environment["HF_HUB_OFFLINE"] = "1"
    opened = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    if opened.returncode and required:
        pytest.fail(opened.stderr)
    if opened.returncode:
        pytest.skip("needs the default text model: set SSAC_REQUIRE_TEXT_MODEL=1 to download it")
    return opened.stdout.strip()


@pytest.fixture
def real_text_model(_users_hub_cache, monkeypatch):
    """The default text model. During the test its name opens it too, here and in subprocesses."""
    from huggingface_hub import constants

    from ssac.encoding.pretrained import DEFAULT, open_text_model

    monkeypatch.setenv("HF_HUB_CACHE", _users_hub_cache)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", _users_hub_cache)
    return open_text_model(DEFAULT)
