from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.datasets.store import Store
from ssac.experiments.task import Draw
from ssac.experiments.tasks.clustering import ClusteringSettings, RowClustering, clustering_scores
from ssac.thesis import survey


@pytest.fixture(scope="module")
def task():
    return RowClustering(Store(offline=True).load("wine(0,1)"))


def trial_of(task, **settings):
    return task.prepare(ClusteringSettings(**settings), Draw(0, "wine", 0, 0))


def test_scores_by_hand():
    # 6 pairs share a class, 7 a cluster, and 4 both. The best match places 5 of 6 rows.
    scores = clustering_scores(np.array([0, 0, 0, 1, 1, 1]), np.array([5, 5, 2, 2, 2, 2]))
    assert scores == pytest.approx(
        {"accuracy": 5 / 6, "precision": 4 / 7, "recall": 4 / 6, "f": 8 / 13, "nmi": 0.478704}
    )


def test_scored_rows_are_in_no_constraint_and_noise_is_as_asked(task):
    trial = trial_of(task, constraints=60, noise=0.2)
    y, seeds = trial.y, trial.seeds(2, 2)
    for told in trial.pairs, trial.active(task.X, 2):
        assert not np.isin(np.concatenate(list(told.values())), trial.test).any()
    assert np.isnan(seeds[trial.test]).all()
    assert (np.isfinite(seeds).sum(), (seeds == 1 - y).sum()) == (10, 2)
    must, cannot = (y[pairs[:, 0]] == y[pairs[:, 1]] for pairs in trial.pairs.values())
    assert (len(must) + len(cannot), (~must).sum() + cannot.sum()) == (60, 12)


def test_pairs_are_drawn_without_repeats_up_to_all_there_are(task):
    every = set(map(frozenset, combinations(trial_of(task).pool, 2)))
    assert set(map(frozenset, np.concatenate(list(trial_of(task, constraints=len(every)).pairs.values())))) == every
    with pytest.raises(SsacError, match="Lower `constraints`"):
        trial_of(task, constraints=len(every) + 1).pairs  # noqa: B018


def test_the_printed_tables_are_whole():
    assert survey.printed().shape == (24, 4)
    assert survey.printed().loc["Heart", "SSC"].tolist() == pytest.approx([0.9191, 0.8045, 0.8945, 0.7968])


def test_every_method_and_an_outside_one_run_on_a_users_file(lab, no_plots):
    methods = [*RowClustering.methods, {"name": "Ward", "estimator": "sklearn.cluster.AgglomerativeClustering"}]
    keys = {"task": "clustering", "datasets": [{"name": "Heart", "file": "rows.csv", "target": "kind"}], "repeats": 1}
    (lab.folder / "study.yaml").write_text(str(keys | {"methods": methods, "metrics": ["accuracy", "nmi"]}))
    result = lab.ssac("run", "study.yaml", "--offline", "--jobs", 1)
    assert result.exit_code == 0, result.output
    assert lab.table().shape == (1, len(methods))
    assert (lab.table() > 0.8).all(axis=None)
    beside = pd.read_csv("out/study/survey-heart.csv", index_col="method")
    assert beside.loc["SSC", ["accuracy", "printed accuracy"]].tolist() == [lab.table().loc["Heart", "SSC"], 0.9191]
    assert "cannot be matched" in lab.files()["report.html"].decode()
