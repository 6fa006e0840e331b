"""Text, with the default pretrained model"""

import sys
from contextlib import redirect_stdout
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.bench.commands import SSAC, FirstRun, saved, scratch_folder
from scripts.bench.harness import Job, Process, Race
from ssac import FewLabelClassifier
from ssac.datasets.store import Store
from ssac.experiments.text_peers import SetFit

N_MESSAGES, SENTENCES = 3000, 8


@cache
def messages(name: str, labels_a_class: int) -> tuple[pd.DataFrame, np.ndarray]:
    dataset = Store().load(name)
    assert dataset.frame is not None
    rows = np.random.default_rng(0).permutation(len(dataset.y))[:N_MESSAGES]
    classes = pd.Series(dataset.y[rows])
    y = classes.where(classes.groupby(classes).cumcount() < labels_a_class, -1).to_numpy()
    return dataset.frame.iloc[rows].reset_index(drop=True), y


@cache
def abstracts(n_rows: int) -> Path:
    """Each is drawn from the sentences of one of two reviews, since a model reads made-up words at another pace."""
    rng, classes, texts = np.random.default_rng(0), np.arange(n_rows) % 2, np.empty(n_rows, object)
    for code, review in enumerate(("ACEInhibitors", "AtypicalA")):
        sentences = pd.read_csv(Store().fetch(review)[0]).abstract.dropna().str.split(". ", regex=False).explode()
        drawn = rng.choice(sentences.to_numpy(object), (np.sum(classes == code), SENTENCES))
        texts[classes == code] = [". ".join(row) for row in drawn]
    return saved(f"real-abstracts-{n_rows}", {"abstract": texts}, classes)


def _label(path: Path, *options: str) -> list[str | Path]:
    return [*SSAC, "label", path, "--target", "label", "-o", path.with_name("out.csv"), "--force", *options]


def against_setfit(name: str, labels_a_class: int, how: str) -> dict[str, Job]:
    """SetFit is timed with its imports done, even beside a whole process."""
    X, y = messages(name, labels_a_class)
    path = scratch_folder() / f"{name}.csv"
    X.assign(label=np.where(y < 0, "", np.char.add("class ", y.astype(str)))).to_csv(path, index=False)
    ours: dict[str, Job] = {
        "first": FirstRun(_label(path), cache_variable="SSAC_CACHE"),
        "rerun": Process(_label(path)),
        "refit": partial(FewLabelClassifier().fit, X, y),
    }
    return {"ssac": ours[how], "SetFit": partial(_fit_setfit, X, y)}


def _fit_setfit(X: pd.DataFrame, y: np.ndarray) -> None:
    with redirect_stdout(sys.stderr):  # Its log would land in the table.
        SetFit().fit(X, y)


def against_words(n_rows: int) -> dict[str, Job]:
    path = abstracts(n_rows)
    words = Process(_label(path, "--text-model", "words"))
    return {"ssac": FirstRun(_label(path), cache_variable="SSAC_CACHE"), "the same with words alone": words}


def races() -> list[Race]:
    found = [Race("ssac label, first run", "100,000 abstracts", partial(against_words, 100_000), 0.1)]
    jobs = ("ssac label, first run", "first", 2), ("ssac label, rerun", "rerun", 50), ("fit, rerun", "refit", 50)
    return found + [
        Race(job, f"trec6, {n} labels a class", partial(against_setfit, "trec6", n, how), target)
        for n in (2, 8)
        for job, how, target in jobs
        if find_spec("setfit")
    ]
