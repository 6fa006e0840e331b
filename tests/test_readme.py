"""The README's demo runs, and the manual's figures are those of results/."""

import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_breast_cancer

from scripts import demo
from scripts.evaluation import figures
from scripts.evaluation.pages import README_BLOCK, pages, table

ROOT = Path(__file__).parents[1]


def test_the_generated_pages_match_the_results():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make evaluation`."


def test_the_readme_has_no_typed_figure():
    rest, n_blocks = README_BLOCK.subn("", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert n_blocks == 1
    assert set(re.findall(r"\d+\.\d+%?|\d+%|\d+ of \d+", rest)) == {"3.11"}  # Python's version


def test_the_best_peer_has_the_best_mean_and_is_no_bound_or_ablation():
    scores = {"FewLabel": [0.6, 0.8], "LogReg": [0.9, 0.5], "KMeans": [0.7, 0.8], "Components": 0.9, "AllLabels": 1.0}
    row = figures.by_row({"Both": figures.against_peers(pd.DataFrame(scores))})
    assert table(row).splitlines()[-1] == "| Both | 0.700 | 0.750 | KMeans | 1.000 |"


def test_the_demo_reports_its_true_accuracy(tmp_path):
    done = CliRunner().invoke(demo.main, ["--out", str(tmp_path)], catch_exceptions=False)
    data = load_breast_cancer()
    assert pd.read_csv(tmp_path / "tumours.csv").diagnosis.count() == 6
    for name, n_labels in ("round1", 6), ("round2", 16):
        right = sum(pd.read_csv(tmp_path / f"{name}.csv").predicted == data.target_names[data.target]) - n_labels
        assert f"From {n_labels} labels, {right} of the other {569 - n_labels} rows" in done.output
        assert right / (569 - n_labels) == pytest.approx(0.93, abs=0.05)
    assert (tmp_path / "answers.png").exists()
