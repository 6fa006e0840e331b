"""Turns the lists among a method's parameters into one method for each combination."""

import inspect
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any

from ssac.core.errors import SsacError
from ssac.experiments.method import Method, import_object, is_nested, parameters, short_name

MAX_VARIANTS = 200  # Each is a column of every table.
Keys = tuple[str, ...]
# A value with no sweep left in it, and what each sweep within it gave.
Choice = tuple[Any, dict[Keys, Any]]
_SEQUENCE = re.compile(r"list|tuple|array|sequence|iterable|collection", re.IGNORECASE)
# One value for each attribute or target, as in Ridge's alpha, is not what a config for many data sets gives.
_SHAPED_BY_DATA = re.compile(r"[\w-]+ of shape \(n_(features|targets)\b")


@dataclass
class ParameterSweep:
    """`notes` tells of lists that are passed whole, where a sweep may have been meant."""

    method: Method
    notes: list[str] = field(default_factory=list)

    def variants(self) -> list[tuple[Method, dict[str, Any]]]:
        """Each method, named for its swept values, and those values."""
        method = self.method
        choices = self._arguments(method.params, (), method.estimator)
        uses = Counter(keys[-1] for keys in dict.fromkeys(keys for _, picks in choices for keys in picks))
        found = []
        for params, picks in choices:
            values = {".".join(keys if uses[keys[-1]] > 1 else keys[-1:]): _shown(v) for keys, v in picks.items()}
            name = f"{method.name} ({', '.join(f'{k}={v}' for k, v in values.items())})" if values else method.name
            found.append((method.model_copy(update={"name": name, "params": params}), values))
        return found

    def _arguments(self, params: dict[str, Any], keys: Keys, owner: str | None) -> list[Choice]:
        """`owner` is the import path of what takes them, or None for a plain mapping."""
        marked = {
            name: {"sweep": value} if owner and self._is_sweep(owner, name, value) else value
            for name, value in params.items()
        }
        parts = [self._choices(value, (*keys, str(name))) for name, value in marked.items()]
        return [(dict(zip(params, values, strict=True)), picks) for values, picks in _combinations(parts)]

    def _choices(self, value: Any, keys: Keys) -> list[Choice]:
        if _is_marked(value, "sweep"):
            if not value["sweep"]:
                raise SsacError(f"{keys[-1]}: the sweep is empty. Give a value.")
            return [(chosen, {keys: chosen}) for item in value["sweep"] for chosen, _ in self._choices(item, keys)]
        if _is_marked(value, "list"):
            value = value["list"]
        if is_nested(value) and "params" in value:
            found = self._arguments(value["params"], keys, value["estimator"])
            return [(value | {"params": params}, picks) for params, picks in found]
        if isinstance(value, dict):
            return self._arguments(value, keys, None)
        if isinstance(value, list):
            return _combinations([self._choices(item, (*keys, str(place))) for place, item in enumerate(value)])
        return [(value, {})]

    def _is_sweep(self, owner: str, name: str, value: Any) -> bool:
        """A bare list is a sweep where the parameter is known to take none."""
        if not (isinstance(value, list) and value) or self.method.missing_packages():
            return False
        kind = import_object(owner)
        parameter = parameters(kind).get(name)
        if parameter and isinstance(parameter.default, list | tuple):
            # Lists within a list, where the default is flat, as with [[8], [8, 4]] for hidden_layer_sizes.
            is_flat = bool(parameter.default) and all(map(_is_scalar, parameter.default))
            return is_flat and all(isinstance(item, list) for item in value)
        if parameter and _takes_one_value(kind, parameter):
            return True
        if not any(isinstance(item, list | dict) for item in value):
            self.notes.append(
                f"{self.method.name} gets the list under {name} whole. To try each value, write {{sweep: [...]}}."
            )
        return False


def _takes_one_value(kind: Callable[..., Any], parameter: inspect.Parameter) -> bool:
    """By its annotation or its line in a numpydoc docstring, and failing those by its default."""
    line = re.search(rf"^ *{parameter.name} ?: (.+)", inspect.getdoc(kind) or "", re.MULTILINE)
    declared = f"{'' if parameter.annotation is parameter.empty else parameter.annotation} {line[1] if line else ''}"
    if _SEQUENCE.search(_SHAPED_BY_DATA.sub("", declared) if _is_scalar(parameter.default) else declared):
        return False
    return _is_scalar(parameter.default) or bool(re.search(r"\b(int|float|bool|str|estimator)\b", declared))


def _is_scalar(value: Any) -> bool:
    return isinstance(value, int | float | str)


def _is_marked(value: Any, mark: str) -> bool:
    return isinstance(value, dict) and list(value) == [mark] and isinstance(value[mark], list)


def _combinations(parts: list[list[Choice]]) -> list[Choice]:
    if prod(map(len, parts)) > MAX_VARIANTS:
        raise SsacError(f"the lists under `params` make over {MAX_VARIANTS} methods. Shorten them.")
    return [
        ([value for value, _ in chosen], {keys: value for _, picks in chosen for keys, value in picks.items()})
        for chosen in product(*parts)
    ]


def _shown(value: Any) -> Any:
    """A number as it is, and anything else as short text."""
    if is_nested(value):
        arguments = ", ".join(f"{name}={_shown(item)}" for name, item in value.get("params", {}).items())
        return short_name(value["estimator"]) + (f"({arguments})" if arguments else "")
    if isinstance(value, list):
        return f"[{', '.join(str(_shown(item)) for item in value)}]"
    return value if _is_scalar(value) else str(value)
