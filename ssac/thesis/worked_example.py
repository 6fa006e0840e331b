"""The worked example of the thesis's section 3.1: courses clustered by two students' marks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ssac.core.files import bundled
from ssac.learning.attribute_clusterer import AttributeClusterer
from ssac.reports.grid import csv_text, frame_grid
from ssac.reports.plots import canvas, png

FOLDER = "worked-example"
MEASURES = {
    "Euclidean distance": "euclidean",
    "Correlation": "signed-correlation",
    "Absolute correlation": "correlation",
}
_PAGE = """# The worked example of tables 3.1 and 3.2

`AttributeClusterer(2, measure=...)` clusters the courses by two students' marks. Table 3.1 lacks Art4 and Science4.

{marks}
![The courses as points, coloured by cluster](clusters.png)

{clusters}
As the thesis says, Euclidean distance parts art from science in table 3.1 and misplaces both new courses in table 3.2,
where correlation places all eight. These are the distances from Art4, as in figures 3.4 and 3.5:

{distances}
Two things in print need care:

- The example works only if correlation keeps its sign (`measure="signed-correlation"`). With two rows every
  correlation is 1 or -1, so by the absolute value, which Algorithm 2 uses here, all eight courses are at distance 0.
- Mary is called good at science, but in table 3.1 she averages {art:.1f} in art and {science:.1f} in science. She is
  only better at it than Jane.
"""


def printed_marks(table: str) -> pd.DataFrame:
    """Students by courses, of table "3.1" or "3.2"."""
    marks = pd.read_csv(bundled("data") / "published" / "marks-3.2.csv", index_col="student")
    return {"3.1": marks.drop(columns=["Art4", "Science4"]), "3.2": marks}[table]


def fitted(table: str, measure: str) -> AttributeClusterer:
    return AttributeClusterer(2, measure=measure).fit(printed_marks(table))


def clusters(table: str, measure: str) -> list[list[str]]:
    """The courses of each cluster, in the printed order."""
    courses = printed_marks(table).columns
    return [list(group) for _, group in courses.to_series().groupby(fitted(table, measure).labels_, sort=False)]


def distances(measure: str) -> pd.DataFrame:
    """Between the courses of table 3.2."""
    model, courses = fitted("3.2", measure), printed_marks("3.2").columns
    return pd.DataFrame(model.distances_, courses[model.landmarks_], courses[model.landmarks_]).loc[courses, courses]


def files() -> dict[str, str | bytes]:
    """The contents of `FOLDER`, by name."""
    cases = [("3.1", "Euclidean distance"), ("3.2", "Euclidean distance"), ("3.2", "Correlation")]
    found = {(table, title): clusters(table, MEASURES[title]) for table, title in cases}
    listed = pd.DataFrame(
        [[" ".join(group) for group in groups] for groups in found.values()],
        pd.MultiIndex.from_tuples(found, names=["table", "measure"]),
        ["cluster 1", "cluster 2"],
    )
    from_art4 = pd.DataFrame({title: distances(measure)["Art4"] for title, measure in MEASURES.items()}).T
    from_art4, mary = from_art4.round(3).abs().rename_axis("measure"), printed_marks("3.1").loc["Mary"]
    tables = {"marks": printed_marks("3.2"), "clusters": listed, "distances": from_art4}
    page = _PAGE.format(
        art=mary.filter(like="Art").mean(),
        science=mary.filter(like="Science").mean(),
        **{name: frame_grid("", table).markdown() for name, table in tables.items()},
    )
    return {"README.md": page, "clusters.csv": csv_text(listed, index=True), "clusters.png": _picture(found)}


def _picture(found: Mapping[tuple[str, str], list[list[str]]]) -> bytes:
    with canvas(3.3 * len(found), 3.5) as figure:
        for axes, ((table, title), groups) in zip(figure.subplots(1, len(found)), found.items(), strict=True):
            _draw_courses(axes, printed_marks(table), groups)
            axes.set_title(f"Table {table}: {title}")
        return png(figure)


def _draw_courses(axes: Any, marks: pd.DataFrame, groups: list[list[str]]) -> None:
    axes.axline((0, 0), slope=1, color="0.85", lw=1, zorder=0)
    for group, marker in zip(groups, "os", strict=True):
        axes.scatter(*marks[group].to_numpy(), marker=marker)
    for course, point in marks.items():
        axes.text(*point.to_numpy() + np.array([0, 2.5]), course, fontsize=8, ha="center")
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel=marks.index[0], ylabel=marks.index[1], aspect="equal")
