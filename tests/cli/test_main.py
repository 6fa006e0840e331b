import os
import re
import subprocess
import sys

import click
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

from ssac.cli.main import main

COMMANDS = main.list_commands(None)
JOBS = [
    "label in.csv --target kind -o labelled.csv --save-model model.ssac",
    "predict model.ssac in.csv -o predicted.csv",
    "cluster in.csv --target kind",
    "impute in.csv -o filled.csv",
    "group in.csv --seeds kind -o grouped.csv",
    "compare scores.csv",
    "cluster in.csv --target absent",
]
PROGRAM = """
import sys
from ssac.cli.main import main
for job in sys.argv[1:]:
    try:
        main(job.split())
    except SystemExit as end:
        print(f"\\nstatus {end.code}", flush=True)
"""
NAME = "TNF-\N{GREEK SMALL LETTER ALPHA}"


@pytest.mark.parametrize("error", [MemoryError, pa.ArrowMemoryError])
@pytest.mark.parametrize("name", COMMANDS)
def test_running_out_of_memory_gives_one_line(name, error, monkeypatch):
    def exhaust(*args, **kwargs):
        raise error

    monkeypatch.setattr(main.get_command(click.Context(main), name), "make_context", exhaust)
    result = CliRunner().invoke(main, [name], catch_exceptions=False)
    assert result.exit_code == 1
    assert result.stderr == "Error: Out of memory. Use fewer rows or columns, or a machine with more.\n"


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_in_a_narrow_encoding_escapes_what_it_lacks(encoding, tmp_path):
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(np.arange(40)[:, None] % 2 * 3, size=(40, 3)), columns=[NAME, "b", "c"])
    numbers.set_axis([f"set{i}" for i in range(40)]).to_csv(tmp_path / "scores.csv", index_label="dataset")
    numbers.loc[9, NAME] = np.nan
    numbers.assign(kind=[NAME, "other"] * 3 + [None] * 34).to_csv(tmp_path / "in.csv", index=False)
    helps = ["--help", *(f"{name} --help" for name in COMMANDS)]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *JOBS, *helps],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    *outputs, _ = re.split(rb"\nstatus (\d+)", done.stdout)
    assert outputs[1::2] == [b"0"] * (len(JOBS) - 1) + [b"1"] + [b"0"] * len(helps), done.stderr
    assert all(rb"TNF-\u03b1" in output for output in outputs[: 2 * len(JOBS) - 2 : 2])
