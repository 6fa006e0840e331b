"""The model file: a zip archive of one JSON header and plain NumPy arrays, so that loading runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError
from ssac.learning.few_label import FewLabelClassifier, from_arrays, to_arrays
from ssac.workflows.encoding import Encoding
from ssac.workflows.scale import Scale

FORMAT, VERSION = "ssac model", 1
MAX_BYTES = 2**30
_HEADER = "model.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, MemoryError)


@dataclass
class Header:
    target: str
    classes: list[str]
    encoding: Encoding


@dataclass
class Model:
    """The classifier's classes are positions in `header.classes`."""

    header: Header
    scale: Scale
    classifier: FewLabelClassifier

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "version": VERSION, **vars(self.header)}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            # A ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, default=vars), zipfile.ZIP_DEFLATED)
            for folder, arrays in {"scale": vars(self.scale), "classifier": to_arrays(self.classifier)}.items():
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
    scale = Scale(**{name: array.astype(float) for name, array in _arrays(archive, "scale/").items()})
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
    encoding, scale = model.header.encoding, model.scale
    shapes = [array.shape for array in vars(scale).values()]
    return (
        np.array_equal(model.classifier.classes_, np.arange(len(model.header.classes)))
        and model.classifier.n_features_in_ == len(encoding.attributes)
        and bool(encoding.terms) == bool(encoding.text)
        and (encoding.is_sparse or not encoding.terms)
        and shapes in ([(0,)] * 4, [(len(encoding.numeric),)] * 3 + [(2,)])
    )
