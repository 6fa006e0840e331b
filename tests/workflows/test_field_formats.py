"""The commands on files of genes, and on those of SPSS and Stata."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

TRUTH = ["a", "b"] * 15


@pytest.fixture
def counts(ssac):
    """Genes by samples. The first ten are high in class b, and four samples have labels."""
    rates = np.full((40, 30), 2.0)
    rates[:10, 1::2], rates[10:20, ::2] = 30, 30
    Path("labels.csv").write_text("sample,status\n" + "".join(f"S{k},{TRUTH[k]}\n" for k in range(4)))
    values = np.random.default_rng(0).poisson(rates)
    return pd.DataFrame(values, [f"G{j}" for j in range(40)], [f"S{k}" for k in range(30)])


def test_feature_counts_joins_by_the_samples_in_its_paths(ssac, counts):
    places = pd.DataFrame({"Chr": 1, "Start": 5, "End": 9, "Strand": "+", "Length": 5}, counts.index)
    places.join(counts.add_prefix("bam/").add_suffix(".sorted.bam")).to_csv("c.txt", sep="\t", index_label="Geneid")
    ssac("label c.txt --labels labels.csv --target status -o out.csv")
    out = ssac.cells("out.csv")
    assert list(out)[:3] == ["sample", "status", "predicted"] and out["predicted"].tolist() == TRUTH
    ssac("label c.txt --labels out.csv --target status -o again.csv")
    assert ssac.cells("again.csv").equals(out)
    assert "would be lost" in ssac.refuses("label c.txt --labels labels.csv --target status -o c.txt --force")


def test_a_characteristic_is_the_target_and_the_others_are_not_learnt_from(ssac, counts):
    fields = [[f"status: {name}" if k < 4 else "" for k, name in enumerate(TRUTH)], [f"batch: {n}" for n in TRUTH]]
    head = "".join("\t".join(["!Sample_characteristics_ch1", *cells]) + "\n" for cells in fields)
    table = counts.to_csv(sep="\t", index_label="ID_REF", lineterminator="\n")
    Path("s.txt").write_text(f"{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n")
    assert "Not used (annotation): batch" in ssac("label s.txt --target status -o out.csv")
    assert ssac.cells("out.csv")[["batch", "predicted"]].to_numpy().T.tolist() == [TRUTH, TRUTH]
    assert "Nominal (1): batch" in ssac("label s.txt --target status --nominal batch -o out.csv --force")


def test_every_command_takes_a_10x_folder(ssac, counts):
    Path("run").mkdir()
    io.mmwrite("run/matrix.mtx", sparse.coo_array(counts.to_numpy()))
    Path("run/genes.tsv").write_text("".join(f"E{name}\t{name}\n" for name in counts.index))
    Path("run/barcodes.tsv").write_text("\n".join(counts.columns))
    ssac("label run --labels labels.csv --target status -o out.csv --save-model m")
    ssac("predict m run -o new.csv")
    assert ssac.cells("out.csv")["predicted"].tolist() == ssac.cells("new.csv")["predicted"].tolist() == TRUTH
    ssac("group run -k 2 -o groups.csv")
    groups = ssac.cells("groups.csv")
    assert "G0" not in groups and len(set(zip(groups["ssac_group"], TRUTH, strict=True))) == 2
    ssac("cluster run -o modules.csv")
    assert set(ssac.cells("modules.csv")["attribute"]) == set(counts.index)
    assert "would be lost" in ssac.refuses("predict m run -o run/barcodes.tsv --force")


def test_cluster_takes_genes_by_samples_as_pandas_writes_them(ssac, counts):
    counts.loc["__no_feature"], counts.loc["__ambiguous"] = counts.sum() * 9, counts.sum() * 2
    counts.insert(0, "symbol", "sym" + counts.index)
    counts.rename_axis("gene_id").reset_index().to_csv("genes.csv")
    assert "--no-transpose" in ssac("cluster genes.csv -o modules.csv")
    modules = ssac.cells("modules.csv")
    assert dict(zip(modules["attribute"], modules["symbol"], strict=True)) == {f"G{j}": f"symG{j}" for j in range(40)}


@pytest.fixture
def survey(ssac):
    pyreadstat = pytest.importorskip("pyreadstat")
    rng, group = np.random.default_rng(0), np.arange(60) % 2 + 1.0
    frame = pd.DataFrame({"x": 9 * group + rng.normal(size=60), "z": rng.normal(size=60) - 9 * group, "q": group})
    frame["y"] = np.where(np.arange(60) < 8, group, 9)
    frame.loc[[10, 11, 12], "q"], frame.loc[13, "x"] = [9, 9, 8], -99
    labels = {"q": {1: "no", 2: "yes", 8: "Not asked", 9: "Refused"}, "y": {1: "well", 2: "very ill", 9: "Unknown"}}
    missing = {"q": [8, 9], "y": [9], "x": [{"lo": -100, "hi": -1}]}
    pyreadstat.write_sav(frame, "s.sav", variable_value_labels=labels, missing_ranges=missing)
    return lambda name: pyreadstat.read_sav(name, user_missing=True)[0]


def test_the_classes_are_the_labels_and_a_second_run_knows_its_results(ssac, survey):
    ssac("label s.sav --target y --ignore q -o out.sav")
    out = survey("out.sav")
    assert out["predicted"].tolist() == ["well", "very ill"] * 30 and "p_very_ill" in out
    assert out.iloc[:, :4].equals(survey("s.sav"))
    ssac("label out.sav --target y --ignore q -o out.sav --force")
    assert survey("out.sav").equals(out)


def test_impute_fills_declared_codes_but_not_a_question_that_was_not_asked(ssac, survey):
    ssac("impute s.sav --ignore y -o out.sav")
    out = survey("out.sav")
    assert out["q"][10:13].tolist() == [1, 2, 8] and 15 < out["x"][13] < 21
    ssac("impute s.sav --keep-codes -o kept.sav")
    assert survey("kept.sav").equals(survey("s.sav"))
