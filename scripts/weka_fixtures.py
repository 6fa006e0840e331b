"""Stores Weka's answers on small generated tables, for the tests: python -m scripts.weka_fixtures

Needs Java and Debian's weka package. The tests call the same functions to ask Weka about real data.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import arff
import numpy as np

JAR = Path("/usr/share/java/weka.jar")
FIXTURES = Path(__file__).parents[1] / "tests" / "classifiers" / "weka.json"
J48 = "weka.classifiers.trees.J48"
NAIVE_BAYES = "weka.classifiers.bayes.NaiveBayes"
N_TEST = 25


def probabilities(
    learner: str, X: np.ndarray, y: np.ndarray, n_classes: int, n_levels: np.ndarray, X_test: np.ndarray
) -> np.ndarray:
    """What a Weka classifier makes of the test rows, to six decimals."""
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder, "train.arff"), X, y, n_classes, n_levels)
        _write(Path(folder, "test.arff"), X_test, np.zeros(len(X_test)), n_classes, n_levels)
        files = [
            "-b",
            "-c",
            "last",
            "-i",
            "train.arff",
            "-o",
            "seen.arff",
            "-r",
            "test.arff",
            "-s",
            "out.arff",
        ]
        _run(
            folder,
            "weka.filters.supervised.attribute.AddClassification",
            "-distribution",
            *files,
            "-W",
            learner,
        )
        return np.array([row[-n_classes:] for row in arff.loads(Path(folder, "out.arff").read_text())["data"]])


def chi_squared(X: np.ndarray, y: np.ndarray, n_classes: int, n_levels: np.ndarray) -> np.ndarray:
    """ChiSquaredAttributeEval's score of each column."""
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder, "train.arff"), X, y, n_classes, n_levels)
        options = ["-i", "train.arff", "-s", "weka.attributeSelection.Ranker"]
        printed = _run(folder, "weka.attributeSelection.ChiSquaredAttributeEval", *options)
    scores = {int(j): float(score) for score, j in re.findall(r"^ *([\d.]+) +\d+ x(\d+)$", printed, re.MULTILINE)}
    return np.array([scores[j] for j in range(X.shape[1])])


def generate(seed: int, n_rows: int, kind: str, n_classes: int, gaps: float) -> dict:
    """A noisy table of counts, reals or mixed columns. Its last rows are for testing."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows + N_TEST) % n_classes
    X = (rng.normal(size=(len(y), 6)) + 0.8 * rng.normal(size=(n_classes, 6))[y]).round(2)
    n_levels = np.array([2, 3, 5, 0, 0, 0] if kind == "mixed" else [0] * 6)
    if kind == "counts":
        X = rng.poisson(np.exp(X) / 2).astype(float)
    for j in np.flatnonzero(n_levels):
        X[:, j] = np.floor(X[:, j]) % n_levels[j]
    X[rng.random(X.shape) < gaps] = np.nan
    return {
        "X": X[:n_rows],
        "y": y[:n_rows],
        "n_classes": n_classes,
        "n_levels": n_levels,
        "X_test": X[n_rows:],
    }


def main() -> None:
    designs = [
        (5, "counts", 2, 0.0),
        (12, "reals", 2, 0.0),
        (150, "counts", 2, 0.0),
        (150, "reals", 4, 0.0),
        (120, "mixed", 2, 0.0),
        (80, "reals", 2, 0.15),
        (150, "counts", 3, 0.1),
        (200, "mixed", 3, 0.2),
    ]
    lines = []
    for seed, (n_rows, kind, n_classes, gaps) in enumerate(designs):
        case = generate(seed, n_rows, kind, n_classes, gaps)
        answers = {
            "j48": probabilities(J48, **case),
            "naive_bayes": probabilities(NAIVE_BAYES, **case),
            "chi_squared": chi_squared(case["X"], case["y"], n_classes, case["n_levels"]),
        }
        record = json.dumps(case | answers, default=np.ndarray.tolist, separators=(",", ":"))
        lines.append(f'"{n_rows}-{kind}-{n_classes}-classes-{gaps:.0%}-gaps":{record}')
    FIXTURES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _write(path: Path, X: np.ndarray, y: np.ndarray, n_classes: int, n_levels: np.ndarray) -> None:
    counts = [*n_levels, n_classes]
    attributes = [(f"x{j}", [str(level) for level in range(n)] or "NUMERIC") for j, n in enumerate(counts)]
    data = [
        [None if np.isnan(value) else str(int(value)) if n else value for value, n in zip(row, counts, strict=True)]
        for row in np.column_stack([X, y]).tolist()
    ]
    path.write_text(arff.dumps({"relation": "table", "attributes": attributes, "data": data}))


def _run(folder: str, *arguments: str) -> str:
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(JAR), *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


if __name__ == "__main__":
    main()
