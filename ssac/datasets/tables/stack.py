"""Several files as one table, in their order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.errors import SsacError
from ssac.core.wording import counted, some
from ssac.datasets.tables.citations.decisions import holds_decisions, with_decisions
from ssac.datasets.tables.citations.fields import SOURCE_FILE, is_citations, with_common_names
from ssac.datasets.tables.column import Column, joined
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.limits import TableError, check_shape
from ssac.datasets.tables.table import Dialect, StackedFile, Table


def stacked(tables: Sequence[Table]) -> Table:
    """Columns are matched by name, and `source_file` names each row's file."""
    _refuse_misfits(tables)
    if any(map(is_citations, tables)):
        tables = [with_common_names(with_decisions(table) if holds_decisions(table) else table) for table in tables]
    guesses = [guess for table in tables for guess in _guesses(table)] + _absent_columns(tables)
    n_alike = Counter(table.path.name for table in tables)
    names = [str(table.path) if n_alike[table.path.name] > 1 else table.path.name for table in tables]
    tables = list(map(_with_file, tables, names))
    # Letter case parts two names only if some file has both.
    fold = str if any(len(set(map(str.casefold, t.names))) < len(t.names) for t in tables) else str.casefold
    places = [{fold(name): j for j, name in enumerate(table.names)} for table in tables]
    keys = sorted(dict.fromkeys(key for own in places for key in own), key=SOURCE_FILE.__eq__)
    try:
        n_stored = sum(len(c.cells) for t in tables for c in t.columns) if tables[0].has_genes else None
        check_shape(sum(table.n_rows for table in tables), len(keys), n_stored)
    except TableError as error:
        raise SsacError(f"{tables[0].path} and the other files: {error}") from None
    dialect = _dialect(tables)
    columns = [_column(tables, [own.get(key) for own in places], dialect.decimal or ".") for key in keys]
    offsets = np.cumsum([0, *(table.row_numbers[-1] for table in tables[:-1])]).tolist()
    return Table(
        columns,
        np.concatenate([table.row_numbers + offset for table, offset in zip(tables, offsets, strict=True)]),
        tables[0].path,
        dialect,
        gaps=tuple(dict.fromkeys(gap for table in tables for gap in table.gaps)),
        guesses=tuple(guesses),
        has_decisions=any(table.has_decisions for table in tables),
        files=tuple(map(StackedFile, (t.path for t in tables), names, (t.dialect.extension for t in tables), offsets)),
        annotations=tables[0].annotations,
    )


def _refuse_misfits(tables: Sequence[Table]) -> None:
    for k, table in enumerate(tables):
        if any(table.path.samefile(other.path) for other in tables[:k]):
            raise SsacError(f"{table.path}: it is given twice. Name each file once.")
        if _genes(table) != _genes(tables[0]):
            raise SsacError(
                f"{table.path}: its genes are not those of {tables[0].path}. Give each file the same genes."
            )
        if table.dialect.extension == ".npy":
            raise SsacError(f"{table.path}: a .npy file is not stacked. Join the matrices, or give one with --vectors.")


def _genes(table: Table) -> set[str]:
    return {name for name, column in zip(table.names, table.columns, strict=True) if column.is_gene}


def _guesses(table: Table) -> list[Guess]:
    guesses = [Guess(f"in {table.path}, {guess.taken}", guess.overrule) for guess in table.guesses]
    if n_left := sum(not is_empty for is_empty in table.skipped.values()):
        taken = f"in {table.path}, the output leaves out what is no data ({counted(n_left, 'row')})"
        guesses.append(Guess(taken, "--skip-rows none"))
    return guesses


def _absent_columns(tables: Sequence[Table]) -> list[Guess]:
    """Exports differ in their fields. Other tables may only lack some columns of the widest, such as the target."""
    widest, guesses = max(tables, key=lambda table: len(table.columns)), []
    for table in (table for table in tables if not (is_citations(table) and is_citations(widest))):
        own, all_names = ({name.casefold() for name in t.names} | {SOURCE_FILE} for t in (table, widest))
        if extra := [name for name in table.names if name.casefold() not in all_names]:
            raise SsacError(
                f"{table.path}: it has columns that {widest.path} lacks: {some(extra)}. "
                "Give the files the same names of columns."
            )
        if absent := [name for name in widest.names if name.casefold() not in own]:
            guesses.append(Guess(f"{table.path} lacks {some(absent)}: blank in its rows", "add the columns"))
    return guesses


def _with_file(table: Table, name: str) -> Table:
    """The rows of an earlier output keep the file that they first came from."""
    if not table.has(SOURCE_FILE):
        return table.with_columns({SOURCE_FILE: pa.chunked_array([pa.repeat(name, table.n_rows)])})
    blank = np.flatnonzero(table.text(j := table.find(SOURCE_FILE)) == "")
    return table.filled({j: (blank, [name] * len(blank))}) if len(blank) else table


def _dialect(tables: Sequence[Table]) -> Dialect:
    """The first file's, if all are alike. Else UTF-8, which holds the text of any."""
    first = tables[0].dialect
    if len({(t.dialect.extension, t.dialect.encoding) for t in tables}) == 1 and first.separator:
        return replace(first, quoted_places=frozenset(), short_header=False, quotes=True)
    has_ris = any(table.dialect.extension == ".ris" for table in tables)
    return Dialect(".ris" if has_ris else "", decimal=first.decimal)


def _column(tables: Sequence[Table], js: Sequence[int | None], decimal: str) -> Column:
    stored = [table.columns[j] for table, j in zip(tables, js, strict=True) if j is not None]
    if stored[0].is_gene:
        return _gene(tables, stored)
    parts = [None if j is None else table.columns[j].dense(table.n_rows) for table, j in zip(tables, js, strict=True)]
    found = [part for part in parts if part]
    if len({part.cells.type for part in found}) == 1 and not found[0].is_text:
        cell_type = found[0].cells.type
        pieces = (p.cells.chunks if p else [pa.nulls(t.n_rows, cell_type)] for t, p in zip(tables, parts, strict=True))
        cells = pa.chunked_array([chunk for chunks in pieces for chunk in chunks], cell_type)
    else:
        cells = joined([_spelt(table, j, decimal) for table, j in zip(tables, js, strict=True)])
    kinds = {part.kind for part in found}
    is_declared = all(part.levels for part in found)
    levels = tuple(dict.fromkeys(level for part in found for level in part.levels)) if is_declared else ()
    originals = None
    if any(table.dialect.extension == ".ris" for table in tables):
        originals = np.concatenate([_ris_originals(table, part) for table, part in zip(tables, parts, strict=True)])
    column = Column(found[0].header, cells, kinds.pop() if len(kinds) == 1 else None, levels, originals=originals)
    variable = found[0].variable if all(part.variable == found[0].variable for part in found) else None
    if variable:
        codes = (np.full(t.n_rows, None) if p is None else p.originals for t, p in zip(tables, parts, strict=True))
        column = replace(column, originals=np.concatenate(list(codes)), variable=variable)
    gaps, kept = (tuple(dict.fromkeys(g for p in found for g in getattr(p, name))) for name in ("gaps", "kept_gaps"))
    return replace(column, unused=found[0].unused, gaps=gaps, kept_gaps=kept)


def _gene(tables: Sequence[Table], parts: Sequence[Column]) -> Column:
    """It stays sparse if any of its parts is."""
    cell_type = parts[0].cells.type if len({part.cells.type for part in parts}) == 1 else pa.float64()
    cells = pa.chunked_array([chunk for part in parts for chunk in part.cells.cast(cell_type).chunks], cell_type)
    if all(part.rows is None for part in parts):
        return replace(parts[0], cells=cells)
    starts = accumulate((table.n_rows for table in tables), initial=0)
    rows = (np.arange(len(part.cells)) if part.rows is None else part.rows for part in parts)
    return replace(parts[0], cells=cells, rows=np.concatenate([own + n for own, n in zip(rows, starts, strict=False)]))


def _ris_originals(table: Table, column: Column | None) -> np.ndarray:
    if column and column.originals is not None and table.dialect.extension == ".ris":
        return column.originals
    return np.full(table.n_rows, None, object)


def _spelt(table: Table, j: int | None, decimal: str) -> pa.ChunkedArray:
    """With numbers in the decimal mark of the whole."""
    if j is None:
        return pa.chunked_array([pa.repeat("", table.n_rows)])
    column = table.columns[j].dense(table.n_rows)
    cells = column.spelt(decimal)
    if table.decimal == decimal or not column.is_text or column.kind not in (None, "numeric"):
        return cells
    is_number = ~next(replace(table, columns=[column]).parsed([0]))[2]
    if is_number.mean() < 0.5:
        return cells
    swapped = cells
    for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
        swapped = pc.replace_substring(swapped, old, new)
    return pc.if_else(pc.and_(is_number, pc.match_substring_regex(cells, r"\d")), swapped, cells)
