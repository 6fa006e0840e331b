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
    said = " ".join(ssac(DRAW, "--mask", "mask.csv").split())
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


@pytest.mark.parametrize("text", [object, "category"])
def test_a_typed_format_has_nulls(ssac, survey, text):
    pd.read_csv("in.csv", na_values="?", dtype={"stage": text}).to_parquet("in.parquet")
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
    assert "limit" in ssac.refuses("impute in.csv -o out.csv --draws 1000000 --gap -99")
    for name in ".imp", ".id":
        survey.rename(columns={"stage": name}).to_csv("in.csv", index=False)
        assert f"a column named '{name}'" in ssac.refuses(DRAW)
    assert not Path("out.csv").exists()


@pytest.fixture
def study(ssac):
    """Non-smokers have "Not applicable" cigarettes, as have those who refused to say whether they smoke."""
    pyreadstat, rng = pytest.importorskip("pyreadstat"), np.random.default_rng(0)
    smoker = np.r_[[-9] * 20, rng.integers(2, size=180)]
    table = pd.DataFrame({"mood": rng.integers(1, 4, 200), "smoker": smoker, "weight": rng.normal(70, 9, 200).round()})
    table["cigs"], table["wave"] = np.where(smoker == 1, rng.integers(10, 20, 200), -1), np.r_[-9, [1] * 199]
    codes = {-9: "Refused", -1: "Not applicable"}
    labels = {"mood": {1: "low", 2: "fair", 3: "high"}, "smoker": {0: "No", 1: "Yes", **codes}, "cigs": codes}
    missing = {name: list(codes) for name in ("smoker", "cigs", "wave")}
    pyreadstat.write_sav(table.astype(float), "in.sav", variable_value_labels=labels, missing_ranges=missing)
    return table


@pytest.mark.parametrize("options", ["", "--keep-codes", "--columns weight"])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_format_that_declares_no_codes_holds_none(ssac, study, ending, options):
    ssac(f"impute in.sav -o out.{ending} --draws 2 --ignore wave {options}")
    out = getattr(pd, f"read_{ending}")(f"out.{ending}")
    assert out.cigs.min() == 10 and out.wave.isna().sum() == 3
    assert set(out.smoker.dropna()) - {""} == {"Yes", "No"}


def test_a_refusal_that_another_code_explains_is_no_value_either(ssac, study):
    pyreadstat = pytest.importorskip("pyreadstat")
    study.loc[:9, "cigs"] = -9
    labels, missing = {"cigs": {-1: "Not applicable"}}, {"smoker": [-9], "cigs": [-9, -1]}
    pyreadstat.write_sav(study.astype(float), "in.sav", variable_value_labels=labels, missing_ranges=missing)
    ssac("impute in.sav -o out.csv --draws 2 --ignore wave --columns cigs")
    assert pd.read_csv("out.csv").smoker.isna().sum() == 60
    ssac("impute in.sav -o out.csv --draws 2 --ignore wave --force")
    assert pd.read_csv("out.csv").query("`.imp` > 0 and `.id` <= 20").smoker.tolist() == ([1] * 10 + [0] * 10) * 2


def test_not_applicable_follows_a_drawn_answer(ssac, study):
    assert "cigs smoker is No" in " ".join(ssac("impute in.sav -o out.csv --draws 3").split())
    out = pd.read_csv("out.csv").query("`.imp` > 0")
    assert out.cigs.notna().equals(out.smoker == "Yes") and set(out.smoker[out[".id"] <= 20]) == {"Yes", "No"}


def test_an_unnamed_code_stops_the_draws(ssac, survey):
    survey.assign(income=survey.income.replace("?", "-999")).to_csv("in.csv", index=False)
    message = " ".join(ssac.refuses("impute in.csv -o out.csv --draws 2").split())
    assert "add --gap age=-99 --gap income=-999." in message and "add --numeric age,income." in message
    ssac("impute in.csv -o out.csv --draws 2 --gap age=-99 --numeric income")
    assert pd.read_csv("out.csv")[["age", "income"]].min().tolist() == [20, -999]


def test_a_routed_question_is_counted_by_the_draws_that_put_it(ssac, survey):
    survey.loc[30:49, ["sex", "births"]] = ""
    survey.to_csv("in.csv", index=False)
    said = " ".join(ssac(DRAW).split())
    times = pd.read_csv("out.csv").query("`.imp` > 0").groupby(".id").births.count()[30:50]
    sometimes = times[times.between(1, 2)]
    assert f"each of {50 + (times == 3).sum()} gaps" in said and f"{len(sometimes)} other gaps, in births" in said
    assert f"question: {sometimes.sum() / 3:.0f} in a draw" in said
    assert re.search(r"births numeric \d+ (\d+)", said)[1] == f"{times.sum() / 3:.0f}"


def test_the_page_shows_the_checks(ssac, survey):
    ssac(DRAW, "--report", "page.html")
    page = Path("page.html").read_text()
    assert page.count("data:image/png") == 2
    for words in "<h2>Drawn and known values", "<h2>Trace plot", "drift is how far":
        assert words in page


def test_one_gappy_column_needs_one_iteration(ssac, survey):
    survey[["age", "income"]][10:].to_csv("in.csv", index=False)
    said = " ".join(ssac(DRAW).split())
    assert "1 iteration for each" in said and "one iteration is exact" in said and "drift" not in said


def test_dropout_that_looks_skipped_is_said_first(ssac):
    rng = np.random.default_rng(0)
    before, after = rng.normal(size=(2, 200)).round(2)
    stays = rng.random(200) < 0.7
    table = {"before": before, "after": np.where(stays, after, np.nan), "completed": np.where(stays, "yes", "no")}
    pd.DataFrame(table).to_csv("in.csv", index=False)
    said = " ".join(ssac(DRAW).split())
    assert said.index("Gaps in after got no draws where they follow from completed") < said.index("Drew 3")
    assert "name it with --ignore" in said
    for remedy in ["--ignore", "completed"], ["--fill-skipped"]:
        assert "no draws" not in ssac(DRAW, *remedy)
        assert pd.read_csv("out.csv").query("`.imp` > 0").after.notna().all()


@pytest.mark.parametrize(
    ("n_sites", "gappy", "limits"),
    [
        (30, "y", []),
        (200, "y", ["no known value", "under 3 known"]),
        (450, "y", ["left out of a model"]),
        (80, "site", ["Past 64 levels"]),
    ],
)
def test_the_limits_of_many_levels_are_said(ssac, n_sites, gappy, limits):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"site": rng.integers(n_sites, size=600), "y": rng.normal(size=600).round(2)})
    table.assign(**{gappy: table[gappy].mask(rng.random(600) < 0.25)}).to_csv("in.csv", index=False)
    said = " ".join(ssac(DRAW, "--nominal", "site").split())
    every = "no known value", "under 3 known", "left out of a model", "Past 64 levels"
    assert [limit for limit in every if limit in said] == limits


def r_code(said):
    return re.search(r"In R: (.*?); summary", " ".join(said.split()))[1]


def run_r(script, *packages):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    check = "".join(f"if (!requireNamespace('{package}')) quit(status = 9); " for package in packages)
    done = subprocess.run(["Rscript", "-e", check + script], capture_output=True, text=True)
    if done.returncode == 9:
        pytest.skip(f"needs {packages}")
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(("ending", "reader"), [("xlsx", "readxl::read_excel"), ("parquet", "arrow::read_parquet")])
def test_the_r_code_names_a_reader(ssac, survey, ending, reader):
    code = r_code(ssac(DRAW.replace("out.csv", f"out.{ending}")))
    assert f'{reader}("out.{ending}"' in code and "nominal <- c(5, 8);" in code


def test_mice_reads_labelled_files_as_it_does_text(ssac, study):
    show = "x <- mice::complete(imp, 2); cat(sort(levels(x$mood)), levels(x$smoker), mean(x$cigs, na.rm = TRUE), '');"
    codes = [r_code(ssac(f"impute in.sav -o out.{ending} --draws 2")) for ending in ("csv", "sav", "dta")]
    found = run_r("".join(f"{code}; {show}" for code in codes), "mice", "haven")
    assert found[:5] == ["fair", "high", "low", "No", "Yes"]
    assert float(found[5]) == pytest.approx(study.cigs[study.cigs > 0].mean(), abs=0.3)
    assert found == found[:6] * 3


def test_mice_pools_the_file_as_ssac_does(ssac, survey):
    fit = "fit <- mice::pool(with(imp, lm(income ~ age + stage)))$pooled; cat(sprintf('%.9g', c(fit$estimate, fit$df)))"
    found = run_r(f"{r_code(ssac(DRAW))}; {fit}", "mice")
    estimates, variances = [], []
    for _, draw in pd.read_csv("out.csv").query("`.imp` > 0").groupby(".imp"):
        X = np.c_[np.ones(150), draw.age, draw.stage == "working"]
        slopes, (squares,), *_ = np.linalg.lstsq(X, draw.income, rcond=None)
        estimates.append(slopes)
        variances.append(squares / 147 * np.linalg.inv(X.T @ X))
    pooled = pool(estimates, variances, df=147)
    assert list(map(float, found)) == pytest.approx([*pooled.estimate, *pooled.df], rel=1e-6)
