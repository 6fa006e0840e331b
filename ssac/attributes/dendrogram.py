"""Draws the tree of attribute clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from ssac.core.types import Floats, Ints

MOST_LEAVES = 60  # About as many names as fit down a page.


def draw_dendrogram(axes: Any, linkage: Floats, clusters: Ints, names: Sequence[str]) -> None:
    """Leaves run down the page, and each cluster has a colour. A large tree folds its lowest branches.

    A folded branch is named after its first leaf, so pass the most telling attributes first.
    """
    if not len(linkage):
        axes.set_yticks([0], names, parse_math=False)
        return
    firsts, homes = list(range(len(names))), clusters.tolist()
    for a, b in linkage[:, :2].astype(int).tolist():
        firsts.append(min(firsts[a], firsts[b]))
        homes.append(homes[a] if homes[a] == homes[b] else -1)
    sizes = np.append(np.ones(len(names)), linkage[:, 3]).astype(int)

    def colour(node: int) -> str:
        return f"C{(0, 1, 2, 3, 4, 5, 6, 8, 9)[homes[node] % 9]}" if homes[node] >= 0 else "0.6"

    if not linkage[:, 2].any():  # Duplicates alone would give the axis no length.
        linkage = linkage + np.array([0, 0, 1e-9, 0])
    tree = dendrogram(
        linkage, MOST_LEAVES, "lastp", orientation="right", no_labels=True, link_color_func=colour, ax=axes
    )
    leaves = tree["leaves"]
    labels = [f"{names[firsts[node]]:.40}" + (f" +{sizes[node] - 1}" if sizes[node] > 1 else "") for node in leaves]
    axes.set_yticks(np.arange(len(leaves)) * 10 + 5, labels, fontsize=8, parse_math=False)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel("distance")
    axes.spines[["top", "right", "left"]].set_visible(False)
