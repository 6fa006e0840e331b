"""Where the keys and values of a JSON object stand in its text, so that one can change and the others stay."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from ssac.datasets.tables.limits import TableError

MAX_DEPTH = 64
SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_AFTER_VALUE = re.compile(r"[ \t\r\n]*(?:(,)[ \t\r\n]*|\})")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"|([\[\]{}])')
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1, "": 0}
_decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode  # A number keeps its spelling.


class Member(NamedTuple):
    key: str
    value: Any
    start: int
    key_end: int
    value_start: int
    end: int


def skip_space(text: str, start: int) -> int:
    match = SPACE.match(text, start)
    return match.end() if match else start


def scan_object(text: str, start: int) -> tuple[list[Member], int]:
    """The members of the object that opens at `start`, and where it ends."""
    members: list[Member] = []
    at = skip_space(text, start + 1)
    if text.startswith("}", at):
        return members, at + 1
    while True:
        if not text.startswith('"', at):
            raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
        key, key_end = _decode(text, at)
        if not (colon := _COLON.match(text, key_end)):
            raise json.JSONDecodeError("Expecting a colon", text, key_end)
        value, end = _value(text, colon.end())
        members.append(Member(key, value, at, key_end, colon.end(), end))
        if not (after := _AFTER_VALUE.match(text, end)):
            raise json.JSONDecodeError("Expecting a comma or a closing brace", text, end)
        at = after.end()
        if not after[1]:
            return members, at


def _value(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _decode(text, start)
        if not isinstance(value, (list, dict)) or not _is_too_deep(text[start:end]):
            return value, end
    except RecursionError:
        pass
    raise TableError(f"its values are nested more than {MAX_DEPTH} deep, which is the limit. Flatten them.")


def _is_too_deep(value: str) -> bool:
    if value.count("[") + value.count("{") <= MAX_DEPTH:
        return False
    return max(accumulate(map(_STEPS.__getitem__, _STRING_OR_BRACKET.findall(value)))) > MAX_DEPTH


def leaves(text: str, members: list[Member], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Member]]:
    """Each value that is no object with members of its own, and the keys that lead to it."""
    for member in members:
        if isinstance(member.value, dict) and member.value:
            yield from leaves(text, scan_object(text, member.value_start)[0], (*path, member.key))
        else:
            yield (*path, member.key), member
