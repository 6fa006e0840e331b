"""The model file: a zip archive of one JSON header and plain NumPy arrays, so that loading runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError
from ssac.encoding.scale import Scale
from ssac.encoding.schema import Schema
from ssac.learning.few_label import FewLabelClassifier, from_arrays, to_arrays

FORMAT, VERSION = "ssac model", 1
MAX_BYTES = 2**30
_HEADER = "model.json"
# The stored name of each field. The names on the left are part of the format.
_SCHEMA_KEYS = {key: key for key in ("numeric", "nominal", "text", "terms", "is_sparse", "pools_repeats")}
_SCALE_KEYS = {key: key for key in ("lows", "highs", "sizes", "row_sizes")}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, MemoryError)


@dataclass
class Header:
    target: str
    classes: list[str]
    schema: Schema


@dataclass
class Model:
    """The classifier's classes are positions in `header.classes`."""

    header: Header
    scale: Scale
    classifier: FewLabelClassifier

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "version": VERSION, "target": self.header.target, "classes": self.header.classes}
        header["encoding"] = {key: getattr(self.header.schema, field) for key, field in _SCHEMA_KEYS.items()}
        scale = {key: getattr(self.scale, field) for key, field in _SCALE_KEYS.items()}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # A ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
            for folder, arrays in {"scale": scale, "classifier": to_arrays(self.classifier)}.items():
                for name, array in arrays.items():
                    with archive.open(zipfile.ZipInfo(f"{folder}/{name}.npy"), "w") as member:
                        np.save(member, array, allow_pickle=False)
        return packed.getvalue()


class _Refusal(Exception):
    """The file is whole, but not one to load."""


def load_model(path: Path) -> Model:
    with path.open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise _Refusal("it is not an ssac model. Name the file that `ssac label --save-model` wrote.")
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except _Refusal as refusal:
            raise SsacError(f"{path}: {refusal}") from None
        except (*_DAMAGE, OSError):
            raise SsacError(
                f"{path}: the model is damaged. Copy it again, or save it anew with `ssac label`."
            ) from None


def _read(archive: zipfile.ZipFile) -> Model:
    from pydantic import TypeAdapter

    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise _Refusal(f"it unpacks to more than the limit of {MAX_BYTES // 2**30} GB for a model.")
    if _HEADER not in archive.namelist():
        raise _Refusal("it is an archive, but no ssac model. The model comes first, and the table second.")
    header = json.loads(archive.read(_HEADER))
    if header["format"] != FORMAT or header["version"] < 1:
        raise ValueError(header)
    if header["version"] > VERSION:
        raise _Refusal(f"the model has format version {header['version']}, newer than {VERSION}. Upgrade ssac.")
    scale = Scale(**{_SCALE_KEYS[key]: array.astype(float) for key, array in _arrays(archive, "scale/").items()})
    header["schema"] = {field: header["encoding"][key] for key, field in _SCHEMA_KEYS.items()}
    model = Model(TypeAdapter(Header).validate_python(header), scale, from_arrays(_arrays(archive, "classifier/")))
    if not _fits_together(model):
        raise ValueError(header)
    return model


def _arrays(archive: zipfile.ZipFile, folder: str) -> dict[str, np.ndarray]:
    names = [name for name in archive.namelist() if name.startswith(folder)]
    return {
        name[len(folder) : -len(".npy")]: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names
    }


def _fits_together(model: Model) -> bool:
    schema, scale = model.header.schema, model.scale
    shapes = [array.shape for array in vars(scale).values()]
    return (
        np.array_equal(model.classifier.classes_, np.arange(len(model.header.classes)))
        and model.classifier.n_features_in_ == len(schema.attributes)
        and bool(schema.terms) == bool(schema.text)
        and (schema.is_sparse or not schema.terms)
        and shapes in ([(0,)] * 4, [(len(schema.numeric),)] * 3 + [(2,)])
    )
