"""The two checks of multiple imputations: drawn beside known values, and the chains' traces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ssac.core.types import Floats
from ssac.core.wording import cut
from ssac.reports.plots import canvas, png
from ssac.reports.summary import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 24
_ACROSS, _MOST_DRAWS, _MOST_LEVELS, _MOST_BINS = 3, 20, 8, 20
_KNOWN, _DRAWN = "#a9c4e0", "#c0392b"


@dataclass
class DrawnColumn:
    """`drawn` is draws by gaps, with NaN for a skipped one, and `means` is iterations by draws.

    The values of a nominal column are positions in `levels`.
    """

    name: str
    levels: list[str]
    known: Floats
    drawn: Floats
    means: Floats

    def draws(self) -> list[Floats]:
        return [values for draw in self.drawn[:_MOST_DRAWS] if len(values := draw[~np.isnan(draw)])]


def draw_pictures(columns: Sequence[DrawnColumn], n_columns: int) -> list[Picture]:
    """`columns` are those with the most gaps, of the `n_columns` that were drawn."""
    scope = f" Shown are the {len(columns)} of {n_columns:,} columns with the most gaps." * (len(columns) < n_columns)
    scope += f" Only the first {_MOST_DRAWS} draws are shown." * (len(columns[0].drawn) > _MOST_DRAWS)
    comparison = (
        "Drawn and known values. Blue bars are the shares of the known cells, and each red line or dot is one draw's "
        "share of the gaps. They may rightly differ where the rows with gaps differ from the others, so ask whether "
        "a difference is plausible. A histogram's end bars take in the outermost 0.5% of the known cells."
    )
    pictures = [(comparison + scope, _panels(columns, _comparison))]
    if len(columns[0].means) > 1:
        traces = (
            "Trace plot. Each line follows one draw's mean of the drawn cells, less that of the known cells, in "
            "standard deviations. For a nominal column it follows the share of the second commonest level. Lines "
            "should cross freely, and their black average should have no trend in the later iterations."
        )
        pictures.append((traces + scope, _panels(columns, _trace, "Iteration")))
    return pictures


def _panels(columns: Sequence[DrawnColumn], plot: Callable[["Axes", DrawnColumn], None], label: str = "") -> bytes:
    across, down = min(_ACROSS, len(columns)), -(-len(columns) // _ACROSS)
    with canvas(2.8 * across, 1.7 * down + 0.3) as figure:
        for place, column in enumerate(columns, 1):
            plot(axes := figure.add_subplot(down, across, place, title=cut(column.name, 30)), column)
            axes.set_xlabel(label if place > len(columns) - across else "")
        return png(figure)


def _trace(axes: "Axes", column: DrawnColumn) -> None:
    iterations = np.arange(len(column.means)) + 1
    axes.plot(iterations, column.means[:, :_MOST_DRAWS], linewidth=0.6, alpha=0.6)
    axes.plot(iterations, column.means.mean(axis=1), color="black")
    axes.locator_params(axis="x", integer=True, nbins=6)


def _comparison(axes: "Axes", column: DrawnColumn) -> None:
    values, counts = np.unique(column.known, return_counts=True)
    if column.levels or len(values) <= _MOST_LEVELS:
        _shares(axes, column, values[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])])
    else:
        _histogram(axes, column)


def _shares(axes: "Axes", column: DrawnColumn, values: Floats) -> None:
    places = np.arange(len(values))
    known, *drawn = ((cells[:, None] == values).mean(axis=0) for cells in (column.known, *column.draws()))
    axes.barh(places, known, color=_KNOWN)
    for shares, offset in zip(drawn, np.linspace(-0.3, 0.3, len(drawn)), strict=True):
        axes.plot(shares, places + offset, ".", color=_DRAWN, markersize=3, alpha=0.6)
    axes.set_yticks(places, [cut(column.levels[int(v)], 18) if column.levels else f"{v:.6g}" for v in values])
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.locator_params(axis="x", nbins=3)
    axes.invert_yaxis()


def _histogram(axes: "Axes", column: DrawnColumn) -> None:
    low, high = np.quantile(column.known, [0.005, 0.995], method="nearest")
    # A draw has fewer cells than the known ones, so it sets how fine the bins may be.
    n_bins = int(np.clip(column.drawn.shape[1] ** 0.5, _MOST_LEVELS, _MOST_BINS))
    edges = np.histogram_bin_edges([low, high], n_bins)
    if (column.known % 1 == 0).all():  # Each bin holds as many whole numbers as the next.
        width = np.ceil((high - low + 1) / n_bins)
        edges = low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    known, *drawn = (np.histogram(c.clip(low, high), edges)[0] / len(c) for c in (column.known, *column.draws()))
    axes.stairs(known, edges, fill=True, color=_KNOWN)
    axes.plot(
        (edges[1:] + edges[:-1]) / 2, np.reshape(drawn, (-1, len(known))).T, color=_DRAWN, linewidth=0.6, alpha=0.4
    )
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.locator_params(nbins=4)
