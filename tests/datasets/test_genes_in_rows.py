"""Plain tables with a row for each gene, and what files say of their genes."""

import numpy as np
import pandas as pd
import pytest

from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.annotations import with_annotations
from ssac.encoding.first_table import read_inputs
from ssac.encoding.target import read_labels

GENES, SAMPLES = [f"G{k}" for k in range(12)], ["S1", "S2", "S3", "S4", "S5"]
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(np.arange(1, 13)[:, None] * 30, (12, 5)), columns=SAMPLES)
FRAME = pd.DataFrame({"gene_id": GENES, "symbol": [f"sym{k}" for k in range(12)], "length": 700}).join(COUNTS)


def described(table, *genes):
    result = with_annotations(Table.of({"attribute": list(genes)}), table)
    return {name: result.text(j).tolist() for j, name in enumerate(result.names) if j}


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(index=False),
        FRAME.to_csv(),
        FRAME[[*SAMPLES, "symbol", "length", "gene_id"]].to_csv(index=False),
        FRAME[[*SAMPLES, "symbol", "length", "gene_id"]].to_csv(),
        FRAME.set_axis(range(1, 13)).to_csv(index_label=False),
        FRAME.set_axis(range(1, 13)).to_csv(index_label="No"),
        FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    ],
)
@pytest.mark.parametrize("options", [{"transpose": True}, {"transpose": True, "id": "gene_id"}, {}])
def test_row_numbers_are_neither_names_nor_a_sample(text, options, saved):
    table = Source(saved(text), **options).read(genes_as_columns=True)
    assert (table.names[1:], table.text(0).tolist()) == (GENES, SAMPLES)
    assert described(table, "G3", "G1") == {"symbol": ["sym3", "sym1"], "length": ["700", "700"]}


def test_id_chooses_the_names_and_numbers_that_may_be_ids_are_kept(saved):
    path = saved(FRAME.set_axis(range(7157, 7277, 10)).to_csv())
    assert described(Source(path, transpose=True).read(), "G1")["row"] == ["7167"]
    assert Source(path, transpose=True, id="row").read().names[1] == "7157"
    table = Source(path, transpose=True, id="symbol", use=("S2,S3",)).read()
    assert table.text(0).tolist() == ["S2", "S3"] and described(table, "sym2")["gene_id"] == ["G2"]


def test_numbered_rows_of_genotypes_keep_their_first_sample(saved):
    table = Source(saved(",a,b\n" + "".join(f"{k},AA,A{'AB'[k % 2]}\n" for k in range(9))), transpose=True).read()
    assert table.text(0).tolist() == ["a", "b"]


@pytest.mark.parametrize(("named_by", "first"), [(None, "G0"), ("symbol", "sym0")])
def test_a_file_of_labels_transposes_under_the_same_names(named_by, first, saved):
    given = saved("sample,status\nS1,ill\nS4,well\n", "labels.csv")
    labels = read_labels(Source(saved(FRAME.to_csv()), id=named_by), "status", given)
    assert labels.table.names[1] == first and labels.codes.tolist() == [0, -1, -1, 1, -1]


def test_properties_of_genes_are_not_transposed_but_get_a_hint(saved):
    source = Source(saved(FRAME.assign(S1=FRAME.S1 / 1e4, S2=FRAME.S2 * 1e3).to_csv(index=False)))
    inputs = read_inputs(source.read(genes_as_columns=True), source)
    assert len(inputs.X) == 12 and "--transpose" in [guess.overrule for guess in inputs.roles.guesses]
    assert Source(saved(FRAME.to_csv()), transpose=False).read(genes_as_columns=True).n_rows == 12
    people = FRAME.rename(columns={"gene_id": "patient"})
    assert Source(saved(people.to_csv())).read(genes_as_columns=True).n_rows == 12


@pytest.mark.parametrize(
    ("totals", "are_genes"),
    [
        (["__no_feature", "__ambiguous"], False),
        (["no_feature", "ambiguous"], False),
        (["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"], False),
        (["ambiguous", "N_1"], True),
    ],
)
def test_reads_in_no_gene_are_not_learnt_from(totals, are_genes, saved):
    names = [*totals, *GENES[len(totals) :]]
    source = Source(saved(COUNTS.set_axis(names).to_csv()), transpose=True)
    assert read_inputs(source.read(), source).schema.numeric == names[0 if are_genes else len(totals) :]
    source.numeric = tuple(totals)
    assert read_inputs(source.read(), source).schema.numeric == names


@pytest.mark.parametrize("seed", range(4))
def test_the_columns_of_feature_counts_may_stand_in_any_order(seed, saved):
    frame = FRAME.rename(columns={"gene_id": "Geneid"}).assign(Chr=1, Start=5, End=9, Strand="+")
    frame = frame.sample(frac=1, axis=1, random_state=seed)
    table = Source(saved(frame.to_csv(sep="\t", index=seed % 2), "counts.txt")).read()
    assert table.names[1:] == GENES and np.array_equal(table.numbers(range(1, 13)), COUNTS[table.text(0)].T)
    assert described(table, "G2").keys() == {"symbol", "length", "Chr", "Start", "End", "Strand"}


def test_each_of_two_genes_of_one_name_keeps_its_annotations(saved):
    table = Source(saved("#1.2\n2\t1\nName\tattribute\ts1\nTP53\ta\t1\nTP53\tb\t5\n", "g.gct")).read()
    assert described(table, "TP53 (2)", "TP53", "sample") == {"attribute (input)": ["b", "a", ""]}
