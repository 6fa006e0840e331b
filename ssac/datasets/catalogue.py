"""The benchmark data sets by name: their files, their layout and their groups."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.files import bundled

_SELECTION = re.compile(r"([^()]+)\((.*)\)")


@dataclass(frozen=True)
class File:
    """A file's place in the data folder, and where it is downloaded from."""

    path: str
    url: str = ""
    sha256: str = ""
    openml: int = 0

    @property
    def has_address(self) -> bool:
        return bool(self.url or self.openml)


@dataclass(frozen=True)
class Entry:
    """One data set. docs/data-sets.md explains the fields."""

    name: str
    about: str
    credit: str
    rows: int
    classes: dict[str, int] = field(default_factory=dict)
    files: tuple[File, ...] = ()
    layout: str = "table"
    header: bool = True
    target: str | None = None
    drop: list[str] = field(default_factory=list)
    where: dict[str, str] = field(default_factory=dict)
    merge: dict[str, str] = field(default_factory=dict)
    zero_is_gap: list[str] = field(default_factory=list)
    printed: str = ""


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads((bundled("data") / "catalogue.toml").read_text(encoding="utf-8"))


@cache
def entries() -> dict[str, Entry]:
    return {
        name: Entry(name, **fields | {"files": tuple(File(**file) for file in fields.get("files", ()))})
        for name, fields in _catalogue()["datasets"].items()
    }


def groups() -> dict[str, list[str]]:
    """The members of each group, which may be groups themselves."""
    return _catalogue()["groups"]


def expand(names: Iterable[str]) -> list[str]:
    """Replace each group by its data sets, in order and without repeats. An unknown name is an error."""
    found = []
    for name in names:
        if name in groups():
            found += expand(groups()[name])
        else:
            find(name)
            found.append(name)
    return list(dict.fromkeys(found))


def find(name: str) -> tuple[Entry, list[str]]:
    """The entry behind a name, and the classes that the name picks, as in `digits(3,8)`."""
    selection = _SELECTION.fullmatch(name)
    whole = selection[1].strip() if selection else name
    if whole not in entries():
        hint = did_you_mean(whole, [*entries(), *groups()])
        raise SsacError(f"Unknown data set {whole!r}. {hint} `ssac data list` shows them all.")
    entry = entries()[whole]
    picked = [part.strip() for part in selection[2].split(",")] if selection else []
    if picked and entry.classes:
        match_classes(name, picked, entry.classes)
    return entry, picked


def match_classes(name: str, picked: list[str], classes: Collection[str]) -> list[str]:
    """The full name of each picked class. The start of a name is enough, in any letter case."""
    matched = []
    for short in picked:
        fits = [short] if short in classes else [c for c in classes if c.lower().startswith(short.lower())]
        if len(fits) != 1:
            raise SsacError(f"{name}: {short!r} must name one class of {', '.join(fits or classes)}.")
        matched += fits
    if len(set(matched)) < max(len(matched), 2):
        raise SsacError(f"{name}: name two or more different classes of {', '.join(classes)}.")
    return matched


def estimated_bytes(entry: Entry) -> int | None:
    """For the large sets, whose servers may not tell: GEMLeR has 10,935 values a row, of about 6 characters."""
    return entry.rows * 10_935 * 6 if entry.name in groups()["gemler"] else None


def family(name: str) -> str | None:
    """The part of the few-label suite that a data set belongs to, if any."""
    return next((part for part in groups()["few-labels"] if name in groups()[part]), None)


def printed_name(name: str) -> str:
    """The data set's row name in the thesis, which shortens some of GEMLeR's."""
    return (entries()[name].printed or name) if name in entries() else name
