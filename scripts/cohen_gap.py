"""Tries other readings of the thesis's setup on the Cohen reviews of table 4.2.

Run `python -m scripts.cohen_gap`. It prints mean AUC under the published protocol, and takes about two minutes.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ssac.datasets.store import Store
from ssac.encoding.tfidf import thesis_tfidf
from ssac.experiments.config import Experiment, load_config
from ssac.experiments.task import Draw
from ssac.reports.grid import frame_grid
from ssac.thesis.published import printed_table

REVIEWS = ["ACEInhibitors", "ADHD", "AtypicalA", "ProtonP"]
ALL = slice(None)
OURS = "count times IDF (ours)"
WEIGHTINGS = {
    OURS: lambda counts: thesis_tfidf(counts, ALL),
    "log(1 + count) times IDF": lambda counts: thesis_tfidf(counts.log1p(), ALL),
    "TF-IDF, unit rows": lambda counts: sparse.csr_array(normalize(thesis_tfidf(counts, ALL))),
    "raw counts": lambda counts: counts,
    "presence alone": lambda counts: counts.sign(),
}


def fits(benchmark: Experiment, store: Store, weighting: str) -> pd.DataFrame:
    """The AUC of each method (columns) on each of the benchmark's splits."""
    rows = []
    for name in REVIEWS:
        review = store.load(name)
        task = benchmark.task(replace(review, X=WEIGHTINGS[weighting](review.X), n_words=0))
        for repeat, fold in product(range(benchmark.common.repeats), range(benchmark.settings[0].n_folds)):
            draw = Draw(benchmark.common.seed, name, repeat, fold)
            trial = task.prepare(benchmark.settings[0], draw)
            rows.append({method.name: task.score(trial, method, draw.seed)["auc"] for method in benchmark.methods})
    return pd.DataFrame(rows)


def main() -> None:
    benchmark, store = load_config("benchmark"), Store(offline=True)
    scores = {weighting: fits(benchmark, store, weighting) for weighting in WEIGHTINGS}
    means = {"printed": printed_table("4.2").loc[REVIEWS].mean()} | {k: v.mean() for k, v in scores.items()}
    means["ours, larger of AUC and 1 - AUC"] = np.maximum(scores[OURS], 1 - scores[OURS]).mean()
    means["ours, share of fits below 0.5"] = (scores[OURS] < 0.5).mean()
    print(frame_grid("", pd.DataFrame(means).T.rename_axis("reading")).markdown())


if __name__ == "__main__":
    main()
