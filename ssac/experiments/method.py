"""A method of a config: an estimator's import path and parameters, under a display name."""

import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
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
        return [spec["estimator"] for spec in self._estimators()]

    def missing_packages(self) -> list[str]:
        return [name for name in self.requires if not (name.isidentifier() and find_spec(name))]

    def check(self) -> None:
        """Import each estimator, and refuse parameters that it does not take."""
        for spec in self._estimators():
            kind = estimator_class(spec["estimator"])
            valid = _parameters(kind)
            takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in valid.values())
            for name in spec.get("params", {}):
                if name not in valid and not takes_any:
                    raise SsacError(f"{kind.__name__} has no parameter {name!r}. {did_you_mean(str(name), valid)}")

    def _estimators(self) -> list[dict[str, Any]]:
        own = [{"estimator": self.estimator, "params": self.params}] if self.estimator is not None else []
        return own + [spec for value in self.params.values() for spec in _nested(value)]


def estimator_class(path: str) -> type:
    """Import `package.module.Class`."""
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
        found = getattr(module, name, None)
    except (Exception, SystemExit) as error:
        raise SsacError(f"cannot import {path!r}: {type(error).__name__}: {error}.") from None
    if found is None:
        raise SsacError(f"{module_name} has no {name!r}. {did_you_mean(name, dir(module))}")
    if not (inspect.isclass(found) and hasattr(found, "fit")):
        raise SsacError(f"{path!r} is not an estimator. Name a class that has a fit method.")
    return found


def _build(path: str, params: dict[str, Any], seed: int, defaults: dict[str, Any]) -> Any:
    kind = estimator_class(path)
    signature = _parameters(kind)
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
        and isinstance(value.get("params", {}), dict)
        and value.keys() <= {"estimator", "params"}
    )


def _value(value: Any, seed: int) -> Any:
    if _is_nested(value):
        return _build(value["estimator"], value.get("params", {}), seed, {})
    if isinstance(value, dict):
        return {key: _value(item, seed) for key, item in value.items()}
    return [_value(item, seed) for item in value] if isinstance(value, list) else value


def _nested(value: Any) -> Iterator[dict[str, Any]]:
    if _is_nested(value):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nested(item)


@cache
def _parameters(kind: type) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(kind).parameters
