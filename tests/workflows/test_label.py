from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ssac.datasets.tables import read_table, write_table

LABEL = "label in.csv --target label -o out.csv"
SCREEN = "label in.csv --target decision --positive include -o out.csv"


def test_the_output_is_the_input_plus_results(ssac, measurements):
    measurements = measurements.assign(zip="01003", price="3.50", region="NA")
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    before, after = ssac.cells("in.csv"), ssac.cells("out.csv")
    assert list(after) == [*before, "predicted", "confidence", "p_high", "p_low", "label_next", "suspect", "novel"]
    assert after[list(before)].equals(before)
    assert after.predicted.tolist() == measurements.attrs["truth"]
    shares = after[["p_high", "p_low"]].astype(float)
    assert np.allclose(shares.sum(axis=1), 1, atol=1e-5)
    assert shares.max(axis=1).equals(after.confidence.astype(float))
    assert set(after.label_next[:6]) == {""}
    assert sorted(after.label_next[6:].astype(int)) == list(range(1, 55))


def test_a_given_label_stays_even_if_wrong(ssac, measurements):
    measurements.loc[10, "label"] = "high"
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    assert ssac.cells("out.csv").loc[10, ["label", "predicted", "confidence"]].tolist() == ["high", "high", "1"]


@pytest.mark.parametrize("classes", [("-1", "1"), ("0", "1"), ("None", "Some")])
def test_values_that_look_like_no_label_are_classes(ssac, measurements, classes):
    names = dict(zip(("low", "high"), classes, strict=True))
    measurements.assign(label=measurements.label.map(names | {"": "?"})).to_csv("in.csv", index=False)
    ssac(LABEL)
    assert ssac.cells("out.csv").predicted.tolist() == [names[c] for c in measurements.attrs["truth"]]


def test_case_and_spaces_make_no_new_class(ssac, measurements):
    measurements.loc[0, "label"] = " LOW "
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    out = ssac.cells("out.csv")
    assert out.label[0] == " LOW "
    assert set(out.predicted) == {"low", "high"}


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet", "arff", "ris", "csv.gz"])
def test_a_rerun_replaces_the_results_and_learns_nothing_from_them(ssac, abstracts, extension):
    abstracts.to_csv("in.csv", index=False)
    ssac(f"label in.csv --target decision --positive include -o first.{extension}")
    ssac(f"label first.{extension} --target decision --positive include -o second.csv")
    ssac(SCREEN)
    once, twice = ssac.cells("out.csv"), ssac.cells("second.csv")
    assert twice.drop(columns="type_of_reference", errors="ignore").equals(once)


def test_the_share_of_a_renamed_class_goes_but_a_p_value_stays(ssac, measurements):
    measurements.assign(p_value=0.5).to_csv("in.csv", index=False)
    ssac(LABEL)
    ssac.cells("out.csv").replace({"label": {"low": "small"}}).to_csv("in.csv", index=False)
    said = ssac(LABEL, "--force")
    assert [name for name in ssac.cells("out.csv") if name.startswith("p_")] == ["p_value", "p_high", "p_small"]
    assert "Numeric (5): a, b, c, d, p_value" in said


def test_a_users_own_confidence_column_is_kept(ssac, measurements):
    measurements.assign(confidence=range(60)).to_csv("in.csv", index=False)
    ssac(LABEL)
    ssac("label out.csv --target label -o again.csv")
    assert ssac.cells("again.csv").equals(ssac.cells("out.csv"))
    assert pd.read_csv("again.csv")["confidence (input)"].tolist() == list(range(60))


@pytest.mark.parametrize("reasons", [("wrong drug", "animals"), ("1", "2")])
def test_a_reason_for_exclusion_is_not_learnt_from(ssac, abstracts, reasons):
    abstracts = abstracts.rename(columns={"abstract": "summary"})  # Of citations, no such column is learnt from.
    abstracts.to_csv("in.csv", index=False)
    ssac(SCREEN)
    clean = ssac.cells("out.csv")
    abstracts["reason"] = np.where(abstracts.decision == "exclude", np.tile(reasons, 50), "")
    abstracts.loc[50, "reason"] = reasons[0]
    abstracts.to_csv("in.csv", index=False)
    assert "(filled only where the label is): reason" in ssac(SCREEN, "--force")
    assert ssac.cells("out.csv").drop(columns="reason").equals(clean)


def test_kinds_are_told_and_can_be_overridden(ssac, measurements):
    measurements.assign(seen="2020-01-31", visit_date=44000 + np.arange(60), ward=np.arange(60) % 3).to_csv(
        "in.csv", index=False
    )
    said = ssac(LABEL)
    assert "Numeric (5): a, b, c, d, ward" in said
    assert "Not used (identifier): id" in said
    assert "Not used (date): seen, visit_date" in said
    said = ssac(LABEL, "--force", "--nominal", "ward", "--ignore", "a,b")
    assert "Numeric (2): c, d\n  Nominal (1): ward" in said
    assert "Numeric (1): c\n" in ssac(LABEL, "--force", "--use", "c")


def test_screening_puts_the_includes_first(ssac, abstracts):
    abstracts.to_csv("in.csv", index=False)
    ssac(SCREEN)
    out = pd.read_csv("out.csv").assign(truth=abstracts.attrs["truth"]).sort_values("label_next")
    assert set(out.truth[:18]) == {"include"}
    assert out.p_include[:90].is_monotonic_decreasing
    assert "--positive include is assumed" in ssac("label in.csv --target decision -o assumed.csv")
    assert ssac.cells("assumed.csv").equals(ssac.cells("out.csv"))


def test_screening_with_a_third_class_keeps_the_other_two_apart(ssac, abstracts):
    abstracts.loc[[1, 3, 7, 9], "decision"] = "skin"
    abstracts.to_csv("in.csv", index=False)
    ssac(SCREEN, "--save-model", "model")
    ssac("predict model in.csv -o new.csv")
    out, new = pd.read_csv("out.csv")[10:], pd.read_csv("new.csv")[10:]
    assert (out.predicted == "skin").equals(out.abstract.str.contains("skin|rash|cough"))
    assert np.allclose(out.filter(like="p_"), new.filter(like="p_"), atol=2e-6)


def test_with_no_include_nothing_is_predicted_but_rows_are_suggested(ssac, abstracts):
    abstracts.replace({"decision": {"include": ""}}).to_csv("in.csv", index=False)
    said = ssac(SCREEN, "--save-model", "model")
    out = ssac.cells("out.csv")
    assert "no row is labelled 'include' yet" in said
    assert set(out.predicted) == set(out.confidence) == {""}
    assert (out.label_next != "").equals(out.decision == "")
    assert not Path("model").exists()

    ssac("label out.csv --target decision --positive include -o steered.csv --keywords", "Heart failure, RAMIP")
    first = pd.read_csv("steered.csv").label_next.dropna().index
    assert {abstracts.attrs["truth"][row] for row in first} == {"include"}
    assert len(first) == 20


def test_with_no_label_at_all_the_suggestions_cover_the_groups(ssac, measurements):
    measurements.assign(label="").to_csv("in.csv", index=False)
    ssac(LABEL)
    first = pd.read_csv("out.csv").label_next.nsmallest(4).index
    assert {measurements.attrs["truth"][row] for row in first} == {"low", "high"}


def test_a_fully_labelled_table_gives_a_model(ssac, measurements):
    measurements.assign(label=measurements.attrs["truth"]).to_csv("in.csv", index=False)
    assert "No label is blank" in ssac(LABEL, "--save-model", "model", "--report", "page.html")
    assert Path("model").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target lable", "Did you mean 'label'?"),
        ("--target label --positive hihg", "Did you mean 'high'?"),
        ("--target a", "not one of measurements"),
        ("--target label --ignore e", "no column is named 'e'"),
        ("--target label --ignore a,b,c,d", "no column can be learnt from"),
    ],
)
def test_a_mistake_gets_one_line(ssac, measurements, options, message):
    measurements.to_csv("in.csv", index=False)
    assert message in ssac.refuses(f"label in.csv -o out.csv {options}")
    assert not Path("out.csv").exists()


def test_a_class_that_arff_only_declares_gets_no_column(ssac, measurements):
    rows = "".join(f"{r.a},{r.b},{r.label or '?'}\n" for r in measurements.itertuples())
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute label {none,low,high}\n@data\n"
    Path("in.arff").write_text(head + rows)
    ssac("label in.arff --target label -o out.csv")
    assert ssac.cells("out.csv").predicted.tolist() == measurements.attrs["truth"]
    assert "p_none" not in ssac.cells("out.csv")


def test_row_and_column_order_change_no_probability(ssac, abstracts):
    abstracts.to_csv("in.csv", index=False)
    abstracts.iloc[::-1, ::-1].to_csv("reversed.csv", index=False)
    ssac(SCREEN)
    ssac("label reversed.csv --target decision --positive include -o back.csv")
    assert np.allclose(pd.read_csv("out.csv").p_include, pd.read_csv("back.csv").p_include[::-1], atol=1e-4)


def test_a_users_text_stays_text(ssac, measurements):
    odd = {"low": "=1+1", "high": "<script>$x^$\x1b"}
    measurements.rename(columns={"a": "<img src=x>$^$"}).replace({"label": odd}).to_csv("in.csv", index=False)
    assert "\x1b" not in ssac(LABEL, "--report", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;img src=x&gt;" in page
    assert page.count("<img") == page.count('<img src="data:image/png') == 1
    for heading in ("Top attributes", "How many rows are sure"):
        assert f"<h2>{heading}" in page

    write_table(read_table("in.csv").filled({5: ([1, 3, 5], ["high"] * 3)}), "in.xlsx")
    ssac("label in.xlsx --target label -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["G2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_ten_decisions_that_part_cleanly_do_not_make_it_sure(ssac, real_data):
    review = pd.read_csv(real_data / "text/cohen/ADHD.csv.gz")
    included = review.label_abstract_screening == 1
    decided = [*review.index[included][:2], *review.index[~included][:8]]
    decisions = included.map({True: "include", False: "exclude"})
    review[["title", "abstract"]].assign(decision=decisions[decided]).to_csv("in.csv", index=False)
    ssac(SCREEN)
    found = pd.read_csv("out.csv").drop(decided)
    right = found.predicted == decisions[found.index]
    assert found.confidence.mean() == pytest.approx(right.mean(), abs=0.05)
    # Two in ten decisions are includes, against one in ten rows, so the odds of an include are set at that ratio.
    chance = found.confidence[found.predicted == "include"]
    odds = chance / (1 - chance + 1e-9) * (included.mean() / (1 - included.mean())) / (2 / 8)
    assert (odds / (1 + odds)).mean() == pytest.approx(right[chance.index].mean(), abs=0.2)


def test_a_users_columns_with_the_names_of_results_all_survive(ssac, measurements):
    own = pd.DataFrame(
        np.random.default_rng(0).random((60, 4)).round(2), columns=["predicted", "confidence", "p_value", "p_low"]
    )
    measurements.join(own).to_csv("in.csv", index=False)
    assert "Your column 'predicted' is kept as 'predicted (input)'" in ssac(LABEL)
    ssac("label out.csv --target label -o again.csv")
    kept = pd.read_csv("again.csv")[["predicted (input)", "confidence (input)", "p_value", "p_low (input)"]]
    assert np.array_equal(kept, own)
    assert ssac.cells("again.csv").equals(ssac.cells("out.csv"))


def test_corrections_typed_over_the_predictions_are_kept(ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    first = ssac.cells("out.csv")
    for kept in ("predicted (input)", "predicted (input 2)"):
        edited = ssac.cells("out.csv")
        edited.loc[20, "predicted"] = "high"
        edited.to_csv("in.csv", index=False)
        ssac(LABEL, "--force")
        assert ssac.cells("out.csv")[kept].equals(edited.predicted)
        assert ssac.cells("out.csv")[list(first)].equals(first)


@pytest.mark.parametrize("dropped", [["p_low", "p_high"], ["label_next"], ["confidence"], ["predicted", "confidence"]])
def test_results_are_known_again_after_some_were_deleted_and_the_rows_sorted(ssac, measurements, dropped):
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    first = ssac.cells("out.csv")
    first.sort_values("a").drop(columns=dropped).to_csv("in.csv", index=False)
    assert "Numeric (4): a, b, c, d\n" in ssac(LABEL, "--force")
    assert list(ssac.cells("out.csv")) == list(first)


def test_a_serial_number_is_not_learnt_from(ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    measurements.assign(customer=range(1001, 1061)).to_csv("serial.csv", index=False)
    assert "To overrule: --numeric customer" in ssac("label serial.csv --target label -o other.csv")
    assert ssac.cells("other.csv").p_low.equals(ssac.cells("out.csv").p_low)


def test_a_code_for_no_answer_is_not_learnt_from(ssac, measurements):
    for name, gap in {"in.csv": np.nan, "coded.csv": -99}.items():
        measurements.assign(a=measurements.a.mask(measurements.index % 5 == 0, gap)).to_csv(name, index=False)
    ssac(LABEL)
    assert "-99 in a is a code" in ssac("label coded.csv --target label -o other.csv")
    assert ssac.cells("other.csv").p_low.equals(ssac.cells("out.csv").p_low)


@pytest.mark.parametrize(
    "names",
    [
        {"predicted": "predicted_round1", "p_high": "p_high_round1", "p_low": "p_low_round1"},
        {"predicted": "first", "p_high": "p_1", "p_low": "p_2"},
        {"p_high": "p_high_old"},
        {name: f"old_{name}" for name in ("predicted", "confidence", "p_high", "p_low", "label_next")},
    ],
)
def test_renamed_results_are_kept_and_not_learnt_from(names, ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    ssac(LABEL)
    first = ssac.cells("out.csv").rename(columns=names)
    first.to_csv("in.csv", index=False)
    said = ssac(LABEL, "--force")
    assert ssac.cells("out.csv")[[*names.values()]].equals(first[[*names.values()]])
    assert f"earlier predictions are not learnt from: {', '.join(names.values())}." in said
    assert "Numeric (4): a, b, c, d" in said


def test_the_clusters_behind_a_class_are_the_modules_of_the_cluster_command(ssac):
    rng, classes, modules = np.random.default_rng(0), np.arange(80) % 2, np.repeat([0, 1, -1], [40, 12, 100])
    factors = rng.normal(size=(80, 2)) + np.outer(classes, [0, 4])
    table = pd.DataFrame(factors[:, modules] * (modules >= 0) + rng.normal(0, 0.6, (80, 152))).add_prefix("g")
    table.assign(dx=np.where(np.arange(80) < 6, np.array(["well", "ill"])[classes], "")).to_csv("in.csv", index=False)
    ssac("label in.csv --target dx -o out.csv --clusters drivers.csv")
    ssac("cluster in.csv --target dx -o modules.csv")
    drivers, found = pd.read_csv("drivers.csv"), pd.read_csv("modules.csv", index_col="attribute").cluster
    first = drivers.query("cluster == 1 and `class` == 'ill'")
    assert set(first.attribute) == set(table.columns[modules == 1])
    assert set(first.direction) == {"high"}
    np.testing.assert_array_equal(drivers.module, found[drivers.attribute])
