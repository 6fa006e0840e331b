"""A user's file of must-links and cannot-links."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ssac.constrained import MAX_WEIGHT, Pairs
from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats, Ints
from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.ids import Ids, match_ids
from ssac.datasets.tables.guesses.levels import level_key
from ssac.encoding.roles import Roles

_RELATIONS = {
    **dict.fromkeys(["must", "mustlink", "ml", "same", "together"], True),
    **dict.fromkeys(["cannot", "cannotlink", "cl", "different", "apart"], False),
}
_ANSWERS = {**dict.fromkeys(["yes", "true", "1"], True), **dict.fromkeys(["no", "false", "0", "-1"], False)}
_PLACES = -2  # Stands for a column, where rows are named by their place.
_HEADINGS = "link|type|kind|relation|constraint|label|answer|weight"
_FORM = "Give each pair a line with two rows and the word must or cannot, such as: a17,b4,must"


@dataclass
class PairFile:
    pairs: Pairs
    is_weighted: bool
    id_column: int | None
    """The table's column by which the file names rows, or None if it counts them from 1."""
    notes: list[str]


def read_pairs(path: Path, source: Source, roles: Roles) -> PairFile:
    """The header is optional. A column named `weight`, or a fourth in a file with no header, holds weights."""
    file = _read(path, source, roles)
    ends, relation, weight = _layout(file)
    kinds = _kinds(file, relation)
    stated = np.flatnonzero(~np.isnan(kinds))
    if not len(stated):
        raise SsacError(f"{path}: it holds no pair. {_FORM}")
    file, must = file.take(stated), kinds[stated] == 1
    ids = _ids(roles, file, ends)
    id_column = None if ids.column == _PLACES else ids.column
    first, second = (_rows(file, j, ids, roles.table, id_column) for j in ends)
    if len(alone := np.flatnonzero((first == second) & ~must)):
        raise SsacError(f"{path}: {file.place(alone[0], ends[1])}: a row cannot be apart from itself. Remove the pair.")
    lines = np.column_stack([first, second, _weights(file, weight)])
    pairs = Pairs.read(lines[must], lines[~must], roles.table.n_rows)
    by = "by their place, counted from 1" if id_column is None else f"by {roles.table.names[id_column]!r}"
    links = counted(int(pairs.must.sum()), "must-link"), counted(int((~pairs.must).sum()), "cannot-link")
    notes = [f"{path} gives {' and '.join(links)}."]
    if not source.id:
        roles.guesses.append(Guess(f"{path} names rows {by}", "--id COLUMN"))
    roles.guesses += [Guess(f"in {path}, {guess.taken}", "edit that file") for guess in file.guesses]
    if skipped := len(kinds) - len(stated):
        notes.append(f"Passed over: {counted(skipped, 'pair')} with a blank for must or cannot.")
    return PairFile(pairs, weight is not None, id_column, notes)


def _read(path: Path, source: Source, roles: Roles) -> Table:
    try:
        file = Source(path, source.encoding).read()
    except SsacError:  # The reader refuses a header of numbers, or one with nothing below it.
        if not _starts_with_a_pair(file := Source(path, source.encoding, no_header=True).read(), roles):
            raise
        return file
    file = file.without(j for j, c in enumerate(file.columns) if not (c.header.strip() or any(file.text(j))))
    # Not read again with no header, which would take a title above the pairs for one of them.
    whole = replace(
        Table.of({f"V{j + 1}": np.append([c.header], file.text(j)) for j, c in enumerate(file.columns)}),
        row_numbers=np.append(file.row_numbers[0] - 1, file.row_numbers),
        path=path,
        dialect=replace(file.dialect, header=False),
    )
    return whole if _starts_with_a_pair(whole, roles) else file


def _starts_with_a_pair(file: Table, roles: Roles) -> bool:
    if len(file.columns) < 3:
        return False
    if any(_word(file.text(j)[0]) in _RELATIONS.keys() & set(map(_word, file.text(j)[1:])) for j in (0, 1)):
        return True
    third, *below = map(_word, file.text(2))
    if third in _RELATIONS:  # A header may say `same` above yes and no.
        return not _ANSWERS.keys() & below
    # A pair with a misspelt link must not vanish as a header.
    names_rows = any(all(ids.rows(file.text(j)[0]) for j in (0, 1)) for ids in _candidates(roles))
    return third in _ANSWERS or (names_rows and not re.search(_HEADINGS, third))


def _layout(file: Table) -> tuple[list[int], int, int | None]:
    """The columns of the two rows, of their relation and of the weight."""
    js = [j for j, column in enumerate(file.columns) if j or column.header.strip() or not file.dialect.header]
    weight = next((j for j in js if _word(file.names[j]) == "weight"), None)
    if not file.dialect.header and len(js) > 3:
        weight = js[3]
    js = [j for j in js if j != weight]
    if len(js) < 3:
        raise SsacError(f"{file.path}: it has too few columns. {_FORM}")
    worded = (j for j in [js[2], *js] if {_word(level) for level in file.codes(j)[1][:9]} & _RELATIONS.keys())
    relation = next(worded, js[2])
    return [j for j in js if j != relation][:2], relation, weight


def _word(cell: str) -> str:
    return re.sub(r"(?<=[a-z])[-_ ]", "", level_key(cell))


def _kinds(file: Table, j: int) -> Floats:
    """1 for a must-link, 0 for a cannot-link and NaN for a blank. Yes and no answer the column's name."""
    codes, levels = file.codes(j)
    asks_same = _RELATIONS.get(_word(file.names[j]), True)
    meanings = _RELATIONS | {word: answer == asks_same for word, answer in _ANSWERS.items()}
    for code in np.unique(codes[codes >= 0]):
        if _word(levels[code]) not in meanings:
            place = file.place(int((codes == code).argmax()), j)
            raise SsacError(f"{file.path}: {place}: {levels[code][:40]!r} is neither must nor cannot. {_FORM}")
    return np.array([*(meanings.get(_word(level), np.nan) for level in levels), np.nan])[codes]


def _candidates(roles: Roles) -> list[Ids]:
    """The column that the user named, or else every identifier; and last, the rows' places."""
    table = roles.table
    given = [j for j, kind in roles.given.items() if kind == "identifier"]
    js = given or [j for j, kind in enumerate(roles.kinds) if kind == "identifier"]
    places = Ids(_PLACES, "", [str(row + 1) for row in range(table.n_rows)])
    columns = [Ids(j, table.columns[j].header.strip(), table.text(j).tolist()) for j in js]
    return columns if given else [*columns, places]


def _ids(roles: Roles, file: Table, ends: list[int]) -> Ids:
    """Places count only where no column knows any of the file's names."""
    candidates = _candidates(roles)
    theirs = Ids(ends[0], file.names[ends[0]], [name for j in ends for name in file.text(j)])
    for ours in ([ids for ids in candidates if ids.column != _PLACES], candidates):
        if match := match_ids(roles.table, ours, file, [theirs]):
            return match[0]
    return candidates[0]


def _rows(file: Table, j: int, ids: Ids, table: Table, id_column: int | None) -> Ints:
    found = []
    for line, name in enumerate(file.text(j)):
        if len(rows := ids.rows(name)) != 1:
            raise SsacError(f"{file.path}: {file.place(line, j)}: {_unknown(name[:40], len(rows), table, id_column)}")
        found.append(rows[0])
    return np.array(found)


def _unknown(name: str, count: int, table: Table, id_column: int | None) -> str:
    if id_column is None:
        return (
            f"{name!r} is no row of {table.path}. Count its rows from 1 to {table.n_rows}, "
            "or name its column of ids with --id."
        )
    return (
        f"{count or 'no'} rows of {table.path} have {name!r} in column {table.names[id_column]!r}. "
        "Mend the id, or name another column with --id."
    )


def _weights(file: Table, j: int | None) -> Floats:
    weights = np.ones(file.n_rows) if j is None else dense(file.numbers([j]))[:, 0]
    if j is not None and len(wrong := np.flatnonzero((weights < 0) | (weights > MAX_WEIGHT))):
        raise SsacError(f"{file.path}: {file.place(wrong[0], j)}: a weight must lie from 0 to {MAX_WEIGHT}.")
    return np.where(np.isnan(weights), 1, weights)
