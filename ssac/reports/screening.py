"""The picture of a screening's progress."""

import numpy as np

from ssac.core.types import Bools
from ssac.reports.plots import canvas, png
from ssac.reports.summary import Picture


def recall_curve(decisions: Bools, n_decided: int, n_found: int, n_papers: int, excludes_needed: int) -> Picture:
    """`decisions` are those of known order. The others come first."""
    from matplotlib.ticker import MaxNLocator

    start, found_before = n_decided - len(decisions), n_found - int(decisions.sum())
    read = [start, *(start + 1 + np.flatnonzero(decisions)), n_decided]
    found = [*range(found_before, n_found + 1), n_found]
    with canvas(7.5, 3.6) as figure:
        axes = figure.gca()
        if start:
            axes.plot([0, start], [0, found_before], color="0.6", label="Order unknown")
        axes.step(read, found, where="post", color="C0", lw=2, label="In the suggested order")
        if excludes_needed:
            ahead = [n_decided, n_decided + excludes_needed]
            axes.plot(ahead, [n_found] * 2, ":", color="C1", marker="|", label="To the stop, if no more are found")
        axes.set(xlabel="Records screened", ylabel="Includes found", xlim=(0, n_papers), ylim=(0, 1.1 * n_found + 1))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="lower right", frameon=False)
        return "Recall curve. The includes found, against the records screened. It flattens as they run out.", png(
            figure
        )
