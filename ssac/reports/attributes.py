"""Pictures of a table's attributes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from ssac.attributes.dendrogram import MOST_LEAVES, Branches, cluster_colour
from ssac.core.types import Floats, Ints
from ssac.core.wording import cut
from ssac.encoding.frames import new_matrix
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.plots import canvas, png
from ssac.reports.summary import Picture

_MOST_ROWS = 50_000  # A picture of correlations needs only a sample.
TEXT_LEAVES, _TEXT_WIDTH = 30, 44  # With the names, about one screen of a terminal.


def related_attributes(X: Any, columns: list[int], names: Sequence[str]) -> list[Picture]:
    """How these columns go together. `names` are those of all the columns."""
    if len(columns) < 2 or X.shape[0] < 3:
        return []
    part = getattr(X, "iloc", X)[:: X.shape[0] // _MOST_ROWS + 1, columns]
    return tree_and_heat_map(AttributeClusterer(measure="correlation").fit(part), part, [names[j] for j in columns])


def tree_and_heat_map(clusterer: AttributeClusterer, X: Any, names: Sequence[str]) -> list[Picture]:
    """`X` is what the clusterer was fitted to."""
    return [dendrogram(clusterer, names), _heat_map(clusterer, X, names)] if len(clusterer.landmarks_) > 1 else []


def dendrogram(clusterer: AttributeClusterer, names: Sequence[str]) -> Picture:
    n_leaves = len(clusterer.branches().columns)
    caption = "Dendrogram. Attributes that join further left are more alike, and a colour marks a group of them."
    if n_leaves > MOST_LEAVES:
        caption += f" The tree holds {n_leaves:,} attributes; +n marks a folded branch."
    elif clusterer.modules_ is not None:
        caption += " Grey ones are in no module. A wide table shows the strongest members of its first modules."
    with canvas(7.5, 1 + 0.16 * min(n_leaves, MOST_LEAVES)) as figure:
        clusterer.plot_dendrogram(figure.gca(), names)
        return caption, png(figure)


def _heat_map(clusterer: AttributeClusterer, X: Any, names: Sequence[str]) -> Picture:
    from matplotlib import colormaps

    tree = clusterer.branches()
    leaves = leaves_list(tree.linkage)[::-1]
    columns = tree.columns[leaves[leaves < MOST_LEAVES]]
    correlations = _correlations(clusterer, X, columns)
    caption = (
        "Correlation heat map. In the dendrogram's order. A nominal attribute shows its strongest level, unsigned."
    )
    if len(columns) < len(leaves):
        caption += f" {len(columns)} of the attributes are shown."
    side, shown = 3.5 + 0.11 * len(columns), [cut(names[j], 30) for j in columns]
    with canvas(side + 1, side) as figure:
        axes = figure.gca()
        image = axes.imshow(correlations, cmap=colormaps["RdBu_r"].resampled(21), vmin=-1, vmax=1)
        axes.set_xticks(range(len(shown)), shown, rotation=90, fontsize=7)
        axes.set_yticks(range(len(shown)), shown, fontsize=7)
        for place, cluster in enumerate(clusterer.labels_[columns] if clusterer.modules_ else ()):
            for ticks in axes.get_xticklabels(), axes.get_yticklabels():
                ticks[place].set_color(cluster_colour(cluster))
        figure.colorbar(image, shrink=0.5, label="correlation")
        return caption, png(figure)


def _correlations(clusterer: AttributeClusterer, X: Any, columns: Ints) -> Floats:
    if clusterer.modules_ is not None:
        places = pd.Index(clusterer.landmarks_).get_indexer(columns)
        return clusterer.correlations_[np.ix_(places, places)]
    from ssac.attributes.similarity import similarity  # It loads Numba.

    matrix = new_matrix(clusterer, X)[:: X.shape[0] // _MOST_ROWS + 1, columns]
    return similarity(matrix, n_levels=clusterer.columns_.n_levels[columns], signed=True)


def text_dendrogram(tree: Branches, names: Sequence[str]) -> list[str]:
    """For the terminal. Each line starts with its cluster's number, and the lowest branches of a large tree fold."""
    landmarks, linkage, homes = tree
    members = {leaf: [leaf] for leaf in range(len(landmarks))}
    drawn = {leaf: [""] for leaf in members}
    heads = {leaf: [[leaf]] for leaf in members}
    for step, (a, b, height, _) in enumerate(linkage):
        node, (a, b) = len(landmarks) + step, sorted((int(a), int(b)), key=lambda child: members[child][0])
        members[node] = members[a] + members[b]
        if step < len(landmarks) - TEXT_LEAVES:
            drawn[node], heads[node] = [""], [members[node]]
        else:
            place = round(_TEXT_WIDTH * height / (linkage[-1, 2] or 1))
            drawn[node], heads[node] = _join(drawn[a], drawn[b], place), heads[a] + heads[b]
    root, titles = max(members), []
    for leaves in heads[root]:
        clusters = set(homes[leaves] + 1) - {0}
        name = cut(names[landmarks[leaves[0]]], 28) + (f" +{len(leaves) - 1}" if len(leaves) > 1 else "")
        titles.append(f"{clusters.pop() if len(clusters) == 1 else '':>3} {name} ")
    width = max(map(len, titles))
    return [f"{title:-<{width}}{line}".rstrip() for title, line in zip(titles, drawn[root], strict=True)]


def _join(upper: list[str], lower: list[str], place: int) -> list[str]:
    """A branch leaves from its first line."""

    def ended(line: str, filler: str, mark: str) -> str:
        return line if len(line) > place else line.ljust(place, filler) + mark

    between = [ended(line, " ", "|") for line in upper[1:]]
    return [ended(upper[0], "-", "+"), *between, ended(lower[0], "-", "+"), *lower[1:]]
