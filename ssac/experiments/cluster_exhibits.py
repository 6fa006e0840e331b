"""Pictures and lists of one data set's attribute clusters: the thesis's table 1.1, and its figures 1.1 and 1.2."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ssac.attributes.dendrogram import MOST_LEAVES
from ssac.attributes.distances import InformationDistance
from ssac.attributes.linkage import ATTRIBUTES_PER_CLUSTER
from ssac.core.matrices import dense
from ssac.core.types import Bools, Floats, Ints
from ssac.datasets.dataset import Dataset
from ssac.experiments.protocol import EncodedDataset
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.plots import canvas, every_format
from ssac.reports.result import Exhibit

UNLINKED_SHARE = 14 / 50  # The thesis gives no threshold for figure 1.1, only the words that fell short of it.
_LONGEST_NAME = 24


@dataclass(frozen=True)
class BestAttributes:
    """The most relevant attributes by every label, best first."""

    X: Floats
    y: Ints
    n_levels: Ints
    names: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, count: int) -> Self:
        encoded = EncodedDataset(dataset)
        columns = encoded.order[:count]
        names = np.array([str(dataset.feature_names[j]) for j in columns])
        return cls(dense(encoded.whole[:, columns]), dataset.y, encoded.n_levels[columns], names)

    def information(self, given_class: bool) -> Floats:
        """The mutual information of every two, over their joint entropy."""
        y = self.y if given_class else np.zeros_like(self.y)
        return 1 - InformationDistance(self.X, y, self.n_levels).among(np.arange(len(self.names)))


def cluster_exhibits(number: int, name: str, best: BestAttributes) -> list[Exhibit]:
    n_clusters = max(2, round(len(best.names) / ATTRIBUTES_PER_CLUSTER))
    plain = AttributeClusterer(n_clusters).fit(best.X)
    models = {
        "Partial correlation, given the class": AttributeClusterer(n_clusters, mode="supervised").fit(best.X, best.y),
        "Plain correlation": plain,
    }
    links = {
        "Mutual information, given the class": strongest_links(best.information(given_class=True)),
        "Plain mutual information": strongest_links(best.information(given_class=False)),
    }
    chosen = f"The {len(best.names)} most relevant attributes of {name}, chosen with all its labels."
    linked = (
        f"{chosen} Two are linked if their mutual information, over their joint entropy, passes a threshold that "
        f"leaves {UNLINKED_SHARE:.0%} of them alone."
    )
    selected = f"{chosen} Each cluster by plain correlation keeps its most relevant member."
    labels = {title: model.labels_ for title, model in models.items()}
    groups = {title: linked_groups(found) for title, found in links.items()}
    selection = _selection(plain.labels_, best.names)
    return [
        Exhibit(f"clusters-{number}", f"{chosen} Each cluster has a colour.", *_trees(models, best.names)),
        Exhibit(f"clusters-{number}", chosen, _listed(labels, best.names).rename_axis("cluster")),
        Exhibit(f"links-{number}", f"{linked} Each group has a colour.", *_graphs(links, best.names)),
        Exhibit(f"links-{number}", f"{linked} Those are group 0.", _listed(groups, best.names).rename_axis("group")),
        Exhibit(f"selected-{number}", f"{selected} The others are struck out.", *_struck_out(selection)),
        Exhibit(f"selected-{number}", selected, selection.assign(dropped=selection["dropped"].str.join(" "))),
    ]


def strongest_links(similarity: Floats) -> Bools:
    """The pairs at or above the highest threshold that leaves at most `UNLINKED_SHARE` of the attributes alone."""
    others = np.where(np.eye(len(similarity), dtype=bool), 0, similarity)
    threshold = np.sort(others.max(axis=1))[round(UNLINKED_SHARE * len(others))]
    return (others >= threshold) & (others > 0)


def linked_groups(links: Bools) -> Ints:
    """Each attribute's connected group, numbered by first member, or -1 if it has no link."""
    groups, has_link = np.full(len(links), -1), links.any(axis=1)
    groups[has_link] = pd.factorize(connected_components(links)[1][has_link])[0]
    return groups


def _listed(labels: Mapping[str, Ints], names: np.ndarray) -> pd.DataFrame:
    lists = {title: pd.Series(names).groupby(found + 1).agg(" ".join) for title, found in labels.items()}
    return pd.DataFrame(lists).fillna("")


def _selection(labels: Ints, names: np.ndarray) -> pd.DataFrame:
    clusters = {label + 1: names[labels == label].tolist() for label in np.unique(labels[labels >= 0]).tolist()}
    rows = [(number, members[0], members[1:]) for number, members in clusters.items()]
    return pd.DataFrame(rows, columns=["cluster", "kept", "dropped"]).astype({"dropped": object}).set_index("cluster")


def _trees(models: Mapping[str, AttributeClusterer], names: np.ndarray) -> tuple[bytes, dict[str, bytes]]:
    with canvas(4.5 * len(models), 1 + 0.16 * min(len(names), MOST_LEAVES)) as figure:
        for axes, (title, model) in zip(figure.subplots(1, len(models)), models.items(), strict=True):
            model.plot_dendrogram(axes, names).set_title(title)
        return every_format(figure)


def _graphs(links: Mapping[str, Bools], names: np.ndarray) -> tuple[bytes, dict[str, bytes]]:
    with canvas(5.5 * len(links), 5.7) as figure:
        for axes, (title, found) in zip(figure.subplots(1, len(links)), links.items(), strict=True):
            _draw_ring(axes, found[:MOST_LEAVES, :MOST_LEAVES], linked_groups(found)[:MOST_LEAVES], names)
            cut = f": the best {MOST_LEAVES}" if len(names) > MOST_LEAVES else ""
            axes.set(title=title + cut, xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
            axes.set_axis_off()
        return every_format(figure)


def _draw_ring(axes: Any, links: Bools, groups: Ints, names: np.ndarray) -> None:
    """The attributes go round a circle, group by group, and links bend towards its centre."""
    places = np.where(groups < 0, len(groups), groups).argsort(kind="stable").argsort()
    degrees = 90 - 360 * (places + 0.5) / len(places)
    points = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    colours = [f"C{(0, 1, 2, 3, 4, 5, 6, 8, 9)[group % 9]}" if group >= 0 else "0.55" for group in groups]
    along = np.linspace(0, 1, 20)[:, None]
    for a, b in np.argwhere(np.triu(links)):
        middle = 0.3 * (points[a] + points[b])
        curve = (1 - along) ** 2 * points[a] + 2 * along * (1 - along) * middle + along**2 * points[b]
        axes.plot(*curve.T, color=colours[a], lw=0.8)
    for point, angle, colour, name in zip(points, degrees, colours, names, strict=False):
        turn, side = (angle, "left") if point[0] >= 0 else (angle + 180, "right")
        style = {"color": colour, "rotation": turn, "rotation_mode": "anchor", "ha": side, "va": "center"}
        axes.text(*1.03 * point, name[:_LONGEST_NAME], **style)


def _struck_out(selection: pd.DataFrame) -> tuple[bytes, dict[str, bytes]]:
    """A line for each cluster. Each name starts where the last one ended, so no width is guessed."""
    with canvas(4, 0.2 + 0.26 * len(selection)) as figure:
        axes: Any = figure.subplots()
        figure.set_layout_engine("none")  # A long line widens the picture, and must not squeeze the axes.
        axes.set(position=(0, 0, 1, 1), ylim=(len(selection) + 0.5, 0.4))
        axes.set_axis_off()
        for line, (kept, dropped) in enumerate(selection.itertuples(index=False), start=1):
            text = axes.text(0, line, kept[:_LONGEST_NAME], weight="bold", va="center")
            for name in dropped[:MOST_LEAVES]:
                after = {"xycoords": text, "xytext": (9, 0), "textcoords": "offset points", "va": "center"}
                text = axes.annotate(name[:_LONGEST_NAME], (1, 0.5), color="0.35", **after)
                stroke = {"arrowstyle": "-", "color": "tab:red", "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
                axes.annotate("", (0, 0.5), (1, 0.5), text, text, stroke)
        return every_format(figure)
