import numpy as np
import pytest

from ssac import MultiViewClassifier
from ssac.core.threads import in_parts


def test_the_number_of_threads_changes_no_result(monkeypatch):
    rng = np.random.default_rng(0)
    truth = np.arange(9000) % 2
    X, y = rng.normal(truth[:, None], 2, size=(9000, 30)), np.where(np.arange(9000) < 6, truth, -1)
    scores = []
    for threads in "1", "3":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scores.append(MultiViewClassifier().fit(X, y).decision_function(X))
    assert np.array_equal(*scores)


def test_an_error_on_another_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with pytest.raises(ZeroDivisionError):
        in_parts(lambda part: 1 / (part.stop - 10), 10, 10**9)
