"""The verdict page, drawn from the committed tables."""

import html
import io
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml
from PIL import Image

from ssac.experiments.config import bundled_configs, load_config
from ssac.reports.experiment import Report
from ssac.reports.result import Result
from ssac.thesis.annotate import annotate
from ssac.thesis.published import ROWS_OF, number_of, printed_rows
from ssac.thesis.verdict_page import PICTURE, index_files, listed_experiments

RESULTS = Path(__file__).parents[2] / "results"
MAX_WORDS = 1500


def stored_report(folder):
    """A committed experiment, with each cell of its tables as one fit."""
    experiment = load_config(folder / "config.yaml")
    record = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))["record"]
    keys, methods = [*experiment.points[0], "dataset"], [method.name for method in experiment.methods]
    scores = pd.DataFrame(columns=[*keys, "method", *experiment.metrics])
    if (folder / "all-tables.csv").exists():
        cells = pd.read_csv(folder / "all-tables.csv").melt(["metric", *keys], var_name="method")
        scores = cells.pivot(index=[*keys, "method"], columns="metric", values="value").reset_index()
    elif (folder / "table.csv").exists():
        scores = pd.read_csv(folder / "table.csv").melt(keys, var_name="method", value_name=experiment.metrics[0])
    result = Result(
        name=experiment.name,
        title=experiment.common.title,
        scores=scores.astype(dict.fromkeys(keys, object)).assign(repeat=0, fold=0),
        metrics={metric: experiment.task.metrics[metric] for metric in experiment.metrics},
        methods=methods,
        points=experiment.points,
        settings=experiment.settings[0].model_dump(),
        datasets=record["data"],
        not_run=dict.fromkeys(record["incomplete"], "Absent."),
    )
    return annotate(Report(result), experiment.common.task, experiment.common.compare_with)


@pytest.fixture(scope="module")
def stored():
    """The committed experiments of `ssac reproduce`, by name."""
    names = [name for name in bundled_configs() if (RESULTS / name).is_dir() and load_config(name).common.reproduce]
    return {name: stored_report(RESULTS / name) for name in names}


@pytest.fixture(scope="module")
def page(stored):
    return index_files(list(stored.values()), RESULTS)


def words(files):
    """In each form of the page. Markdown's bars and marks count too."""
    shown = re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", files["index.html"])
    return len(files["README.md"].split()), len(html.unescape(shown).split())


def test_the_page_is_short_and_opens_with_terms_conclusions_and_a_picture(page):
    assert max(words(page)) <= MAX_WORDS
    text = page["README.md"]
    order = ["**Ours**", "**published**", "**strict**", "\n1. **", "\n5. **", PICTURE, "| Claim |", "Not run:"]
    assert sorted(order, key=text.index) == order
    assert Image.open(io.BytesIO(page[PICTURE])).width > 700


def test_the_page_stays_short_when_gemler_runs_too(stored):
    reports = dict(stored)
    for name, report in stored.items():
        if (number := number_of(report.result)) in ROWS_OF:
            rows = printed_rows(number).stack().rename_axis(["dataset", "method"]).reset_index(name="auc")
            scores = rows.merge(pd.DataFrame(report.result.points), how="cross").assign(repeat=0, fold=0)
            result = replace(report.result, scores=scores, datasets={row: {} for row in rows["dataset"]}, not_run={})
            reports[name] = annotate(Report(result), "classification", number)
    files = index_files(list(reports.values()), RESULTS)
    assert "[4.7 (GEMLeR" in files["README.md"] and max(words(files)) <= MAX_WORDS


@pytest.mark.parametrize("form", ["README.md", "index.html"])
def test_every_experiment_is_linked(page, stored, form, tmp_path):
    (tmp_path / form).write_text(page[form], encoding="utf-8")
    assert sorted(listed_experiments(tmp_path)) == sorted(stored)


def test_a_page_of_release_0_1_still_lists_its_experiments(tmp_path):
    (tmp_path / "README.md").write_text("# Verdicts on the thesis's claims\n\n[my study](my%20study/). 60 fits.\n")
    assert listed_experiments(tmp_path) == ["my study"]


def test_a_folder_holds_the_detail(stored):
    files = stored["table-4.3"].files("", lambda *plot: b"picture")
    claims = pd.read_csv(io.StringIO(files["verdicts.csv"])).set_index(["claim", "setting"])
    # The thesis's own rows: Ours is ahead of Simple on all 11 that we have, so p = 2 / 2**11, times 6 pairs.
    row = claims.loc["Ours beats Simple", "printed"]
    assert (row["verdict"], row["wins"], row["p_holm"]) == ("supported", 11, pytest.approx(12 / 2**11, rel=1e-5))
    assert row["nemenyi_p"] > 0.05
    for name in ("README.md", "report.html"):
        assert f"{row['low']:+.3f} to {row['high']:+.3f}" in files[name] and "prints p = 0.118" in files[name]
    assert set(pd.read_csv(io.StringIO(files["tests.csv"]))["test"]) == {"friedman", "nemenyi"}
