"""The verdict page's picture: each method's mean score as printed, and as measured on the same data sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ssac.reports import plots
from ssac.reports.experiment import Report
from ssac.reports.result import Result
from ssac.thesis.claims import MEASURED, PRINTED, protocols

# Each panel's table and title. Table 4.4 has none, since its printed rows look misnamed.
_PANELS = {
    "4.2": "Five labels, naive Bayes",
    "4.3": "Ten labels, naive Bayes",
    "5.7": "Filling gaps",
    "5.14": "Gaps at prediction",
}
_LOOKS: dict[str, dict[str, Any]] = {
    PRINTED: {"marker": "D", "color": "black", "markerfacecolor": "none", "markersize": 7, "zorder": 3},
    "published": {"marker": "o", "color": "#0072b2"},
    "strict": {"marker": "s", "color": "#e69f00"},
    MEASURED: {"marker": "^", "color": "#009e73", "markersize": 7},
}


def printed_and_measured(tables: Mapping[str, Report]) -> bytes | None:
    """A PNG file, or None if none of its tables ran."""
    panels = {number: _means(tables[number].result) for number in _PANELS if number in tables}
    if not (panels := {number: means for number, means in panels.items() if not means.empty}):
        return None
    columns = min(len(panels), 2)
    rows, lines = -(-len(panels) // columns), {}
    with plots.canvas(4.4 * columns, 0.4 + 2.4 * rows) as figure:
        for place, (number, means) in enumerate(panels.items(), start=1):
            axes, y = figure.add_subplot(rows, columns, place), np.arange(len(means))
            axes.hlines(y, means.min(axis=1), means.max(axis=1), color="0.8", zorder=1)
            for setting in means.columns:
                (lines[setting],) = axes.plot(means[setting].to_numpy(), y, linestyle="none", **_LOOKS[setting])
            result = tables[number].result
            metric = result.metrics[result.headline]
            axes.set_xlabel(f"Mean {metric.title}{'' if metric.higher_is_better else ' (lower is better)'}")
            axes.set_yticks(y, list(means.index))
            axes.set_ylim(len(means) - 0.5, -0.5)
            axes.set_title(f"{_PANELS[number]} (table {number})", loc="left", fontsize=10)
        names = [f"ssac, {name} protocol" if name in ("published", "strict") else name for name in lines]
        figure.legend(list(lines.values()), names, loc="outside upper center", ncols=len(names), frameon=False)
        return plots.png(figure)


def _means(result: Result) -> pd.DataFrame:
    """Methods by settings, over the rows and methods that all settings have."""
    tables = {PRINTED: result.printed} | {name: result.table(**point) for name, point in protocols(result).items()}
    cells = pd.DataFrame({name: table.stack() for name, table in tables.items() if table is not None}).dropna()
    return cells.groupby(level=1).mean().reindex(result.methods).dropna()
