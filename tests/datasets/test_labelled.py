import datetime as dt
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, read_table, write_table
from ssac.datasets.tables.labelled.stata_parts import StataParts

pyreadstat = pytest.importorskip("pyreadstat")
pytestmark = pytest.mark.usefixtures("trial_only_for_refusals")

# Written by R's haven: see make_surveys.R there.
FILES = Path(__file__).parent / "files"
SURVEYS = [FILES / f"survey.{extension}" for extension in ("sav", "zsav", "dta")]


def contents(path):
    cells, meta = (pyreadstat.read_dta if path.suffix == ".dta" else pyreadstat.read_sav)(str(path), user_missing=True)
    skipped = {"creation_time", "modification_time", "variable_alignment"}
    return cells, {name: value for name, value in vars(meta).items() if name not in skipped}


@pytest.mark.parametrize("path", SURVEYS)
def test_kinds_and_gaps_follow_the_metadata(path, meaning):
    found = meaning(path)
    assert found["often"] == ("nominal", ["Never", "Très souvent", None, None, None, "Never"])
    assert found["income"] == ("numeric", [1200.5, None, 900, None, 4000, None])
    assert found["rating"] == ("numeric", [0, 3, 10, 5, 7, 2])
    assert found["day"] == ("date", ["2020-01-31", "", "1959-12-31", *["2020-01-31"] * 3])
    assert found["id"] == ("identifier", [str(10**11 + k) for k in range(1, 7)])
    assert read_table(path).kept_gaps(1).tolist() == [2]


@pytest.mark.parametrize("path", SURVEYS)
def test_only_the_filled_cells_change_and_a_fill_is_a_code(path, tmp_path):
    table = read_table(path).filled({1: ([3, 4], ["Très souvent", "Never"]), 2: ([1], [77.25])})
    write_table(table, out := tmp_path / path.name)
    (before, meta), (after, new_meta) = contents(path), contents(out)
    before.loc[[3, 4], "often"], before.loc[1, "income"] = [2, 1], 77.25
    pd.testing.assert_frame_equal(after, before, check_dtype=False)
    del meta["missing_user_values"], new_meta["missing_user_values"]  # Those that occur.
    assert new_meta == meta


def test_haven_reads_back_what_it_wrote(tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    for path in SURVEYS:
        write_table(read_table(path), tmp_path / path.name)
    script = """
    if (!requireNamespace("haven", quietly = TRUE)) quit()
    read <- function(f) if (endsWith(f, "dta")) haven::read_dta(f) else haven::read_sav(f, user_na = TRUE)
    for (f in dir()) cat(identical(read(f), read(file.path(commandArgs(TRUE), f)), single.NA = FALSE), "")
    """
    said = subprocess.run(["Rscript", "-e", script, FILES], cwd=tmp_path, capture_output=True, text=True, check=True)
    if not said.stdout:
        pytest.skip("needs R's haven")
    assert said.stdout.split() == ["TRUE"] * 3


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_stata_keeps_its_types_and_the_names_of_its_labels(version, tmp_path, meaning):
    frame = pd.DataFrame({"b": np.int8([1, -127]), "i": np.int16([300, 2]), "f": np.float32([0.1, np.nan])})
    frame = frame.assign(
        sex=pd.Categorical(["m", None], ["m", "f"]), month=pd.to_datetime(["2020-03-01", "1958-11-01"])
    )
    frame.to_stata(path := tmp_path / "a.dta", version=version, write_index=False, convert_dates={"month": "tm"})
    assert meaning(path)["month"] == ("date", ["2020-03-01", "1958-11-01"])
    write_table(read_table(path).filled({3: ([1], ["x"])}), path)
    with pd.read_stata(path, iterator=True) as reader:
        after, labels = reader.read(), reader.value_labels()
    pd.testing.assert_frame_equal(after[["b", "i", "f"]], frame[["b", "i", "f"]])
    assert after["sex"].tolist() == ["m", "x"] and after["month"].tolist() == frame["month"].tolist()
    assert list(labels.values()) == [{0: "m", 1: "f", 2: "x"}] and (version == 114 or list(labels) == ["sex"])


def test_statas_numbers_are_those_that_readstat_gives(tmp_path):
    ends = {"Int8": [-127, 100], "Int16": [-32767, 32740], "Int32": [-(2**31) + 1, 2**31 - 28]}
    ends |= {"float32": [-1e38, 0.1], "float64": [-1e307, 8e307]}
    frame = pd.DataFrame({kind: pd.array([*values, None], kind) for kind, values in ends.items()})
    frame.insert(2, "words", ["a", "b" * 3000, ""])
    frame.to_stata(path := tmp_path / "a.dta", version=118, write_index=False)
    table, (expected, _) = read_table(path), contents(path)
    np.testing.assert_array_equal(table.numbers([0, 1, 3, 4, 5]), expected[list(ends)].to_numpy(float))
    assert table.text(2).tolist() == frame["words"].tolist()


def test_a_float_keeps_its_type_beside_blanks_and_letters(tmp_path, saved):
    pd.DataFrame({"f": np.float32([0.1, 7, np.nan, np.nan])}).to_stata(
        tmp_path / "a.dta", version=118, write_index=False
    )
    path = saved((tmp_path / "a.dta").read_bytes().replace(np.float32(7).tobytes(), b"\0\x08\0\x7f"), "b.dta")
    write_table(read_table(path).filled({0: ([3], [0.3])}), path)
    assert read_table(path).spelt(0).to_pylist() == ["0.1", ".a", "", "0.3"]
    assert contents(path)[1]["readstat_variable_types"] == {"f": "float"}


def test_stata_keeps_its_notes_and_an_order_that_still_holds(saved):
    parts = StataParts.of(SURVEYS[2].read_bytes())
    for name, text in ((b"note0", b"1"), (b"note1", b"Wave 2")):
        entry = b"_dta".ljust(129, b"\0") + name.ljust(129, b"\0") + text + b"\0"
        parts.parts["characteristics"] += b"<ch>%s%s</ch>" % (len(entry).to_bytes(4, "little"), entry)
    parts.parts["sortlist"] = b"\1" + parts.parts["sortlist"][1:]
    path = saved(parts.joined(), "a.dta")
    notes = contents(path)[1]["notes"]
    write_table(read_table(path).with_columns({"new": range(6)}), path)
    assert "Wave 2" in notes and contents(path)[1]["notes"] == notes and b"<sortlist>\1\0\0" in path.read_bytes()
    write_table(read_table(path).filled({0: ([0], [10**12])}), path)
    assert b"<sortlist>\0\0" in path.read_bytes()


def test_a_fill_that_outgrows_its_type_widens_it(tmp_path):
    pd.DataFrame({"b": pd.array([1, None], "Int8")}).to_stata(
        path := tmp_path / "a.dta", version=118, write_index=False
    )
    write_table(read_table(path).filled({0: ([1], [101])}), path)
    assert pd.read_stata(path)["b"].tolist() == [1, 101]


def test_options_choose_codes_or_labels_and_which_gaps_stay():
    def read(**options):
        return Source(SURVEYS[0], **options).read()

    np.testing.assert_array_equal(read(numeric=("often",)).numbers([1])[:, 0], [1, 2, np.nan, np.nan, np.nan, 1])
    assert read(nominal=("rating",)).codes(3)[1] == ["Low", "2", "3", "5", "7", "High"]
    assert read(keep_codes=True).kept_gaps(1).tolist() == [2, 3] and read(keep_codes=True).kept_gaps(2).tolist() == [
        1,
        3,
    ]
    assert read(gap=("often=8",)).kept_gaps(1).size == read(gap=("often=not applicable",)).kept_gaps(1).size == 0
    assert read(gap=("often=2",)).codes(1)[1] == ["Never"]


def test_two_codes_of_one_label_stay_apart(tmp_path, meaning):
    labels = {"q": {1: "Other", 2: "Other", 3: "Yes"}}
    pyreadstat.write_sav(pd.DataFrame({"q": [1, 2, 3]}), str(path := tmp_path / "a.sav"), variable_value_labels=labels)
    assert meaning(path)["q"] == ("nominal", ["Other (1)", "Other (2)", "Yes"])


@pytest.mark.parametrize(("source", "name"), [(SURVEYS[0], "a.dta"), (SURVEYS[2], "a.sav")])
def test_between_spss_and_stata_missing_codes_stay_missing(source, name, tmp_path, meaning, caplog):
    write_table(read_table(source), tmp_path / name)
    assert meaning(tmp_path / name) == meaning(source) and read_table(tmp_path / name).kept_gaps(1).tolist() == [2]
    assert "of missing codes" in caplog.text


def test_csv_gets_labels_and_is_told_what_it_lacks(tmp_path, cells_of, caplog):
    write_table(read_table(SURVEYS[2]), tmp_path / "a.csv")
    cells = cells_of(tmp_path / "a.csv")
    assert cells["often"][1:5] == ["Très souvent", "Not applicable", "Refused", ""]
    assert cells["income"][:3] == ["1200.5", ".a", "900"] and "an ordinary cell" in caplog.text
    caplog.clear()
    write_table(read_table(SURVEYS[2]).take(np.array([0])), tmp_path / "a.csv")
    assert "no variable labels" in caplog.text and "an ordinary cell" not in caplog.text


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_any_table_gets_legal_names_and_results_get_theirs_back(name, tmp_path, caplog):
    long = "p_" + "x" * 70
    columns = {
        ".imp": [0, 1],
        "p_a b": [0.25, 1],
        "p_a_b": [0.75, 0],
        "2 zip": ["01003", "20500"],
        "with": ["3.50", "NA"],
    }
    columns |= {f"{long}1": [1, 2], f"{long}2": [3, 4], "seen": [dt.date(2020, 1, 31), None]}
    write_table(Table.of(columns), path := tmp_path / name)
    cells, _ = contents(path)
    assert (
        list(cells)[:5] == ["mice_imp", "p_a_b_2", "p_a_b", "v_2_zip", "v_with"] and "'p_a b' is p_a_b_2" in caplog.text
    )
    assert cells.iloc[0].tolist() == [0, 0.25, 0.75, "01003", 3.5, 1, 3, dt.date(2020, 1, 31)]
    assert read_table(path).names == [*list(columns)[:3], "v_2_zip", "v_with", *list(columns)[5:]]


def test_what_cannot_be_kept_stops_an_overwrite(saved, tmp_path, caplog):
    content = bytearray(SURVEYS[0].read_bytes())
    content[76] = 4  # The cases are weighted by the fourth variable.
    table = read_table(path := saved(bytes(content), "a.sav"))
    with pytest.raises(SsacError, match="would lose the choice of a weight variable"):
        write_table(table, path)
    write_table(table, tmp_path / "b.sav")
    assert path.read_bytes() == content and "does not keep the choice of a weight" in caplog.text


@pytest.mark.parametrize("path", SURVEYS)
def test_a_file_that_is_cut_short_is_refused(path, saved, refusal):
    content = path.read_bytes()
    for size in (0, 200, len(content) // 2, len(content) - 60):
        assert "damaged" in refusal(saved(content[:size], path.name))


def test_a_crash_of_the_library_is_a_message(saved, refusal, monkeypatch):
    monkeypatch.setattr("ssac.datasets.tables.labelled.reader.READSTAT", "import os; os._exit(139)")
    assert "damaged" in refusal(saved(SURVEYS[0].read_bytes(), "a.sav"))


def test_a_size_that_is_only_declared_takes_no_memory(saved, refusal):
    content = SURVEYS[0].read_bytes()
    for n_rows, cause in ((10**7, "cut short"), (10**9, "limit")):
        assert cause in refusal(saved(content[:80] + n_rows.to_bytes(4, "little") + content[84:], "a.sav"))


def test_a_misnamed_file_is_told_its_name(saved, refusal):
    for path in SURVEYS:
        assert f"Name it {path.suffix}" in refusal(saved(path.read_bytes(), "a.csv"))
