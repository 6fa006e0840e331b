"""The pictures of a comparison, as PNG bytes. Matplotlib is imported only when one is drawn."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ssac.stats import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LEGEND = 20  # More names would not fit beside a panel.
_STYLE = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


@contextmanager
def canvas(width: float, height: float) -> Iterator["Figure"]:
    """A figure in the house style, in which a name that holds $ stays plain text. Call `png` inside."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]):
        yield Figure(figsize=(width, height), layout="constrained")


def png(figure: "Figure") -> bytes:
    """With a palette, which is a third of the size, and no metadata, so that a rerun gives the same bytes."""
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(drawn, format="png", dpi=105, bbox_inches="tight", pil_kwargs={"compress_level": 0})
    Image.open(drawn).convert("RGB").quantize(64).save(packed, format="png", optimize=True)
    return packed.getvalue()


def parallel_coordinates(tables: Mapping[str, pd.DataFrame], metric: str) -> bytes:
    """One panel for each titled table: a line for each data set, across the methods."""
    first = next(iter(tables.values()))
    with canvas(max(8, 0.6 * first.shape[1] + 2), 0.6 + 3.2 * len(tables)) as figure:
        panels = figure.subplots(len(tables), sharey=True, squeeze=False)[:, 0]
        for axes, (title, table) in zip(panels, tables.items(), strict=True):
            named = len(table) <= MAX_LEGEND
            looks = _looks() if named else cycle([{"color": "0.65"}])
            lines = [axes.plot(row, lw=1, ms=3, **look)[0] for row, look in zip(table.to_numpy(), looks, strict=False)]
            lines += axes.plot(table.dropna().mean().to_numpy(), color="black", lw=2.2)
            names = [*map(_short, table.index), "Average"] if named else ["Each data set", "Average"]
            slant = {"rotation": 30, "ha": "right"} if max(len(str(name)) for name in table.columns) > 8 else {}
            axes.set_xticks(range(table.shape[1]), map(_short, table.columns), **slant)
            axes.grid(axis="x", color="0.85")
            axes.set(title=title, ylabel=metric)
        _legend(figure, lines[-len(names) :], names)
        return png(figure)


def critical_difference(comparisons: Mapping[str, Comparison]) -> bytes:
    """One panel for each titled comparison. A bar joins methods that the tests do not separate."""
    from scikit_posthocs import critical_difference_diagram

    methods = len(next(iter(comparisons.values())).ranks)
    with canvas(8, (1.2 + 0.2 * methods) * len(comparisons)) as figure:
        panels = figure.subplots(len(comparisons), squeeze=False)[:, 0]
        for axes, (title, tests) in zip(panels, comparisons.items(), strict=True):
            rejected = tests.friedman_p < tests.alpha
            critical_difference_diagram(
                tests.ranks,
                tests.pairwise if rejected else tests.pairwise * 0 + 1,
                alpha=tests.alpha,
                ax=axes,
                label_fmt_left="{label!s:.40} ({rank:.2f}) ",
                label_fmt_right=" ({rank:.2f}) {label!s:.40}",
                color_palette=dict.fromkeys(tests.ranks.index, "0.25"),
                elbow_props={"linewidth": 1},
                crossbar_props={"color": "tab:red", "linewidth": 2.5},
            )
            outcome = f"critical difference {tests.critical_difference:.2f}" if rejected else "no difference shown"
            heading = f"Friedman p = {tests.friedman_p:.2g}, {outcome}"
            axes.set_title(f"{title}: {heading}" if title else heading, fontsize=10)
        return png(figure)


def curves(tables: Mapping[tuple[str, str], pd.DataFrame], key: str) -> bytes:
    """A panel for each (title, metric), of a table of settings by methods: a line for each method."""
    columns = min(len(tables), 3) if len(tables) != 4 else 2
    rows = -(-len(tables) // columns)
    methods = list(dict.fromkeys(name for table in tables.values() for name in table.columns))
    looks, lines = dict(zip(methods, _looks(), strict=False)), {}
    scales: dict[str, Any] = {}
    with canvas(2 + max(5, 3.2 * columns), 0.6 + 3 * rows) as figure:
        for place, ((title, metric), table) in enumerate(tables.items(), start=1):
            axes, x = figure.add_subplot(rows, columns, place, sharey=scales.get(metric)), table.index.to_numpy(float)
            scales[metric] = axes
            for name in table.columns:
                (lines[name],) = axes.plot(x, table[name].to_numpy(), lw=1.3, ms=4, **looks[name])
            if x.min() > 0 and x.max() > 10 * x.min():
                axes.set_xscale("log")
                axes.minorticks_off()
            if len(x) <= 8:
                axes.set_xticks(x, [f"{value:g}" for value in x])
            axes.set(title=title, xlabel=key, ylabel=metric)
        _legend(figure, list(lines.values()), list(map(_short, lines)))
        return png(figure)


def _looks() -> Iterator[dict[str, Any]]:
    """Colour, dash and marker together, so that lines can be told apart in grey too."""
    markers = "os^vDP<>X*"
    dashes = np.repeat(["-", "--", ":"], 10)
    return cycle({"color": f"C{i % 10}", "marker": markers[i % 10], "ls": str(dash)} for i, dash in enumerate(dashes))


def _legend(figure: "Figure", lines: Sequence[Any], names: Sequence[str]) -> None:
    # The space keeps a name that starts with an underscore, which Matplotlib would hide.
    figure.legend(lines, [f" {name}" for name in names], loc="outside right center", frameon=False, fontsize=8)


def _short(name: Any) -> str:
    text = str(name)
    return text if len(text) <= 40 else f"{text[:39]}…"
