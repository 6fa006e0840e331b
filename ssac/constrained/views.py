"""The columns that each member of the ensemble sees."""

import numpy as np

from ssac.constrained.points import Points
from ssac.core.types import Ints

WIDE = 100
SHARE = 0.5


def draw_views(points: Points, kind: str, count: int, rng: np.random.Generator) -> list[Ints | None]:
    """One view for each member. None stands for all columns."""
    width = len(points.mean)
    if kind == "all" or width <= WIDE:
        return [None] * count
    return [np.sort(rng.permutation(width)[: int(SHARE * width)]) for _ in range(count)]
