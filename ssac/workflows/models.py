"""Opens a model file of any kind, for `ssac predict` and `ssac.load`."""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ssac.core.archive import format_name

# Imported on use, so that one kind of model does not wait for the others' code.
_WORKFLOWS = {"ssac model": "predict", "ssac imputer": "impute_model", "ssac groups": "group_model"}


def workflow_for(model_file: Path) -> ModuleType:
    """The module whose `predict` applies this model to a file, and whose `load` gives its estimator."""
    return import_module(f"ssac.workflows.{_WORKFLOWS[format_name(model_file, _WORKFLOWS)]}")


def load(path: str | os.PathLike[str]) -> Any:
    """The estimator in a file that its `save` method or a command's `--save-model` wrote. No code is run."""
    return workflow_for(Path(path)).load(Path(path))
