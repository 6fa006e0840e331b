"""A fitted model as plain arrays, so that it can be stored without pickle."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from ssac.core.columns import Columns
from ssac.core.errors import SsacError
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.model import Predictor

VERSION = 1


def to_arrays(model: FewLabelClassifier) -> dict[str, np.ndarray]:
    """What the predictions, `is_novel` and `drivers` need. No row of the table is among it."""
    about = {
        "version": VERSION,
        "classes": model.classes_.tolist(),
        "columns": model.n_features_in_,
        "names": list(getattr(model, "feature_names_in_", [])),
        "levels": list(model.columns_.levels.items()),
    }
    return {"about": np.array(json.dumps(about, default=_refuse)), **dict(_flatten(model.predictor_, "predictor"))}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> FewLabelClassifier:
    """Undo `to_arrays`."""
    try:
        about = json.loads(str(arrays["about"]))
        if about["version"] != VERSION:
            raise SsacError(f"The model has format version {about['version']}. Upgrade ssac to read it.")
        model = _assemble(about, arrays)
        _try_out(model)
    except SsacError:
        raise
    except (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError) as error:
        raise SsacError(f"The model is damaged ({error!r}). Fit and save it again.") from None
    return model


def _refuse(value: Any) -> None:
    raise SsacError(f"Cannot store the class or level {value!r}. Turn it into text or a number, and fit again.")


def _assemble(about: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> FewLabelClassifier:
    model = FewLabelClassifier()
    is_text = any(isinstance(label, str) for label in about["classes"])
    model.classes_ = np.array(about["classes"], dtype=object if is_text else None)
    model.n_features_in_ = about["columns"]
    model.columns_ = Columns(about["columns"], dict(about["levels"]))
    if about["names"]:
        model.feature_names_in_ = np.array(about["names"], dtype=object)
    model.predictor_ = _rebuild(Predictor, "predictor", arrays)
    return model


def _try_out(model: FewLabelClassifier) -> None:
    """Arrays that do not fit together fail on any row."""
    rows, links = model.predictor_.place(np.zeros((1, model.n_features_in_)))
    model.predictor_.novelty.flags(rows, links)
    model.predictor_.log_scores(rows, links).reshape(len(model.classes_))
    model.drivers()


def _flatten(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if not is_dataclass(value):
        yield name, np.asarray(value)
        return
    for field in fields(value):
        yield from _flatten(getattr(value, field.name), f"{name}.{field.name}")


def _rebuild(kind: Any, name: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(*(_rebuild(field.type, f"{name}.{field.name}", arrays) for field in fields(kind)))
    if not np.isfinite(array := arrays[name]).all():
        raise ValueError(f"{name} is not finite")
    return float(array) if kind is float else array
