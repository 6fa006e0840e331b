"""Every figure in the README is computed here from results/."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
PEERS = ["LogReg", "SelfTraining", "LabelSpreading", "KMeans", "Poisson"]


def stored(path):
    return pd.read_csv(ROOT / "results" / path)


def scores(folder, query=None):
    table = stored(f"{folder}/all-tables.csv").query(query) if query else stored(f"{folder}/table.csv")
    return table.set_index("dataset").drop(index="Average", errors="ignore")


def cells(*figures):
    return "|" + "".join(" |" if figure is None else f" {figure:.3f} |" for figure in figures)


def auc_row(table, thesis=None):
    return cells(table.FewLabel.mean(), table[PEERS].mean().max(), thesis, table.AllLabels.mean())


def five_labels():
    five, held_out = (scores(f"ssac/few-labels-{name}", "metric == 'auc'") for name in ("five", "held-out"))
    pairs = five.index[five.index.str.match("fbis|ohscal")]
    strict, published = (scores("benchmark", f"protocol == {name!r}").Ours[pairs] for name in ("strict", "published"))
    printed = pd.read_csv(ROOT / "data/published/table-4.2.csv", index_col=0).Ours[pairs]
    yield f"{len(pairs)} text pairs](docs/few-labels.md#five-labels) {auc_row(five.loc[pairs], strict.mean())}"
    yield f"{len(five)} text, gene and UCI tasks](docs/few-labels.md#five-labels) {auc_row(five)}"
    yield f"{len(held_out)} more tasks](docs/few-labels.md#tasks-that-were-set-aside) {auc_row(held_out)}"
    yield f"prints {printed.mean():.3f} for those pairs. We get {published.mean():.3f}"


def text():
    names = scores("text/text-names", "metric == 'balanced-accuracy'")
    labelled = [scores("text/text-few-labels", f"metric == 'balanced-accuracy' and labels == {n}") for n in (2, 8)]
    yield f"| ssac {cells(names.FewLabelNames.mean(), *(table.FewLabel.mean() for table in labelled))}"
    peers = (table[["LogReg", "Poisson"]].mean().max() for table in labelled)
    yield f"vectors {cells(names.NearestName.mean(), *peers)}"


def verdicts():
    claims = pd.concat(map(pd.read_csv, ROOT.glob("results/*/verdicts.csv"))).query(
        "claims == 'Ours beats its competitors' and source == 'the thesis'"
    )
    published, strict = (claims.verdict[(claims.setting == name) & (claims.n > 0)] for name in ("published", "strict"))
    yield f"in {sum(published == 'supported')} of {len(published)} comparisons"
    yield f"and without it in {sum(strict == 'supported')}"


def trust():
    answers = stored("trust/answers.csv")
    right = answers["sure and right"].sum() / answers.sure.sum()
    yield f"were right {right:.0%} of the time on {answers.table.nunique()} tables"


def screening():
    wss, stops = (
        stored("screening/ranking.csv").groupby(["stage", "method"]).wss95.mean(),
        stored("screening/stopping.csv"),
    )
    yield f"{wss['abstract', 'ssac']:.1%} of the reading, against ASReview's {wss['abstract', 'ASReview']:.1%}"
    yield f"{wss['article', 'ssac']:.1%} against {wss['article', 'ASReview']:.1%}"
    ours = stops[stops.method == "ssac"]
    yield f"in {ours.reached.sum()} of {ours.runs.sum()} runs"


def imputer():
    tables = [scores("ssac/imputers-random"), scores("ssac/imputers-mixed", "metric == 'error'")]
    tables += [scores("ssac/imputers-thesis", f"metric == 'error' and unlabeled == {n}") for n in (0, 500)]
    gains = [
        1 - (table.ClusterImputer / table[["KNNImputer", "IterativeImputer"]].min(axis=1)).mean() for table in tables
    ]
    yield f"error is {min(gains):.0%} to {max(gains):.0%} below"


TOPICS = [five_labels, text, verdicts, trust, screening, imputer]


@pytest.mark.parametrize("topic", TOPICS)
def test_the_figures_are_those_of_the_results(topic):
    for passage in topic():
        assert passage in README


def test_no_other_figure_is_given():
    rest = re.sub("```.*?```", "", README)
    for passage in (passage for topic in TOPICS for passage in topic()):
        rest = rest.replace(passage, "")
    # A version of Python, a confidence, and the recall that a review aims at.
    assert set(re.findall(r"\d+\.\d+%?|\d+%|\d+ of \d+", rest)) == {"3.11", "0.9", "95%"}
