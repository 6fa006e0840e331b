"""`ssac review`: the journal, the session, and the screen under Textual's pilot."""

import asyncio
import json
import os
import select
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.cli._screen import ReviewApp
from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import read_table, write_table
from ssac.workflows.job import JobOptions
from ssac.workflows.review.adviser import Adviser
from ssac.workflows.review.cards import find_terms
from ssac.workflows.review.sitting import sitting
from ssac.workflows.review.store import ReviewStore

JOURNAL = Path("in.csv.ssac-journal")


class InlineAdviser(Adviser):
    def __init__(self):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def load(self, job):
        self.job = job


@contextmanager
def review(path="in.csv", out=None, killed=False, force=False, reading=None, **options):
    """A review that is `killed` saves nothing as it ends."""
    options = JobOptions(**{"target": "decision", "text_model": "words"} | options)
    with pytest.MonkeyPatch.context() as patch:
        if killed:
            patch.setattr(ReviewStore, "close", lambda store: store._journal.close() or [])
        source = Source(Path(path), **reading or {})
        with sitting(source, options, out and Path(out), force, start_adviser=InlineAdviser) as opened:
            yield opened


def decide(session, *names):
    rows = []
    for name in names:
        rows.append(session.paper)
        session.decide(name)
    return rows


def drive(opened, script, size=(100, 30)):
    async def run():
        async with (app := ReviewApp(*opened)).run_test(size=size) as pilot:
            await script(pilot, lambda name: str(app.query_one(f"#{name}").render()))

    asyncio.run(run())


@pytest.fixture
def papers(ssac, abstracts):
    abstracts.to_csv("in.csv", index=False)
    return abstracts


def test_keys_decide_skip_and_undo(ssac, papers):
    with review() as opened:
        session, seen = opened[0], []

        async def script(pilot, shown):
            assert papers.title[session.paper] in shown("row")
            assert "Do not stop yet" in shown("status")
            assert "For include:" in shown("hint")
            assert {"heart", "failure", "mortality", "ramipril"} & set(shown("hint").replace(",", "").split())
            for key in "1", "s", "1", "u", "0":
                seen.append(session.paper)
                await pilot.press(key)
                assert len(JOURNAL.read_text().splitlines()) == len(seen) + 1
            assert "12 of 100 decided" in shown("status")
            await pilot.press("q")

        drive(opened, script)
    out = ssac.cells("in.csv")
    assert seen[2] == seen[4]
    assert out.loc[seen[:3], ["decision", "decision_order"]].to_numpy().tolist() == [
        ["include", "1"], ["", "-1"], ["exclude", "2"]
    ]  # fmt: skip
    assert out.abstract.tolist() == papers.abstract.tolist()
    assert (out.decision != papers.decision).sum() == 2
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_key_does_not_wait_for_a_fit_and_the_fit_is_then_used(papers):
    with review() as (session, adviser, summary):
        release, requests = threading.Event(), []

        def held(request):
            requests.append((request.codes >= 0).sum())
            assert release.wait(60)
            return adviser(request)

        async def script(pilot, shown):
            first = session.advice
            await pilot.press("1", "0", "0", "0")
            assert (session.counts().sum(), session.advice) == (14, first)
            release.set()
            while pilot.app.is_fitting or requests[-1] < 14:
                await pilot.pause(0.02)
            assert len(session.advice.order) == 86

        drive((session, held, summary), script)
    assert len(requests) <= 2


def test_search_and_new_classes_keep_markup_as_text(ssac):
    hostile = "[bold red]x[/] \x1b]0;title\x07 [@click=app.quit]"
    classes = [f"topic {letter * 3}" for letter in "abcdefghijk"] + ["[/b] \x1b[31mz"]
    table = pd.DataFrame(
        {"[/i]size": np.arange(60) % 12 + 0.5, "note": [f"{hostile} and more words {n}" for n in range(60)]}
    )
    table.assign(decision=classes + [""] * 48).to_csv("in.csv", index=False)
    with review(reading={"text": ("note",)}) as opened:

        async def script(pilot, shown):
            assert "[bold red]x[/]  ]0;title  [@click=app.quit]" in shown("row")
            assert "[/i]size" in shown("row")
            assert [line[1] for line in shown("keys").splitlines()[:-1]] == [" ", " "]  # Each starts with a key.
            await pilot.press("/", *"kk", "enter", "/", "z")
            assert "[/b]  [31mz" in shown("keys")
            await pilot.press("enter", "n", *"NA", "enter")
            assert "would be read as no label" in shown("message")
            await pilot.press("escape", "n", *"[sq]", "enter", "?")
            assert "\x1b" not in pilot.app.export_screenshot()

        drive(opened, script)
    out = ssac.cells("in.csv").sort_values("decision_order")
    assert out.decision[-3:].tolist() == ["topic kkk", classes[-1], "[sq]"]


def test_audit_rows_come_blind_and_are_kept(ssac, papers):
    with review(audit=4) as opened:
        session = opened[0]

        async def script(pilot, shown):
            assert "audit row" in shown("hint")
            assert "Likeliest" not in shown("hint") + shown("keys")
            await pilot.press("enter")
            assert session.n_changes == 0
            await pilot.press("0", "enter", "0")
            assert "audit 2 of 4" in shown("status")

        drive(opened, script)
    drawn = ssac.cells("in.csv").query("audit != ''").sort_values("audit")
    assert drawn.decision.tolist() == ["exclude", "exclude", "", ""]
    with review() as (session, *_):
        assert session.paper == drawn.index[2]


def test_from_no_label_to_the_stop(ssac, papers):
    papers.drop(columns="decision").to_csv("in.csv", index=False)
    with review(positive="Include", keywords=["heart"]) as (session, adviser, _):
        assert session.classes == ["Include", "Exclude", "Maybe"]
        skipped, rows = session.paper, []
        session.skip()
        while not session.stopping.may_stop:
            rows += decide(session, papers.attrs["truth"][session.paper])
            if session.n_changes % 30 == 0:
                session.take(adviser(session.request()))
    assert rows[50] == skipped
    summary = json.loads(ssac("label in.csv --target decision -o out.csv --json"))
    assert summary["stopping"]["p_value"] == session.stopping.p_value < 0.05
    assert (summary["prisma"]["included"], summary["prisma"]["unread"] > 0) == (20, True)


def test_a_killed_review_outlasts_a_torn_line_and_a_sorted_edited_file(ssac, papers):
    with review(killed=True) as (session, *_):
        rows = decide(session, "include", "exclude", "exclude", "include", "exclude")
    with JOURNAL.open("a") as journal:
        journal.write('{"record":7,"na')
    edited = ssac.cells("in.csv")
    edited.loc[rows[0], "title"] = "A title that was mended"
    edited.loc[rows[1], "decision"] = "include"
    edited.drop(rows[2])[::-1].to_csv("in.csv", index=False)
    summary = json.loads(ssac("label in.csv --target decision -o out.csv --json"))
    assert "which now says 'include'" in summary["notices"][0]
    assert f"'exclude' for {papers.title[rows[2]]!r}, which is gone" in summary["notices"][0]
    with review() as (session, *_):
        assert session.counts().sum() == 14
    for path in "in.csv", "out.csv":
        out = ssac.cells(path).set_index("ssac_record").loc[[str(rows[n] + 1) for n in (0, 3, 4, 1)]]
        assert out.decision.tolist() == ["include", "include", "exclude", "include"]
        assert out.decision_order.tolist() == ["1", "4", "5", "6"]
    assert Path(f"{JOURNAL}-1.old").exists()


def test_a_stale_copy_saved_over_the_file_loses_nothing(ssac, papers):
    with review() as (session, *_):
        rows = decide(session, "include", "exclude")
        papers[::-1].assign(note="mine").to_csv("in.csv", index=False)
    out = ssac.cells("in.csv")[::-1].reset_index()
    assert (out.decision[rows].tolist(), set(out.note)) == (["include", "exclude"], {"mine"})


def test_undo_reaches_an_earlier_run(ssac, papers):
    with review() as (session, *_):
        rows = decide(session, "include", "exclude")
    with review() as (session, *_):
        assert [session.undo(), session.undo(), session.undo(), session.paper] == ["exclude", "include", None, rows[0]]
    assert ssac.cells("in.csv").decision.tolist() == papers.decision.tolist()


def test_a_full_disk_changes_nothing(ssac, papers):
    with review() as (session, *_):
        row = session.paper
        with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(os, "fsync", lambda file: (_ for _ in ()).throw(OSError(28, "No space")))
            session.decide("include")
        assert (session.paper, session.counts().sum(), len(JOURNAL.read_text().splitlines())) == (row, 10, 1)


@pytest.mark.parametrize(("old", "new", "told"), [('"version":1', '"version":2', "Upgrade"), ('"was"', "", "line 2")])
def test_a_newer_or_damaged_journal_is_refused(ssac, papers, old, new, told):
    with review(killed=True) as (session, *_):
        session.decide("include")
    JOURNAL.write_text(JOURNAL.read_text().replace(old, new))
    assert told in ssac.refuses("label in.csv --target decision -o out.csv")


@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").strip()])
def test_a_journal_of_version_1_is_read(ssac, resave):
    Path("in.csv").write_text("ssac_record,x,decision\n1,0.5,a\n2,1.50,\n3,2.5,\n")
    JOURNAL.write_text(
        '{"format":"ssac journal","version":1,"target":"decision","columns":["x"],"is_whole_row":true}\n'
        '{"record":2,"name":"1.5","was":"","label":"b","order":1,"cells":["546fa64abe98"]}\n'
    )
    JOURNAL.write_bytes(resave(JOURNAL.read_text()).encode())
    ssac("label in.csv --target decision -o out.csv")
    assert ssac.cells("out.csv").decision.tolist() == ["a", "b", ""]


def test_a_second_screen_and_no_terminal_are_refused(ssac, papers):
    assert "needs a terminal" in ssac.refuses("review in.csv --target decision")
    with review(), pytest.raises(SsacError, match="another `ssac review` has it open"), review():
        pass


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "ris", "jsonl", "arff", "tsv.gz"])
def test_each_format_holds_the_decisions(papers, extension):
    write_table(read_table("in.csv"), path := f"in.{extension}")
    with review(path, killed=True) as (session, *_):
        rows = decide(session, "include", "maybe", "exclude")
    with review(path) as (session, *_):
        session.undo()
    table = read_table(path)
    assert table.text(table.find("decision"))[rows].tolist() == ["include", "maybe", ""]


def test_several_files_need_an_output_which_the_same_command_resumes(ssac, papers):
    papers[:60].to_csv("a.csv", index=False, sep=";")
    write_table(read_table("in.csv").take(np.arange(50, 100)), "b.ris")
    several = {"path": "a.csv", "reading": {"more": (Path("b.ris"),)}}
    with pytest.raises(SsacError, match="-o "), review(**several):
        pass
    with review(**several, out="all.xlsx", killed=True) as (session, *_):
        decide(session, "include")
    with review(**several, out="all.xlsx", force=True) as (session, *_):
        assert (len(session.codes), session.counts().sum()) == (100, 11)
    with (
        pytest.raises(SsacError, match="a review of other rows"),
        review("in.csv", "all.xlsx", force=True, reading={"more": (Path("b.ris"),)}),
    ):
        pass
    with pytest.raises(SsacError, match="exists already"), review(**several, out="in.csv"):
        pass


def test_a_file_with_no_header_is_reviewed_in_a_copy(ssac, measurements):
    measurements.to_csv("in.csv", index=False, header=False)
    options = {"target": "V6", "reading": {"no_header": True}}
    with pytest.raises(SsacError, match="no header"), review(**options):
        pass
    for _ in range(2):
        with review(out="out.csv", **options) as (session, *_):
            session.decide("low")
    out = ssac.cells("out.csv")
    assert (out.V1.tolist(), (out.V6 != "").sum()) == (measurements.id.tolist(), 8)


def test_a_fresh_export_is_screened_with_1_and_0(ssac, papers):
    papers.drop(columns="decision").assign(authors="Okafor, B.", year=1999).to_csv("in.csv", index=False)
    with review(target="included", reading={"ignore": ("authors",)}) as opened:

        async def script(pilot, shown):
            assert "1 include   0 exclude" in shown("keys")
            assert "1999" in shown("row")
            assert "Okafor" not in shown("row")
            await pilot.press("0", "1")

        drive(opened, script)
    assert ssac.cells("in.csv").sort_values("decision_order").included[-2:].tolist() == ["0", "1"]


def test_a_transposed_table_is_labelled_in_a_file_of_its_own(ssac, counts):
    counts.T.to_csv("genes.tsv", sep="\t")
    pd.DataFrame({"sample": counts.index[:4], "decision": counts.attrs["truth"][:4]}).to_csv("dx.csv", index=False)
    for n_labels in 4, 5:
        with review("genes.tsv", "out.csv", n_labels == 4, labels_file=Path("dx.csv")) as (session, *_):
            assert session.counts().sum() == n_labels
            assert session.card().values["id"] == f"S{session.paper}"
            assert np.mean([cue.column <= 60 for cues in session.hint.cues.values() for cue in cues]) > 0.5
            decide(session, counts.attrs["truth"][session.paper])
    out = ssac.cells("out.csv")
    assert sorted(out.decision_order)[-6:] == list("000012")
    ssac("label genes.tsv --labels out.csv --target decision -o out.csv --force")
    assert ssac.cells("out.csv").decision_order.equals(out.decision_order)


def test_terms_are_found_in_any_case_and_accents():
    text = "Heart-failure in a CAFÉ; heartburn"
    assert {text[a:b] for a, b in find_terms(text, ["heart failure", "cafe"])} == {"Heart-failure", "CAFÉ"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_real_command_loses_nothing_when_killed(ssac, papers):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "ssac", "review", "in.csv", "--target", "decision"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)

    def wait_for(text):
        shown = b""
        while text not in shown:
            assert select.select([ours], [], [], 300)[0], shown
            shown += os.read(ours, 1 << 16)

    try:
        wait_for(b"10 of 100 decided")
        os.write(ours, b"100")
        wait_for(b"13 of 100 decided")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
    with review() as (session, *_):
        assert session.counts().tolist() == [3, 10, 0]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "ris"])
def test_screening_keeps_its_keys_after_a_maybe_and_a_new_class(papers, extension):
    included = papers.pop("decision").replace({"include": "1", "exclude": "0"})
    papers.assign(authors=[f"Name{row}, A." for row in range(100)], included=included).to_csv("in.csv", index=False)
    write_table(read_table("in.csv"), path := f"search.{extension}")
    with review(path, target="included") as (session, *_):
        assert session.keys == {"1": "1", "0": "0", "m": "maybe"}
        decide(session, "maybe", "exclude: rats")
        with pytest.raises(SsacError, match="not clearly an exclude"):
            session.decide("incl")
        keys = session.keys
    with review(path, target="included") as (session, *_):
        assert session.keys == keys == {"1": "1", "0": "0", "m": "maybe", "2": "exclude: rats"}
        assert (session.counts().tolist(), session.stopping.n_found) == ([2, 8, 1, 1], 3)


def test_keys_outlast_new_classes_and_sorting(ssac, measurements):
    table = measurements.iloc[:, :-1]
    table.assign(decision=["pear", "1", "fig", *[""] * (len(table) - 3)]).to_csv("in.csv", index=False)
    with review() as (session, *_):
        decide(session, "apple", "7")
        keys = session.keys
    ssac.cells("in.csv")[::-1].to_csv("in.csv", index=False)
    with review() as (session, *_):
        assert session.keys == keys == {"1": "1", "2": "fig", "3": "pear", "4": "apple", "7": "7"}


def test_a_review_with_no_decision_resumes_as_a_screening(papers):
    papers.drop(columns="decision").to_csv("in.csv", index=False)
    for positive in "include", None:
        with review(positive=positive) as (session, *_):
            assert session.keys == {"1": "include", "0": "exclude", "m": "maybe"}


def test_added_records_are_served_first(ssac, papers):
    papers[:97].to_csv("in.csv", index=False)
    with review() as (session, *_):
        decide(session, "include")
    pd.concat([ssac.cells("in.csv"), papers[97:]]).to_csv("in.csv", index=False)
    with review() as (session, *_):
        assert sorted(decide(session, "exclude", "maybe", "exclude")) == [97, 98, 99]
        assert session.stopping.decisions.tolist() == [True, True]


@pytest.mark.parametrize("size", [(40, 10), (60, 20), (100, 30)])
def test_the_keys_and_the_start_of_a_notice_are_in_view(papers, size):
    with review() as opened:
        opened[2].notices.append("Left out: " + "a decision, " * 100)

        async def script(pilot, shown):
            await pilot.pause()
            for name in "status", "page", "keys", "message":
                region = pilot.app.query_one(f"#{name}").region
                assert 0 <= region.y < region.bottom <= size[1]
            assert shown("message").startswith("Left out")
            assert ("Enlarge" in shown("status")) == (size[0] < 60)
            await pilot.press("/", *"zzz", "enter")
            assert "No class has that name" in shown("keys")
            assert opened[0].n_changes == 0

        drive(opened, script, size)
