"""A fitted model as plain arrays, so that it can be stored without pickle."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields
from types import UnionType
from typing import Any, cast, get_args, get_origin

import numpy as np
import pandas as pd

from ssac.attributes.sketch import SketchClusters
from ssac.core.errors import SsacError
from ssac.core.types import Floats
from ssac.encoding.frames import Columns
from ssac.encoding.mixed import MixedEncoder, TextEncoder
from ssac.encoding.ngrams import NgramEncoder
from ssac.encoding.pretrained import WORDS
from ssac.encoding.scale import Scale
from ssac.learning.few_label.blocks import CountScaler, MeasureScaler, ProfileScaler
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.drivers import Explanation, explained_views
from ssac.learning.few_label.graph import AnchorGraph
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.novelty import NoveltyDetector
from ssac.learning.few_label.scaling import Scaling
from ssac.learning.few_label.table_view import COLUMNS, Embedding, LevelView, TableView
from ssac.learning.few_label.vector_view import Meaning, PrincipalAxes, Smoother, TextView, VectorView
from ssac.learning.few_label.views import BlockView

VERSION = 4
Arrays = Mapping[str, np.ndarray]
# The stored name of each field, in the order of the fields. Files hold these, so they stay when a field is renamed.
_KEYS: dict[type, str] = {
    Predictor: "views weights intercept importances main_view novelty doubt sought",
    Explanation: "modules covariances",
    TableView: "source scaling layout attribute_variance smooth_variance of_members of_anchors",
    LevelView: "columns centre weight",
    VectorView: "source smoother",
    TextView: "source words topics meaning smoother",
    Scaling: "counts profiles measures measure_weight",
    CountScaler: "columns weights breadth",
    ProfileScaler: "columns centre weights",
    MeasureScaler: "columns levels centre weights",
    Embedding: "clusters axes origin graph",
    SketchClusters: "members labels loadings",
    AnchorGraph: "anchors positions",
    NoveltyDetector: "reach centre axes fence least_coverage",
    Smoother: "principal graph",
    PrincipalAxes: "centre axes deviations",
    Meaning: "centre form tones legibility",
    MixedEncoder: "kinds texts widths",
    TextEncoder: "columns terms ngrams",
    NgramEncoder: "hashes idf",
    Scale: "lows highs sizes row_sizes",
}
# Such a model had no doubt, and told novel rows by a fixed limit on how well the labels reach them.
_BEFORE_VERSION_3 = {
    "predictor.doubt": np.array(0.0),
    "predictor.sought": np.array(-1),
    "predictor.novelty.least_coverage": np.array(0.4),
}
_VIEWS: dict[str, type] = {"table": TableView, "level": LevelView, "vector": VectorView, "text": TextView}


def to_arrays(model: FewLabelClassifier) -> dict[str, np.ndarray]:
    """What the predictions, `is_novel` and `drivers` need."""
    names = model.columns_.names
    about = {
        "version": VERSION,
        "classes": model.classes_.tolist(),
        "columns": model.n_features_in_,
        "names": None if names is None else names.tolist(),
        "levels": list(model.columns_.levels.items()),
        "text_model": model.text_model_,
        "text_identity": model.text_identity_,
    }
    return {
        "about": _as_json(about),
        **dict(_flatten(Predictor, "predictor", model.predictor_)),
        **dict(_flatten(Explanation, "explanation", model.explanation_)),
        **dict(_flatten(MixedEncoder, "encoder", model.encoder_)),
        **dict(_flatten(Scale, "scale", model.scale_)),
    }


def from_arrays(arrays: Arrays) -> FewLabelClassifier:
    """Undo `to_arrays`, of this or any earlier release."""
    try:
        stored = arrays["about"]
        about = json.loads(str(stored) if stored.dtype.kind == "U" else stored.tobytes())
        if about["version"] not in range(1, VERSION + 1):
            raise SsacError(f"The model has format version {about['version']}. Upgrade ssac to read it.")
        model = _assemble(about, arrays)
        try_out(model)
    except SsacError:
        raise
    except (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError) as error:
        raise SsacError(f"The model is damaged ({error!r}). Fit and save it again.") from None
    return model


def _as_json(value: Any) -> np.ndarray:
    def refuse(value: Any) -> None:
        raise SsacError(f"Cannot store the class or level {value!r}. Turn it into text or a number, and fit again.")

    return np.frombuffer(json.dumps(value, default=refuse).encode(), np.uint8)


def _assemble(about: dict[str, Any], arrays: Arrays) -> FewLabelClassifier:
    model = FewLabelClassifier(text_model=about.get("text_model", WORDS))
    model.text_model_, model.text_identity_, model.n_estimated_ = str(model.text_model), about.get("text_identity"), 0
    is_text = any(isinstance(label, str) for label in about["classes"])
    model.classes_ = np.array(about["classes"], dtype=object if is_text else None)
    name_columns(model, Columns(about["columns"], dict(about["levels"])), about["names"])
    if about["version"] < 3:
        arrays = {**arrays, **_BEFORE_VERSION_3}
    if about["version"] == 1:
        model.predictor_, model.scale_ = _predictor_of_version_1(arrays), Scale(*np.empty((4, 0)))
        model.encoder_ = MixedEncoder(["nominal" if n else "numeric" for n in model.columns_.n_levels])
    else:
        model.predictor_, model.scale_ = _rebuild(Predictor, "predictor", arrays), _rebuild(Scale, "scale", arrays)
        model.encoder_ = _rebuild(MixedEncoder, "encoder", arrays)
    if about["version"] < 4:
        covariances = (
            [arrays["predictor.leanings"]]
            if about["version"] == 1
            else _rebuild(list[Floats], "predictor.covariances", arrays)
        )
        model.explanation_ = _explanation_before_version_4(model, covariances)
    else:
        model.explanation_ = _rebuild(Explanation, "explanation", arrays)
    return model


def name_columns(model: FewLabelClassifier, columns: Columns, names: list[Any] | None) -> None:
    """Notes what `fit` notes of a table's columns."""
    model.columns_, model.n_features_in_ = columns, columns.count
    if names:
        columns.names = pd.Index(names)
        if all(isinstance(name, str) for name in names):
            model.feature_names_in_ = np.array(names, dtype=object)


def _predictor_of_version_1(arrays: Arrays) -> Predictor:
    """It had one view, and no smooth features, which only a fit needs."""
    scaling, embedding = _rebuild(Scaling, "predictor.scaling", arrays), _rebuild(Embedding, "predictor.layout", arrays)
    on_rows, on_links = (_rebuild(None, f"predictor.{k}", arrays) for k in ("on_rows", "on_links"))
    view = TableView(COLUMNS, scaling, embedding, 0, 0, np.zeros((0, 0)), np.zeros((0, 0)))
    novelty = _rebuild(NoveltyDetector, "predictor.novelty", arrays)
    return Predictor([view], [[on_rows, on_links]], np.zeros(on_rows.shape[1]), np.ones(1), 0, novelty, 0, -1)


def _explanation_before_version_4(model: FewLabelClassifier, of_members: list[Floats]) -> Explanation:
    """It had no modules, and reported the clusters of its views. Only their members had covariances."""
    views, modules, covariances = model.predictor_.views, np.full(model.n_features_in_, -1), list(of_members)
    for k in explained_views(model.predictor_):
        view = cast(TableView, views[k])
        clusters, sources = view.embedding.clusters, view.scaling.sources
        covariances[k] = np.zeros((len(sources), len(model.classes_)))
        covariances[k][clusters.members] = of_members[k]
        if view.source == COLUMNS:
            order = np.argsort(np.abs(clusters.loadings))  # A nominal column goes with its strongest level.
            modules[sources[clusters.members[order]]] = modules.max() + 1 + clusters.labels[order]
    return Explanation(modules, covariances)


def try_out(model: FewLabelClassifier) -> None:
    """Arrays that do not fit together fail on any row. The text model is not opened for it."""
    predictor, encoder = model.predictor_, model.encoder_
    rows = encoder.blank_row(model.columns_.n_levels)
    for view in predictor.views:
        if isinstance(view, TextView) and view.meaning:
            rows.texts[view.source].vectors = np.ones((1, 3, len(view.meaning.centre)), np.float32)
    parts = predictor.parts(rows)
    predictor.is_novel(parts)
    predictor.log_scores(parts).reshape(len(model.classes_))
    model.drivers()


def _flatten(kind: Any, name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(kind, UnionType):  # With None.
        yield f"{name}.present", np.array(value is not None)
        yield from _flatten(get_args(kind)[0], name, value) if value is not None else ()
    elif kind in (list[str], list[int]):
        yield name, _as_json(value)
    elif get_origin(kind) is list:
        yield f"{name}.length", np.array(len(value))
        for place, item in enumerate(value):
            yield from _flatten(get_args(kind)[0], f"{name}.{place}", item)
    elif kind is BlockView:
        yield f"{name}.kind", np.array(next(key for key, own in _VIEWS.items() if own is type(value)))
        yield from _flatten(type(value), name, value)
    elif kind in _KEYS:
        for field, key in zip(fields(kind), _KEYS[kind].split(), strict=True):
            yield from _flatten(field.type, f"{name}.{key}", getattr(value, field.name))
    else:
        yield name, np.asarray(value)


def _rebuild(kind: Any, name: str, arrays: Arrays) -> Any:
    if isinstance(kind, UnionType):
        return _rebuild(get_args(kind)[0], name, arrays) if arrays[f"{name}.present"] else None
    if kind in (list[str], list[int]):
        return list(map(get_args(kind)[0], json.loads(arrays[name].tobytes())))
    if get_origin(kind) is list:
        return [_rebuild(get_args(kind)[0], f"{name}.{place}", arrays) for place in range(arrays[f"{name}.length"])]
    if kind is BlockView:
        return _rebuild(_VIEWS[str(arrays[f"{name}.kind"])], name, arrays)
    if kind in _KEYS:
        parts = zip(fields(kind), _KEYS[kind].split(), strict=True)
        return kind(*(_rebuild(field.type, f"{name}.{key}", arrays) for field, key in parts))
    array = arrays[name]
    # A column with no value has no range.
    if not np.isfinite(array).all() and not name.startswith("scale."):
        raise ValueError(f"{name} is not finite")
    return kind(array) if kind in (float, int) else array
