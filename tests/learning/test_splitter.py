import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from ssac import AttributeClusterer, FewLabelClassifier, LabeledKFold, MultiViewClassifier
from ssac.core.errors import SsacError


def test_each_labelled_row_is_tested_once_and_every_class_stays_in_training():
    y = np.array(["a"] * 5 + [None] * 20 + ["b", "b", "only"], dtype=object)
    folds = list(LabeledKFold(3).split(np.zeros(28), y))
    assert sorted(np.concatenate([test for _, test in folds])) == [0, 1, 2, 3, 4, 25, 26]
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(28))
        assert set(y[train]) == {"a", "b", "only", None}


def test_too_many_folds_are_refused():
    with pytest.raises(SsacError, match=r"held out \(2\), not 3"):
        next(LabeledKFold(3).split(np.zeros(4), [0, 0, 1, -1]))


@pytest.mark.parametrize("classifier", [MultiViewClassifier(), FewLabelClassifier()], ids=repr)
def test_grid_search_over_a_pipeline_scores_labelled_rows_only(classifier):
    X, truth = load_wine(return_X_y=True, as_frame=True)
    y = truth.where(truth.index % 10 == 0, -1)
    pipeline = make_pipeline(AttributeClusterer(mode="iterative"), classifier).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"attributeclusterer__n_clusters": [1, 8]}, cv=LabeledKFold(3)).fit(X, y)
    assert search.best_params_ == {"attributeclusterer__n_clusters": 8}
    assert search.best_score_ > 0.8
    assert set(search.best_estimator_[-1].feature_names_in_) < set(X)
