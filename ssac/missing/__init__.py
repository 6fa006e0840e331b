"""Imputers and reduced-feature models."""

from importlib import import_module
from typing import Any

# Imported on first use, so that an imputer does not load the learners.
_HOMES = {
    "ClosestFitImputer": "closest_fit",
    "ClusterImputer": "cluster_imputer",
    "CommonValueImputer": "common_value",
    "EmptyColumnWarning": "imputer",
    "ImputingClassifier": "imputing_classifier",
    "PassedColumnWarning": "imputer",
    "ReducedFeatureClassifier": "reduced_feature",
    "SkipPatternWarning": "skips",
    "complete_rows": "common_value",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
