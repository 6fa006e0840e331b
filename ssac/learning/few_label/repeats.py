"""Labels that were copied along with their rows, and so would vouch for each other.

Where equal rows are labelled independently, as among a few yes-or-no columns, their agreement is real evidence.
The two cases differ in whether the unlabelled rows have labelled copies as often as the labelled ones do.
"""

import numpy as np

from ssac.core.labels import UNLABELED
from ssac.core.types import Ints

_LEAST_EXCESS = 2.0


def are_copied(y: Ints, copies: Ints) -> bool:
    """`copies` gives equal rows one number."""
    n_labels = np.bincount(copies[y >= 0], minlength=copies.max() + 1)[copies]
    if not (of_labelled := n_labels[y >= 0] > 1).any() or (y >= 0).all():
        return False
    return bool(of_labelled.mean() > _LEAST_EXCESS * np.mean(n_labels[y < 0] > 0))


def without_repeats(y: Ints, copies: Ints) -> Ints:
    """If labels were copied, equal rows of one class keep only their first."""
    if not are_copied(y, copies):
        return y
    _, first = np.unique(copies * (y.max() + 2) + y, return_index=True)
    kept = np.full_like(y, UNLABELED)
    kept[first] = y[first]
    return kept
