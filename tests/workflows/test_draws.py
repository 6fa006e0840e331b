import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ssac.cli.main import main
from ssac.stats import pool

DRAW = "impute in.csv -o out.csv --force --draws 3 --gap -99"


@pytest.fixture
def survey(ssac):
    rng = np.random.default_rng(0)
    age, sex = rng.integers(20, 80, 150), rng.choice(["f", "m"], 150)
    table = pd.DataFrame(
        {
            "person": [f"P{row:03}" for row in range(150)],
            "note": [" ".join(rng.choice([f"word{k}" for k in range(90)], 9)) for _ in range(150)],
            "sex": sex,
            "age": age.astype(str),
            "income": [f"{value:.2f}" for value in age * 1.5 + 9 * rng.normal(size=150)],
            "stage": np.where(age + 9 * rng.normal(size=150) < 50, "working", "retired"),
            "births": np.where(sex == "f", rng.poisson(2, 150).astype(str), ""),
        }
    )
    table.loc[:9, "age"], table.loc[10:19, "income"], table.loc[20:29, "stage"] = "-99", "?", ""
    table.loc[30:33, "sex"], table.loc[34, "note"] = "", ""
    table.to_csv("in.csv", index=False)
    return table


def test_the_long_form(ssac, survey):
    said = " ".join(ssac(DRAW, "--mask", "mask.csv", "--report", "page.html").split())
    out = ssac.cells("out.csv")
    assert list(out) == [".imp", ".id", *survey]
    assert out[".imp"].tolist() == np.repeat(list("0123"), 150).tolist()
    assert out[".id"].tolist() == [str(row) for row in range(1, 151)] * 4
    original, *draws = (part.iloc[:, 2:].reset_index(drop=True) for _, part in out.groupby(".imp"))
    expected = survey.replace(["", "?", "-99"], "NA").assign(note=survey.note)
    pd.testing.assert_frame_equal(original, expected)
    for draw in draws:
        assert draw.mask(original == "NA", "NA").equals(original)
        assert (draw.births == "NA").equals(draw.sex == "m")
        assert draw.income.str.fullmatch(r"\d+(\.\d\d?)?").all() and draw.age.isin(survey.age[10:]).all()
    assert not draws[0].equals(draws[1])
    changed = out.iloc[:, 2:].to_numpy() != np.tile(original, (4, 1))
    assert np.array_equal(pd.read_csv("mask.csv").iloc[:, 2:], changed)
    for words in "Drew 3 values for each of", "6 iterations", "seed 0", "Convergence", "sex is m", "ssac.stats.pool":
        assert words in said


def test_the_seed_decides(ssac, survey):
    files = []
    for options in [], ["--seed", 0], ["--seed", 1], ["--iterations", 2]:
        ssac(DRAW, *options)
        files.append(Path("out.csv").read_bytes())
    assert files[0] == files[1] and len(set(files)) == 3


def test_a_level_named_na_keeps_gaps_blank(ssac, survey):
    survey.assign(region=["NA", "EU", "AS"] * 50).to_csv("in.csv", index=False)
    assert 'na.strings = ""' in " ".join(ssac(DRAW).split())
    assert (ssac.cells("out.csv").stage == "").sum() == 10


def test_a_typed_format_has_nulls(ssac, survey):
    pd.read_csv("in.csv", na_values="?").to_parquet("in.parquet")
    ssac("impute in.parquet -o out.parquet --draws 2 --gap -99")
    out = pd.read_parquet("out.parquet")
    assert out[["age", "income", "stage"]].isna().groupby(out[".imp"]).sum().values.tolist() == [
        [10] * 3,
        *[[0] * 3] * 2,
    ]
    assert out.age.dtype.kind in "if"


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_declared_missing_codes_become_plain_gaps(ssac, survey, ending):
    pyreadstat = pytest.importorskip("pyreadstat")
    coded = pd.DataFrame(
        {"age": survey.age.astype(float), "stage": survey.stage.map({"working": 1, "retired": 2, "": 9})}
    )
    labels = {"stage": {1: "working", 2: "retired", 9: "refused"}}
    pyreadstat.write_sav(coded, "in.sav", variable_value_labels=labels, missing_ranges={"age": [-99], "stage": [9]})
    ssac(f"impute in.sav -o out.{ending} --draws 2")
    out, about = getattr(pyreadstat, f"read_{ending}")(f"out.{ending}", user_missing=True)
    assert out[["age", "stage"]].isna().groupby(out.mice_imp).sum().values.tolist() == [[10, 10], [0, 0], [0, 0]]
    assert set(out.stage.dropna()) == {1, 2} and about.variable_value_labels["stage"][2] == "retired"


def test_options_that_clash_are_refused(ssac, survey):
    for options, message in ("--draws 2 --save-model m", "either it or --draws"), ("--seed 0", "need --draws"):
        result = CliRunner().invoke(main, f"impute in.csv -o out.csv {options}".split())
        assert result.exit_code and message in result.stderr


def test_columns_that_are_not_asked_for_stay_gaps(ssac, survey):
    ssac(DRAW, "--columns", "age")
    assert pd.read_csv("out.csv")[["age", "income"]].isna().sum().tolist() == [10, 40]


def test_what_cannot_be_written_is_refused(ssac, survey):
    assert "would be lost" in ssac.refuses("impute in.csv -o in.csv --force --draws 2")
    assert "limit" in ssac.refuses("impute in.csv -o out.csv --draws 1000000")
    for name in ".imp", ".id":
        survey.rename(columns={"stage": name}).to_csv("in.csv", index=False)
        assert f"a column named '{name}'" in ssac.refuses(DRAW)
    assert not Path("out.csv").exists()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_mice_reads_the_file_as_the_summary_says(ssac, survey):
    code = re.search(r"imp <- (.*?);", " ".join(ssac(DRAW).split()))[1]
    script = (
        f"if (!requireNamespace('mice')) quit(status = 9); imp <- {code}; "
        "fit <- mice::pool(with(imp, lm(income ~ age + stage)))$pooled; cat(sprintf('%.9g', c(fit$estimate, fit$df)))"
    )
    done = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True)
    if done.returncode == 9:
        pytest.skip("needs mice")
    assert done.returncode == 0, done.stderr
    estimates, variances = [], []
    for _, draw in pd.read_csv("out.csv").query("`.imp` > 0").groupby(".imp"):
        X = np.c_[np.ones(150), draw.age, draw.stage == "working"]
        slopes, (squares,), *_ = np.linalg.lstsq(X, draw.income, rcond=None)
        estimates.append(slopes)
        variances.append(squares / 147 * np.linalg.inv(X.T @ X))
    pooled = pool(estimates, variances, df=147)
    assert list(map(float, done.stdout.split())) == pytest.approx([*pooled.estimate, *pooled.df], rel=1e-6)
