import gzip
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, read_table, write_table
from ssac.datasets.tables.column import Column
from ssac.datasets.tables.genes.matrix import gene_table
from ssac.datasets.tables.guesses.gaps import hide_codes
from ssac.datasets.tables.guesses.ids import Ids
from ssac.datasets.tables.table import Dialect

pytestmark = pytest.mark.usefixtures("trial_only_for_refusals")

GCT = "#1.2\n3\t2\nName\tDescription\ts1\ts2\nTP53\tna\t1\t2\nTotal\tna\t99\t\nTP53\tp53\t5\t6.5\n"
GCT_3 = (
    "#1.3\n3\t2\t2\t2\nid\tsymbol\tlength\ts1\ts2\ndose\tna\tna\t10\t-666\ntissue\tna\tna\tlung\tskin\n"
    "TP53\ta\t700\t1\t2\nTotal\tb\t800\t99\tNaN\nTP53\tc\t900\t5\t6.5\n"
)
COUNTS = (
    '# Program:featureCounts v2.0.1; Command:"featureCounts" "--extraAttributes" "gene_name" "-o" "c.txt"\n'
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\tgene_name\ts1\ts2\n"
    "TP53\t1;1\t5;9\t7;12\t+;+\t7\tx\t1\t2\nTotal\t2\t5\t9\t-\t5\ty\t99\tNA\nTP53\tX\t5\t9\t-\t5\tz\t5\t6.5\n"
)
EDITED_COUNTS = (
    "My counts\n\nGENEID,CHR,START,END,STRAND,LENGTH,s1,s2,Remarks\n"
    "TP53,1,5,7,+,7,1,2,ok\n,,,,,,,,\nTotal,2,5,9,-,5,99,,\nTP53,X,5,9,-,5,5,6.5,\nSum,,,,,17,105,8.5,\n"
)
SERIES = (
    '!Series_title\t"A 5" study"\n\n!Sample_title\t"a, 5" wide"\t"b"\n!Sample_geo_accession\t"s1"\t"s2"\n'
    '!Sample_characteristics_ch1\t"tissue: lung"\t"age: 7"\n!Sample_characteristics_ch1\t""\t"tissue: skin: arm"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"s1"\t"s2"\n"TP53"\t1\t2\n"Total"\t99\tnull\n"TP53"\t5\t6.5\n'
    "!series_matrix_table_end\n"
)
GENES = {"TP53": ("numeric", [1, 2]), "Total": ("numeric", [99, None]), "TP53 (2)": ("numeric", [5, 6.5])}
MTX = "%%MatrixMarket matrix coordinate integer general\n%note\n3 2 3\n1 1 4\n3 1 1\n2 2 7\n"
CELLS = {
    "barcode": ("identifier", ["AA-1", "AC-1"]),
    "CD4": ("numeric", [4, 0]),
    "CD4 (2)": ("numeric", [0, 7]),
    "tag": ("numeric", [1, 0]),
}


@pytest.mark.parametrize("text", [GCT, GCT_3, COUNTS, EDITED_COUNTS, SERIES, SERIES.replace("\n", "  \n")])
@pytest.mark.parametrize("name", ["genes.txt", "genes.gct.gz"])
def test_samples_are_rows_and_genes_are_columns(text, name, saved, meaning):
    content = text.replace("\n", "\r\n").encode()
    found = meaning(saved(gzip.compress(content) if name.endswith(".gz") else content, name))
    assert found["sample"] == ("identifier", ["s1", "s2"])
    assert dict(list(found.items())[-3:]) == GENES


def test_what_describes_a_sample_is_a_column(saved, cells_of, meaning):
    series = cells_of(saved(SERIES))
    assert list(series)[:4] == ["sample", "title", "tissue", "age"]
    assert (series["title"], series["tissue"], series["age"]) == (['a, 5" wide', "b"], ["lung", "skin: arm"], ["", "7"])
    assert meaning(saved(GCT_3))["dose"] == ("numeric", [10, None])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GCT.rpartition("TP53")[0], "promises 3 genes and 2 samples, but there are 2 and 2"),
        (GCT.replace("6.5", "high"), "row 6, column 's2' holds 'high'"),
        (SERIES.rpartition("!")[0], "cut short"),
        (SERIES.partition('"TP53"')[0] + "!series_matrix_table_end\n", "supplementary files"),
        (SERIES.replace('\t"b"', ""), "line 3 does not have a cell for each of 2"),
    ],
)
def test_a_faulty_text_file_is_refused(text, cause, saved, refusal):
    assert cause in refusal(saved(text, "genes.txt"))


def test_transpose_changes_nothing_and_no_transpose_leaves_genes_as_rows(saved):
    path = saved(GCT, "genes.gct")
    assert Source(path, transpose=True).read().names == ["sample", *GENES]
    assert Source(path, transpose=False).read().names == ["Name", "Description", "s1", "s2"]


def test_annotations_of_a_plain_table_are_no_samples(saved):
    header = "gene\tGene symbol\tEntrez ID\tchr\tstart_position\tEnd\tLength\tE1\tE2\n"
    rows = "".join(f"g{k}\tS{k}\t{7 * k}\t1\t{k}00\t{k}90\t90\t{k % 5}\t{k % 7}\n" for k in range(1, 20))
    assert Source(saved(header + rows, "t.tsv"), transpose=True).read().text(0).tolist() == ["E1", "E2"]


def test_a_file_of_reads_goes_by_its_sample():
    paths = ["/d/S1_sorted.bam", "out/S10Aligned.sortedByCoord.out.bam", "T3/hits.bam", "C:\\x\\S1_2.bam", "U/hits.bam"]
    ids = Ids(0, "sample", paths)
    assert [ids.rows(name) for name in ("S1", "S10", "T3", "S1_2", "hits", "S")] == [[0], [1], [2], [3], [], []]


@pytest.fixture
def ten_x(tmp_path):
    def write(prefix="", ending="", names="features", matrix=MTX):
        (folder := tmp_path / "run").mkdir(exist_ok=True)
        features = "E1\tCD4\tGene Expression\nE2\tCD4\tGene Expression\nE3\ttag\tAntibody Capture\n"
        for name, text in {"matrix.mtx": matrix, f"{names}.tsv": features, "barcodes.tsv": "AA-1\nAC-1\n"}.items():
            (folder / f"{prefix}{name}{ending}").write_bytes(gzip.compress(text.encode()) if ending else text.encode())
        return folder

    return write


@pytest.mark.parametrize("names", [("", ""), ("", ".gz", "genes"), ("GSM1_liver_", ".gz")])
def test_a_10x_folder_stays_sparse(names, ten_x, meaning):
    table = read_table(folder := ten_x(*names))
    assert meaning(folder) == CELLS
    assert table.numbers([1, 2, 3]).nnz == 3 and table.annotations[0].cells.to_pylist() == ["E1", "E2", "E3"]
    assert [column.unused for column in table.columns[1:]] == ["", "", "Antibody Capture"]


def test_several_10x_samples_are_named_one_by_one_and_stack_sparse(ten_x, refusal):
    ten_x("a_")
    folder = ten_x("b_")
    assert "several matrices" in refusal(folder)
    table = Source(folder / "a_matrix.mtx", more=(folder / "b_matrix.mtx",)).read()
    assert table.numbers([1, 2]).toarray().tolist() == [[4, 0], [0, 7]] * 2
    assert table.text(table.find("source_file")).tolist() == ["a_matrix.mtx"] * 2 + ["b_matrix.mtx"] * 2


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (MTX.replace("3 2 3", "5 2 3"), "name 3 genes and 2 barcodes"),
        (MTX.replace("3 2 3", "3 2 900000000"), "limit"),
        (MTX.replace("3 2 3", "3 2 9000000"), "cut short"),
        (MTX.replace("2 2 7", "2 9 7"), "damaged"),
        (MTX[:-6], "damaged"),
        ("", "damaged"),
    ],
)
def test_a_faulty_10x_matrix_is_refused(matrix, cause, ten_x, refusal):
    assert cause in refusal(ten_x(matrix=matrix))


@pytest.fixture
def h5py():
    pytest.importorskip("anndata")
    return pytest.importorskip("h5py")


@pytest.mark.parametrize("names", ["matrix/features/name", "GRCh38/gene_names"])
def test_cell_rangers_hdf5(names, h5py, tmp_path, meaning):
    arrays = {
        "data": [4, 1, 7],
        "indices": [0, 2, 1],
        "indptr": [0, 2, 3],
        "shape": [3, 2],
        "barcodes": [b"AA-1", b"AC-1"],
    }
    with h5py.File(path := tmp_path / "filtered.h5", "w") as file:
        for name, values in arrays.items():
            file[f"{names.split('/')[0]}/{name}"] = np.array(values)
        file[names] = np.array([b"CD4", b"CD4", b"tag"])
        if "features" in names:
            file["matrix/features/feature_type"] = np.array([b"Gene Expression"] * 3)
    assert meaning(path) == CELLS


@pytest.fixture
def h5ad(h5py, tmp_path):
    import anndata

    from ssac.datasets.tables.genes.hdf5 import for_anndata

    def write(X=None):
        with for_anndata():
            X = sparse.csr_matrix(np.array([[1, 0], [0, 2], [3, 0]], "f4")) if X is None else X
            obs = pd.DataFrame(index=[f"c{k}" for k in range(X.shape[0])])
            obs["type"] = pd.Categorical.from_codes(np.resize([1, -1, 0], len(obs)), ["T", "B/x", "unused"])
            obs["G0"] = np.resize([0.5, np.nan, 2], len(obs))
            data = anndata.AnnData(X, obs, pd.DataFrame({"chr": "X"}, [f"G{j}" for j in range(X.shape[1])]))
            data.layers["twice"], data.uns["note"], data.obsm["map"] = 2 * X, "mine", np.ones((len(obs), 2))
            data.write_h5ad(tmp_path / "cells.h5ad")
        return tmp_path / "cells.h5ad"

    write.read = anndata.read_h5ad
    return write


def test_h5ad_gives_obs_and_the_matrix_that_is_asked_for(h5ad, meaning, refusal):
    assert meaning(path := h5ad()) == {
        "cell": ("identifier", ["c0", "c1", "c2"]),
        "type": ("nominal", ["B/x", None, "T"]),
        "G0 (annotation)": ("numeric", [0.5, None, 2]),
        "G0": ("numeric", [1, 0, 3]),
        "G1": ("numeric", [0, 2, 0]),
    }
    assert [guess.taken for guess in read_table(path).guesses] == ["the values are those of X, and not of twice"]
    assert [(field.header, field.cells.to_pylist()) for field in read_table(path).annotations] == [("chr", ["X", "X"])]
    assert meaning(path, layer="twice")["G1"] == ("numeric", [0, 4, 0])
    assert "no layer 'raw'" in refusal(path, layer="raw")


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, sparse.csr_array, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("kind", ["i2", "i8", "f4"])
def test_genes_are_the_same_by_column_and_as_a_matrix(form, kind):
    values = np.random.default_rng(0).poisson(0.7, (6, 4)).astype(kind)
    table = gene_table(Column.of("cell", list("abcdef")), [], list("ABCD"), form(values), Dialect())
    for _ in ("before", "after a column was cut"):
        for js in ([1, 2, 3, 4], [4, 2]):
            np.testing.assert_array_equal(dense(matrix := table.numbers(js)), values[:, np.array(js) - 1])
            (matrix.data if sparse.issparse(matrix) else matrix).fill(9)  # It is the caller's own.
        assert table.text(2).tolist() == list(map(str, values[:, 1].astype(int)))
    assert dense(table.filled({2: ([0], [8])}).numbers([1, 2]))[0].tolist() == [values[0, 0], 8]


def test_h5ad_keeps_everything_and_gains_the_results(h5ad):
    before = h5ad.read(path := h5ad())
    write_table(Source(path).read().filled({1: ([1], ["NK"])}).with_columns({"p_B/x": [1, 0.5, 0]}), path)
    after = h5ad.read(path)
    assert list(after.obs) == ["type", "G0", "p_B\u2215x"] and after.obs["G0"].equals(before.obs["G0"])
    assert list(after.obs["type"].cat.categories) == ["T", "B/x", "unused", "NK"]
    assert list(after.obs["type"]) == ["B/x", "NK", "T"]
    assert after.X.dtype == "f4" and (after.X != before.X).nnz == 0 and after.layers["twice"].sum() == 12
    assert after.uns["note"] == "mine" and "map" in after.obsm
    assert "p_B/x" in read_table(path).names


def test_a_filled_gene_goes_to_its_layer(h5ad):
    path = h5ad(np.array([[1, np.nan], [3, 4]]))
    write_table(read_table(path, layer="twice").filled({4: ([0], [7.0])}), path)
    assert h5ad.read(path).layers["twice"].tolist() == [[2, 7], [6, 8]] and np.isnan(h5ad.read(path).X[0, 1])


def test_other_files_of_genes_become_h5ad(h5ad, saved, tmp_path):
    write_table(Source(saved(SERIES)).read(), tmp_path / "out.h5ad")
    data = h5ad.read(tmp_path / "out.h5ad")
    assert data.obs["tissue"].to_dict() == {"s1": "lung", "s2": "skin: arm"} and data.X[0].tolist() == [1, 99, 5]
    with pytest.raises(SsacError, match="only from a file of cells"):
        write_table(read_table(saved("a,b\n1,2\n")), tmp_path / "out.h5ad")


def test_memory_follows_the_non_zeros(h5ad):
    path = h5ad(sparse.eye(20_000, 2000, format="csr", dtype="f4"))
    tracemalloc.start()
    matrix = Source(path).read().numbers(range(3, 2003))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert matrix.nnz == 2000 and peak < 20_000 * 2000 / 2  # Half a byte a cell.


def _point_outside(file, h5py):
    file["X/indices"][0] = 99


def _link(file, h5py):
    file["uns/other"] = h5py.ExternalLink("other.h5", "/")


def _promise(file, h5py):
    file.create_dataset("uns/large", (10**6, 10**5), "f4", chunks=True)


def _infinite(file, h5py):
    file["X/data"][1] = -np.inf


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(_point_outside, "damaged"), (_link, "another file"), (_promise, "limit"), (_infinite, "'G1' has an infinite")],
)
def test_a_faulty_h5ad_is_refused(spoil, cause, h5ad, h5py, refusal):
    with h5py.File(path := h5ad(), "r+") as file:
        spoil(file, h5py)
    assert cause in refusal(path)
    path.write_bytes(path.read_bytes()[:2000])
    assert "damaged" in refusal(path)


def test_an_h5ad_of_the_old_layout(real_data, h5ad, tmp_path):
    table = read_table(real_data / "tables" / "pbmc68k_reduced.h5ad", layer="raw")
    assert table.text(table.find("bulk_labels"))[:2].tolist() == ["CD14+ Monocyte", "Dendritic"]
    assert table.numbers(range(9, 774)).nnz == 174_400
    write_table(table.with_columns({"group": ["a"] * 700}), tmp_path / "out.h5ad")
    data = h5ad.read(tmp_path / "out.h5ad")
    assert data.raw.X.nnz == 174_400 and data.obsm["X_pca"].shape == (700, 50) and set(data.obs["group"]) == {"a"}


@pytest.mark.parametrize(("name", "extra"), [("a.h5ad", "anndata"), ("a.sav", "pyreadstat"), ("a.dta", "pyreadstat")])
def test_a_missing_extra_is_named(name, extra, saved, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, extra, None)
    path = saved(b"\x01", name)
    assert f"pip install {extra}" in refusal(path)
    with pytest.raises(SsacError, match=f"pip install {extra}"):
        write_table(read_table(saved("a,b\n1,2\n")), path)


def test_a_csv_job_imports_no_extra(saved):
    script = (
        "import sys, ssac.workflows.outputs as o, ssac.encoding.target; o.read_table(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script, saved("a,b\n1,2\n")], capture_output=True, text=True, check=True
    )
    assert not {"anndata", "h5py", "pyreadstat", "scipy.io"} & set(loaded.stdout.split())


def test_a_low_that_is_ordinary_among_signed_genes_is_no_code():
    def hidden(lows):
        table = Table.of({f"g{low}": [low, 20, 500, 1300] for low in lows})
        numbers = table.numbers(range(len(lows)))
        hide_codes(table, range(len(lows)), numbers, ())
        return np.isnan(numbers).sum()

    assert (hidden([-99, -103, 4]), hidden(range(-110, -90))) == (1, 0)
