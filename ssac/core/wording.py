"""Lists and counts as messages give them."""

from collections.abc import Sequence
from typing import SupportsInt


def some(names: Sequence[str], most: int = 8, separator: str = ", ", longest: int | None = 40) -> str:
    """The first names, and how many more there are."""
    shown = separator.join(cut(name, longest) if longest else name for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def counted(n: SupportsInt, noun: str) -> str:
    return f"{int(n):,} {noun}{'' if n == 1 else 's'}"
