"""A fitted model as plain arrays, so that it can be stored without pickle."""

from collections.abc import Mapping

import numpy as np

from ssac.core.columns import Columns
from ssac.learning.few_label.classifier import FewLabelClassifier


def to_arrays(model: FewLabelClassifier) -> dict[str, np.ndarray]:
    """What `predict`, `is_novel`, `stability` and `drivers` need."""
    arrays = {name: getattr(model, name) for name in ("centre_", "scale_", "coef_")}
    return {**arrays, "classes_": np.array(model.classes_.tolist())}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> FewLabelClassifier:
    """Undo `to_arrays`."""
    model = FewLabelClassifier()
    vars(model).update(arrays)
    model.n_features_in_ = len(model.scale_)
    model.columns_ = Columns(len(model.scale_), {})
    return model
