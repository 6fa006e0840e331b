"""Readings of figure 1.1, whose "supervised mutual information" the thesis does not define."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from scripts.readings.distance import AGAINST, OPEN, OURS, Reading
from ssac import AttributeClusterer
from ssac.attributes.distances import bin_columns, entropies
from ssac.datasets.store import Store
from ssac.experiments.cluster_exhibits import BestAttributes, linked_groups, strongest_links

# The words of the two printed groups, by their stems in the data. One more, "cooperate", is no stem of the 50.
SPORT = "win won team season championship victori plai player football coach game night sport basketbal scor athlet"
FINANCE = (
    "invest compani market inc stock corpor secur sale acquisit firm presid chairman industri stori financi bas "
    "billion million"
)


def tables(store: Store) -> Iterator[tuple[str, pd.DataFrame]]:
    best = BestAttributes.of(store.load("la1s(Financial,Sports)"), 50)
    bins = bin_columns(best.X, best.n_levels)
    similarities = {
        Reading("Given the class, over joint entropy", OURS): best.information(given_class=True),
        Reading("Given the class, in bits", OPEN): np.subtract(*entropies(bins, bins, best.y)),
        Reading("Plain, over joint entropy", OPEN): best.information(given_class=False),
        Reading("Plain, in bits", OPEN): np.subtract(*entropies(bins, bins, np.zeros_like(best.y))),
    }
    groups = {reading: linked_groups(strongest_links(alike)) for reading, alike in similarities.items()}
    tree = AttributeClusterer(2, measure="mutual-information", mode="supervised").fit(best.X, best.y)
    groups[Reading("Given the class, a tree cut in two", AGAINST)] = tree.labels_
    yield "figure-1.1", pd.DataFrame(_row(*item, best.names) for item in groups.items())


def _row(reading: Reading, groups: np.ndarray, names: np.ndarray) -> dict[str, object]:
    alone = np.where(groups < 0, -1 - np.arange(len(groups)), groups)
    sport, finance = (pd.Series(alone, names)[words.split()] for words in (SPORT, FINANCE))
    agreement = adjusted_rand_score([0] * len(sport) + [1] * len(finance), [*sport, *finance])
    found = {"groups": groups.max() + 1, "words alone": np.sum(groups < 0), "adjusted Rand index": agreement}
    return {"reading": reading.name, "standing": reading.standing} | found
