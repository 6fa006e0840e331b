"""A fitted model as plain arrays, so that it can be stored without pickle."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import Field, fields, is_dataclass
from typing import Any

import numpy as np

from ssac.attributes.sketch import SketchClusters
from ssac.core.errors import SsacError
from ssac.encoding.frames import Columns
from ssac.learning.few_label.blocks import CountScaler, MeasureScaler, ProfileScaler
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.features import Embedding
from ssac.learning.few_label.graph import AnchorGraph
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.novelty import NoveltyDetector
from ssac.learning.few_label.scaling import Scaling

VERSION = 1
# The stored name of each field, in the order of the fields. Files hold these, so they stay when a field is renamed.
_KEYS: dict[type, tuple[str, ...]] = {
    Predictor: ("scaling", "layout", "on_rows", "on_links", "novelty", "leanings"),
    Scaling: ("counts", "profiles", "measures", "measure_weight"),
    CountScaler: ("columns", "weights", "breadth"),
    ProfileScaler: ("columns", "centre", "weights"),
    MeasureScaler: ("columns", "levels", "centre", "weights"),
    Embedding: ("clusters", "axes", "origin", "graph"),
    SketchClusters: ("members", "labels", "loadings"),
    AnchorGraph: ("anchors", "positions"),
    NoveltyDetector: ("reach", "centre", "axes", "fence"),
}


def to_arrays(model: FewLabelClassifier) -> dict[str, np.ndarray]:
    """What the predictions, `is_novel` and `drivers` need. No row of the table is among it."""
    about = {
        "version": VERSION,
        "classes": model.classes_.tolist(),
        "columns": model.n_features_in_,
        "names": list(getattr(model, "feature_names_in_", [])),
        "levels": list(model.columns_.levels.items()),
    }
    return {
        "about": np.array(json.dumps(about, default=_refuse)),
        **dict(_flatten(Predictor, "predictor", model.predictor_)),
    }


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
    rows, links = model.predictor_.transform(np.zeros((1, model.n_features_in_)))
    model.predictor_.novelty.flags(rows, links)
    model.predictor_.log_scores(rows, links).reshape(len(model.classes_))
    model.drivers()


def _parts(kind: Any, name: str) -> list[tuple[Field[Any], str]]:
    return [(field, f"{name}.{key}") for field, key in zip(fields(kind), _KEYS[kind], strict=True)]


def _flatten(kind: Any, name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if not is_dataclass(kind):
        yield name, np.asarray(value)
        return
    for field, key in _parts(kind, name):
        yield from _flatten(field.type, key, getattr(value, field.name))


def _rebuild(kind: Any, name: str, arrays: Mapping[str, np.ndarray]) -> Any:
    if kind in _KEYS:
        return kind(*(_rebuild(field.type, key, arrays) for field, key in _parts(kind, name)))
    if not np.isfinite(array := arrays[name]).all():
        raise ValueError(f"{name} is not finite")
    return float(array) if kind is float else array
