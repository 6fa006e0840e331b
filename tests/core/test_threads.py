import ast
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import ssac
from ssac.classifiers import NaiveBayes
from ssac.constrained import PCKMeans
from ssac.core import threads
from ssac.core.threads import in_parts, single_threaded_blas
from ssac.encoding.pretrained import open_text_model


def large_results(text_model):
    rng = np.random.default_rng(0)
    truth = np.arange(9000) % 2
    X, y = rng.normal(truth[:, None], 2, size=(9000, 30)), np.where(np.arange(9000) < 6, truth, -1)
    X += 3 * rng.normal(size=(9000, 1))
    X[:, 0] = X[:, 2] ** 3  # A curve, so that the imputer asks the nearest rows.
    gappy = np.where(rng.random(X.shape) < [0.3, 0.3, *[0] * 28], np.nan, X)
    clusterer = PCKMeans(40, max_iter=3, n_init=1, random_state=0).fit(X[:500])
    return [
        ssac.MultiViewClassifier().fit(X, y).decision_function(X),
        ssac.MultiViewClassifier().fit(X.round(), truth).decision_function(X),
        NaiveBayes().fit(np.tile(X, 2), truth).predict_proba(np.tile(X, 2)),
        ssac.FewLabelClassifier().fit(X, y).predict_proba(X),
        ssac.ClusterImputer().fit_transform(gappy),
        ssac.ClusterImputer().fit_transform(gappy.reshape(-1, 600)[:100]),
        np.array(ssac.ClusterImputer().draw(gappy, 2, n_iter=2, random_state=0)),
        ssac.ClosestFitImputer().fit_transform(gappy),
        clusterer.predict(np.tile(X, (8, 1))),
        text_model.encode([f"cat {i}" for i in range(50)]),
    ]


def calls_of_in_parts():
    """The file and line of each."""
    return {
        (path, node.lineno)
        for path in Path(ssac.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "in_parts"
    }


def test_the_number_of_threads_changes_no_result_wherever_work_is_split(monkeypatch, tiny_text_model, tmp_path):
    split, pool = set(), threads._pool

    def note_the_caller(process):
        frame = sys._getframe()
        while frame.f_code is not in_parts.__code__:
            frame = frame.f_back
        split.add((Path(frame.f_back.f_code.co_filename), frame.f_back.f_lineno))
        return pool(process)

    monkeypatch.setattr(threads, "_pool", note_the_caller)
    results = []
    for n_threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", n_threads)
        monkeypatch.setenv("SSAC_CACHE", str(tmp_path / n_threads))
        results.append(large_results(open_text_model(tiny_text_model)))
    np.testing.assert_equal(*results)
    assert split == calls_of_in_parts()


def test_work_that_is_split_again_ends_with_more_parts_than_the_pool_has_threads():
    program = """
import os, threading
from ssac.core.threads import in_parts
os.environ["OMP_NUM_THREADS"] = "64"
done, all_submitted = [], threading.Event()
def outer(part):
    all_submitted.wait() if part.start else all_submitted.set()
    in_parts(done.append, 2, 10**9)
in_parts(outer, 64, 10**9)
assert len(done) == 128
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=300)


def test_other_threads_follow_the_callers_errstate(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    both, seen = threading.Barrier(2), []
    with np.errstate(divide="ignore"):
        in_parts(lambda part: (both.wait(60), seen.append(np.geterr()["divide"])), 2, 10**9)
    assert seen == ["ignore", "ignore"]


def test_overlapping_limits_leave_blas_as_it_was():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def overlap():
        first, second = single_threaded_blas(), single_threaded_blas()
        with ThreadPoolExecutor(1) as other:
            with first:
                during = blas_threads()
                other.submit(second.__enter__).result()
            other.submit(second.__exit__, None, None, None).result()
        return during

    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("needs a BLAS whose threads can be set")
        assert overlap() == {1}
        assert blas_threads() == {2}


def test_an_error_on_another_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with pytest.raises(ZeroDivisionError):
        in_parts(lambda part: 1 / (part.stop - 10), 10, 10**9)
