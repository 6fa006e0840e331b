import errno
from pathlib import Path

import pytest

from ssac.workflows import outputs

LABEL = "label in.csv --target label -o out.csv"


@pytest.fixture(autouse=True)
def _input(ssac, measurements):
    measurements.to_csv("in.csv", index=False)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "label in.csv --target label -o mine.csv",
        f"{LABEL} --report mine.csv",
        f"{LABEL} --save-model mine.csv",
        f"{LABEL} --clusters mine.csv",
        "impute in.csv -o mine.csv",
        "impute in.csv -o out.csv --mask mine.csv",
        "cluster in.csv -o mine.csv",
    ],
)
def test_nothing_is_replaced_without_force(ssac, command):
    Path("mine.csv").write_text("decisions")
    before = files()
    assert "--force" in ssac.refuses(command)
    assert files() == before
    ssac(command, "--force")
    assert files()["mine.csv"] != b"decisions"


@pytest.mark.parametrize("options", ["--report in.csv", "--save-model ./out.csv", "--clusters genes.docx"])
def test_force_loses_no_input_and_no_other_output(ssac, options):
    before = files()
    assert options.split()[1].removeprefix("./") + ": " in ssac.refuses(f"{LABEL} --force {options}")
    assert files() == before


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_the_last_file_leaves_all_as_it_was(ssac, monkeypatch, error):
    def fail(table, path):
        raise error

    ssac(LABEL, "--save-model", "model")
    before = files()
    monkeypatch.setattr(outputs, "write_table", fail)
    ssac.refuses(LABEL, "--force", "--save-model", "model", "--ignore", "a", "--report", "page.html")
    assert files() == before


def test_a_file_can_be_labelled_in_place(ssac):
    ssac(LABEL)
    ssac("label in.csv --target label -o in.csv --force")
    assert files()["in.csv"] == files()["out.csv"]
