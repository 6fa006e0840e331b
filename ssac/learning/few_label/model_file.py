"""The classifier's model file, and the migration of its earlier versions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ssac.core.archive import Arrays, Header, ModelFormat, under
from ssac.core.files import write_bytes
from ssac.encoding.frames import Columns
from ssac.encoding.mixed import MixedEncoder, TextEncoder
from ssac.encoding.scale import Scale
from ssac.encoding.schema import Schema, sparse_frame
from ssac.learning.few_label.classifier import FewLabelClassifier
from ssac.learning.few_label.drivers import column_weights
from ssac.learning.few_label.state import VERSION, from_arrays, name_columns, to_arrays, try_out
from ssac.learning.few_label.table_view import WORDS_AND_COLUMNS

FORMAT = ModelFormat("ssac model", VERSION)
# The fields of the schema that are stored, under their own names. They are part of the format.
_SCHEMA_KEYS = ("numeric", "nominal", "text", "vectors", "is_sparse", "pools_repeats")


@dataclass
class ModelFile:
    """A classifier, and the columns of a file that it needs."""

    classifier: FewLabelClassifier
    schema: Schema
    target: str = ""

    @classmethod
    def of(cls, classifier: FewLabelClassifier) -> Self:
        """The columns of an array are V1, V2 and so on, as in a file with no header."""
        names, levels, of_kind = _names(classifier), classifier.columns_.levels, classifier.encoder_.of_kind
        numeric, text, vectors = ([names[j] for j in of_kind(kind)] for kind in ("numeric", "text", "vector"))
        nominal = {names[j]: list(map(str, levels[j])) for j in of_kind("nominal")}
        return cls(
            classifier, Schema(numeric, nominal, text, vectors, is_sparse=len(classifier.scale_.sizes) < len(numeric))
        )

    def weights(self) -> dict[str, float]:
        """For each of the schema's columns, its share of what the answers rest on."""
        encoder, plain = self.classifier.encoder_, [*self.schema.numeric, *self.schema.nominal]
        shares = column_weights(self.classifier.predictor_, encoder)[
            encoder.of_kind("text") + encoder.of_kind("vector")
        ]
        weights = dict(zip(self.schema.kinds, shares.tolist(), strict=True))
        return weights | dict.fromkeys(plain, max(1 - float(shares.sum()), 0) / max(len(plain), 1))

    def evidence(self) -> dict[str, float]:
        """For each of the schema's plain columns, its share of what tells the classes apart."""
        classifier, schema = self.classifier, self.schema
        plain = classifier.encoder_.of_kind("numeric") + classifier.encoder_.of_kind("nominal")
        widths = [len(levels) if schema.is_sparse else 1 for levels in schema.nominal.values()]
        names = [*schema.numeric, *np.repeat(list(schema.nominal), widths).tolist()] if widths else schema.numeric
        shares = pd.Series(classifier.explanation_.evidence(classifier.predictor_)[plain], names)
        return dict(shares.groupby(level=0).sum().items())

    def arrange(self, X: Any) -> Any:
        """What the schema assembles, with the columns, order and levels that the classifier was fitted on."""
        columns = self.classifier.columns_
        if not isinstance(X, pd.DataFrame):
            return X if columns.names is None else sparse_frame(X, columns.names)
        if columns.names is None:
            return X.to_numpy()
        X = X.reindex(columns=_names(self.classifier))
        for j, levels in columns.levels.items():
            X.isetitem(j, pd.Categorical.from_codes(X.iloc[:, j].cat.codes, levels))
        return X.set_axis(columns.names, axis=1)

    def contents(self) -> tuple[Header, Arrays]:
        """For a file of its own, or a place in another model's. `build_model_file` undoes it."""
        encoding = {key: getattr(self.schema, key) for key in _SCHEMA_KEYS}
        arrays = {f"classifier/{name}": array for name, array in to_arrays(self.classifier).items()}
        return {"version": FORMAT.version, "target": self.target, "encoding": encoding}, arrays

    def to_bytes(self) -> bytes:
        return FORMAT.pack(*self.contents())

    def write(self, path: Path) -> None:
        write_bytes(path, self.to_bytes())


def _names(classifier: FewLabelClassifier) -> list[str]:
    names = getattr(classifier, "feature_names_in_", None)
    if names is None and classifier.kinds_ == ["text"]:
        return ["text"]
    return [f"V{j + 1}" for j in range(classifier.n_features_in_)] if names is None else names.tolist()


def read_model_file(path: Path) -> ModelFile:
    return FORMAT.read(path, build_model_file)


def build_model_file(header: Header, arrays: Arrays) -> ModelFile:
    from pydantic import TypeAdapter

    schema = TypeAdapter(Schema).validate_python(header["encoding"])
    model = ModelFile(from_arrays(under(arrays, "classifier/")), schema, str(header["target"]))
    if header["version"] == 1:
        _migrate_version_1(model, TypeAdapter(list[str]).validate_python(header["classes"]), under(arrays, "scale/"))
    if not _fits_together(model):
        raise ValueError(header)
    return model


def _migrate_version_1(model: ModelFile, classes: list[str], scale: dict[str, np.ndarray]) -> None:
    """Its classifier knew neither names nor words: the command counted those, and set them before the columns."""
    classifier, schema = model.classifier, model.schema
    classifier.classes_ = np.array(classes, object).reshape(classifier.classes_.shape)
    classifier.scale_ = Scale(*(scale[key].astype(float) for key in ("lows", "highs", "sizes", "row_sizes")))
    if schema.is_sparse and not schema.text:
        return
    kinds = ["text"] * len(schema.text) + ["numeric"] * len(schema.numeric) + ["nominal"] * len(schema.nominal)
    levels: dict[int, list[Any]] = dict(enumerate(schema.nominal.values(), len(kinds) - len(schema.nominal)))
    name_columns(classifier, Columns(len(kinds), levels), schema.columns)
    classifier.encoder_ = MixedEncoder(kinds)
    if schema.text:
        classifier.encoder_.texts.append(TextEncoder(np.arange(len(schema.text)), schema.terms))
        view: Any = classifier.predictor_.views[0]
        view.source = WORDS_AND_COLUMNS
        classifier.explanation_.modules = np.full(len(kinds), -1)
        model.schema = replace(schema, terms=[], is_sparse=False)
    try_out(classifier)


def _fits_together(model: ModelFile) -> bool:
    schema, classifier = model.schema, model.classifier
    shapes = [array.shape for array in vars(classifier.scale_).values()]
    n_plain = len(classifier.encoder_.of_kind("numeric")) + len(classifier.encoder_.of_kind("nominal"))
    return (
        n_plain == len(schema.attributes)
        and [len(schema.text), len(schema.vectors)] == [classifier.kinds_.count(kind) for kind in ("text", "vector")]
        and shapes in ([(0,)] * 4, [(len(schema.numeric),)] * 3 + [(2,)])
    )
