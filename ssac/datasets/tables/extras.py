"""The libraries that only some formats need."""

from importlib import import_module
from typing import Any

from ssac.datasets.tables.limits import TableError


def import_extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise TableError(f"its format needs {name}. Run `pip install {name}`.") from None
