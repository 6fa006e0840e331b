"""The file that holds a review's decisions: choosing it, locking it, journalling to it and saving it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ssac.core.errors import SsacError
from ssac.datasets.source import Source
from ssac.datasets.tables import Table, check_writable, write_table
from ssac.datasets.tables.formats import can_write_over
from ssac.datasets.tables.guesses.results import AUDIT, SUFFIX, carried_columns, earlier_results
from ssac.reports.summary import Summary
from ssac.workflows.job import Job, JobOptions, Step, read_job, read_ledger
from ssac.workflows.outputs import Outputs
from ssac.workflows.results import beside_own_columns, is_apart, ranks, result_rows
from ssac.workflows.screening.journal import (
    JournalEntry,
    JournalHeader,
    JournalWriter,
    journal_path,
    read_journal,
    set_aside,
    sync,
)
from ssac.workflows.screening.ledger import Ledger
from ssac.workflows.screening.replay import RowFinder

_N_COMPARED = 50


@dataclass
class ReviewStore:
    """`source` and `options` read what is in `path`. Reading changes a source, so each reading gets a copy."""

    path: Path
    source: Source
    options: JobOptions
    notes: list[str] = field(default_factory=list)

    def open(self, step: Step) -> tuple[Job, Ledger, Summary]:
        """Saves at once. That numbers the rows for the journal, and shows before any work that saving succeeds."""
        job, ledger, summary = read_job(source := copy(self.source), self.options, step)
        if self.path == source.path:
            _refuse_format(ledger.whole.table, source)
        step(f"Writing {self.path}")
        summary.notices += self.notes + self._write(ledger, source)
        self._begin(ledger, source)
        self.ignored = source.left_out(ledger.whole.table)
        return job, ledger, summary

    def record(self, changes: list[tuple[int, str, str]], order: float, name: str) -> None:
        number, records, digests = None if np.isnan(order) else int(order), self._finder.records, self._finder.digests
        self._journal.append(
            [
                JournalEntry(
                    record=int(records[row]), name=name, was=was, label=label, order=number, cells=digests(row)
                )
                for row, was, label in changes
            ]
        )

    def close(self) -> list[str]:
        """Reads the file again, since it may have been edited meanwhile. Gives notices."""
        self._journal.close()
        if not read_journal(self._journal.path):
            self._journal.path.unlink(missing_ok=True)
            return []
        try:
            ledger, _ = read_ledger(source := copy(self.source), replace(self.options, audit=0))
            return ledger.replay.problems + self._write(ledger, source)
        except (SsacError, OSError) as error:
            raise SsacError(
                f"{error} No decision is lost: they are in {self._journal.path}, and the next run takes them up."
            ) from None

    def _begin(self, ledger: Ledger, source: Source) -> None:
        table = result_rows(ledger.whole.table, source, ledger.whole.name)
        header = JournalHeader.of(ledger.whole, table)
        self._finder, self._journal = RowFinder(table, header, ledger.copies.records), JournalWriter(self.path, header)

    def _write(self, ledger: Ledger, source: Source) -> list[str]:
        journal = journal_path(self.path)
        if (found := read_journal(journal)) and found[0].target.casefold() != ledger.whole.name.casefold():
            raise SsacError(f"{journal}: it holds decisions for {found[0].target!r}. First review with that --target.")
        save(ledger, source, self.path)
        if found and ledger.replay.problems:
            return [f"The journal is kept as {set_aside(journal)}."]
        journal.unlink(missing_ok=True)
        return []


def save(ledger: Ledger, source: Source, path: Path) -> None:
    """The labels and what goes with them. It predicts nothing, and every other cell stays as it is."""
    table, columns = (
        result_rows(ledger.whole.table, source, ledger.whole.name),
        replace(ledger, keeps_order=True).columns(),
    )
    if len(ledger.audit):
        columns |= ledger.spread({AUDIT: ranks(ledger.audit, len(ledger.order))})
    earlier = earlier_results(table, ledger.whole.classes)
    table = table.without(j for j in earlier if table.given_names[j].removesuffix(SUFFIX) in columns)
    write_table(table.with_columns(beside_own_columns(table, columns)), path)
    sync(path)
    sync(journal_path(path).parent)


@contextmanager
def locked_store(
    source: Source, options: JobOptions, out: Path | None, force: bool, step: Step
) -> Iterator[ReviewStore]:
    """With `out`, the review is of that copy of the input. The same command carries on with it."""
    if out and out.exists() and source.path.exists() and out.samefile(source.path):
        out = None
    if not out:
        _refuse_path(source, options)
        with _lock(source.path):
            yield ReviewStore(source.path, source, options)
        return
    step(f"Reading {source.path}")
    ledger, _ = read_ledger(read := copy(source), replace(options, audit=0))
    table, inputs = ledger.whole.table, [*source.paths, options.labels_file]
    store = ReviewStore(out, reading := _reading(out, source, table), replace(options, labels_file=None))
    if is_apart(table, read):
        store = ReviewStore(out, source, replace(options, labels_file=out))
    out.parent.mkdir(parents=True, exist_ok=True)
    with _lock(out):
        if _is_under_way(reading, ledger, result_rows(table, read, ledger.whole.name)):
            store.notes.append(f"This carries on with the labels in {out}, and takes none from other files.")
        else:
            outputs = Outputs(out, [], force, inputs)
            for path in filter(None, inputs):
                outputs.spare(path)
            if read_journal(journal_path(out)):
                store.notes.append(f"The journal of an earlier {out} is kept as {set_aside(journal_path(out))}.")
            save(ledger, read, out)
        yield store


def _refuse_path(source: Source, options: JobOptions) -> None:
    if source.more or options.labels_file or source.path.is_dir():
        raise _needs_output(source, "the rows and labels come from several files")
    if source.no_header:
        raise _needs_output(source, "it has no header to name their columns")
    if not os.access(source.path, os.W_OK) or not os.access(journal_path(source.path).parent, os.W_OK):
        copy(source).read_as_saved()  # It may not be there at all.
        raise _needs_output(source, "it or its folder is read-only")


def _refuse_format(table: Table, source: Source) -> None:
    if is_apart(table, source):
        raise _needs_output(source, "it has no column for the labels")
    if not can_write_over(table) or not _has_writable_name(source.path):
        raise _needs_output(source, "ssac does not write its format")


def _needs_output(source: Source, cause: str) -> SsacError:
    return SsacError(f"{source.path}: it can't hold the decisions, as {cause}. Name a file for them: -o labels.csv")


def _has_writable_name(path: Path) -> bool:
    with suppress(SsacError):
        return bool(check_writable(path))
    return False


def _reading(out: Path, source: Source, table: Table) -> Source:
    """The options for the input's layout apply to the output only where that is saved alike."""
    reading = replace(source, path=out, more=(), transpose=None, no_header=False, encoding=table.dialect.encoding)
    if check_writable(out) == table.dialect.extension and len(source.paths) == 1 and not source.transpose:
        # A title is left behind, and a header is added.
        keeps_places = not source.no_header and (table.header_number <= 1 or table.dialect.extension == ".xlsx")
        return reading if keeps_places else replace(reading, header_row=None, skip_rows=None)
    return replace(reading, separator=None, quotes=None, sheet=None, header_row=None, skip_rows=None)


def _is_under_way(reading: Source, ledger: Ledger, rows: Table) -> bool:
    """Whether the output is a review of these rows. If it is a review of others, not even --force replaces it."""
    try:
        table = reading.read_as_saved()
    except SsacError:
        return False
    if not carried_columns(table) or not table.has(ledger.whole.name):
        return False
    header = JournalHeader.of(ledger.whole, rows)
    ours, theirs = (RowFinder(one, header, np.zeros(0)) for one in (rows, table))
    compared = np.linspace(0, rows.n_rows - 1, _N_COMPARED).astype(int).tolist()
    if rows.n_rows <= table.n_rows and 2 * sum(theirs.holds(ours.digests(row)) for row in compared) > len(compared):
        return True
    out = shlex.quote(str(reading.path))
    raise SsacError(
        f"{reading.path}: it holds the decisions of a review of other rows. Carry on with `ssac review {out}`, "
        "to which you can add new files and another -o; or choose another name."
    )


@contextmanager
def _lock(table: Path) -> Iterator[None]:
    """The system frees it when the process ends, however that happens."""
    journal = journal_path(table)
    path = journal.with_name(f".{journal.stem}.ssac-lock")
    try:
        lock = FileLock(path, timeout=0).acquire()
    except Timeout:
        raise SsacError(f"{table}: another `ssac review` has it open. Quit that one first.") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
