import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ssac.cli.main import main


class Shell:
    """Runs commands in a scratch folder."""

    def __call__(self, *arguments):
        result = CliRunner().invoke(main, self._words(arguments), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def refuses(self, *arguments):
        result = CliRunner().invoke(main, self._words(arguments), catch_exceptions=False)
        assert result.exit_code == 1, result.output
        (line,) = [line for line in result.stderr.splitlines() if line and not line.endswith(" s")]  # Progress.
        return line

    @staticmethod
    def cells(path, **options):
        return pd.read_csv(path, dtype=str, keep_default_na=False, **options)

    @staticmethod
    def _words(arguments):
        return [*arguments[0].split(), *map(str, arguments[1:])]


@pytest.fixture
def ssac(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell()


@pytest.fixture
def measurements():
    """Two classes that lie far apart, with six labels. `attrs` holds the true ones."""
    rng = np.random.default_rng(0)
    truth = np.array(["low", "high"])[np.arange(60) % 2]
    table = pd.DataFrame(rng.normal(size=(60, 4)) + 6 * (truth == "high")[:, None], columns=list("abcd")).round(2) + 20
    table.insert(0, "id", [f"r{row}" for row in range(60)])
    table["label"] = np.where(np.arange(60) < 6, truth, "")
    table.attrs["truth"] = truth.tolist()
    return table


@pytest.fixture
def abstracts():
    """Every fifth is on the heart. Ten have decisions."""
    rng = np.random.default_rng(0)
    common = [f"word{j}" for j in range(150)]
    topics = [["heart", "failure", "mortality", "ramipril"], ["kidney", "renal", "rats"], ["skin", "rash", "cough"]]
    topic = np.where(np.arange(100) % 5 == 0, 0, 1 + np.arange(100) % 2)
    text = [" ".join([*rng.choice(topics[t], 8), *rng.choice(common, 20)]) for t in topic]
    truth = np.where(topic == 0, "include", "exclude")
    table = pd.DataFrame({"title": [f"Study {' '.join(t.split()[:3])}" for t in text], "abstract": text})
    table["decision"] = np.where(np.arange(100) < 10, truth, "")
    table.attrs["truth"] = truth.tolist()
    return table


@pytest.fixture
def counts():
    """Raw counts of 600 genes in 40 samples. The first 60 genes are high in tumours, and three are named TP53."""
    rng = np.random.default_rng(0)
    is_tumour = np.arange(40) % 2 == 1
    means = np.exp(rng.normal(5, 1, 600)) * np.where(is_tumour[:, None] & (np.arange(600) < 60), 6, 1)
    genes = ["TP53" if j in (3, 200, 400) else f"G{j}" for j in range(600)]
    values = rng.poisson(means * rng.uniform(0.5, 2, (40, 1)))
    table = pd.DataFrame(values, index=[f"S{row}" for row in range(40)], columns=genes)
    table.attrs["truth"] = np.where(is_tumour, "tumour", "normal").tolist()
    return table
