"""Draws the tree of attribute clusters."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from ssac.core.types import Floats, Ints
from ssac.core.wording import counted

MOST_LEAVES = 60  # About as many names as fit down a page.
_COLOURS = (*(f"C{k}" for k in (0, 1, 2, 3, 4, 5, 6, 8, 9)), "navy", "darkgreen", "darkmagenta", "goldenrod", "teal")


class Branches(NamedTuple):
    """A tree in SciPy's form, with the column and the cluster of each leaf."""

    columns: Ints
    linkage: Floats
    clusters: Ints


def cluster_colour(cluster: int) -> str:
    """Grey is kept for no cluster."""
    return _COLOURS[cluster % len(_COLOURS)] if cluster >= 0 else "0.6"


def draw_dendrogram(axes: Any, linkage: Floats, clusters: Ints, names: Sequence[str]) -> list[int]:
    """Leaves run down the page, and each cluster has a colour. A large tree folds its lowest branches.

    A folded branch is named after its first leaf, so pass the most telling attributes first.
    Returns the leaves, from the bottom up.
    """
    if not len(linkage):
        axes.set_yticks([0], names, parse_math=False)
        return [0]
    firsts, homes = list(range(len(names))), clusters.tolist()
    for a, b in linkage[:, :2].astype(int).tolist():
        firsts.append(min(firsts[a], firsts[b]))
        homes.append(homes[a] if homes[a] == homes[b] else -1)
    sizes = np.append(np.ones(len(names)), linkage[:, 3]).astype(int)

    def colour(node: int) -> str:
        return cluster_colour(homes[node])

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
    return [firsts[node] for node in leaves]


def mark_modules(axes: Any, shown: Ints, labels: Ints) -> None:
    """A band behind each module's leaves, with its number and full size. `shown` are the leaves' modules."""
    sizes = np.bincount(labels + 1)
    for module in np.unique(shown[shown >= 0]).tolist():
        places, colour = np.flatnonzero(shown == module), cluster_colour(module)
        bottom, top = 10 * places[0], 10 * places[-1] + 10
        axes.axhspan(bottom + 1, top - 1, color=colour, alpha=0.15, linewidth=0)
        size = f"{sizes[module + 1]:,}"
        title = f"module {module + 1}: " + (size if len(places) == sizes[module + 1] else f"{len(places)} of {size}")
        axes.text(1.01, (bottom + top) / 2, title, color=colour, va="center", transform=axes.get_yaxis_transform())
    n_modules = len(sizes) - 1
    found = f"{counted(n_modules, 'module')}; {sizes[0]:,} of {counted(len(labels), 'attribute')} in none"
    axes.set_title(found if n_modules else "No module: nothing goes together beyond chance", fontsize=10)
    axes.set_xlabel("1 - |correlation|")
