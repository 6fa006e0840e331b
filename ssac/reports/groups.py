"""The map of a table's rows, coloured by group."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ssac.core.types import Bools, Floats, Ints
from ssac.core.wording import cut
from ssac.reports.plots import MAX_LEGEND, canvas, png
from ssac.reports.summary import Picture

MOST_POINTS = 1500
MOST_FLAT = 4  # More groups hide each other on any two straight axes.
UNSURE = 0.6
_LEAST_FOR_NEIGHBOURS = 30
_OWN_SPREAD = 1e-3  # Just enough to choose the second axis, where two groups give only one.
_MARKERS = "o^sD"  # With the colours, these tell 40 groups apart.


def row_map(
    points: Floats, groups: Ints, names: Sequence[str], seeded: Bools, confidence: Floats, n_rows: int
) -> Picture:
    """`points` are the coordinates, on their main axes, of some of the table's `n_rows`."""
    shown = np.sort(np.random.default_rng(0).permutation(len(points))[:MOST_POINTS])
    if seeded.sum() <= MOST_POINTS:
        shown = np.union1d(shown, np.flatnonzero(seeded))
    groups, seeded, unsure = groups[shown], seeded[shown], confidence[shown] < UNSURE
    places, how, axis = _flattened(points[shown], groups)
    with canvas(7.5, 5) as figure:
        axes, size = figure.gca(), float(np.clip(7000 / len(shown), 9, 36))
        for code in np.unique(groups).tolist():
            own, colour, marker = groups == code, f"C{code % 10}", _MARKERS[code // 10 % len(_MARKERS)]
            label = f" {cut(names[code], 30)}"  # Matplotlib would hide a name that starts with _.
            for rows, style in (
                (own & ~unsure, {"c": colour, "linewidths": 0, "alpha": 0.8, "label": label}),
                (own & unsure, {"c": "none", "edgecolors": colour}),
                (own & seeded, {"c": colour, "edgecolors": "black", "s": 110, "marker": "*", "zorder": 3}),
            ):
                options: dict[str, Any] = {"s": size, "marker": marker, "linewidths": 0.7, **style}
                axes.scatter(places[rows, 0], places[rows, 1], **options)
        axes.set(xticks=[], yticks=[], xlabel=f"First {axis}", ylabel=f"Second {axis}")
        axes.spines[:].set_visible(False)
        if len(names) <= MAX_LEGEND:
            figure.legend(loc="outside right upper", frameon=False, markerscale=6 / size**0.5)
        caption = f"Map of the rows. Near rows are alike: {how}."
        caption += " A star is a seed." * bool(seeded.any())
        caption += f" A hollow mark has a confidence below {UNSURE}." * bool(unsure.any())
        caption += f" It shows {len(shown):,} of the {n_rows:,} rows." * (len(shown) < n_rows)
        return caption, png(figure)


def _flattened(points: Floats, groups: Ints) -> tuple[Floats, str, str]:
    present = np.unique(groups)
    if len(present) <= MOST_FLAT or points.shape[1] <= 2 or len(points) < _LEAST_FOR_NEIGHBOURS:
        points = np.column_stack([points - points.mean(axis=0), np.zeros(len(points))])
        centres = np.array([points[groups == code].mean(axis=0) for code in present])
        scatter = centres.T @ centres / len(centres) + _OWN_SPREAD * points.T @ points / len(points)
        how = "the axes are those along which the groups differ most, which flatters the groups"
        return points @ np.linalg.eigh(scatter)[1][:, :-3:-1], how, "axis of difference (a mix of columns)"
    from sklearn.manifold import TSNE

    layout = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=0)
    return (
        layout.fit_transform(points),
        "t-SNE keeps neighbours together, but long distances mean little",
        "t-SNE axis (no unit)",
    )
