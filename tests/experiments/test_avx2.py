"""The arithmetic to which `make check-tables` is held."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.avx2 import X86_64_V3, host_features, pins

AVX2 = dict.fromkeys(X86_64_V3, True)
PROBE = """
import numba
from numpy.lib.introspect import opt_func_info
assert numba.njit(lambda x: x + 1)(1) == 2
print(numba.config.CPU_NAME, *{loop["current"] for loops in opt_func_info().values() for loop in loops.values()})
"""


def run(*command):
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-m", "scripts.avx2", *command], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize("features", [{}, {"neon": True}, AVX2 | {"avx2": False}, AVX2 | {"movbe": False}])
def test_a_processor_that_lacks_an_instruction_is_left_alone(features):
    assert pins(features, ["X86_V3", "X86_V4"]) == {}


@pytest.mark.parametrize(
    ("kernels", "disabled"),
    [
        (["X86_V3", "X86_V4", "AVX512_ICL"], "X86_V4 AVX512_ICL"),
        (["FMA3", "AVX2", "AVX512F", "AVX512_SKX"], "AVX512F AVX512_SKX"),
        ([], ""),
    ],
)
def test_numpy_is_given_only_its_own_names(kernels, disabled):
    assert pins(AVX2, kernels)["NPY_DISABLE_CPU_FEATURES"] == disabled


@pytest.mark.skipif(os.name == "nt" or not pins(host_features(), []), reason="Needs AVX2 and exec.")
def test_the_command_gets_no_wider_vectors_and_keeps_its_status():
    done = run(sys.executable, "-W", "error::ImportWarning", "-c", PROBE + "raise SystemExit(3)")
    assert done.returncode == 3, done.stderr
    target, *kernels = done.stdout.split()
    assert target == "x86-64-v3" and not [name for name in kernels if name.startswith(("AVX512", "X86_V4"))]


def test_a_missing_command_is_explained(tmp_path):
    assert "COMMAND" in run().stderr
    done = run(str(tmp_path / "absent"))
    assert done.returncode == 1 and done.stderr.startswith("Cannot run")
