"""The pictures of a comparison, as PNG, PDF or SVG bytes. Matplotlib is imported only when one is drawn."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ssac.stats import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VECTORS = ("pdf", "svg")
MAX_LEGEND = 20  # More names would not fit under a panel.
WIDTH = 6.5  # Inches: about a page's text, so that the letters keep their size in a paper.
_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts, which are the default.
    "svg.fonttype": "none",
    "svg.hashsalt": "ssac",
}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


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

    drawn = _saved(figure, format="png", dpi=120, pil_kwargs={"compress_level": 0})
    packed = io.BytesIO()
    # The octree keeps rare colours, which the default loses, but it leaves white a little grey.
    image = Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
    image.save(packed, format="png", optimize=True)
    return packed.getvalue()


def export(figure: "Figure", form: str) -> bytes:
    """As png, pdf or svg. The same figure gives the same bytes."""
    return png(figure) if form == "png" else _saved(figure, format=form, metadata=_NO_DATE[form]).getvalue()


def every_format(figure: "Figure") -> tuple[bytes, dict[str, bytes]]:
    """An Exhibit's `content` and `vectors`."""
    return png(figure), {form: export(figure, form) for form in VECTORS}


def _saved(figure: "Figure", **options: Any) -> io.BytesIO:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_text(_printable(text.get_text()))
    drawn = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(drawn, bbox_inches="tight", **options)
    return drawn


def parallel_coordinates(tables: Mapping[str, pd.DataFrame], metric: str, form: str = "png") -> bytes:
    """One panel for each titled table: a line for each data set, across the methods."""
    first = next(iter(tables.values()))
    with canvas(max(WIDTH, 0.25 * first.shape[1]), 1.2 + 2.7 * len(tables)) as figure:
        panels = figure.subplots(len(tables), sharey=True, squeeze=False)[:, 0]
        for axes, (title, table) in zip(panels, tables.items(), strict=True):
            named = len(table) <= MAX_LEGEND
            looks = _looks() if named else cycle([{"color": "0.65"}])
            lines = [axes.plot(row, lw=1, ms=3, **look)[0] for row, look in zip(table.to_numpy(), looks, strict=False)]
            lines += axes.plot(table.dropna().mean().to_numpy(), color="black", lw=2.2)
            names = [*map(_short, table.index), "Average"] if named else ["Each data set", "Average"]
            crowded = max(len(str(name)) for name in table.columns) * table.shape[1] > 72
            slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
            axes.set_xticks(range(table.shape[1]), map(_short, table.columns), **slant)
            axes.grid(axis="x", color="0.85")
            axes.set(title=title, ylabel=fill(metric, 36))
        _legend(figure, lines[-len(names) :], names)
        return export(figure, form)


def critical_difference(comparisons: Mapping[str, Comparison], form: str = "png") -> bytes:
    """One panel for each titled comparison. A bar joins methods that the tests do not separate."""
    from scikit_posthocs import critical_difference_diagram

    methods = len(next(iter(comparisons.values())).ranks)
    with canvas(WIDTH, (1.1 + 0.12 * methods) * len(comparisons)) as figure:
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
            axes.set_title(f"{title}: {heading}" if title else heading)
        return export(figure, form)


def sweep_curves(
    panels: Mapping[tuple[str, str], tuple[pd.DataFrame, pd.DataFrame]], key: str, note: str, form: str = "png"
) -> bytes:
    """A panel for each (title, metric), from means and deviations of settings by methods: a line in a band for each."""
    columns = min(len(panels), 3) if len(panels) != 4 else 2
    rows = -(-len(panels) // columns)
    methods = list(dict.fromkeys(name for means, _ in panels.values() for name in means.columns))
    looks, lines = dict(zip(methods, _looks(), strict=False)), {}
    scales: dict[str, Any] = {}
    with canvas(WIDTH if columns > 1 else 4.8, 0.9 + 2.4 * rows) as figure:
        for place, ((title, metric), (means, deviations)) in enumerate(panels.items(), start=1):
            axes, x = figure.add_subplot(rows, columns, place, sharey=scales.get(metric)), means.index.to_numpy(float)
            scales[metric] = axes
            for name in means.columns:
                y, band = means[name].to_numpy(), deviations[name].to_numpy()
                axes.fill_between(x, y - band, y + band, color=looks[name]["color"], alpha=0.15, lw=0)
                (lines[name],) = axes.plot(x, y, lw=1.2, ms=3.5, **looks[name])
            if x.min() > 0 and x.max() > 10 * x.min():
                axes.set_xscale("log")
                axes.minorticks_off()
                axes.xaxis.set_major_formatter("{x:g}")
            if len(x) <= 8:
                axes.set_xticks(x, [f"{value:g}" for value in x])
            axes.set(title=fill(title, 75 // columns), xlabel=key, ylabel=fill(metric, 30))
        _legend(figure, list(lines.values()), list(map(_short, lines)), note)
        return export(figure, form)


def _looks() -> Iterator[dict[str, Any]]:
    """Colour, dash and marker together, so that lines can be told apart in grey too."""
    markers = "os^vDP<>X*"
    dashes = np.repeat(["-", "--", ":"], 10)
    return cycle({"color": f"C{i % 10}", "marker": markers[i % 10], "ls": str(dash)} for i, dash in enumerate(dashes))


def _legend(figure: "Figure", lines: Sequence[Any], names: Sequence[str], note: str = "") -> None:
    """Under the panels, in as many columns as fit."""
    columns = max(1, int(figure.get_figwidth() / (0.55 + 0.068 * max(map(len, names)))))
    figure.set_figheight(figure.get_figheight() + 0.17 * (len(names) // columns - 2))
    # The space keeps a name that starts with an underscore, which Matplotlib would hide.
    figure.legend(
        lines,
        [f" {name}" for name in names],
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=8,
        handletextpad=0.3,
        columnspacing=1.2,
        title=fill(note, int(17 * figure.get_figwidth())),
        title_fontsize=7.5,
    )


def _short(name: Any) -> str:
    """The end of a name stays, since variants of a method differ there."""
    text = _printable(" ".join(str(name).split()))
    return text if len(text) <= 40 else f"{text[:20]}…{text[-19:]}"


def _printable(text: str) -> str:
    """No SVG file may hold a control code."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)
