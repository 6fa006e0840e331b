import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac import ClusterImputer, load
from ssac.core.errors import SsacError

STORED = Path(__file__).parent / "imputer-1"
FIRST = "impute first.csv -o filled.csv --save-model m --gap share=-1 --gap 77"


@pytest.fixture
def first(ssac):
    rng = np.random.default_rng(0)
    age, sex = rng.integers(20, 70, 120), rng.choice(["f", "m"], 120)
    table = pd.DataFrame({"sex": sex, "age": age.astype(str), "share": [f"{value // 2}%" for value in age]})
    table["births"] = np.where(sex == "f", (age // 20).astype(str), "")
    table["stage"] = np.where(age < 45, "Young", "Old")
    table["tick"] = np.where(rng.random(120) < 0.3, "x", "")
    table.loc[:5, "share"], table.loc[6:9, "stage"], table.loc[10:12, "age"] = "-1", "", "77"
    table.loc[table.index[sex == "f"][-2:], "births"] = ""
    table.to_csv("first.csv", index=False)
    return table


def test_skipped_gaps_are_reported_and_the_option_fills_them(ssac, first):
    said = ssac(FIRST)
    assert (ssac.cells("filled.csv").births == "").equals(first.sex == "m")
    assert all(
        words in said for words in ("sex is m", "--fill-skipped", "suits prediction", "--draws", "holds 120 rows")
    )
    assert "sex is m" not in ssac("impute first.csv -o all.csv --fill-skipped --gap -1")
    assert (ssac.cells("all.csv").births != "").all()


def test_the_model_fills_its_own_file_alike(ssac, first):
    ssac(FIRST)
    ssac("predict m first.csv -o again.csv")
    assert Path("again.csv").read_bytes() == Path("filled.csv").read_bytes()


def test_a_later_file_keeps_rules_spelling_codes_and_new_levels(ssac, first):
    ssac(FIRST)
    Path("later.csv").write_text(
        "id,births,stage,share,age,sex,tick\na,,old,-1,60,m,\nb,,Ancient,,64,F,\nc,1,,,24,,x\n"
    )
    said = ssac("predict m later.csv -o out.csv")
    assert Path("out.csv").read_text().splitlines()[1:] == [
        "a,,old,30%,60,m,",
        "b,3,Ancient,32%,64,F,",
        "c,1,Young,12%,24,F,x",
    ]
    assert "Ancient" in said


def test_a_later_file_may_lack_a_few_columns(ssac, first):
    ssac(FIRST)
    Path("few.csv").write_text("sex,age,stage\nm,66,\nf,77,Young\n")
    assert "share" in ssac("predict m few.csv -o out.csv")
    assert ssac.cells("out.csv").stage[0] == "Old"
    assert int(ssac.cells("out.csv").age[1]) < 45
    Path("other.csv").write_text("sex,height\nm,\nf,170\n")
    assert "half is needed" in ssac.refuses("predict m other.csv -o no.csv")


def test_a_model_from_python_is_the_same_after_loading_and_serves_the_command(ssac, first):
    frame = pd.read_csv("first.csv", na_values=[77]).drop(columns=["share", "tick"])
    imputer = ClusterImputer(fill_skipped=False).fit(frame)
    imputer.save("m")
    loaded = load("m")
    pd.testing.assert_frame_equal(loaded.transform(frame), imputer.transform(frame))
    assert loaded.skip_rules_ == imputer.skip_rules_ == {"births": "sex is m"}
    np.testing.assert_equal(loaded.expected_error_, imputer.expected_error_)
    ssac("predict m first.csv -o out.csv --gap 77")
    assert pd.read_csv("out.csv").age.tolist() == imputer.transform(frame).age.tolist()
    ClusterImputer().fit(frame[["age"]].to_numpy()).save("plain")
    assert "no names" in ssac.refuses("predict plain first.csv -o no.csv")


def test_a_transposed_file_of_numbers_is_filled_as_it_was_saved(ssac):
    values = np.arange(1.0, 31)[None] * [[1], [2], [3]]
    values[1, 4] = np.nan
    pd.DataFrame(values, list("abc"), [f"s{k}" for k in range(30)]).to_csv("genes.csv", index_label="gene")
    ssac("impute genes.csv --transpose -o filled.csv --save-model m")
    ssac("predict m genes.csv -o again.csv")
    assert Path("again.csv").read_bytes() == Path("filled.csv").read_bytes()
    assert pd.read_csv("again.csv").s4[1] == pytest.approx(10, abs=1)


@pytest.mark.parametrize("member", ["0/members", "0/main/precision", "0/neighbours/related", "0/blends"])
def test_parts_that_do_not_fit_are_damage(tmp_path, member):
    with zipfile.ZipFile(STORED / "survey.ssac") as whole, zipfile.ZipFile(tmp_path / "m", "w") as broken:
        np.save(other := io.BytesIO(), np.arange(70, 73))
        for name in whole.namelist():
            broken.writestr(name, other.getvalue() if name == f"{member}.npy" else whole.read(name))
    with pytest.raises(SsacError, match="damaged"):
        load(tmp_path / "m")


def test_a_stored_model_of_version_1_fills_as_it_did(ssac):
    Path("later.csv").write_text("sex,age,share,births,stage,tick\nm,60,-1,,,\nf,24,,,,x\n")
    ssac("predict", STORED / "survey.ssac", "later.csv", "-o", "out.csv")
    assert Path("out.csv").read_text().splitlines()[1:] == ["m,60,30%,,Old,", "f,24,12%,1,Young,x"]


def test_columns_that_never_had_gaps_come_first_and_plain_fills_are_named(ssac, first):
    first["region"] = np.random.default_rng(1).choice(["north", "south", "east"], len(first), p=[0.8, 0.1, 0.1])
    first.to_csv("first.csv", index=False)
    ssac(FIRST)
    first.loc[:3, "region"], first.loc[4, "region"] = "", "west"
    first.to_csv("later.csv", index=False)
    said = ssac("predict m later.csv -o out.csv")
    assert "new, and stay as they are: west" in said and "little predicts them: region" in said
    assert said.index("\nregion ") < said.index("\nage ")


def test_a_later_column_in_other_units_is_refused_until_it_is_confirmed_or_ignored(ssac):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(20, 70, 100), "bmi": rng.normal(26, 4, 100).round(1)})
    table["pressure"] = (100 + 0.5 * table.age + rng.normal(0, 5, 100)).round().mask(table.index < 5)
    table.to_csv("first.csv", index=False)
    ssac("impute first.csv -o filled.csv --save-model m")
    table.assign(pressure=(table.pressure / 7.5).round(1)).to_csv("kilopascals.csv", index=False)
    assert "most values of pressure lie far outside" in " ".join(
        ssac.refuses("predict m kilopascals.csv -o a.csv").split()
    )
    ssac("predict m kilopascals.csv -o a.csv --ignore pressure")
    ssac("predict m kilopascals.csv -o b.csv --numeric pressure")
    assert [pd.read_csv(name).pressure.isna().sum() for name in ("a.csv", "b.csv")] == [5, 0]
    (table * 100).to_csv("all.csv", index=False)
    assert "on another scale" in " ".join(ssac.refuses("predict m all.csv -o c.csv").split())


def test_a_later_file_gets_the_error_of_its_own_gaps(ssac):
    rng = np.random.default_rng(0)
    height, bmi = rng.normal(170, 9, 1000), rng.normal(26, 4, 1000)
    whole = pd.DataFrame({"age": rng.integers(20, 80, 1000), "pulse": rng.integers(50, 90, 1000)})
    whole = whole.assign(height=height, weight=bmi * height**2 / 1e4, bmi=bmi).round(1)
    first, later = whole[:400].mask(rng.random((400, 5)) < 0.05), whole[400:].copy()
    later.iloc[:200, 2:] = np.nan
    first.to_csv("first.csv", index=False)
    later.to_csv("later.csv", index=False)
    ssac("impute first.csv -o filled.csv --save-model m")
    said = ssac("predict m later.csv -o out.csv")
    real = abs(pd.read_csv("out.csv").weight - whole.weight[400:].to_numpy())[:200].mean()
    assert float(re.search(r"weight +numeric +200 +([\d.]+)", said)[1]) == pytest.approx(real, rel=0.2)
    assert "first file's" not in said and "first file's" in " ".join(ssac("predict m first.csv -o same.csv").split())
