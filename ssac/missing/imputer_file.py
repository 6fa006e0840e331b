"""A fitted `ClusterImputer` as a model file. It holds the training rows that serve as neighbours."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Self, get_args, get_type_hints

import numpy as np
import pandas as pd

from ssac.core.archive import Arrays, Header, ModelFormat, under
from ssac.core.errors import SsacError
from ssac.encoding.frames import Columns
from ssac.missing.blending.group_model import GroupModel
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.skips import SkipPatterns, SkipRule

FORMAT = ModelFormat("ssac imputer", 1)
_BY_COLUMN = ("n_filled_", "n_skipped_", "expected_error_", "baseline_error_", "_fallbacks")


@dataclass
class ImputerFile:
    """`reading` is what `ssac impute` noted of its file, as plain data. From Python it is empty."""

    imputer: ClusterImputer
    reading: dict[str, Any] = field(default_factory=dict)

    def pack(self) -> bytes:
        imputer, columns = self.imputer, self.imputer.columns_
        header = {
            "fill_skipped": imputer.fill_skipped if imputer.fill_skipped == "auto" else bool(imputer.fill_skipped),
            "names": None if columns.names is None else _plain(columns.names.tolist(), "name"),
            "levels": [[j, _plain(levels, "level")] for j, levels in columns.levels.items()],
            "rules": [asdict(rule) for rule in imputer.skips_.rules],
            "passed": imputer.passed_columns_.tolist(),
            "n_groups": len(imputer._groups),
            "reading": self.reading,
        }
        arrays = {name.strip("_"): getattr(imputer, name) for name in _BY_COLUMN}
        for k, (members, model) in enumerate(imputer._groups):
            arrays |= {f"{k}/members": members} | _flattened(model, f"{k}/")
        return FORMAT.pack(header, arrays)

    @classmethod
    def read(cls, path: Path) -> Self:
        return FORMAT.read(path, cls.build)

    @classmethod
    def build(cls, header: Header, arrays: Arrays) -> Self:
        imputer, width = ClusterImputer(fill_skipped=header["fill_skipped"]), len(arrays["fallbacks"])
        for name in _BY_COLUMN:
            setattr(imputer, name, arrays[name.strip("_")].reshape(width))
        names = None if header["names"] is None else pd.Index(header["names"])
        imputer.columns_, imputer.n_features_in_ = Columns(width, dict(header["levels"]), names), width
        if names is not None and all(isinstance(name, str) for name in names):
            imputer.feature_names_in_ = names.to_numpy(object).reshape(width)
        imputer.skips_ = SkipPatterns(
            [SkipRule(**rule | {"values": tuple(rule["values"])}) for rule in header["rules"]]
        )
        by_group: list[Arrays] = [{} for _ in range(min(header["n_groups"], len(arrays)))]
        for name, array in arrays.items():
            if "/" in name:
                by_group[int(name.partition("/")[0])][name.partition("/")[2]] = array
        imputer._groups = [(parts["members"], _rebuilt(GroupModel, parts)) for parts in by_group]
        # Filling a row of gaps shows that the parts fit together.
        with np.errstate(all="ignore"):
            blank = np.full((1, width), np.nan)
            typical = imputer._predict(blank, np.isnan(blank))
        imputer.passed_columns_ = np.arange(width)[header["passed"]]
        imputer.empty_columns_ = np.setdiff1d(np.flatnonzero(np.isnan(typical)), imputer.passed_columns_)
        if "names" in header["reading"] and names is None:
            names = pd.Index(header["reading"]["names"])
        imputer._matched_names = names
        imputer.skips_.apply(blank, typical)
        imputer.skips_.describe(range(width), imputer.columns_.levels)
        return cls(imputer, dict(header["reading"]))


def _plain(values: list[Any], what: str) -> list[Any]:
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if odd := [value for value in values if not isinstance(value, str | int | float)]:
        raise SsacError(f"The {what} {odd[0]!r} cannot be saved. Turn such {what}s into text before fit.")
    return values


def _flattened(record: Any, prefix: str) -> Arrays:
    """The arrays of a dataclass, and of those within it."""
    arrays = Arrays()
    for part in fields(record):
        value, name = getattr(record, part.name), prefix + part.name
        if value is not None:
            arrays |= _flattened(value, name + "/") if is_dataclass(value) else {name: np.asarray(value)}
    return arrays


def _rebuilt(kind: Any, arrays: Arrays) -> Any:
    parts = {}
    for name, hint in get_type_hints(kind).items():
        if is_dataclass(hint):
            parts[name] = _rebuilt(hint, under(arrays, name + "/"))
        elif type(None) in get_args(hint):
            own = under(arrays, name + "/")
            parts[name] = _rebuilt(get_args(hint)[0], own) if own else None
        else:
            parts[name] = arrays[name]
    return kind(**parts)
