import os
import subprocess
import sys

import pytest

LOOPS = """
from ssac.core.compiled import compiled, vectorized

@vectorized
def inner(x):
    return x + 1

@compiled
def outer(x):
    return 2 * inner(x)
"""


@pytest.fixture
def run(tmp_path):
    """Calls the loops in a new process, and tells whether they came from the cache."""
    (tmp_path / "loops.py").write_text(LOOPS)

    def run(before="", **variables):
        program = f"import loops\n{before}\nprint(loops.outer(20), bool(loops.outer.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True)
        assert not done.stderr.decode()
        answer, was_cached = done.stdout.split()
        assert answer == b"42"
        return was_cached == b"True"

    return run


def test_loops_run_with_no_writable_folder(run, tmp_path):
    (file := tmp_path / "__pycache__").touch()
    run(NUMBA_CACHE_DIR=str(file), HOME=str(file), XDG_CACHE_HOME=str(file))


def test_loops_run_when_the_disk_is_full(run):
    assert not run("import os, unittest.mock; os.replace = unittest.mock.Mock(side_effect=OSError(28, 'No space'))")
    assert not run()


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cut_cache_file_is_replaced(run, tmp_path, suffix, share):
    assert not run()
    inner, outer = tmp_path.glob(f"__pycache__/*.{suffix}")
    for path in inner, outer:
        os.truncate(path, int(path.stat().st_size * share))
    assert not run()
    assert run()


NAMED_TUPLE = """
import collections
{name} = collections.namedtuple("{name}", "x")

@compiled
def first(pair):
    return pair.x
"""


def test_a_cache_that_names_a_renamed_class_is_replaced(run, tmp_path):
    for name in "Before", "Afterwards":
        (tmp_path / "loops.py").write_text(LOOPS + NAMED_TUPLE.format(name=name))
        run(f"assert loops.first(loops.{name}(1)) == 1")


WORKERS = """
import multiprocessing

def work(barrier):
    import loops
    barrier.wait()
    print(loops.outer(20), len(loops.outer.stats.cache_misses))

if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(2)
    workers = [context.Process(target=work, args=(barrier,)) for _ in range(2)]
    [worker.start() for worker in workers]
    [worker.join() for worker in workers]
"""


def test_one_worker_compiles_and_the_other_reads_the_cache(run, tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "PYTHONUNBUFFERED": ""}
    done = subprocess.run([sys.executable, "workers.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert sorted(done.stdout.splitlines()) == ["42 0", "42 1"], done.stderr
