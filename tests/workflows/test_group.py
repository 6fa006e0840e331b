import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import ssac
from ssac.cli import group as command
from ssac.cli.main import main
from ssac.workflows import group as workflow
from ssac.workflows import group_survey

TRUTH = np.arange(60) % 3


@pytest.fixture(autouse=True)
def plants(tmp_path, monkeypatch):
    """Three kinds that show in height, width and colour. The price is noise in a far larger unit."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"p{i}" for i in range(60)],
            "height": (TRUTH + rng.normal(0, 0.1, 60)).round(2),
            "width": ((TRUTH == 1) + rng.normal(0, 0.1, 60)).round(2),
            "price": rng.integers(10**6, size=60),
            "colour": np.array(["red", "green", "blue"])[TRUTH],
            "kind": ["rose", "fern"] + [""] * 58,
        }
    )
    frame.loc[7, "height"] = np.nan
    frame.to_csv("plants.csv", index=False)
    return frame


def run(*options, pairs=None, file="plants.csv"):
    if pairs is not None:
        Path("pairs.csv").write_text(pairs)
        options += "--pairs", "pairs.csv"
    return CliRunner().invoke(main, ["group", file, "-o", "out.csv", "--force", *options], catch_exceptions=False)


def groups(*options, **given):
    result = run(*options, **given)
    assert result.exit_code == 0, result.output
    return pd.read_csv("out.csv", dtype=str)["ssac_group"]


@pytest.mark.parametrize("method", command.METHODS)
def test_seeded_groups_bear_their_names_and_the_rest_are_found(method):
    assert groups("-k", "3", "--seeds", "kind", "--method", method).tolist() == ["rose", "fern", "new 1"] * 20


def test_the_command_offers_every_method():
    assert [workflow.DEFAULT, *group_survey.METHODS] == command.METHODS


def test_the_table_stays_as_it_was_and_a_rerun_ignores_the_last_result(tmp_path):
    assert "colour = green" in run("-k", "3", "--ignore", "kind", "--report", "page.html").output
    first = (tmp_path / "out.csv").read_text()
    assert [line.rsplit(",", 2)[0] for line in first.splitlines()] == (tmp_path / "plants.csv").read_text().split()
    assert "colour = green" in (tmp_path / "page.html").read_text()
    assert "Not used (results of ssac): ssac_group" in run("-k", "3", "--ignore", "kind", file="out.csv").output
    assert (tmp_path / "out.csv").read_text() == first


@pytest.mark.parametrize(
    "pairs",
    [
        "first,second,link\np0,p1,must\np3,p6,cannot\n",
        "p0,p1,must\np3,p6,cannot\n",
        "a;b;type\nP0; P1 ;Must-Link\np3;p6;CANNOT_LINK\np8;p9;\n",
        "a,b,same\np0,p1,yes\np3,p6,no\n",
        "a,b,cannot link\np0,p1,0\np3,p6,1\n",
        "Pairs from May\n\np0,p1,must\np3,p6,cannot\n",
        "Pairs from May\n\na,b,,link\np0,p1,,must\np3,p6,,cannot\n",
        "p0,p1,1\np3,p6,-1\n",
        "link,a,b,note\nsame,p0,p1,seen\ndifferent,p3,p6,\n",
        ",a,b,link\n0,p0,p1,ML\n1,p3,p6,CL\n",
    ],
)
def test_pairs_as_people_write_them_are_all_kept(pairs):
    found = groups("-k", "3", pairs=pairs)
    assert found[0] == found[1]
    assert found[3] != found[6]


def test_one_pair_with_no_header():
    found = groups("-k", "3", pairs="p0,p1,must\n")
    assert found[0] == found[1]


def test_without_ids_rows_count_from_one(plants):
    plants.drop(columns="id").to_csv("plants.csv", index=False)
    found = groups("-k", "3", pairs="59,60,must\n1,2,cannot\n")
    assert found[58] == found[59]
    assert (
        "'0' is no row of plants.csv. Count its rows from 1 to 60" in run("-k", "3", pairs="0,1,must\n2,3,must").output
    )


def test_weights_make_pairs_soft_and_the_broken_are_listed():
    result = run("-k", "3", pairs="a,b,link,weight\np0,p1,must,0.01\np4,p5,must,50\n")
    assert "Pairs kept: 1 of 2" in result.output
    assert result.output.split("not kept")[1].split()[-5:-2] == ["p0", "p1", "must"]


def test_auto_finds_the_number_of_groups():
    lines = (f"p{i},p{j},{'must' if (j - i) % 3 == 0 else 'cannot'}" for i in range(20) for j in (i + 20, i + 39))
    assert adjusted_rand_score(groups("-k", "auto", pairs="\n".join(lines)), TRUTH) == 1


def test_text_outweighs_an_idle_column():
    rng = np.random.default_rng(0)
    topics = [[f"{stem}{letter}" for letter in "abcdefghijklmnop"] for stem in ("heart", "liver", "brain")]
    texts = [" ".join(rng.choice(topics[topic], 12)) for topic in TRUTH]
    pd.DataFrame({"abstract": texts, "year": rng.choice([1990, 2020], 60)}).to_csv("texts.csv", index=False)
    assert adjusted_rand_score(groups("-k", "3", "--text-model", "words", file="texts.csv"), TRUTH) == 1


@pytest.mark.parametrize(
    ("options", "pairs", "message"),
    [
        ("-k 3", "p0,p1,must\np1,p2,must\np0,p2,cannot", "row p0 with p1, p1 with p2, but p0 not with p2"),
        ("--seeds kind", "p0,p1,must", "(seeds of two classes). Remove one of them, or use a column of weights"),
        ("-k 2", "p0,p1,cannot\np1,p2,cannot\np0,p2,cannot", "No solution exists: 2 clusters"),
        ("-k 3", "a,b,link\np0,p1,must\np0,p99,must", "row 3, column 'b': no rows of plants.csv have 'p99'"),
        ("-k 3 --id colour", "red,blue,must", "20 rows of plants.csv have 'red'"),
        ("-k 3", "a,b,link\np0,p1,maybe", "row 2, column 'link': 'maybe' is neither must nor cannot"),
        ("-k 3", "p0,p1,msut\np2,p3,must", "'msut' is neither must nor cannot"),
        ("-k 3", "a,b\np0,p1", "too few columns"),
        ("-k 3", "a,b,link\n", "pairs.csv"),
        ("-k 3", "p0,p0,cannot", "cannot be apart from itself"),
        ("-k 3", "p0,p1,must,-1", "a weight must lie from 0"),
        ("-k 61", None, "it has only 60 rows"),
        ("-k 1 --seeds kind", None, "the seeds name 2 groups"),
        ("-k auto --method cop", None, "needs --pairs"),
        ("", None, "Say how many groups"),
        ("--seeds knid", None, "Did you mean 'kind'?"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(options, pairs, message, tmp_path):
    result = run(*options.split(), pairs=pairs)
    (line,) = result.stderr.partition("Error: ")[2].splitlines()
    assert result.exit_code == 1
    assert message in line
    assert not (tmp_path / "out.csv").exists()


def test_the_pairs_are_never_replaced(tmp_path):
    assert run("-k", "3", "-o", "pairs.csv", pairs="p0,p1,must").exit_code == 1
    assert (tmp_path / "pairs.csv").read_text() == "p0,p1,must"


def test_auto_needs_nothing_and_shows_its_evidence():
    facts = json.loads(run("-k", "auto", "--ignore", "kind", "--json").stdout)
    assert facts["groups"] == {"1": 20, "2": 20, "3": 20}
    assert max(facts["counts"], key=lambda count: count["support"])["n_clusters"] == 3


@pytest.mark.parametrize(("k", "outcome"), [("auto", "all rows are in one group"), ("3", "slices of one cloud")])
def test_noise_is_said_to_have_no_groups(k, outcome):
    pd.DataFrame(np.random.default_rng(0).normal(size=(150, 4))).add_prefix("x").to_csv("noise.csv", index=False)
    output = run("-k", k, file="noise.csv").output
    assert "No groups stand out beyond chance" in output
    assert outcome in output


def test_the_report_has_a_map_and_profiles_in_the_columns_own_units(plants, tmp_path):
    groups("-k", "3", "--seeds", "kind", "--report", "page.html")
    page, heights = (tmp_path / "page.html").read_text(), plants["height"][TRUTH == 1].dropna().sort_values().to_numpy()
    assert len(heights) == 19
    assert f"{heights[9]:g} ({heights[4]:g} to {heights[14]:g})" in page
    assert "Map of the rows" in page
    assert "data:image/png" in page


@pytest.mark.parametrize("name", ["confidence", "ssac_confidence"])
def test_a_users_own_confidence_survives_every_run(plants, name):
    plants.assign(**{name: np.linspace(0, 1, 60).round(2)}).to_csv("plants.csv", index=False)
    options = "-k", "3", "--seeds", "kind", "--ignore", name
    groups(*options)
    first = pd.read_csv("out.csv")
    groups(*options, file="out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), first)
    assert first[name].tolist() == np.linspace(0, 1, 60).round(2).tolist()
    assert first.columns[-1] == "ssac_confidence" + " (ssac)" * (name != "confidence")
    assert first.iloc[:2, -1].tolist() == [1, 1]


def test_another_method_leaves_no_stale_confidence():
    groups("-k", "3")
    groups("-k", "3", "--method", "cop", file="out.csv")
    assert pd.read_csv("out.csv").filter(like="ssac").columns.tolist() == ["ssac_group"]


def test_a_saved_model_groups_new_rows_by_column_name(plants):
    assert "coordinates of some" in run("-k", "3", "--seeds", "kind", "--save-model", "plants.ssac").output
    new = pd.DataFrame({"colour": ["blue", "red", "red"], "width": 0, "height": [2.1, 0, 900], "price": 500_000})
    new.to_csv("new.csv", index=False)
    for file in "new.csv", "out.csv":
        arguments = ["predict", "plants.ssac", file, "-o", "out.csv", "--force"]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        out = pd.read_csv("out.csv")
        assert out.columns.tolist() == [*new, "ssac_group", "ssac_confidence", "ssac_unusual"]
        assert out["ssac_group"][:2].tolist() == ["new 1", "rose"]
        assert out["ssac_unusual"].fillna("").tolist() == ["", "", "height"]
    model = ssac.load("plants.ssac")
    assert model.names_[model.predict(new[:2])].tolist() == ["new 1", "rose"]
    assert model.memberships(new).max(axis=1) == pytest.approx(out["ssac_confidence"], abs=1e-6)


def test_the_summary_tests_the_seeds_by_leaving_them_out(plants):
    plants.assign(kind=["rose", "fern", "moss"] * 2 + [""] * 54).to_csv("plants.csv", index=False)
    assert "Seeds that get their own group when left out: 6 of 6." in run("--seeds", "kind").output
    plants.assign(kind=["rose"] * 3 + ["fern"] * 3 + [""] * 54).to_csv("plants.csv", index=False)
    assert "6 of 6" not in run("--seeds", "kind").output


def test_a_rerun_says_where_corrections_belong():
    assert "corrections" not in run("-k", "3").output
    Path("out.csv").rename("edited.csv")
    assert "Put corrections in a column of seeds" in " ".join(run("-k", "3", file="edited.csv").output.split())


def test_a_remark_of_stock_phrases_neither_makes_the_groups_nor_marks_them(plants):
    phrases = ["called about the delivery", "asked for an invoice today", "wants a call back soon", ""]
    notes = [" ".join(pair).strip() for pair in np.random.default_rng(1).choice(phrases, (60, 2))]
    plants.assign(note=notes).drop(columns="kind").to_csv("plants.csv", index=False)
    output = run("-k", "auto", "--text", "note", "--text-model", "words").output
    assert adjusted_rand_score(TRUTH, pd.read_csv("out.csv")["ssac_group"]) == 1
    assert "The groups rest on measurements" in output
    assert not any(word in output for word in ("invoice", "delivery", "high price", "low price"))


def test_new_rows_are_summed_up_as_groups():
    run("-k", "3", "--save-model", "m.ssac")
    output = CliRunner().invoke(main, ["predict", "m.ssac", "plants.csv", "-o", "new.csv"]).output
    assert "\nGroups\n" in output
    assert "Classes" not in output


def test_seeds_may_come_from_a_second_file_that_names_the_samples_in_columns(plants):
    plants.set_index("id")[["height", "width"]].T.to_csv("wide.csv", index_label="trait")
    Path("seeds.csv").write_text("sample,kind\np0,rose\np1,fern\np2,iris\np99,rose\n")
    arguments = ["group", "wide.csv", "--labels", "seeds.csv", "--seeds", "kind", "--force", "-o"]
    assert "1 id there matched no row: p99" in CliRunner().invoke(main, [*arguments, "out.csv"]).output
    groups = pd.read_csv("out.csv").ssac_group
    assert np.mean(groups == np.array(["rose", "fern", "iris"])[TRUTH]) > 0.95
    assert CliRunner().invoke(main, [*arguments, "seeds.csv"]).exit_code
    assert Path("seeds.csv").read_text().startswith("sample,kind")
