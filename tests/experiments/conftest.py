import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from ssac.cli.main import main
from ssac.reports import plots

# A researcher's own modules. The estimator is quick, uses a global seed, and can be told to misbehave.
MINE = """
import os, signal, time, warnings
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from .sign import SIGN


class Centroid:
    def __init__(self, fault=None, pause=0):
        self.fault, self.pause = fault, pause

    def fit(self, X, y):
        time.sleep(self.pause)
        if self.fault == "raise" or (self.fault == "flagged" and Path("flag").exists()):
            raise RuntimeError("out of luck")
        if self.fault == "crash" or (self.fault == "crash once" and not Path("flag").exists()):
            Path("flag").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "threads":
            assert os.environ["OMP_NUM_THREADS"] == "1"
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
        if self.fault == "warn":
            warnings.warn("mind the step")
        self.direction_ = SIGN * (X[y == 1].mean(0) - X[y == 0].mean(0)) + np.random.normal(0, 0.1, X.shape[1])
        if self.fault == "scribble":
            X[:], y[:] = 0, 0
        return self

    def decision_function(self, X):
        return X @ self.direction_

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)
"""


class Lab:
    """A researcher's folder, with a data file and a package of their own."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "mine").mkdir()
        (folder / "mine/__init__.py").write_text(MINE)
        (folder / "mine/sign.py").write_text("SIGN = 1\n")
        rng = np.random.default_rng(0)
        y = np.arange(60) % 3 == 0
        frame = pd.DataFrame(rng.normal(size=(60, 6)) + 1.5 * y[:, None], columns=list("abcdef"))
        frame.assign(kind=np.where(y, "yes", "no")).to_csv(folder / "rows.csv", index=False)

    @staticmethod
    def method(name="Mine", **params):
        return {"name": name, "estimator": "mine.Centroid", "params": params, "attributes": "all"}

    def config(self, path="study.yaml", **keys):
        defaults = {"datasets": [{"file": "rows.csv", "target": "kind"}], "methods": [self.method()]}
        Path(path).write_text(yaml.safe_dump(defaults | {"repeats": 2, "folds": 3} | keys, sort_keys=False))
        return path

    def ssac(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def run(self, *options, status=0, **keys):
        result = self.ssac("run", self.config(**keys), "--offline", "--jobs", 1, *options)
        assert result.exit_code == status, result.output
        return result

    def table(self, name="table", folder="out/study"):
        return pd.read_csv(f"{folder}/{name}.csv", index_col="dataset")

    def files(self, folder="out/study"):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    @staticmethod
    def forget_modules():
        for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
            del sys.modules[name]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    (folder := tmp_path / "lab").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SSAC_DATA", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield Lab(folder)
    Lab.forget_modules()


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing is most of the cost of a small run."""
    for name in ("parallel_coordinates", "critical_difference", "sweep_curves"):
        monkeypatch.setattr(plots, name, lambda *data: b"picture")
