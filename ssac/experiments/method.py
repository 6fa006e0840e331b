"""A method of a config: an estimator's import path and parameters, under a display name."""

import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ssac.core.errors import SsacError, did_you_mean


class Method(BaseModel):
    """A task adds keys of its own in a subclass."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    name: str = Field(min_length=1)
    # The task's built-in method that this one starts from. `name` is for display and may be anything.
    builtin: str | None = None
    estimator: str | None = None
    params: dict[str, Any] = {}
    # Optional packages. Without them the method is marked not run.
    requires: list[str] = []

    def build(self, seed: int, **defaults: Any) -> Any:
        """A new, seeded estimator. It gets those `defaults` that it takes and that `params` leaves open."""
        if self.estimator is None:
            raise SsacError(f"{self.name} names no estimator.")
        return _build(self.estimator, self.params, seed, defaults)

    def import_paths(self) -> list[str]:
        """The estimator's path, and those of the estimators among its parameters."""
        return [*filter(None, [self.estimator]), *_nested_paths(self.params)]


def estimator_class(path: str) -> type:
    """Import `package.module.Class`."""
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
        found = getattr(module, name, None)
    except Exception as error:
        raise SsacError(f"cannot import {path!r}: {type(error).__name__}: {error}.") from None
    if found is None:
        raise SsacError(f"{module_name} has no {name!r}. {did_you_mean(name, dir(module))}")
    if not (inspect.isclass(found) and hasattr(found, "fit")):
        raise SsacError(f"{path!r} is not an estimator. Name a class that has a fit method.")
    return found


def _build(path: str, params: dict[str, Any], seed: int, defaults: dict[str, Any]) -> Any:
    kind = estimator_class(path)
    signature = inspect.signature(kind).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.values())
    for name in params:
        if name not in signature and not takes_any:
            raise SsacError(f"{kind.__name__} has no parameter {name!r}. {did_you_mean(name, signature)}")
    arguments = {name: value for name, value in defaults.items() if name in signature}
    arguments |= {name: _value(value, seed) for name, value in params.items()}
    if "random_state" in signature and arguments.get("random_state") is None:
        arguments["random_state"] = seed
    return kind(**arguments)


def _is_nested(value: Any) -> bool:
    """A parameter of the form {estimator: path, params: {...}} is itself an estimator."""
    return (
        isinstance(value, dict)
        and isinstance(value.get("estimator"), str)
        and value.keys() <= {"estimator", "params"}
    )


def _value(value: Any, seed: int) -> Any:
    if _is_nested(value):
        return _build(value["estimator"], value.get("params", {}), seed, {})
    if isinstance(value, dict):
        return {key: _value(item, seed) for key, item in value.items()}
    return [_value(item, seed) for item in value] if isinstance(value, list) else value


def _nested_paths(value: Any) -> Iterator[str]:
    if _is_nested(value):
        yield value["estimator"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nested_paths(item)
