"""Table 1.1 and figures 1.1 and 1.2, on a table whose groups are known."""

import numpy as np
import pandas as pd

from ssac.experiments.cluster_exhibits import BestAttributes, cluster_exhibits, linked_groups, strongest_links


def tables(best):
    exhibits = cluster_exhibits(1, "planted", best)
    assert [e.name for e in exhibits if isinstance(e.content, bytes)] == ["clusters-1", "links-1", "selected-1"]
    return {e.name: e.content for e in exhibits if isinstance(e.content, pd.DataFrame)}


def test_links_leave_the_least_related_attributes_alone():
    similarity = np.full((7, 7), 0.1)
    for a, b, value in [(1, 4, 0.9), (4, 6, 0.5), (2, 3, 0.6), (0, 5, 0.4), (1, 2, 0.45)]:
        similarity[a, b] = similarity[b, a] = value
    np.fill_diagonal(similarity, 1)
    assert linked_groups(strongest_links(similarity)).tolist() == [-1, 0, 1, 1, 0, -1, 0]
    assert linked_groups(strongest_links(np.eye(4))).tolist() == [-1] * 4


def test_each_planted_group_is_linked_and_keeps_its_first_member():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))[:, [0, 1, 0, 1, 0]] + 0.1 * rng.normal(size=(400, 5))
    X[:, 4] += rng.normal(size=400)
    found = tables(BestAttributes(X, np.arange(400) % 2, np.zeros(5, np.intp), np.array(["a", "$b", "c", "d$", "e"])))
    assert sorted(found["selected-1"].to_numpy().tolist()) == [["$b", "d$"], ["a", "c e"]]
    assert found["links-1"].to_dict("list") == {title: ["e", "a c", "$b d$"] for title in found["links-1"]}
