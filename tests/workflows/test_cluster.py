from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.attributes.dendrogram import Branches
from ssac.reports.attributes import text_dendrogram


@pytest.fixture
def table(ssac):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(3, 150))
    columns = {
        f"{name}{j}": f + 0.3 * rng.normal(size=150) for j in range(3) for name, f in zip("xyz", factors, strict=True)
    }
    table = pd.DataFrame(columns).assign(flat=1, label=np.where(factors[1] > 0, "up", "down"))
    table.to_csv("in.csv", index=False)
    return table


def test_planted_clusters_are_found_and_drawn(ssac, table):
    said = ssac("cluster in.csv --ignore label -o out.csv --plot tree.png --report page.html")
    out = pd.read_csv("out.csv")
    assert {frozenset(members) for _, members in out.groupby("cluster").attribute} == {
        frozenset(f"{name}{j}" for j in range(3)) for name in "xyz"
    }
    assert out.groupby("cluster").representative.sum().tolist() == [1, 1, 1]
    assert "1 in no module: flat" in said
    assert said.count("--+") >= 9
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")
    assert Path("page.html").read_text(encoding="utf-8").count("<img") == 2


def test_a_target_puts_the_relevant_cluster_first(ssac, table):
    table.loc[30:, "label"] = ""
    table.to_csv("in.csv", index=False)
    ssac("cluster in.csv --target label -k 3 -o out.csv")
    assert set(pd.read_csv("out.csv").query("cluster == 1").attribute) == {"y0", "y1", "y2"}


@pytest.mark.parametrize(("option", "noun"), [("", "module"), ("-k 3", "cluster")])
def test_scores_come_with_the_rows_names_and_the_class_is_not_taken_out(ssac, table, option, noun):
    table.insert(0, "sample", [f"S{i}" for i in range(150)])
    table.to_csv("in.csv", index=False)
    said = ssac(f"cluster in.csv --target label -o out.csv --scores scores.csv {option}")
    out, scores = pd.read_csv("out.csv", index_col=0), pd.read_csv("scores.csv")
    assert scores.columns.tolist() == ["row", f"{noun}_1", f"{noun}_2", f"{noun}_3"]
    assert scores.row.tolist() == table["sample"].tolist()
    assert scores[f"{noun}_1"].corr(table.y0 + table.y1 + table.y2) > 0.99
    assert out.cluster_association["y0"] > 0.6 > 0.2 > out.cluster_association["x0"]
    assert out.cluster_p_value["y0"] < 1e-20
    assert "is a guess" not in said


def test_noise_has_no_module_and_library_size_is_taken_off_unless_kept(ssac):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(0, 0.5, (40, 1)) * rng.lognormal(4, 1, 80))
    pd.DataFrame(counts).add_prefix("g").to_csv("in.csv", index=False)
    said = ssac("cluster in.csv -o out.csv --scores scores.csv --report page.html")
    assert "No module: the 80 attributes share one factor" in said
    assert "-k" not in said.split()
    assert "--keep-background" in said
    assert pd.read_csv("out.csv")[["cluster", "membership"]].isna().all(axis=None)
    assert "80 attributes form 1 module" in ssac("cluster in.csv --keep-background")


def said_of(ssac, X):
    pd.DataFrame(X).add_prefix("v").to_csv("in.csv", index=False)
    return " ".join(ssac("cluster in.csv").split())


def test_dependent_rows_are_named_but_sorted_ones_are_not(ssac):
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(200, 40)).cumsum(axis=0)
    assert "Neighbouring rows are alike" in said_of(ssac, walks)
    assert "1 module may be chance" in said_of(ssac, rng.permutation(rng.normal(size=(25, 12)).repeat(6, axis=0)))
    assert "chance" not in said_of(ssac, np.sort(rng.normal(size=(200, 1)), axis=0) + rng.normal(size=(200, 6)))


def test_batches_are_named_whether_taken_off_or_left_in(ssac):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 150)) + rng.normal(0, 0.6, (4, 150))[np.arange(120) % 4]
    assert "4 groups that shift nearly all attributes, as batches do. They were left in" in said_of(ssac, X)
    X[:, :30] += rng.normal(size=(120, 2)).repeat(15, axis=1)
    said = said_of(ssac, X)
    assert "30 attributes form 2 modules" in said
    assert "4 groups that shift nearly all attributes, as batches do, and the shifts were taken off" in said


def test_a_response_style_is_named(ssac):
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(400, 2)).repeat(6, axis=1) * np.tile([1, 1, -1], 4)
    said = said_of(
        ssac, np.digitize(traits + rng.normal(size=(400, 12)) + rng.normal(0, 0.5, (400, 1)), [-2, -1, 1, 2])
    )
    assert "12 attributes form 2 modules" in said
    assert "This response style was taken off" in said


def test_too_few_rows_are_named_as_the_cause(ssac):
    pd.DataFrame(np.random.default_rng(0).normal(size=(6, 20))).add_prefix("v").to_csv("in.csv", index=False)
    assert "6 rows are too few" in ssac("cluster in.csv")


def test_a_wide_tables_modules_are_listed_with_signs_and_no_tree(ssac, table):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(150, 30))).add_prefix("n")
    table.assign(x2=-table.x2).join(noise).to_csv("in.csv", index=False)
    said = ssac("cluster in.csv --ignore label")
    assert "x2 (-)" in said
    assert "--+" not in said


def test_ratings_in_words_keep_their_direction(ssac, table):
    numbers = table.filter(like="x").assign(x2=-table.x2)
    words = numbers.apply(pd.qcut, q=4, labels=["Never", "Rarely", "Often", "Always"])
    words.assign(age=table.y0).to_csv("in.csv", index=False)
    assert "taken in their order: x0, x1, x2" in ssac("cluster in.csv -o out.csv --scores scores.csv")
    membership = pd.read_csv("out.csv", index_col=0).membership
    assert membership["x2"] < -0.8 < 0.8 < membership["x0"]
    assert pd.read_csv("scores.csv").module_1.corr(table.x0) > 0.9


def test_ratings_in_unknown_words_get_advice(ssac, table):
    words = table.filter(like="x").apply(pd.qcut, q=3, labels=["nie", "manchmal", "oft"])
    words.to_csv("in.csv", index=False)
    assert "Words of no known order" in ssac("cluster in.csv")


def test_the_words_of_free_text_are_clustered(ssac, abstracts):
    abstracts.to_csv("in.csv", index=False)
    ssac("cluster in.csv --ignore decision -k 20 -o out.csv")
    clusters = pd.read_csv("out.csv").set_index("attribute").cluster
    assert clusters["heart"] == clusters["ramipril"]


def test_what_cannot_be_clustered_is_refused(ssac, table):
    assert "cannot hold this table" in ssac.refuses("cluster in.csv --scores scores.ris")
    assert "Lower -k" in ssac.refuses("cluster in.csv -k 50")
    assert "fewer than two columns vary" in ssac.refuses("cluster in.csv --use x0,flat")
    table.assign(x0=2).to_csv("flat.csv", index=False)
    assert "fewer than two columns vary" in ssac.refuses("cluster flat.csv --use x0,flat")
    assert "would be lost" in ssac.refuses("cluster in.csv -o in.csv --force")


def test_the_terminal_tree_by_hand():
    linkage = np.array([[0, 2, 0.1, 2], [1, 3, 0.2, 2], [4, 5, 1, 4]])
    tree = Branches(np.arange(4), linkage, np.array([0, 1, 0, 1]))
    assert text_dendrogram(tree, list("abcd")) == [
        "  1 a ----+---------------------------------------+",
        "  1 c ----+                                       |",
        "  2 b ---------+----------------------------------+",
        "  2 d ---------+",
    ]
