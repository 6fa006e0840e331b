"""The claims and pictures of the attribute-clustering experiments."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ssac.attributes.dendrogram import MOST_LEAVES
from ssac.reports.claims import beats
from ssac.reports.plots import canvas, png
from ssac.reports.result import Claim, Exhibit, Result

_RIVALS = ("Simple", "UnSup", "Self", "Quinzan", "Frigui", "Niu")


def claims(result: Result) -> list[Claim]:
    """The thesis argues, with no experiment, that iterating beats each one-pass method."""
    rivals = [name for name in _RIVALS if name in result.methods and "Ours" in result.methods]
    swept = "protocol" in result.points[0]
    points = [{"protocol": protocol} for protocol in result.values("protocol")] if swept else [{}]
    return [beats(result, "Ours", rival, **point) for point in points for rival in rivals]


def exhibits(name: str, dataset: str, models: Mapping[str, Any], words: Sequence[str]) -> list[Exhibit]:
    """The trees of fitted `AttributeClusterer`s side by side, and their clusters as a table."""
    with canvas(4.5 * len(models), 1 + 0.16 * min(len(words), MOST_LEAVES)) as figure:
        for axes, (title, model) in zip(figure.subplots(1, len(models)), models.items(), strict=True):
            model.plot_dendrogram(axes, words).set_title(title)
        picture = png(figure)
    listed = {title: pd.Series(words).groupby(model.labels_ + 1).agg(" ".join) for title, model in models.items()}
    caption = f"The {len(words)} most relevant attributes of {dataset}, chosen with all its labels."
    return [
        Exhibit(name, f"{caption} Each cluster has a colour.", picture),
        Exhibit(name, caption, pd.DataFrame(listed).rename_axis("cluster")),
    ]
