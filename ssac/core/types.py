"""Names for the arrays that algorithms pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# Rows by attributes: a float array or a SciPy sparse one, with NaN for gaps and codes for nominal levels.
Matrix: TypeAlias = Any
Seed: TypeAlias = int | np.random.RandomState | None
