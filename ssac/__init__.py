"""Semi-supervised attribute clustering: learning from very few labels."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `ssac --help` loads nothing heavy.
_NAMES = {
    "AttributeClusterer": "ssac.learning.attribute_clusterer",
    "ClosestFitImputer": "ssac.missing.closest_fit",
    "ClusterImputer": "ssac.missing.cluster_imputer",
    "FewLabelClassifier": "ssac.learning.few_label",
    "FewLabelClusterer": "ssac.constrained",
    "LabeledKFold": "ssac.learning.splitter",
    "MultiViewClassifier": "ssac.learning.multi_view",
    "ReducedFeatureClassifier": "ssac.missing.reduced_feature",
    "load": "ssac.workflows.models",
}
_PACKAGES = ("attributes", "classifiers", "constrained", "datasets", "learning", "missing", "stats")

__all__ = [*_NAMES]


def __getattr__(name: str) -> Any:
    if name in _NAMES:
        return getattr(import_module(_NAMES[name]), name)
    if name in _PACKAGES:
        return import_module(f"ssac.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("ssac")
    raise AttributeError(f"module 'ssac' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_NAMES, *_PACKAGES, "__version__"]
