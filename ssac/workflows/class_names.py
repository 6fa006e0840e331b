"""The classes that `--classes` names or describes, and the slips that are made with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.wording import some
from ssac.datasets.tables import Table, read_table
from ssac.datasets.tables.guesses import option
from ssac.datasets.tables.guesses.classes import slip_between
from ssac.datasets.tables.guesses.levels import level_key
from ssac.datasets.tables.guesses.results import LABEL_NEXT, SHARE, earlier_results
from ssac.encoding.roles import Roles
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
    if len(described) == 1 and added and (not known or known & set(map(level_key, added[0].split()))):
        raise SsacError(
            f"--classes names only one class, {added[0]!r}. Name two or more, with commas between them: --classes a,b."
        )
    for name in added:
        for label in labels.classes:
            if level_key(label) not in by_key and slip_between(level_key(name), level_key(label)):
                raise SsacError(
                    f"--classes names {name!r}, but column {labels.name!r} has {label!r}. Spell them alike."
                )
    classes = sorted([*labels.classes, *added], key=level_key)
    codes = [*map(classes.index, labels.classes), -1]
    if len(classes) < 2:
        raise SsacError(f"--classes names only one class, {classes[0]!r}. Name two or more: --classes a,b.")
    labels = replace(labels, classes=classes, codes=np.array(codes)[labels.codes])
    return labels, [by_key.get(level_key(name), "") for name in classes]


def unnamed_classes(labels: Labels, described: dict[str, str]) -> list[str]:
    """A notice of the labels that `--classes` does not name, if there are any."""
    named = set(map(level_key, described))
    others = [
        f"{name} ({np.count_nonzero(labels.codes == code):,})"
        for code, name in enumerate(labels.classes)
        if named and level_key(name) not in named
    ]
    remedy = f"Correct them in column {labels.name!r}, or add them to --classes."
    return [f"Labels that are not among --classes are kept as classes: {some(others)}. {remedy}"] if others else []


def lost_classes(labels: Labels, may_lack_names: bool) -> list[str]:
    """A notice of the classes of earlier results that are classes no more. If names were forgotten, an error."""
    keys = set(map(level_key, labels.classes))
    for table in filter(None, (labels.table, labels.second_file)):
        results = {table.given_names[j]: j for j in earlier_results(table, labels.classes)}
        earlier = {name.removeprefix(SHARE): j for name, j in results.items() if name.startswith(SHARE)}
        if not (lost := [name for name in earlier if level_key(name) not in keys]):
            continue
        is_same_task = len(lost) < len(earlier) or not keys
        if (
            may_lack_names
            and is_same_task
            and LABEL_NEXT in results
            and _had_no_label(table, [earlier[name] for name in lost], results[LABEL_NEXT])
        ):
            raise SsacError(
                f"{table.path}: its results have classes that no row is labelled with, which would be lost: "
                f"{some(lost)}. Repeat the --classes of the earlier run ({some(list(earlier))}). "
                "To drop a class, leave it out of --classes."
            )
        return [f"Classes of the earlier results that now have no label and no name are dropped: {some(lost)}."]
    return []


def _had_no_label(table: Table, shares: list[int], order: int) -> bool:
    """Whether one of these classes came from a name alone. A labelled row got a share of 1, and no place in order."""
    numbers = dense(table.numbers([order, *shares]))
    was_labelled = np.isnan(numbers[:, 0])
    return not np.isnan(numbers[:, 1:]).all() and not (numbers[was_labelled, 1:] == 1).any(axis=0).all()


def refuse_column_of_classes(roles: Roles, described: dict[str, str]) -> None:
    """With no `--target`, a column that holds the names is likelier to be the labels than something to learn from."""
    named, table = set(map(level_key, described)), roles.table
    for j, kind in enumerate(roles.kinds):
        if kind in ("numeric", "text", "vector") or j in roles.given or roles.reasons.get(j, kind) != kind:
            continue
        levels = set(map(level_key, table.codes(j)[1]))
        if 2 * len(levels & named) > len(levels):
            name = [table.names[j]]
            raise SsacError(
                f"{table.path}: column {name[0]!r} holds the names of the classes. If those are labels, add "
                f"{option('--target', name)}; to predict without them, add {option('--ignore', name)}."
            )


def refuse_names_without_text(roles: Roles, labels: Labels) -> None:
    if roles.of_kind("text") or np.isin(range(len(labels.classes)), labels.codes).all():
        return
    table, remedy = roles.table, "Label"
    ids = [j for j, reason in roles.reasons.items() if reason == "identifier" and j not in roles.given]
    # Short texts are taken as levels if they recur, and else as identifiers, which seldom have spaces.
    spaced = [j for j in ids if table.columns[j].is_text and any(" " in cell for cell in table.text(j))]
    if strings := [j for j in roles.of_kind("nominal") if table.columns[j].is_text] + spaced:
        name = table.names[max(strings, key=lambda j: len(table.codes(j)[1]))]
        remedy = f"To read {name!r} as text, add {option('--text', [name])}. Or label"
    raise SsacError(
        f"{table.path}: --classes tells classes apart only in text, and no column was taken as text. "
        f"{remedy} at least one row of each class."
    )
