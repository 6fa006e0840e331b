import csv
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_digits

from ssac.cli.main import main
from ssac.core.errors import SsacError
from ssac.core.files import bundled
from ssac.datasets import layouts
from ssac.datasets.catalogue import entries, expand, family, printed_name
from ssac.datasets.download import is_intact
from ssac.datasets.source import Source
from ssac.datasets.store import DataUnavailable, Store, file_checksum, load_file
from ssac.encoding.first_table import read_inputs
from ssac.workflows.job import JobOptions
from ssac.workflows.label import label

SHAPES = {
    "fbis": (2463, 2000),
    "CMSC2": (180, 18),
    "BCWD": (569, 30),
    "FOTP": (3059, 51),
    "QSAR": (1055, 41),
    "Heart": (303, 13),
    "Cancer": (699, 9),
    "Liver": (583, 10),
    "soybean": (683, 35),
    "alon": (62, 2000),
    "gravier": (168, 2905),
    "COIL-20": (1440, 1024),
    "USPS": (9298, 256),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SSAC_DATA", raising=False)
    return tmp_path / "cache"


def printed_rows(table):
    with (bundled("data") / "published" / f"table-{table}.csv").open(encoding="utf-8") as file:
        return [row[0] for row in csv.reader(file)][1:-1]


@pytest.mark.parametrize(
    ("group", "table"), [("thesis-text", "4.2"), ("thesis-reduced", "5.14"), ("thesis-uci", "5.3")]
)
def test_groups_have_the_rows_of_the_thesis(group, table):
    assert expand([group]) == printed_rows(table)


def test_gemler_names_map_to_the_appendix():
    names = expand(["gemler"])
    assert sorted(entries()[name].files[0].openml for name in names) == list(range(1122, 1167))
    assert set(printed_rows("A.1")) - set(map(printed_name, names)) == {"OVA_Ovarian"}


def test_few_label_suite():
    families = pd.Series(map(family, expand(["few-labels"]))).value_counts().to_dict()
    assert families == {"text-pairs": 7, "extra-pairs": 5, "reviews": 4, "microarray": 6, "uci": 5}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ohscall", "Did you mean 'ohscal'"),
        ("ohscal(Pr,An)", "one class of Pregnancy, Prognosis"),
        ("digits(3,3)", "two or more different"),
        ("digits(3,12)", "'12' must name one class"),
    ],
)
def test_wrong_names(name, message):
    with pytest.raises(SsacError, match=message):
        expand([name])


def test_a_pair_holds_the_rows_of_its_classes(cache):
    pair, digits = Store(offline=True).load("digits(8,3)"), load_digits()
    assert pair.classes == ["8", "3"]
    columns = [digits.feature_names.index(name) for name in pair.feature_names]
    for code, digit in enumerate([8, 3]):
        expected = digits.data[digits.target == digit][:, columns]
        assert sorted(pair.X[pair.y == code].tolist()) == sorted(expected.tolist())


def test_a_file_is_parsed_once_and_again_if_its_copy_is_damaged(cache, monkeypatch):
    parse, parsed = layouts.parse, []
    monkeypatch.setattr(layouts, "parse", lambda *args: parsed.append(1) or parse(*args))
    first = Store(offline=True).load("wine(0,1)")
    assert Store(offline=True).load("wine(1,2)").checksum != first.checksum
    assert len(parsed) == 1
    copy = cache / "parsed" / "wine.npz"
    copy.write_bytes(copy.read_bytes()[:500])
    assert np.array_equal(Store(offline=True).load("wine(0,1)").X, first.X)
    assert len(parsed) == 2


def test_a_checksum_imports_nothing_heavy(cache):
    code = (
        "import sys; from ssac.datasets.store import Store; Store(offline=True).checksum('digits(3,8)');"
        "print({'numpy', 'pandas', 'sklearn', 'pyarrow', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_absent_file_names_the_remedy(cache):
    with pytest.raises(DataUnavailable, match=r"ssac data fetch new3s.*openml\.org/d/390"):
        Store(offline=True).load("new3s(111,142)")
    with pytest.raises(SsacError, match="does not exist"):
        Store(cache / "typo", offline=True)


@pytest.mark.parametrize("name", SHAPES)
def test_real_shapes_and_copies(name, real_data):
    first, again = (Store(real_data, offline=True).load(name) for _ in range(2))
    assert first.X.shape == SHAPES[name]
    assert (again.classes, again.feature_names, type(again.X)) == (first.classes, first.feature_names, type(first.X))
    frames = [pd.DataFrame(d.X[:50].toarray() if name == "fbis" else d.X) for d in (first, again)]
    pd.testing.assert_frame_equal(*frames)


def test_real_files_have_the_listed_checksums(real_data):
    files = {file for entry in entries().values() for file in entry.files if file.sha256}
    assert [file.path for file in files if not is_intact(file, real_data / file.path)] == []


def test_real_details(real_data):
    store = Store(real_data, offline=True)
    assert np.bincount(store.load("fbis(111,142)").y).tolist() == [387, 506]
    assert np.isnan(store.load("Diabetes").X).sum() == 5 + 35 + 227 + 374 + 11
    review = store.load("ADHD")
    assert review.n_words == review.X.shape[1]
    assert {"methylphenidate", "attention deficit", "of the"} <= set(review.feature_names)
    assert "the" not in review.feature_names


def test_an_edited_or_cut_file_is_not_served_from_the_copy(real_data, cache, tmp_path):
    path = tmp_path / "uci" / "sonar.all-data"
    path.parent.mkdir()
    shutil.copyfile(real_data / "uci" / path.name, path)
    before = Store(tmp_path, offline=True).load("CB")
    path.write_text(path.read_text().replace("0.0200", "9.0000", 1))
    after = Store(tmp_path, offline=True).load("CB")
    assert (after.X.max(), after.checksum != before.checksum) == (9, True)
    path.write_text("\n".join(path.read_text().splitlines()[:-1]))
    with pytest.raises(DataUnavailable, match="208 rows, but this copy has 207"):
        Store(tmp_path, offline=True).load("CB")


def test_own_file_does_not_depend_on_its_column_order(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((20, 6)), columns=list("abcdef"))
    frame = frame.assign(colour=["red", "blue"] * 10, sample_id=range(20), y=[-1] * 10 + [1] * 10)
    frame.to_csv(tmp_path / "one.csv", index=False)
    frame.iloc[:, ::-1].to_parquet(tmp_path / "two.parquet")
    one, two = load_file(tmp_path / "one.csv"), load_file(tmp_path / "two.parquet", "y")
    pd.testing.assert_frame_equal(one.X, two.X)
    assert sorted(one.feature_names) == sorted([*"abcdef", "colour"])
    assert (one.name, one.classes, one.checksum) == ("one", ["-1", "1"], file_checksum(tmp_path / "one.csv"))
    assert one.y.tolist() != sorted(one.y)


def test_own_file_is_encoded_as_the_commands_encode_it(saved):
    rows = [
        f"{1001 + i},{-99 if i == 3 else 20 + i % 7},a trial of drug number {i},{'ab'[i % 2]},{i % 2}"
        for i in range(30)
    ]
    path = saved("\n".join(["customer,age,title,arm,y", *rows]))
    dataset, source = load_file(path), Source(path, ignore=("y",))
    inputs = read_inputs(source.read(), source)
    names = inputs.schema.attributes
    assert sorted(dataset.feature_names[: dataset.n_words]) == sorted(inputs.schema.terms)
    assert sorted(dataset.feature_names[dataset.n_words :]) == ["age", "arm = a", "arm = b"]
    ours = inputs.X.toarray()[order := np.random.RandomState(0).permutation(30)]
    np.testing.assert_array_equal(dataset.X.toarray(), ours[:, [names.index(n) for n in dataset.feature_names]])
    pd.testing.assert_frame_equal(
        dataset.frame,
        label(Source(path), JobOptions("y")).inputs.X.iloc[order].reset_index(drop=True),
        check_categorical=False,
    )
    assert any("the last column, y, holds the classes" in note for note in dataset.notes)
    assert "customer" in load_file(path, "y", numeric=["customer"]).feature_names


def test_own_file_needs_every_label(saved):
    with pytest.raises(SsacError, match="row 3, column 'y' has no class"):
        load_file(saved("x,y\n1,a\n2,\n3,b\n"))


def test_list_command(cache):
    output = CliRunner().invoke(main, ["data", "list", "digits(3,8)", "fbis"]).output.splitlines()
    assert output[1].split()[:4] == ["digits(3,8)", "357", "2", "bundled"]
    assert output[2].split()[:5] == ["fbis", "2,463", "17", "not", "fetched"]
