"""The work that a group of columns gets: its sources and its penalty."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from ssac.core.matrices import reciprocal
from ssac.core.types import Bools, Floats, Ints
from ssac.missing.blending.blend import BLENDS

# Which of the sources are used, in order of cost. Neighbours cost so much that they come with all the rest.
SOURCE_SETS = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0], [1, 1, 1, 1]], bool)


@dataclass
class PilotFindings:
    """What a stack of groups has learnt. Those of the pilots, which try every source, decide for the rest."""

    penalty_steps: Ints
    errors: Floats
    """Groups by targets by blends."""


@dataclass
class GroupSettings:
    sources: Bools
    penalty_step: int | None = None
    """The wide model's place on the grid of penalties. Without it, one is sought."""

    @classmethod
    def after(cls, findings: list[PilotFindings], tolerance: float) -> Self:
        """The cheapest sources whose error exceeds that of them all by no more than the share `tolerance`."""
        # One blend serves a whole group here. Each column's own would favour more sources, which fit by chance.
        errors = np.zeros(len(SOURCE_SETS))
        for of_group in chain(*(found.errors for found in findings)):
            relative = np.minimum(of_group * reciprocal(of_group[:, :1]), 1).sum(axis=0)
            errors += np.where(~SOURCE_SETS @ BLENDS.T == 0, relative, np.inf).min(axis=1)
        sources = SOURCE_SETS[np.argmax(errors <= errors[-1] * (1 + tolerance))]
        return cls(sources, int(np.median(np.concatenate([found.penalty_steps for found in findings]))))
