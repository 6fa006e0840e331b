"""The classes that `--classes` names or describes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError
from ssac.datasets.tables import read_table
from ssac.datasets.tables.guesses.classes import slip_between
from ssac.datasets.tables.guesses.levels import level_key
from ssac.encoding.target import Labels

_DESCRIBED = re.compile(r"([^=:,;]+?)\s*(?:=|:\s)\s*(.*)", re.DOTALL)
_BEFORE_NEXT_CLASS = re.compile(r"[,;]\s*(?=[^=:,;]+=)")


def read_class_names(values: Sequence[str]) -> dict[str, str]:
    """Each name with its description, which may be blank. A value is `a,b,c`, or `name=description`, or a file."""
    described: dict[str, str] = {}
    for name, description in (pair for value in values for pair in _pairs(value)):
        if level_key(name) in map(level_key, described):
            raise SsacError(f"--classes names {name!r} twice. Name each class once.")
        described[name] = description
    return described


def _pairs(value: str) -> Iterator[tuple[str, str]]:
    if re.search(r"(?i)\.(?:csv|tsv|xlsx|txt)$", value) and "," not in value and "=" not in value:
        yield from _from_file(Path(value))
        return
    for part in _BEFORE_NEXT_CLASS.split(value):
        if match := _DESCRIBED.fullmatch(part.strip()):
            yield match[1], match[2]
        else:
            yield from ((name.strip(), "") for name in re.split("[,;]", part) if name.strip())


def _from_file(path: Path) -> Iterator[tuple[str, str]]:
    """A text file has a class on each line. A table has a header, names in its first column, and descriptions next."""
    if path.suffix.lower() == ".txt":
        for line in read_table(path, separator="\x1f", header=False, quotes=False, skip_rows="none").text(0):
            yield (match[1], match[2]) if (match := _DESCRIBED.fullmatch(line)) else (line, "")
        return
    table = read_table(path, skip_rows="none")
    descriptions = table.text(1) if table.columns[1:] else [""] * table.n_rows
    yield from ((name, text) for name, text in zip(table.text(0), descriptions, strict=True) if name)


def with_named_classes(labels: Labels, described: dict[str, str]) -> tuple[Labels, list[str]]:
    """The labels with the named classes among their own, and each class's description, which may be blank."""
    known = {level_key(name) for name in labels.classes}
    by_key = {level_key(name): text for name, text in described.items()}
    added = [name for name in described if level_key(name) not in known]
    for name in added:
        for label in labels.classes:
            if level_key(label) not in by_key and slip_between(level_key(name), level_key(label)):
                raise SsacError(
                    f"--classes names {name!r}, but column {labels.name!r} has {label!r}. Spell them alike."
                )
    classes = sorted([*labels.classes, *added], key=level_key)
    codes = [*map(classes.index, labels.classes), -1]
    labels = replace(labels, classes=classes, codes=np.array(codes)[labels.codes])
    return labels, [by_key.get(level_key(name), "") for name in classes]
