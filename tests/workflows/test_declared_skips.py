import numpy as np
import pandas as pd
import pytest

pyreadstat = pytest.importorskip("pyreadstat")
REFUSED, UNASKED = -9.0, -1.0


def survey():
    rng = np.random.default_rng(0)
    age, smoker = 1.0 * rng.integers(10, 80, 400), 1.0 * rng.integers(2, size=400)
    table = pd.DataFrame({"age": age, "smoker": smoker, "cough": 3 * smoker + rng.normal(size=400)})
    table["income"] = np.where(age < 18, UNASKED, rng.normal(50, 9, 400).round())
    table["cigs"] = np.where(smoker, rng.integers(1, 40, 400), UNASKED)
    table.loc[rng.random(400) < 0.25, "income"] = table.income.where(age < 18, REFUSED)
    return table


def filled(ssac, table):
    labels = {name: {REFUSED: "Refused", UNASKED: "Not applicable"} for name in ("smoker", "income", "cigs")}
    codes = {name: [REFUSED, UNASKED] for name in labels}
    pyreadstat.write_sav(table, "in.sav", variable_value_labels=labels, missing_ranges=codes)
    said = ssac("impute in.sav -o out.sav")
    return pyreadstat.read_sav("out.sav", user_missing=True)[0], said


def test_the_code_tells_a_missing_routing_answer(ssac):
    truth, table = survey(), survey()
    table.loc[:39, "age"], table.loc[40:79, "smoker"] = np.nan, REFUSED
    table.loc[40:79, "cigs"] = table.cigs.where(table.cigs == UNASKED, REFUSED)
    out, said = filled(ssac, table)
    assert (out.age < 18).equals(truth.age < 18) and out.smoker.equals(truth.smoker)
    assert (out.cigs > 0).equals(truth.cigs > 0)
    assert "age is at most 17" in said and "smoker (40)" in " ".join(said.split())


def test_a_code_that_follows_a_refusal_gives_way_to_a_fill(ssac):
    table = survey()
    table.loc[:39, ["smoker", "cigs"]] = REFUSED, UNASKED
    out, _ = filled(ssac, table)
    assert out.smoker[:40].sum() > 10
    assert (out.cigs > 0).equals(out.smoker == 1) and (out.cigs == UNASKED).equals(out.smoker == 0)


def test_a_blank_that_follows_a_refusal_makes_nobody_a_smoker(ssac):
    truth, table = survey(), survey()
    table.loc[:79, ["smoker", "cigs"]] = REFUSED, np.nan
    out, said = filled(ssac, table)
    assert (out.smoker == truth.smoker)[:80].mean() > 0.85, "the cough tells"
    assert "Filled by whether" not in said
