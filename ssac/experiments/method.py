"""A method of a config: an estimator's import path and parameters, under a display name."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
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
    # It gets what the others may not see, so it is shown but is never the best.
    bound: bool = False

    def build(self, seed: int, **defaults: Any) -> Any:
        """A new, seeded estimator. It gets those `defaults` that it takes and that `params` leaves open."""
        if self.estimator is None:
            raise SsacError(f"{self.name} names no estimator.")
        return _build(self.estimator, self.params, seed, defaults)

    def import_paths(self) -> list[str]:
        """The estimator's path, and those of the objects among its parameters."""
        return [spec["estimator"] for spec in self._specs()]

    def missing_packages(self) -> list[str]:
        return [name for name in self.requires if not (name.isidentifier() and find_spec(name))]

    def check(self) -> None:
        """Import the estimator and each object among its parameters, and refuse arguments that they do not take."""
        if self.estimator is not None:
            estimator_class(self.estimator)
        for spec in self._specs():
            kind = import_object(spec["estimator"])
            valid = parameters(kind)
            takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in valid.values())
            for name in spec.get("params", {}):
                if name not in valid and not takes_any:
                    short = short_name(spec["estimator"])
                    raise SsacError(f"{short} has no parameter {name!r}. {did_you_mean(str(name), valid)}")
            if hasattr(kind, "get_params") or spec["estimator"].startswith("sklearn."):
                for name, value in spec.get("params", {}).items():
                    _refuse_python(name, value, spec["estimator"].startswith("sklearn."))

    def _specs(self) -> list[dict[str, Any]]:
        own = [{"estimator": self.estimator, "params": self.params}] if self.estimator is not None else []
        return own + [spec for value in self.params.values() for spec in _nested(value)]


def _refuse_python(name: str, value: Any, takes_no_paths: bool) -> None:
    """YAML reads Python's spelling of a value as text, which would fail every fit."""
    if isinstance(value, dict | list) and not is_nested(value):
        for item in value.values() if isinstance(value, dict) else value:
            _refuse_python(name, item, takes_no_paths)
    if not isinstance(value, str) or name in ("fill_value", "stop_words", "vocabulary", "categories"):
        return
    if value == "None":
        raise SsacError(f"{name}: YAML reads None as text. Write null.")
    if re.fullmatch(r"\(\d[\d., ]*\)?", value):
        raise SsacError(f"{name}: YAML has no tuples. Write a list, such as [8, 4].")
    if takes_no_paths and (path := re.fullmatch(r"((?:sklearn|ssac)(?:\.\w+)+)(\(.*)?", value)):
        raise SsacError(f"{name}: this is passed as text. For the object, write {{estimator: {path[1]}}}.")


def estimator_class(path: str) -> type:
    """Import `package.module.Class`."""
    found = import_object(path)
    if not (inspect.isclass(found) and hasattr(found, "fit")):
        raise SsacError(f"{path!r} is not an estimator. Name a class that has a fit method.")
    return found


def short_name(path: str) -> str:
    return path.replace(":", ".").rpartition(".")[2]


def import_object(path: str) -> Callable[..., Any]:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
        found = getattr(module, name, None)
    except (Exception, SystemExit) as error:
        raise SsacError(f"cannot import {path!r}: {type(error).__name__}: {error}.") from None
    if found is None:
        raise SsacError(f"{module_name} has no {name!r}. {did_you_mean(name, dir(module))}")
    if not callable(found):
        raise SsacError(f"{path!r} is neither a class nor a function. Name one, or give the value itself.")
    return found


def _build(path: str, params: dict[str, Any], seed: int, defaults: dict[str, Any]) -> Any:
    kind = import_object(path)
    signature = parameters(kind)
    arguments = {name: value for name, value in defaults.items() if name in signature}
    arguments |= {name: _value(value, seed) for name, value in params.items()}
    # YAML has no tuples, and ngram_range and the like take nothing else.
    for name, value in arguments.items():
        if isinstance(value, list) and name in signature and isinstance(signature[name].default, tuple):
            arguments[name] = tuple(value)
    # scikit-learn's splitters refuse a seed unless they shuffle.
    shuffles = "shuffle" not in signature or arguments.get("shuffle", signature["shuffle"].default)
    if "random_state" in signature and arguments.get("random_state") is None and (shuffles or hasattr(kind, "fit")):
        arguments["random_state"] = seed
    return kind(**arguments)


def is_nested(value: Any) -> bool:
    """A parameter of the form {estimator: path, params: {...}} stands for an object, such as a splitter."""
    return (
        isinstance(value, dict)
        and isinstance(value.get("estimator"), str)
        and isinstance(value.get("params", {}), dict)
        and value.keys() <= {"estimator", "params"}
    )


def _value(value: Any, seed: int) -> Any:
    if is_nested(value):
        found = import_object(value["estimator"])
        is_called = inspect.isclass(found) or "params" in value
        return _build(value["estimator"], value.get("params", {}), seed, {}) if is_called else found
    if isinstance(value, dict):
        return {key: _value(item, seed) for key, item in value.items()}
    return [_value(item, seed) for item in value] if isinstance(value, list) else value


def _nested(value: Any) -> Iterator[dict[str, Any]]:
    if is_nested(value):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nested(item)


@cache
def parameters(kind: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(kind).parameters
    except ValueError:  # Compiled code may have no signature.
        return {}
