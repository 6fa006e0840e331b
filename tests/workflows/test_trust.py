import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture
def groups():
    """Three classes, with six labels for each of the first two."""
    X, classes = make_blobs(450, 5, cluster_std=1.5, shuffle=False, random_state=0)
    table = pd.DataFrame(X.round(2), columns=list("abcde")).assign(truth=np.array(["x", "y", "z"])[classes])
    table.insert(0, "id", [f"r{row}" for row in range(450)])
    return table.assign(label=table.truth.where((np.arange(450) % 25 == 0) & (classes < 2), ""))


@pytest.fixture
def round_of(ssac):
    def run(table, options="", target="label"):
        table.to_csv("in.csv", index=False)
        summary = json.loads(ssac(f"label in.csv --target {target} --ignore truth --json -o out.csv --force {options}"))
        return ssac.cells("out.csv"), summary

    return run


def answered(table, rows):
    return table.assign(label=table.label.mask(rows, table.truth))


def test_an_audit_over_two_rounds(round_of, groups):
    out, summary = round_of(groups, "--audit 100")
    assert sorted(map(int, out.audit[out.audit != ""])) == list(range(1, 101))
    assert set(out.label[out.audit != ""]) == {""}
    assert summary["audit"] is None
    assert round_of(out)[0].audit.equals(out.audit)

    out = answered(out, out.audit != "").sample(frac=1, random_state=0)
    last, summary = round_of(out[["audit", *out.columns.drop("audit")]], "--report page.html")
    audit, free = summary["audit"], last[last.label == ""]
    assert (audit["audited"], audit["unlabelled"]) == (100, len(free))
    assert audit["accuracy"]["low"] <= np.mean(free.predicted == free.truth) <= audit["accuracy"]["high"]
    assert all(share["low"] < 1 / 3 < share["high"] for share in audit["share"].values())
    cutoff = audit["cutoffs"][0]
    assert (cutoff["accuracy"], cutoff["n_rows"]) == (0.95, sum(free.confidence.astype(float) >= cutoff["confidence"]))
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.index("By an audit of 100 random rows") < page.index("Predicted")


def test_a_larger_audit_keeps_the_first(ssac, round_of, groups):
    first = round_of(groups, "--audit 20")[0]
    second = round_of(answered(first, first.audit != ""), "--audit 50")[0]
    assert second.audit[first.audit != ""].equals(first.audit[first.audit != ""])
    assert sum(second.audit != "") == 50
    assert "there are 388" in ssac.refuses("label out.csv --target label --audit 488 -o new.csv")


def test_audit_rows_that_were_picked_out_do_not_count(round_of, groups):
    out = round_of(groups, "--audit 60")[0]
    ranks = pd.to_numeric(out.audit)
    _, summary = round_of(answered(out, (ranks <= 20) | (ranks % 3 == 0)))
    assert summary["audit"]["audited"] == 21
    assert "26 still to label" in " ".join(summary["answers"])


def test_novel_rows_are_shown_by_example(ssac, round_of, groups):
    out, summary = round_of(groups, "--save-model model")
    assert set(out.novel[out.truth == "z"]) == {"1"}
    (group,) = summary["novel"]
    assert 150 <= group["rows"] < 155
    assert set(out.set_index("id").truth[group["examples"]]) == {"z"}
    assert json.loads(ssac("predict model in.csv --json -o new.csv"))["novel"] == [group]
    assert ssac.cells("new.csv").novel.equals(out.novel)
    assert round_of(answered(out, out.id.isin(group["examples"])))[0].novel.ne("").mean() <= 0.05


def test_a_slip_is_suspect_and_stays(round_of, groups):
    groups = answered(groups, groups.index % 15 == 0)
    groups.loc[15, "label"] = "y"
    out, summary = round_of(groups)
    assert out.suspect[out.suspect != ""].to_dict() == {15: "x"}
    assert (out.label[15], summary["suspect"][0]["row"]) == ("y", "r15")
    assert list(round_of(out)[0]) == list(out)


def test_noise_is_called_no_better_than_guessing(round_of, groups):
    groups["label"] = np.where(groups.index % 20 == 0, np.array(["p", "q"])[groups.index // 20 % 2], "")
    assert "no better than guessing" in round_of(groups)[1]["answers"][0]


@pytest.mark.parametrize("name", ["audit", "suspect", "novel"])
def test_a_users_column_of_that_name_stays_theirs(round_of, groups, name):
    mine = groups.rename(columns={"a": name})
    first, _ = round_of(mine, "--audit 10")
    second, _ = round_of(first)
    assert second.equals(first)
    assert second[name].astype(float).equals(mine[name])
    assert second[f"{name} (ssac)"].equals(round_of(groups, "--audit 10")[0][name])
    as_target = round_of(round_of(groups.rename(columns={"label": name}), target=name)[0], target=name)[0]
    assert as_target[name].tolist() == groups.label.tolist()


def test_rows_added_later_join_the_audit_before_it_promises_anything(round_of, groups):
    out = round_of(groups[:300], "--audit 60")[0]
    out = pd.concat([answered(out, out.audit != ""), groups[300:]])
    out, summary = round_of(out)
    assert sum(out.audit[300:] != "") == round(150 * 60 / 288)
    assert not summary["audit"] or not summary["audit"]["cutoffs"]
    assert round_of(answered(out, out.audit != ""))[1]["audit"]["audited"] == 91


def test_an_audit_outlives_the_other_results(round_of, groups):
    out = round_of(groups, "--audit 40")[0]
    assert round_of(answered(out, out.audit != "")[[*groups, "audit"]])[1]["audit"]["audited"] == 40
