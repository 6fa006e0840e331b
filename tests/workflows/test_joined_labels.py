from pathlib import Path

import pandas as pd
import pytest

JOIN = "label genes.tsv --labels labels.csv --target diagnosis -o out.csv"
LABELS = "sample,diagnosis\nS3,tumour\ns0,normal\nS1,tumour\nS2,normal\n"


@pytest.fixture
def genes(ssac, counts):
    counts.T.to_csv("genes.tsv", sep="\t", index_label=False)  # One cell short, as R writes it.
    Path("labels.csv").write_text(LABELS)
    return counts


def test_genes_in_rows_are_joined_to_their_labels(ssac, genes):
    Path("labels.csv").write_text(LABELS + "S98,normal\nS99,tumour\n")
    said = ssac(JOIN, "--clusters", "clusters.csv")
    out = ssac.cells("out.csv")
    assert "2 ids there matched no row: S98, S99" in said
    assert out.id.tolist() == genes.index.tolist()
    assert out.diagnosis[:5].tolist() == ["normal", "tumour", "normal", "tumour", ""]
    assert out.predicted.tolist() == genes.attrs["truth"]
    top = pd.read_csv("clusters.csv").query("`class` == 'tumour' and cluster == 1").head(10)
    assert set(top.attribute) <= set(genes.columns[:60])
    assert set(top.direction) == {"high"}


def test_the_output_serves_as_the_next_file_of_labels(ssac, genes):
    ssac(JOIN)
    ssac("label genes.tsv --labels out.csv --target diagnosis -o again.csv")
    assert ssac.cells("again.csv").equals(ssac.cells("out.csv"))


def test_samples_in_rows_give_the_same_results(ssac, genes):
    ssac(JOIN)
    genes.rename_axis("name").to_csv("rows.csv")
    ssac("label rows.csv --labels labels.csv --target diagnosis -o rows-out.csv")
    assert ssac.cells("rows-out.csv").iloc[:, -8:].equals(ssac.cells("out.csv").iloc[:, 1:])


def test_columns_about_the_genes_are_no_samples(ssac, genes):
    table = genes.T.assign(description="a gene", Length=range(600))
    table.to_csv("genes.tsv", sep="\t", index_label="gene")
    assert "the words in description describe the rows" in ssac(JOIN, "--ignore", "Length")
    assert ssac.cells("out.csv").id.tolist() == genes.index.tolist()


def test_the_labels_may_be_a_row_among_the_genes(ssac, genes):
    genes.assign(diagnosis=genes.attrs["truth"][:4] + [""] * 36).T.to_csv("genes.tsv", sep="\t", index_label="gene")
    ssac("label genes.tsv --target diagnosis -o out.csv")
    assert ssac.cells("out.csv").predicted.tolist() == genes.attrs["truth"]


def test_row_numbers_do_not_pass_for_ids(ssac, measurements):
    measurements.drop(columns="label").to_csv("in.csv")
    pd.DataFrame({"id": ["r9", "r8", "lost"], "label": ["high", "low", "low"]}).to_csv("labels.csv")
    ssac("label in.csv --labels labels.csv --target label -o out.csv")
    assert ssac.cells("out.csv").query("label != ''").id.tolist() == ["r8", "r9"]


def test_a_second_file_adds_to_the_labels_but_never_overrules_them(ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    Path("labels.csv").write_text("id,label\nr0,LOW\nr7,high\n")
    ssac("label in.csv --labels labels.csv --target label -o out.csv")
    assert ssac.cells("out.csv").label[:8].tolist() == [*measurements.label[:7], "high"]
    Path("labels.csv").write_text("id,label\nr0,high\nr7,high\n")
    assert "row 2, column 'label' says 'low'" in ssac.refuses(
        "label in.csv --labels labels.csv --target label -o o.csv"
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [("sample,diagnosis\nX1,a\nX2,b\n", "none of its ids, such as X1, X2"), (LABELS + "S3,normal\n", "row 6")],
)
def test_bad_labels_are_refused(ssac, genes, labels, message):
    Path("labels.csv").write_text(labels)
    assert message in ssac.refuses(JOIN)


def test_the_genes_are_never_replaced_by_the_results(ssac, genes):
    assert "would be lost" in ssac.refuses(
        "label genes.tsv --labels labels.csv --target diagnosis -o genes.tsv --force"
    )


@pytest.fixture
def patients(ssac, measurements):
    """pandas' index is one behind the patients' numbers."""
    measurements.drop(columns=["id", "label"]).assign(patient_id=range(1, 61)).to_csv("in.csv")
    return "label in.csv --labels labels.csv --target label -o out.csv --force"


@pytest.mark.parametrize(("name", "options"), [("patient_id", ""), ("Patient ID", ""), ("who", "--id patient_id")])
@pytest.mark.parametrize("index", [False, True])
def test_labels_land_on_the_rows_that_they_name(ssac, patients, name, options, index):
    pd.DataFrame({name: [3, 4, 9], "label": ["low", "high", "low"]}).to_csv("labels.csv", index=index)
    ssac(f"{patients} {options}")
    assert pd.read_csv("out.csv").dropna(subset="label").patient_id.tolist() == [3, 4, 9]


def test_two_columns_that_fit_get_a_question(ssac, patients):
    Path("labels.csv").write_text("who,label\n3,low\n4,high\n")
    assert "'patient_id' or 'row' in in.csv. Name the right column with --id" in ssac.refuses(patients)


def test_pairs_name_the_same_rows_as_labels_do(ssac, patients):
    group = "group in.csv -k 2 --pairs pairs.csv -o out.csv"
    Path("pairs.csv").write_text("a,b,link\n1,3,cannot\n5,6,must\n")
    assert "--id" in ssac.refuses(group)
    Path("pairs.csv").write_text("patient_id_1,patient_id_2,link\n1,3,cannot\n5,6,must\n")
    ssac(group)
    found = pd.read_csv("out.csv").set_index("patient_id").ssac_group
    assert found[1] != found[3] and found[5] == found[6]


def test_a_label_goes_to_each_visit_of_its_patient(ssac, measurements):
    visits = measurements.drop(columns=["id", "label"]).assign(visit=range(60), patient_id=[*range(30)] * 2)
    visits.to_csv("in.csv", index=False)
    Path("labels.csv").write_text("patient_id,label\n2,low\n5,high\n")
    ssac("label in.csv --labels labels.csv --target label -o out.csv")
    assert pd.read_csv("out.csv").dropna(subset="label").visit.tolist() == [2, 5, 32, 35]


def test_the_file_of_labels_is_replaced_only_if_nothing_in_it_is_lost(ssac, genes):
    again = "label genes.tsv --labels labels.csv --target diagnosis -o labels.csv --force"
    ssac(again)
    ssac(again)
    ssac.cells("labels.csv").assign(note="mine").to_csv("labels.csv", index=False)
    assert "would be lost" in ssac.refuses(again)


def test_a_transposition_that_was_guessed_is_told_and_can_be_refused(ssac, genes):
    assert "each column of the file is a case" in ssac(JOIN)
    assert "none of its ids" in ssac.refuses(JOIN, "--no-transpose", "--force")


@pytest.mark.parametrize("n_samples", [2, 30])
def test_which_columns_are_cases_does_not_turn_on_their_number(ssac, counts, n_samples):
    table = counts[:n_samples].T.assign(name=[f"gene {j}x" for j in range(600)], strand=[*"+-"] * 300, kind="coding")
    table.to_csv("in.csv", index_label="gene")
    assert f"in.csv: {n_samples} rows" in ssac("group in.csv --transpose -k 2 -o out.csv")


def test_a_file_from_r_is_joined_and_keeps_its_quotes(ssac):
    rows = [f'"{n + 1}",{100000 + n},{10.5 + n % 2 * 9 + n / 8},"{n % 3}"' for n in range(12)]
    lines = ['"","pid","a","grade"', rows[0].replace("100000", "1e+05"), *rows[1:]]
    Path("in.csv").write_text("\n".join(lines) + "\n")
    Path("labels.csv").write_text("pid,dx\n100000,lo\n100001,hi\n")
    ssac("label in.csv --labels labels.csv --target dx -o out.csv")
    assert ssac.cells("out.csv").dx[:3].tolist() == ["lo", "hi", ""]
    assert all(map(str.startswith, Path("out.csv").read_text().splitlines(), lines))


def test_labels_with_no_header_are_told_to_get_one(ssac, measurements):
    measurements.assign(id=range(60)).drop(columns="label").to_csv("in.csv", index=False)
    Path("labels.csv").write_text("0,low\n1,high\n2,low\n")
    said = ssac.refuses("label in.csv --labels labels.csv --target dx -o out.csv")
    assert "a row of names" in said
    assert "--" not in said
