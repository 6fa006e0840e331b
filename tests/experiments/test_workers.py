"""Real processes: workers, signals, runs at once, and a Dask cluster on loopback."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from ssac.core.files import cache_dir
from ssac.experiments import code, dask_pool

psutil = pytest.importorskip("psutil")
pytestmark = [pytest.mark.usefixtures("no_plots"), pytest.mark.skipif(os.name != "posix", reason="sends signals")]
PATIENCE = 300


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def cached():
    with suppress(sqlite3.Error), closing(sqlite3.connect(cache_dir() / "work-1.sqlite")) as db:
        return db.execute("SELECT count(*) FROM work").fetchone()[0]
    return 0


def start(*options):
    command = [sys.executable, "-m", "ssac", "run", "study.yaml", "--offline", *options]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_two_workers_give_the_scores_of_one_though_one_dies(lab):
    methods = ["Random", "Ours", lab.method(fault="crash once")]
    lab.run("--jobs", 2, methods=methods)
    assert Path("flag").exists()
    assert "18 fits computed" in lab.run("--fresh", "--out", "alone", methods=methods).stderr
    assert lab.files() == lab.files("alone/study")
    assert not [child for child in psutil.Process().children() if "spawn_main" in " ".join(child.cmdline())]


def test_a_method_that_always_crashes_fails_alone(lab):
    result = lab.run(
        "--jobs", 2, methods=[lab.method(), lab.method("Fatal", fault="crash")], repeats=1, folds=2, status=1
    )
    assert "Fatal failed 2 fits on rows: Its worker process died" in result.stderr
    assert list(lab.table()) == ["Mine"]


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_a_stopped_run_leaves_no_process_and_resumes(lab, stop):
    lab.run()
    earlier, before = lab.files(), cached()
    keys = {"methods": [lab.method(pause=0.03)], "repeats": 12}
    lab.config(**keys)
    with start("--jobs", "2") as run:
        wait_for(lambda: cached() > before)
        workers = run.children(recursive=True)
        os.killpg(run.pid, signal.SIGINT) if stop == "Ctrl-C" else run.kill()
        assert "Traceback" not in run.communicate()[1] and run.returncode
    wait_for(lambda: all(map(is_gone, workers)))
    assert len(workers) >= 2 and lab.files() == earlier
    assert " 0 taken" not in lab.run(**keys).stderr
    lab.run("--fresh", "--out", "whole", **keys)
    assert lab.files() == lab.files("whole/study")


def test_a_cached_run_imports_no_learner(lab):
    lab.run(methods=["Simple"])
    script = "import sys; from ssac.cli.main import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "run", "study.yaml", "--offline"]
    modules = subprocess.check_output(command, text=True).split()
    assert "pandas" in modules and not {"sklearn", "numba"} & set(modules)


def test_two_runs_at_once_corrupt_nothing(lab):
    keys = {"methods": [lab.method(pause=0.005)], "repeats": 20}
    lab.config(**keys)
    with start("--jobs", "1") as first, start("--jobs", "1") as second:
        errors = [run.communicate()[1] for run in (first, second)]
        assert (first.returncode, second.returncode) == (0, 0), errors
    lab.run("--fresh", "--out", "alone", **keys)
    assert lab.files()["scores.csv"] == lab.files("alone/study")["scores.csv"]
    assert {path.name for path in Path("out").iterdir()} <= {"study", ".ssac.lock"}


def test_a_scheduler_that_does_not_answer_gets_one_line(lab, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = lab.run("--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}", status=1)
    assert "No Dask scheduler answers" in result.stderr


@pytest.fixture
def dask(tmp_path):
    """A scheduler, and two worker processes that cannot import the researcher's modules."""
    distributed = pytest.importorskip("distributed")
    (away := tmp_path / "away").mkdir()
    local_only = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    options = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard", "--nthreads=1", "--no-nanny"]
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **local_only) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address, *options]
        command += ["--local-directory", away]
        workers = [subprocess.Popen(command, cwd=away, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            wait_for(lambda: len(local.scheduler.workers) == 2)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_dask_gives_the_same_scores_though_a_worker_is_killed(lab, dask, monkeypatch):
    from distributed import Client

    address, workers = dask
    sent, scatter = [], Client.scatter

    def count(client, evaluators, workers, **options):
        sent.append((evaluators[0].dataset.name, *workers))
        return scatter(client, evaluators, workers=workers, **options)

    def kill_one():
        wait_for(lambda: cached() > 12)
        workers[0].kill()
        return cached()

    monkeypatch.setattr(Client, "scatter", count)
    keys = {"methods": ["Ours", lab.method(pause=0.02)], "repeats": 10, "datasets": [{"file": "rows.csv"}, "wine(0,1)"]}
    with ThreadPoolExecutor() as thread:
        killed_at = thread.submit(kill_one)
        lab.run("--scheduler", address, **keys)
    assert killed_at.result() < 120
    assert len(sent) == len(set(sent)) >= 3
    lab.run("--fresh", "--out", "alone", **keys)
    assert lab.files() == lab.files("alone/study")

    Path("mine/sign.py").write_text("SIGN = -1\n")
    lab.run("--scheduler", address)
    assert lab.table()["Mine"].item() < 0.2

    with monkeypatch.context() as patch:
        patch.setattr(code, "_versions", lambda top: {"numpy": "0"})
        assert "has other versions" in lab.run("--scheduler", address, seed=1, status=1).stderr
    with monkeypatch.context() as patch:
        patch.setattr(dask_pool, "kernel_settings", lambda: {"NUMBA_CPU_NAME": "another"})
        assert "NUMBA_CPU_NAME='another'" in lab.run("--scheduler", address, seed=1, status=1).stderr
    monkeypatch.setattr(dask_pool, "code_digest", lambda: "another version")
    assert "has other versions" in lab.run("--scheduler", address, seed=1, status=1).stderr


@pytest.mark.parametrize("remove", [True, False], ids=["removed", "left idle"])
def test_a_retired_dask_worker_hands_its_fits_to_another(lab, dask, monkeypatch, remove):
    from distributed import Client, Future

    address, _ = dask
    submit, result, retired, first = Client.submit, Future.result, [], threading.Lock()

    def retire_first(client, *arguments, workers, **options):
        """Between sending a worker the data and sending it the fits."""
        if first.acquire(blocking=False):
            retired.extend(client.retire_workers(workers, remove=remove))
        return submit(client, *arguments, workers=workers, **options)

    def result_or_fail(future):
        try:
            return result(future, PATIENCE)
        except TimeoutError:
            pytest.fail("The run hangs.")

    monkeypatch.setattr(Client, "submit", retire_first)
    monkeypatch.setattr(Future, "result", result_or_fail)
    lab.run("--scheduler", address, repeats=4)
    assert len(retired) == 1
    lab.run("--fresh", "--out", "alone", repeats=4)
    assert lab.files() == lab.files("alone/study")
