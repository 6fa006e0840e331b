"""The values that an estimator's parameters may take."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Allowed:
    """The values that a parameter may take."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Allowed") -> "Allowed":
        return Allowed(f"{self.description} or {other.description}", lambda v: self.accepts(v) or other.accepts(v))


def whole(least: int) -> Allowed:
    return Allowed(f"a whole number from {least} up", lambda v: isinstance(v, Integral) and int(v) >= least)


def between(low: float, high: float = np.inf) -> Allowed:
    return Allowed(f"a number from {low} to {high}", lambda v: isinstance(v, Real) and low <= float(v) <= high)


def one_of(*choices: Any) -> Allowed:
    return Allowed(" or ".join(map(repr, choices)), lambda v: (v is None or np.isscalar(v)) and v in choices)
