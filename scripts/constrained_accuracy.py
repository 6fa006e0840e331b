"""NMI beside active-semi-supervised-clustering, on the same constraints: `make groups`."""

from contextlib import suppress
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from scripts.bench.constrained import bundled, fit_older, random_pairs
from ssac import constrained
from ssac.core.files import write_bytes

# The draws for each table. The peer's MPCKMeans compares every two rows in each round, so it gets few.
CASES = {
    "PCKMeans": {"iris": 20, "wine": 20, "breast_cancer": 20, "digits": 5},
    "MPCKMeans": {"iris": 20, "wine": 20, "breast_cancer": 3},
}
HEAD = """# Beside active-semi-supervised-clustering

Mean NMI with the same random pairs, half as many as there are rows, and both packages at their defaults. All tables
but the digits are standardised. Free rows are those in no pair. `make groups` writes this page.

| Method | Data | Draws | All rows | Peer | Free rows | Peer |
|---|---|--:|--:|--:|--:|--:|
"""


def scores(name, X, y, seed):
    """Ours and the peer's on all rows, then on those in no constraint. None if the peer fails."""
    k, pairs = y.max() + 1, random_pairs(y, len(y) // 2, seed)
    free = np.setdiff1d(np.arange(len(y)), np.concatenate(pairs))
    ours = getattr(constrained, name)(k, random_state=seed).fit_predict(X, None, *pairs)
    with suppress(Exception):
        both = ours, fit_older(name, X, k, pairs, seed).labels_
        return [normalized_mutual_info_score(y[rows], got[rows]) for rows in (slice(None), free) for got in both]


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
def main(out):
    lines = []
    for name, tables in CASES.items():
        for table, draws in tables.items():
            found = list(filter(None, (scores(name, *bundled(table), seed) for seed in range(draws))))
            means = " | ".join(f"{mean:.3f}" for mean in np.mean(found, axis=0))
            lines.append(f"| {name} | {table.replace('_', ' ')} | {len(found)} | {means} |\n")
    write_bytes(out / "older-package.md", "".join([HEAD, *lines]).encode())


if __name__ == "__main__":
    main()
