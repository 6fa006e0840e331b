import subprocess
import sys

import pytest

from ssac.cli.main import main

HEAVY = {"numpy", "scipy", "pandas", "sklearn", "pyarrow", "numba", "matplotlib", "pydantic", "rich", "jinja2"}
PROGRAM = """
import sys
from ssac.cli.main import main
try:
    main()
finally:
    print(*sys.modules)
"""
COMMANDS = main.list_commands(None)
MISTAKES = [*(f"{name} --no-such-option" for name in COMMANDS), "label in.csv", "cluster in.csv --labels x", "lable"]


@pytest.mark.parametrize("arguments", ["--help", *(f"{name} --help" for name in COMMANDS), *MISTAKES])
def test_help_and_usage_errors_import_nothing_heavy(arguments):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *arguments.split()], capture_output=True, text=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert done.returncode == (0 if "--help" in arguments else 2)
    assert "click" in loaded
    assert not loaded & HEAVY


def test_labelling_a_plain_table_loads_no_compiler(tmp_path):
    (tmp_path / "in.csv").write_text("x,y,label\n1.5,2.5,a\n7.5,9.1,b\n1.2,2.1,\n7.9,8.4,\n")
    command = [
        sys.executable,
        "-c",
        PROGRAM,
        "label",
        tmp_path / "in.csv",
        "--target",
        "label",
        "-o",
        tmp_path / "o.csv",
    ]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert "sklearn" in loaded
    assert "numba" not in loaded
