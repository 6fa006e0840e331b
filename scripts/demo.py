"""Labels a real table from six labels with `ssac label`, and checks the answers against the true ones.

The table is the Wisconsin Diagnostic Breast Cancer data (Wolberg, Street and Mangasarian), which scikit-learn bundles.
"""

import shlex
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

LABELS_PER_CLASS, N_SUGGESTED = 3, 10
COLOURS = {"benign": "#0072b2", "malignant": "#d55e00"}


def label(table: Path, out: Path, *options: str, quiet: bool = False) -> pd.DataFrame:
    command = ["ssac", "label", str(table), "--target", "diagnosis", "-o", str(out), "--force", *options]
    click.secho(f"\n$ {shlex.join(command)}", bold=True)
    subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL if quiet else None)
    return pd.read_csv(out)


def score(answers: pd.DataFrame, truth: pd.Series) -> str:
    right = (answers.predicted == truth)[answers.diagnosis.isna()]
    n_labels = len(truth) - len(right)
    return f"From {n_labels} labels, {right.sum()} of the other {len(right)} rows are right ({right.mean():.0%})"


def draw(X: pd.DataFrame, answers: pd.DataFrame, truth: pd.Series, path: Path) -> None:
    """The rows on their first two principal components, before and after."""
    points = PCA(2).fit_transform(scale(np.log1p(X)))
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    before, after = figure.subplots(1, 2)
    before.scatter(*points.T, s=12, color="0.75", linewidths=0, label="no label")
    after.scatter(*points.T, s=12, c=answers.predicted.map(COLOURS), alpha=0.6, linewidths=0)
    wrong = points[answers.predicted != truth]
    after.scatter(*wrong.T, s=14, marker="x", color="black", linewidths=0.7, label="wrong")
    titles = f"{len(X)} tumours, {X.shape[1]} measurements, {answers.diagnosis.count()} labels", score(answers, truth)
    for axes, title in zip((before, after), titles, strict=True):
        for name, colour in COLOURS.items():
            axes.scatter(*points[answers.diagnosis == name].T, s=80, color=colour, edgecolors="black", label=name)
        axes.set(title=title, xticks=[], yticks=[])
        axes.legend(loc="upper right")
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="out/tumours", show_default=True)
def main(out: Path) -> None:
    data = load_breast_cancer(as_frame=True)
    truth = pd.Series(data.target_names[data.target])
    given = truth.groupby(truth).sample(LABELS_PER_CLASS, random_state=0)
    out.mkdir(parents=True, exist_ok=True)
    data.data.assign(diagnosis=given).to_csv(out / "tumours.csv", index=False)
    first = label(out / "tumours.csv", out / "round1.csv", "--report", str(out / "report.html"))

    # The true diagnoses stand in for a person who labels the suggested rows.
    more = first.diagnosis.fillna(truth[first.label_next <= N_SUGGESTED])
    first.assign(diagnosis=more).to_csv(out / "more-labels.csv", index=False)
    second = label(out / "more-labels.csv", out / "round2.csv", quiet=True)

    draw(data.data, first, truth, out / "answers.png")
    click.secho("\nChecked against the true diagnoses, which ssac did not see:", bold=True)
    click.echo(f"  {score(first, truth)}. These labels were drawn at random, {LABELS_PER_CLASS} for each class.")
    click.echo(f"  {score(second, truth)}. ssac suggested the {N_SUGGESTED} new ones.")
    click.echo(f"  Always giving the commoner class gets {truth.value_counts(normalize=True).max():.0%}.")
    click.echo(f"See {out / 'report.html'} and {out / 'answers.png'}.")


if __name__ == "__main__":
    main()
