"""Runs a command with the arithmetic that made results/: that of a processor with AVX2 and no AVX-512.

Run `python -m scripts.avx2 COMMAND...`. On a processor without AVX2, the command runs as it would alone.
"""

import os
import sys
from collections.abc import Iterable, Mapping

from llvmlite.binding import get_host_cpu_features
from numpy._core._multiarray_umath import __cpu_dispatch__

# What x86-64-v3 adds to v2, by LLVM's names. Intel's and AMD's processors have these alike.
X86_64_V3 = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


def pins(features: Mapping[str, bool], numpy_kernels: Iterable[str]) -> dict[str, str]:
    """The variables to set, given the processor's features and the optional kernels that NumPy was built with."""
    if not all(features.get(name) for name in X86_64_V3):
        return {}
    # NumPy's versions name them differently, and it complains of a name that is not on its own list.
    wider = [name for name in numpy_kernels if name.startswith(("AVX512", "X86_V4"))]
    return {
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "",  # Unset, it would mean all of this processor's.
        "NPY_DISABLE_CPU_FEATURES": " ".join(wider),
        "OPENBLAS_CORETYPE": "Haswell",
    }


def host_features() -> Mapping[str, bool]:
    try:
        return get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on some systems.
        return {}


if __name__ == "__main__":
    if not (command := sys.argv[1:]):
        sys.exit(__doc__)
    try:
        os.execvpe(command[0], command, os.environ | pins(host_features(), __cpu_dispatch__))
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
