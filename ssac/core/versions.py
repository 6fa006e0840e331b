"""Identifies the code that computes, so that nothing cached outlives a change to it."""

import hashlib
import os
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

# These only show, fetch or store, and so change no number. Whatever is not named here counts.
_NEUTRAL_PACKAGES = {"cli", "reports", "thesis"}
_NEUTRAL_LIBRARIES = {"click", "filelock", "jinja2", "matplotlib", "pillow", "platformdirs", "requests", "rich"}
_KERNEL_VARIABLES = (
    "NPY_DISABLE_CPU_FEATURES",
    "NPY_ENABLE_CPU_FEATURES",
    "NUMBA_CPU_FEATURES",
    "NUMBA_CPU_NAME",
    "NUMBA_ENABLE_AVX",
    "OPENBLAS_CORETYPE",
)


def kernel_settings() -> dict[str, str]:
    """The environment variables that are set to choose the processor's instructions, and with them the rounding."""
    return {name: os.environ[name] for name in _KERNEL_VARIABLES if name in os.environ}


@cache
def library_versions() -> dict[str, str]:
    """Python's version, and those of the libraries that ssac always needs to read data and compute."""
    required = [re.split(r"[^\w.-]", line)[0] for line in metadata.requires("ssac") or [] if ";" not in line]
    versions = {name: metadata.version(name) for name in required if name not in _NEUTRAL_LIBRARIES}
    return {"python": platform.python_version()} | versions


@cache
def code_digest() -> str:
    """A hash of ssac's source and of `library_versions`."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256(repr(sorted(library_versions().items())).encode())
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("[!.]*.py")):
        if name.partition("/")[0] not in _NEUTRAL_PACKAGES:
            digest.update(name.encode() + hashlib.sha256((root / name).read_bytes()).digest())
    return digest.hexdigest()
