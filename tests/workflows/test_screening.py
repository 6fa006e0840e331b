"""Copies, the order of decisions and the stop, over rounds of `ssac label`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.stats import recall_test
from ssac.workflows.screening.order import extend_order
from ssac.workflows.screening.progress import StoppingState
from ssac.workflows.sought import unclear_codes

NAN = np.nan


@pytest.fixture
def search(abstracts):
    """Records 101 to 103 are copies of 1, which is included, and of 21 and 22, which are unread."""
    table = abstracts.assign(
        authors=[f"Name{row}, A." for row in range(100)], year=2020, truth=abstracts.attrs["truth"]
    )
    copies = table.iloc[[0, 20, 21]]
    return pd.concat([table, copies.assign(title=copies.title.str.upper(), decision="")], ignore_index=True)


@pytest.fixture
def round_of(ssac):
    def run(table, options="", job="--target decision --positive include"):
        table.to_csv("in.csv", index=False)
        command = f"label in.csv {job} --ignore truth --json -o out.csv --force"
        summary = json.loads(ssac(f"{command} {options}"))
        return ssac.cells("out.csv"), summary

    return run


def read_down(table, n):
    rows = pd.to_numeric(table.label_next).nsmallest(n).index
    table.loc[rows, "decision"] = table.truth[rows]
    return table.ssac_record[rows].tolist()


def marks(table):
    return dict(table.loc[table.duplicate_of != "", ["ssac_record", "duplicate_of"]].to_numpy())


def test_copies_share_a_decision_and_count_once(round_of, search):
    out, summary = round_of(search, "--audit 90")
    assert out.decision.tolist() == search.decision.tolist()
    assert marks(out) == {"101": "1", "102": "21", "103": "22"}
    assert (out.predicted[100], out.confidence[100]) == ("include", "1")
    assert out.label_next[100:].tolist() == [""] * 3
    assert sorted(map(int, out.label_next[10:100])) == list(range(1, 91))
    assert out.p_include[101] == out.p_include[20]
    assert out.p_include[:100].tolist() == round_of(search[:100])[0].p_include.tolist()
    counts = {"identified": 103, "duplicates": 3, "unread": 90, "screened": 10, "excluded": 8, "included": 2}
    assert summary["prisma"] == counts | {"files": {}}


def test_marks_outlast_sorting_and_the_user_overrules_them(round_of, search):
    out, _ = round_of(search)
    out.loc[[101, 50], "duplicate_of"] = ["", "60"]
    out.loc[102, "decision"] = "exclude"
    out, _ = round_of(round_of(out[::-1])[0])
    assert marks(out) == {"101": "1", "103": "22", "51": "60"}
    unread = set(out.ssac_record[out.label_next != ""])
    assert unread & {"21", "102", "22", "103", "51", "60"} == {"21", "102", "60"}


def test_a_later_export_is_matched_and_a_deleted_original_is_replaced(round_of, search):
    out, _ = round_of(search)
    later = pd.concat([search.iloc[[30, 0]].assign(decision=""), out[1:]])
    assert marks(round_of(later)[0]) == {"104": "31", "105": "101", "102": "21", "103": "22"}


def test_the_copy_with_an_abstract_is_the_one_read(round_of, search):
    search.loc[20, "abstract"] = ""
    assert marks(round_of(search)[0])["21"] == "102"


def test_conflicts_are_named_and_the_include_wins(round_of, search):
    search.loc[[20, 101], "decision"] = ["exclude", "include"]
    out, summary = round_of(search)
    assert "'exclude' at row 22, 'include' at row 103 (taken as 'include')" in summary["notices"][0]
    assert (out.decision[20], out.predicted[20]) == ("exclude", "include")


def test_own_columns_and_tables_of_effects_are_left_alone(ssac, round_of, search):
    out, _ = round_of(round_of(search.assign(duplicate_of="mine", decision_order="7"))[0])
    assert (set(out.duplicate_of), set(out.decision_order)) == ({"mine"}, {"7"})
    assert out["duplicate_of (ssac)"][100] == "1"
    assert "duplicate_of" not in round_of(search, "--no-deduplicate")[0]
    search.drop(columns="abstract").assign(effect=np.linspace(0, 1, 103)).to_csv("effects.csv", index=False)
    ssac("label effects.csv --target decision -o e.csv")
    assert ssac.cells("e.csv").label_next[101]


def test_rounds_keep_the_order_and_reach_the_stop(round_of, search):
    out, summary = round_of(search)
    read = []
    while not summary["stopping"]["stop"]:
        assert summary["answers"][0].startswith("Do not stop yet")
        needed = summary["stopping"]["excludes_needed"]
        read += read_down(out, max(20, needed) if read else 20)
        out, summary = round_of(out.sample(frac=1, random_state=0), "--report page.html" * (len(read) > 20))
    order = out.set_index("ssac_record")
    assert order.decision_order[read].tolist() == [str(n + 1) for n in range(len(read))]
    assert summary["stopping"]["p_value"] == recall_test([1, 1, *(order.decision[read] == "include")], 92) < 0.05
    assert summary["prisma"]["included"] == 20
    page = Path("page.html").read_text(encoding="utf-8")
    assert f"Screening stopped after {len(read) + 10} records" in page
    assert "Recall curve" in page
    assert "Duplicate records removed" in page


def test_decisions_that_came_with_the_file_never_stop_it(round_of, search):
    table = search[:100].assign(decision=search.truth).sort_values("truth", ascending=False, ignore_index=True)
    table.loc[96:, "decision"] = ""
    assert recall_test(table.decision[:96] == "include", 100) < 0.05
    assert not round_of(table)[1]["stopping"]["stop"]


def test_excluding_the_bottom_of_the_list_proves_nothing(round_of, search):
    out, _ = round_of(search)
    out.loc[pd.to_numeric(out.label_next) > 10, "decision"] = "exclude"
    assert round_of(out)[1]["stopping"]["ordered_decisions"] == 0


def test_a_maybe_is_no_exclude(round_of, search):
    out, _ = round_of(search)
    read_down(out, 50)
    summaries = []
    for name in "Maybe", "include":
        out.loc[out.label_next == "50", "decision"] = name
        summaries.append(round_of(out)[1])
    assert summaries[0]["stopping"] == summaries[1]["stopping"]
    assert summaries[0]["prisma"]["included"] == 21


def test_a_list_made_for_another_class_proves_nothing(round_of, search):
    out, _ = round_of(search, "--positive exclude")
    read_down(out, 60)
    assert round_of(out)[1]["stopping"]["ordered_decisions"] == 0


def test_skipped_and_added_records_hold_back_the_stop(round_of, search):
    out, _ = round_of(search)
    read_down(out, 88)
    out.loc[out.label_next == "3", "decision"] = ""
    out, summary = round_of(round_of(out)[0])
    assert "first decide 1 skipped, added or disputed record" in summary["answers"][0]
    out.loc[out.decision_order == "-1", "decision"] = "exclude"
    out, summary = round_of(out)
    assert summary["stopping"]["stop"]
    added = search.iloc[[40]].assign(title="A paper that came late", authors="Late, A.")
    assert not round_of(pd.concat([out, added]))[1]["stopping"]["stop"]


def test_an_include_from_outside_the_list_counts_as_the_latest():
    earlier, label_next = np.array([0, 1, NAN, NAN, NAN, NAN, NAN, 2]), np.array([NAN, NAN, NAN, 3, 1, 2, NAN, NAN])
    is_decided, is_sought = np.array([1, 1, 1, 1, 1, 0, 1, 0], bool), np.array([1, 0, 1, 0, 0, 0, 0, 0], bool)
    np.testing.assert_equal(extend_order(earlier, label_next, is_decided, is_sought), [0, 1, 4, 3, 2, -1, 0, NAN])


def test_forgetting_the_order_of_the_first_decisions_never_lowers_p():
    rng = np.random.default_rng(0)
    for _ in range(200):
        n_read, rows = rng.integers(1, 300), np.arange(300)
        is_sought = (rng.random(300) < 0.5 * np.exp(-rows / 40)) & (rows < n_read)
        order = np.where(rows < n_read, rows + 1, NAN)
        order[: rng.integers(n_read + 1)] = 0
        p_value = StoppingState.of(order, rows < n_read, is_sought).p_value
        assert p_value >= recall_test(is_sought[:n_read], 300) - 1e-9


@pytest.mark.parametrize(("p_value", "text"), [(0.049964, "p = 0.04996"), (0.0126, "p = 0.013"), (2e-4, "p < 0.001")])
def test_p_is_never_rounded_to_the_threshold(p_value, text):
    assert StoppingState(9, 1, 1, np.ones(1, bool), 0, p_value, 0).p_text == text


def test_a_word_in_the_order_is_refused_by_place(ssac, round_of, search):
    out, _ = round_of(search)
    out.assign(duplicate_of=out.duplicate_of.replace("21", "no")).to_csv("bad.csv", index=False)
    assert "row 103, column 'duplicate_of' must hold" in ssac.refuses("label bad.csv --target decision -o o.csv")


@pytest.mark.parametrize("extension", ["ris", "xlsx", "parquet", "jsonl"])
def test_other_formats_carry_the_columns(ssac, round_of, search, extension):
    out, _ = round_of(search)
    read_down(out, 5)
    out, _ = round_of(out)
    ssac(f"label out.csv --target decision --ignore truth -o other.{extension}")
    ssac(f"label other.{extension} --target decision --ignore truth -o back.csv")
    names = ["ssac_record", "duplicate_of", "decision_order"]
    assert ssac.cells("back.csv")[names].equals(out[names])


@pytest.mark.parametrize(
    ("target", "names", "n_included"),
    [
        ("decision", ["include", "exclude", "maybe"], 2),
        ("decision", ["yes", "no", "include", "no: animals"], 2),
        ("included", ["1", "0", "maybe", "1?"], 2),
        ("included", ["0", "maybe"], 1),
        ("decision", ["0", "1", "2"], None),
    ],
)
def test_more_classes_do_not_end_a_screening(round_of, search, target, names, n_included):
    table = search[:100].drop(columns="decision").assign(**{target: names + [""] * (100 - len(names))})
    assert round_of(table, job=f"--target {target}")[1].get("prisma", {}).get("included") == n_included


def test_the_class_sought_is_remembered_for_its_target(round_of, search):
    out, _ = round_of(search.assign(decision=""), "--positive keep")
    out, summary = round_of(out[::-1], job="--target decision")
    assert "0 as 'keep'" in summary["answers"][0]
    assert "stopping" not in round_of(out, job="--target stage")[1]
    assert "stopping" not in round_of(out, "--positive=")[1]


@pytest.mark.parametrize(
    ("classes", "unclear"),
    [
        (["1", "0", "incl", "1?", "0?", "2", "maybe", "y"], ["incl", "1?", "0?", "2"]),
        (["include", "exclude", "Exclude: rats", "rats", "no idea", "exclude?"], ["rats", "no idea", "exclude?"]),
        (["include", "incl"], ["incl"]),
        (["include", "drop"], []),
        (["keep", "exclude", "kept"], ["kept"]),
        (["billing", "shipping", "other", "bill", "billing (late)"], ["bill", "billing (late)"]),
        (["2", "0", "1"], []),
    ],
)
def test_what_is_not_clearly_an_exclude(classes, unclear):
    assert [classes[code] for code in unclear_codes(classes, classes[0])] == unclear


def test_an_unclear_decision_is_named_and_holds_back_the_stop(round_of, search):
    out, _ = round_of(search)
    read_down(out, 88)
    row = out.index[out.label_next == "80"][0]
    out.loc[row, "decision"] = "incl"
    out, summary = round_of(out)
    assert f"'incl' at row {row + 2}" in summary["notices"][0]
    assert (summary["stopping"]["stop"], summary["prisma"]["excluded"]) == (False, 77)
    out.loc[row, "decision"] = "exclude"
    out, summary = round_of(out)
    assert (summary["stopping"]["stop"], out.decision_order[row]) == (True, "80")
    assert not any("Fill in" in line for line in summary["findings"])


def test_a_maybe_on_a_copy_beats_an_exclude_and_the_methods_say_so(round_of, search):
    search.loc[[20, 101], "decision"] = ["exclude", "maybe"]
    summary = round_of(search, "--report page.html")[1]
    assert summary["prisma"]["included"] == 3
    assert "take in 1 marked as uncertain" in summary["methods"]
    assert Path("page.html").read_text(encoding="utf-8").split("<h2>")[1].startswith("Recall curve")


def test_records_that_hold_back_the_stop_come_first_and_their_excludes_prove_nothing(round_of, search):
    out, _ = round_of(search[:60])
    read_down(out, 5)
    out, _ = round_of(pd.concat([round_of(out)[0], search[60:100]], ignore_index=True))
    assert sorted(map(int, out.label_next[60:])) == list(range(1, 41))
    read_down(out, 43)
    out, summary = round_of(out)
    assert summary["stopping"]["ordered_decisions"] == 5 + (out.decision[60:] == "include").sum() + 3
    assert summary["stopping"]["passed_over"] == 0


def test_what_a_reviewer_favoured_comes_first_and_is_named_until_decided(round_of, search):
    table = search.rename(columns={"decision": "included"}).assign(notes="")
    table.loc[[102, 51], "notes"] = [
        'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}', 'RAYYAN-INCLUSION: {"A"=>"Maybe"}'
    ]  # fmt: skip
    out, summary = round_of(table, job="--target included")
    assert (set(out.label_next[[21, 51]]), summary["stopping"]["passed_over"]) == ({"1", "2"}, 2)
    assert "no decision in 2 records" in str(summary["guesses"])
    out.loc[[21, 51], "included"] = "exclude"
    summary = round_of(out, job="--target included")[1]
    assert ("no decision in" in str(summary["guesses"]), summary["stopping"]["passed_over"]) == (False, 0)
