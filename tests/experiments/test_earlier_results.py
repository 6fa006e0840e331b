"""An outage never removes or shrinks a result, and stored results keep opening."""

import shutil
from pathlib import Path

import pytest

from ssac.datasets.store import DataUnavailable, Store
from ssac.experiments import config
from ssac.experiments.method import Method

pytestmark = pytest.mark.usefixtures("no_plots")
# Written by ssac 0.1.0. Never regenerate it.
FORMAT_1 = Path(__file__).parent / "format-1"
DATASETS = ["wine(0,1)", "wine(1,2)"]


def ssac(lab, command, *configs):
    return lab.ssac(command, *configs, "--offline", "--jobs", 1, "--out", "results", "--fresh")


def contents():
    return {path: path.read_bytes() for path in Path("results").rglob("[!.]*") if path.is_file()}


@pytest.fixture
def withhold(monkeypatch):
    """Makes the named data sets unavailable."""
    withheld, checksum = [], Store.checksum

    def unless_withheld(store, name):
        if name in withheld:
            raise DataUnavailable(f"{name} is out of reach.")
        return checksum(store, name)

    monkeypatch.setattr(Store, "checksum", unless_withheld)
    return lambda *names: withheld.extend(names)


@pytest.mark.parametrize("command", ["run", "reproduce"])
@pytest.mark.parametrize("edits", [{}, {"seed": 1}], ids=["same config", "edited config"])
@pytest.mark.parametrize(
    ("outage", "named"),
    [("all data", "wine(0,1), wine(1,2)"), ("some data", "wine(1,2)"), ("package", "=Mine"), ("fits", "=Mine on wine")],
)
def test_an_outage_leaves_every_file_as_it_was(lab, monkeypatch, withhold, command, edits, outage, named):
    keys = {"datasets": DATASETS, "methods": [lab.method("=Mine", fault="flagged"), lab.method("Other")], "repeats": 1}
    assert ssac(lab, command, lab.config(**keys)).exit_code == 0
    before = contents()
    withhold(*{"all data": DATASETS, "some data": DATASETS[1:]}.get(outage, []))
    if outage == "package":
        monkeypatch.setattr(Method, "missing_packages", lambda method: ["peer"] if method.name == "=Mine" else [])
    if outage == "fits":
        Path("flag").touch()
    result = ssac(lab, command, lab.config(**keys | edits))
    assert result.exit_code == 1 and f"stays as it was: it has scores for {named}" in result.stderr
    assert contents() == before


def test_a_failure_at_a_later_point_of_a_sweep_loses_nothing(lab):
    assert ssac(lab, "reproduce", lab.config(labels=[3, 5])).exit_code == 0
    before, source = contents(), Path("mine/__init__.py")
    source.write_text(source.read_text().replace('self.fault == "raise"', "sum(y >= 0) == 5"))
    lab.forget_modules()
    assert ssac(lab, "reproduce", "study.yaml").exit_code == 1
    assert contents() == before


def test_data_that_the_earlier_results_lack_too_is_no_failure(lab, withhold):
    withhold(DATASETS[1])
    for seed in (0, 1):
        assert ssac(lab, "reproduce", "table-4.6", lab.config(datasets=DATASETS, seed=seed)).exit_code == 0
        assert f"seed: {seed}" in Path("results/study/config.yaml").read_text()


def test_an_edited_config_replaces_its_folder_unless_nothing_ran(lab):
    ssac(lab, "reproduce", lab.config(datasets=DATASETS, methods=[lab.method(), lab.method("Other")]))
    assert ssac(lab, "reproduce", lab.config(datasets=[DATASETS[0], "golub"])).exit_code == 0
    assert lab.table(folder="results/study").shape == (1, 1) and not Path("results/study~1").exists()
    before = contents()
    assert ssac(lab, "reproduce", lab.config(datasets=["golub"])).exit_code == 1
    assert contents() == before


@pytest.mark.parametrize("page", ["README.md", "index.html"])
def test_some_of_the_configs_do_not_shrink_the_verdict_page(lab, monkeypatch, page):
    ssac(lab, "reproduce", lab.config(), lab.config("other.yaml", name="the _other é"))
    Path("results", *{"README.md", "index.html"} - {page}).unlink()
    before = Path("results", page).read_bytes()
    result = ssac(lab, "reproduce", lab.config(seed=1))
    assert result.exit_code == 0 and "also covers the _other é." in result.stderr
    assert "seed: 1" in Path("results/study/config.yaml").read_text()
    monkeypatch.setattr(config, "bundled_configs", lambda: {"study": Path("study.yaml")})
    assert ssac(lab, "reproduce").exit_code == 1
    assert Path("results", page).read_bytes() == before
    third = lab.config("third.yaml", name="third")
    assert ssac(lab, "reproduce", "study.yaml", "other.yaml", third).exit_code == 0
    assert b"third" in Path("results", page).read_bytes()


def test_a_folder_of_format_1_opens_whole(lab, withhold):
    shutil.copytree(FORMAT_1, "results")
    Path("results/study/mine.txt").write_text("keep")
    Path("results/study/README.md").write_text("my notes")
    names = set(contents())
    assert "Friedman p = 0.025 on 5 data sets" in lab.ssac("compare", "results/study/table.csv").stdout
    assert ssac(lab, "reproduce", "results/study/config.yaml").exit_code == 0
    assert names < set(contents()) and Path("results/study/README~1.md").read_text() == "my notes"
    assert ssac(lab, "reproduce", "results/study/config.yaml").exit_code == 0
    assert [path.name for path in contents() if "~" in path.name] == ["README~1.md"]
    assert "30 scores agree" in lab.ssac("drift", FORMAT_1, "results").stdout
    shutil.copytree(FORMAT_1, "results", dirs_exist_ok=True)
    before = contents()
    withhold("breast-cancer")
    assert "it has scores for breast-cancer," in ssac(lab, "run", "results/study/config.yaml").stderr
    assert contents() == before
