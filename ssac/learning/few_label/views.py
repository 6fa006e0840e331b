"""A view is one way to read some of the columns. The labels decide how much each counts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ssac.core.types import Floats, Matrix
from ssac.encoding.mixed import MixedRows

Parts = list[list[Matrix]]
"""Of each view in turn."""


class BlockView(ABC):
    """Learnt without labels. A class's score is linear in the parts of every view."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What it reads the columns as."""

    @abstractmethod
    def parts(self, rows: MixedRows) -> list[Matrix]:
        """The scaled rows, their links to the anchors of a graph, and whatever else the view has."""

    @property
    @abstractmethod
    def variances(self) -> list[float]:
        """The prior variance of the weights on each of `features`, if this were the only view."""

    @abstractmethod
    def features(self, parts: Sequence[Matrix]) -> list[Matrix]:
        """What the regression sees. Each is linear in the parts."""

    @abstractmethod
    def fold(self, weights: Sequence[Floats]) -> list[Floats]:
        """Turns weights on the features into weights on the parts."""

    @property
    def anchor_positions(self) -> Floats:
        """If it has a graph: coordinates in which the anchors of one group of rows point the same way."""
        raise NotImplementedError

    def main_axes(self, width: int, most: int) -> Floats:
        """Columns of unit length: the directions in which the scaled rows, of this width, vary most."""
        return np.eye(width, min(most, width))
