import re

import numpy as np
import pandas as pd
import pytest

PREDICT = "predict model new.csv -o new-out.csv --force"


def train(ssac, table, target):
    table.to_csv("in.csv", index=False)
    ssac(f"label in.csv --target {target} -o out.csv --save-model model")
    return pd.read_csv("out.csv")


def predict(ssac, table):
    table.to_csv("new.csv", index=False)
    said = ssac(PREDICT)
    return pd.read_csv("new-out.csv"), said


@pytest.fixture
def trained(ssac, counts):
    return train(ssac, counts.assign(label=counts.attrs["truth"][:4] + [""] * 36), "label")


def test_column_order_changes_nothing_even_with_repeated_names(ssac, counts, trained):
    out, said = predict(ssac, counts.iloc[4:, ::-1])
    assert np.allclose(out.p_tumour, trained.p_tumour[4:], atol=2e-6)
    assert "600 of the model's 600 columns" in said


def test_genes_may_be_in_rows_and_some_missing(ssac, counts, trained):
    counts.iloc[:, np.arange(600) % 4 != 1].rename(columns=str.lower).T.to_csv("new.csv", index_label="gene")
    assert "450 of the model's 600 columns (75.0%)" in ssac(PREDICT)
    assert pd.read_csv("new-out.csv").predicted.tolist() == counts.attrs["truth"]


def test_a_missing_column_is_pointed_out_only_if_it_told_the_classes_apart(ssac):
    rng, classes = np.random.default_rng(0), np.arange(200) % 2
    table = pd.DataFrame(rng.normal(size=(200, 6)), columns=list("abcdef"))
    table["c"] += 6 * classes
    train(ssac, table.assign(y=np.where(np.arange(200) < 20, np.array(["no", "yes"])[classes], "")), "y")
    assert "lacks" not in predict(ssac, table.drop(columns="a"))[1]
    assert re.search(r"lacks c, a, which gave 9\d% of what told", predict(ssac, table.drop(columns=["a", "c"]))[1])


def test_each_single_sample_is_accepted(ssac, counts, trained):
    for row in (counts.sum(axis=1).argmin(), counts.sum(axis=1).argmax()):
        assert predict(ssac, counts.iloc[[row]])[0].predicted[0] == counts.attrs["truth"][row]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.iloc[:, :100], "only 100 of the model's 600 columns"),
        (lambda table: np.log2(table + 1), "another scale"),
        (lambda table: table * 1000, "another scale"),
        (lambda table: table * 1.5, "fractions where the model had whole numbers"),
        (lambda table: (table - table.mean()) / table.std(), "another scale"),
        (lambda table: table.where(np.tile(np.arange(600) < 50, (40, 1))), "hold values"),
    ],
)
def test_unlike_data_is_refused(ssac, counts, trained, change, message):
    change(counts).to_csv("new.csv", index=False)
    assert message in ssac.refuses(PREDICT)


def test_a_column_that_may_be_in_another_unit_gets_a_question(ssac, measurements):
    train(ssac, measurements, "label")
    measurements.assign(b=measurements.b * 1000).to_csv("new.csv", index=False)
    assert "--ignore b; if they are right, add --numeric b" in ssac.refuses(PREDICT)
    ssac(PREDICT, "--ignore", "b")
    assert pd.read_csv("new-out.csv").predicted.tolist() == measurements.attrs["truth"]
    ssac(PREDICT, "--numeric", "b")
    assert set(pd.read_csv("new-out.csv").outside_range) == {"b"}


@pytest.mark.parametrize("columns", [["crp"], ["crp", "age"]])
@pytest.mark.parametrize("extreme", [40, 90, 99, 400])
def test_an_extreme_value_is_used_and_marked(ssac, columns, extreme):
    rng, is_sick = np.random.default_rng(0), np.arange(100) % 2 == 1
    table = pd.DataFrame({"crp": rng.normal(4 + 12 * is_sick).round(1), "age": rng.integers(20, 80, 100)})[columns]
    train(ssac, table.assign(y=np.where(np.arange(100) < 20, np.where(is_sick, "sick", "well"), "")), "y")
    if extreme < 100:
        out, said = predict(ssac, pd.DataFrame({"crp": [extreme], "age": [50]}))
        assert (out.predicted[0], out.outside_range[0]) == ("sick", "crp")
    out, said = predict(ssac, pd.DataFrame({"crp": [4, extreme, 16], "age": 50}))
    assert out.predicted.tolist() == ["well", "sick", "sick"]
    assert out.outside_range.fillna("").tolist() == ["", "crp", ""]
    assert "in 1 row: row 3" in said
    table.to_csv("new.csv", index=False)
    ssac(PREDICT)
    assert "outside_range" not in pd.read_csv("new-out.csv")


@pytest.mark.parametrize("with_text", [False, True])
def test_levels_are_matched_by_name(ssac, measurements, abstracts, with_text):
    table = measurements.assign(site=np.array(["north", "south", "west"])[np.arange(60) % 3])
    table = table.assign(abstract=abstracts.abstract) if with_text else table
    fitted = train(ssac, table, "label")
    rows = table.index[(table.site != "north") & (table.label == "")]
    out, _ = predict(ssac, table.loc[rows].assign(site=table.site.str.upper()))
    assert np.allclose(out.p_low, fitted.p_low[rows], atol=2e-6)
    assert "taken as gaps: east" in predict(ssac, table.replace({"site": {"west": "east"}}))[1]


def test_a_screening_model_ranks_new_abstracts_as_it_did_the_old(ssac, abstracts):
    abstracts.to_csv("in.csv", index=False)
    ssac("label in.csv --target decision --positive include -o out.csv --save-model model")
    out, _ = predict(ssac, abstracts[50:].drop(columns="decision"))
    assert np.allclose(out.p_include, pd.read_csv("out.csv").p_include[50:], atol=2e-6)
    abstracts.assign(title="ganz anders", abstract="kein bekanntes Wort").to_csv("new.csv", index=False)
    assert "levels or words" in ssac.refuses(PREDICT)


def test_a_mild_change_of_scale_is_pointed_out(ssac, measurements):
    measurements[list("abcd")] -= 17
    train(ssac, measurements, "label")
    assert "times as large" not in predict(ssac, measurements)[1]
    measurements[list("abcd")] *= 1.5
    assert "most columns are about 1.5 times as large" in predict(ssac, measurements)[1]


def test_a_code_for_no_answer_is_a_gap_at_prediction_too(ssac, measurements):
    train(ssac, measurements, "label")
    coded, said = predict(ssac, measurements.assign(a=measurements.a.mask(measurements.index == 7, -99)))
    blank, _ = predict(ssac, measurements.assign(a=measurements.a.mask(measurements.index == 7)))
    assert "-99 in a is a code for no answer" in said
    assert coded.p_low.equals(blank.p_low)


def test_levels_that_differ_in_case_alone_stay_apart_in_few_new_rows(ssac):
    rows = np.arange(60)
    table = pd.DataFrame({"allele": np.where(rows % 2, "A", "a"), "label": np.where(rows % 2, "tall", "short")})
    train(ssac, table, "label")
    assert predict(ssac, pd.DataFrame({"allele": [*"AAAAAa"], "n": 1}))[0].predicted.tolist() == ["tall"] * 5 + [
        "short"
    ]
