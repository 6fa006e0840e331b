"""Experiments, as whole processes"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from scripts.bench.harness import Job, Process, Race
from ssac.core.files import bundled
from ssac.experiments.config import bundled_configs

# The benchmark has 10 repeats, which take the plain script many minutes. Fewer favour the script, since
# ssac spends longer on starting up and on its report.
REPEATS = int(os.environ.get("SSAC_BENCH_REPEATS", "2"))
PLAIN_COMPARE = """
import sys, pandas as pd, scikit_posthocs as sp
from matplotlib.figure import Figure
from scipy.stats import friedmanchisquare
table = pd.read_csv(sys.argv[1], index_col=0).drop("Average")
pairs, lines, ranks = sp.posthoc_nemenyi_friedman(table), Figure(), Figure()
print(friedmanchisquare(*table.T.to_numpy()), pairs)
lines.gca().plot(table.T)
sp.critical_difference_diagram(table.rank(axis=1, ascending=False).mean(), pairs, ax=ranks.gca())
lines.savefig(f"{sys.argv[2]}/lines.png")
ranks.savefig(f"{sys.argv[2]}/ranks.png")
"""


@dataclass
class Run(Process):
    """`ssac run` on the benchmark. A cold one starts with an empty cache, so it also parses the data."""

    scratch: TemporaryDirectory[str] | None = None
    is_cold: bool = True

    def __call__(self) -> None:
        with TemporaryDirectory() as empty:
            cache = empty if self.is_cold or self.scratch is None else self.scratch.name
            self.environment = {**os.environ, "SSAC_CACHE": cache}
            super().__call__()


def run(repeats: int, is_cold: bool = True) -> Run:
    scratch = TemporaryDirectory()
    config = Path(scratch.name) / "benchmark.yaml"
    config.write_text(yaml.safe_dump(yaml.safe_load(bundled_configs()["benchmark"].read_text()) | {"repeats": repeats}))
    arguments = [sys.executable, "-m", "ssac", "run", str(config), "--offline", "--out", scratch.name]
    return Run(arguments, scratch=scratch, is_cold=is_cold)


def against_a_script() -> dict[str, Job]:
    script = [sys.executable, "-m", "scripts.bench._plain_benchmark", os.environ["SSAC_DATA"], str(REPEATS)]
    return {"ssac": run(REPEATS), "plain script on scikit-learn and sslearn, all cores": Process(script)}


def against_a_cold_run() -> dict[str, Job]:
    cached = run(10, is_cold=False)
    cached()
    return {"ssac": cached, "the same run, cold": run(10)}


def comparing() -> dict[str, Job]:
    scratch, scores = TemporaryDirectory(), bundled("data") / "published" / "table-4.2.csv"
    return {
        "ssac": Run([sys.executable, "-m", "ssac", "compare", scores, "--out", scratch.name], scratch=scratch),
        "SciPy and scikit-posthocs": Process([sys.executable, "-c", PLAIN_COMPARE, scores, scratch.name]),
    }


def races() -> list[Race]:
    compare = Race("ssac compare", "15 data sets x 8 methods", comparing)
    if not os.environ.get("SSAC_DATA"):
        return [compare]
    return [
        Race("ssac run, cold", f"the benchmark, {REPEATS} repeats", against_a_script),
        Race("ssac run, cached", "the benchmark, 10 repeats", against_a_cold_run, target=10),
        compare,
    ]
