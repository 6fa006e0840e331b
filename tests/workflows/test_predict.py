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
    assert "598 of the model's 598 columns" in said


def test_genes_may_be_in_rows_and_some_missing(ssac, counts, trained):
    counts.iloc[:, np.arange(600) % 4 != 1].rename(columns=str.lower).T.to_csv("new.csv", index_label="gene")
    assert "448 of the model's 598 columns (74.9%)" in ssac(PREDICT)
    assert pd.read_csv("new-out.csv").predicted.tolist() == counts.attrs["truth"]


def test_each_single_sample_is_accepted(ssac, counts, trained):
    for row in (counts.sum(axis=1).argmin(), counts.sum(axis=1).argmax()):
        assert predict(ssac, counts.iloc[[row]])[0].predicted[0] == counts.attrs["truth"][row]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.iloc[:, :100], "only 100 of the model's 598 columns"),
        (lambda table: np.log2(table + 1), "another scale"),
        (lambda table: table * 1000, "another scale"),
        (lambda table: (table - table.mean()) / table.std(), "another scale"),
        (lambda table: table.where(np.tile(np.arange(600) < 50, (40, 1))), "hold values"),
    ],
)
def test_unlike_data_is_refused(ssac, counts, trained, change, message):
    change(counts).to_csv("new.csv", index=False)
    assert message in ssac.refuses(PREDICT)


def test_one_column_in_another_unit_is_set_aside(ssac, measurements):
    train(ssac, measurements, "label")
    out, said = predict(ssac, measurements.assign(b=measurements.b * 1000))
    assert "(other units?): b" in said
    assert out.predicted.tolist() == measurements.attrs["truth"]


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
