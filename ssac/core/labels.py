"""Which rows have a label, and which class each holds."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from ssac.core.containers import TEXT_GAPS, is_reordered
from ssac.core.errors import SsacError
from ssac.core.threads import warning_filters_lock
from ssac.core.types import Bools, Ints

UNLABELED = -1
# Probabilities are written with these, so a cut-off on them must part rows at no finer a step.
PROBABILITY_DECIMALS = 6


def encode_labels(y: Any, unlabeled: Any = UNLABELED, *, allow_one_class: bool = False) -> tuple[np.ndarray, Ints]:
    """Return the sorted classes, and each row's index among them: -1 where it has no label.

    None, NaN and empty text always mean no label, and so does `unlabeled`. -1 beside one other value is refused as
    doubtful, unless one class is to be expected.
    """
    if y is None:
        raise SsacError("This estimator requires y to be passed, but the target y is None.")
    values = as_vector(y)
    known = ~_is_blank(values)
    if unlabeled is not None:
        known[known] = values[known] != unlabeled
    classes, known_codes = _classes_of(values[known])
    if unlabeled == UNLABELED:
        _refuse_marker_as_text(classes)
        if not allow_one_class:
            _refuse_marker_as_class(values, classes)
    codes = np.full(len(values), UNLABELED, dtype=np.intp)
    codes[known] = known_codes
    return classes, codes


def decode_labels(classes: np.ndarray, codes: Ints, unlabeled: Any = UNLABELED) -> np.ndarray:
    """Undo `encode_labels`."""
    if (codes >= 0).all():
        return classes[codes]
    both_numbers = classes.dtype.kind in "iuf" and isinstance(unlabeled, int | float)
    return np.append(classes, np.array([unlabeled], dtype=None if both_numbers else object))[codes]


def check_row_order(X: Any, values: Any, name: str = "y") -> None:
    """Rows are paired by position, so refuse an index which says that they pair otherwise."""
    indexed = pd.DataFrame | pd.Series
    if isinstance(X, indexed) and isinstance(values, indexed) and is_reordered(X.index, values.index):
        raise SsacError(
            f"The index of {name} lists the rows of X in another order. "
            f"Pass {name}.loc[X.index] to pair them by index, or {name}.to_numpy() to pair them by position."
        )


def check_row_count(n_rows: int, values: np.ndarray, name: str = "y") -> None:
    if len(values) != n_rows:
        raise SsacError(f"X and {name} have inconsistent numbers of samples: {n_rows} and {len(values)}.")


def as_vector(y: Any) -> np.ndarray:
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()  # With None where masked.
    if hasattr(y, "to_pandas"):  # NumPy's own conversion turns a null of an Arrow dictionary into a level.
        with warning_filters_lock():
            y = np.asarray(y.to_pandas())
    values = np.asarray(y)
    if values.dtype.kind == "U" and isinstance(y, list | tuple):
        values = np.asarray(y, dtype=object)  # NumPy would turn the -1 of ["a", -1] into text.
    if values.dtype.kind == "T":
        values = values.astype(object)
    return values if values.ndim == 1 else column_or_1d(values, warn=True)


def _is_blank(values: np.ndarray) -> Bools:
    if values.dtype.kind in "SU":
        return np.isin(values, np.array(TEXT_GAPS, dtype=values.dtype.kind))
    blank = pd.isna(values)
    if values.dtype == object:
        blank[~blank] = values[~blank] == ""
    return blank


def _classes_of(labels: np.ndarray) -> tuple[np.ndarray, Ints]:
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        raise SsacError("Unknown label type: y mixes text and numbers. Use one kind for classes.") from None
    if classes.dtype == object and not any(isinstance(label, str) for label in classes):
        classes = np.array(classes.tolist())
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
        raise SsacError("Unknown label type: y is continuous or holds infinity. Give class labels.")
    return classes, codes


def _refuse_marker_as_class(values: np.ndarray, classes: np.ndarray) -> None:
    if len(classes) == 1 and values.dtype.kind in "if" and (values == UNLABELED).any():
        raise SsacError(
            f"y holds only -1 and {classes[0]}, and -1 means no label. "
            "If they are two classes, set unlabeled=None; otherwise label a row of a second class."
        )


def _refuse_marker_as_text(classes: np.ndarray) -> None:
    names = {label for label in classes.tolist() if isinstance(label, str)}
    if "-1" in names and not all(name.lstrip("-").isdigit() for name in names):
        raise SsacError(
            "y holds the text '-1' among named classes. "
            "Set unlabeled='-1' if it means no label, or unlabeled=None if it is a class."
        )
