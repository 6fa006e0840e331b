"""Reads a YAML file within limits, and finds the line behind each value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ssac.core.errors import SsacError

# Far above any real config, and low enough that a wrong file exhausts neither the memory nor the stack.
MAX_BYTES = 200_000
MAX_DEPTH = 40
MAX_VALUES = 50_000  # With every alias written out.
# As a number, table 5.10 would become 5.1.
TEXT_KEYS = ("name", "title", "compare_with", "target", "sheet")


@dataclass(frozen=True)
class YamlFile:
    path: Path
    content: dict[Any, Any]
    root: yaml.Node

    def error(self, place: Sequence[str | int], message: str) -> SsacError:
        """An error at the deepest of these nested keys and positions that the file has."""
        node, line = self.root, None
        for step in place:
            if isinstance(node, yaml.MappingNode):
                found = [(key, value) for key, value in node.value if key.value == step]
            else:
                items = node.value if isinstance(node, yaml.SequenceNode) else []
                found = [(item, item) for index, item in enumerate(items) if index == step]
            if not found:
                break
            line, node = found[0][0].start_mark.line + 1, found[0][1]
        return SsacError(f"{self.path}{f', line {line}' if line else ''}: {_one_line(message)}")


def read_yaml(path: Path) -> YamlFile:
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise SsacError(f"{path}: a config may hold {MAX_BYTES:,} bytes at most. Is this a data file?")
    try:
        loader = _Loader(raw)
        root = loader.get_single_node()
        content = loader.construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise SsacError(f"{path}{line}: {_one_line(cause)}. Mend the YAML.") from None
    except yaml.YAMLError:
        raise SsacError(f"{path}: this is not plain UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, OverflowError):  # PyYAML's scanner lets these out for an escape such as "\UFFFFFFFF".
        raise SsacError(f"{path}, line {loader.line + 1}: this is no valid character. Mend the YAML.") from None
    if root is None or not isinstance(content, dict):
        raise SsacError(f"{path}: a config is a list of `key: value` lines, with `datasets` and `methods`.")
    return YamlFile(path, content, root)


class _Loader(yaml.SafeLoader):
    """Refuses repeated keys, deep nesting, and aliases that multiply. Builds only what JSON can hold."""

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self.depth = 0
        self.extent: dict[int, tuple[int, int]] = {}  # Values and depth under each finished node.

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        is_alias, mark = self.check_event(yaml.AliasEvent), self.peek_event().start_mark
        if self.depth > MAX_DEPTH:
            raise _refusal(f"values nest more than {MAX_DEPTH} deep", mark)
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if not is_alias:
            self._measure(node)
        elif id(node) not in self.extent:
            raise _refusal("an alias lies inside its own anchor", mark)
        return node

    def _measure(self, node: yaml.Node) -> None:
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
            _settle_keys(node)
        else:
            children = node.value if isinstance(node, yaml.SequenceNode) else []
        extents = [self.extent[id(child)] for child in children]
        own = 1 if children else 1 + len(node.value) // 100
        values, depth = own + sum(v for v, _ in extents), 1 + max((d for _, d in extents), default=0)
        if values > MAX_VALUES or depth > MAX_DEPTH:
            raise _refusal(f"this expands past {MAX_VALUES:,} values or {MAX_DEPTH} levels", node.start_mark)
        self.extent[id(node)] = values, depth

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        kind = node.tag.removeprefix("tag:yaml.org,2002:")
        if kind == "timestamp":
            return str(node.value)
        if kind not in ("map", "seq", "str", "int", "float", "bool", "null"):
            raise _refusal(f"a config cannot hold the tag {node.tag!r}", node.start_mark)
        try:
            value = super().construct_object(node, deep)
            str(value).encode()  # Fails on a huge integer, or half of a surrogate pair.
        except (ValueError, LookupError, OverflowError):
            raise _refusal(f"this is not a valid {kind}", node.start_mark) from None
        return value


# YAML 1.1 reads 1e-3 as text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def _settle_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal("a key must be a plain name", key.start_mark)
        if key.value in seen:
            raise _refusal(f"the key {key.value!r} appears twice", key.start_mark)
        seen.add(key.value)
        if key.value in TEXT_KEYS and isinstance(value, yaml.ScalarNode) and not value.tag.endswith(":null"):
            value.tag = "tag:yaml.org,2002:str"


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _one_line(text: str) -> str:
    return " ".join(text.split())[:600]
