"""Reads the text formats that hold a row for each gene: GCT, GEO's series matrices and featureCounts' tables."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.tables import csv_reader
from ssac.datasets.tables.annotations import as_annotations
from ssac.datasets.tables.column import Column, is_blank
from ssac.datasets.tables.genes.matrix import gene_table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.file_format import FEATURE_COUNTS_HEADER
from ssac.datasets.tables.guesses.orientation import describes_genes, is_index
from ssac.datasets.tables.limits import TableError
from ssac.datasets.tables.table import Dialect, Table

_GCT_GAP = "-666"  # As the Connectivity Map's tools write it in annotations.
_SERIES_START = re.compile(rb'(?im)^"?!series_matrix_table_begin')
_SERIES_END = re.compile(rb'(?i)\n"?!series_matrix_table_end')
_CHARACTERISTIC = re.compile(r"([^:]{1,100}):\s*(.*)", re.DOTALL)


def read(data: bytes, dialect: Dialect) -> Table:
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if b" " in data and re.search(rb" [\r\n]", data):
        data = re.sub(rb"(?<! ) ++(?=\r?\n)", b"", data)
    return _READERS[dialect.extension](data, dialect)


def _gct(data: bytes, dialect: Dialect) -> Table:
    """Line 2 counts the genes and samples, and in version 1.3 the fields that describe each."""
    sizes = [int(size) for size in re.findall(rb"\d{1,12}", data[:4096].split(b"\n")[1])]
    if len(sizes) not in (2, 4):
        raise TableError("line 2 must count the genes and the samples, as GCT asks. Export it again.")
    n_genes, n_samples, n_gene_fields, n_sample_fields = (*sizes, 1, 0)[:4]
    table = _cells(data, dialect, 3)
    found = table.n_rows - n_sample_fields, len(table.columns) - 1 - n_gene_fields
    if found != (n_genes, n_samples):
        raise TableError(
            f"line 2 promises {counted(n_genes, 'gene')} and {counted(n_samples, 'sample')}, but there are "
            f"{max(found[0], 0):,} and {max(found[1], 0):,}. Copy the file again, or correct that line."
        )
    samples = range(1 + n_gene_fields, len(table.columns))
    fields = zip(*(table.spelt(j, n_sample_fields).to_pylist() for j in (0, *samples)), strict=True)
    annotations = [replace(Column.of(name, cells), gaps=(_GCT_GAP,) * (_GCT_GAP in cells)) for name, *cells in fields]
    genes = table.take(np.arange(n_sample_fields, table.n_rows)) if n_sample_fields else table
    return _by_sample(genes, samples, annotations, dialect)


def _feature_counts(data: bytes, dialect: Dialect) -> Table:
    """Columns of words, such as a gene's symbol, may stand among the samples. --extraAttributes may add numbers too."""
    header = re.search(rb"(?m)^" + FEATURE_COUNTS_HEADER, data)
    if not header:
        raise TableError("its lines end in several ways. Save it again.")
    table = _cells(data, dialect, data.count(b"\n", 0, header.start()) + 1)
    command = re.search(rb'--extraAttributes"*\s+"*([^"\s]+)', data[: header.start()])
    extra = command[1].decode().split(",") if command else []
    places = {name.casefold(): j for j, name in enumerate(table.names)}
    if not {"geneid", "chr", "strand"} <= places.keys():
        raise TableError("its header is not cut into Geneid, Chr and the other names. Check --separator.")
    others = (j for j, name in enumerate(table.names) if name not in extra and not describes_genes(name))
    samples = [
        j
        for j, values, _ in table.parsed(others)
        if np.isnan(values).mean() <= 0.5 and not (j < places["geneid"] and is_index(table, j))
    ]
    is_gene = ~(is_blank(table.spelt(places["chr"])) & is_blank(table.spelt(places["strand"])))
    if is_gene.any() and not is_gene.all():
        rows = some(list(map(str, table.row_numbers[~is_gene])))
        guess = Guess(f"rows with no Chr or Strand are not genes: {rows}", "fill those in")
        table = table.take(np.flatnonzero(is_gene)).assuming(guess)
    return _by_sample(table, samples, [], dialect, places["geneid"])


def _series_matrix(data: bytes, dialect: Dialect) -> Table:
    start, end = _SERIES_START.search(data), _SERIES_END.search(data)
    if not start or not end:
        marker = "!series_matrix_table_" + ("end" if start else "begin")
        raise TableError(f"it has no line {marker}, so it is cut short or no series matrix. Download it again.")
    head, data = data[: start.start()].decode(), data[: end.start() + 1]
    if len(data[start.start() : start.start() + 2**24].split(b"\n", 3)) < 4:
        raise TableError(
            "it describes the samples but holds no values, as is usual for sequencing. "
            "Download the table of counts from the series' supplementary files."
        )
    table = _cells(data, dialect, head.count("\n") + 2)
    samples = range(1, len(table.columns))
    annotations = _sample_fields(head, table.dialect.separator or "\t", len(samples))
    return _by_sample(table, samples, annotations, dialect)


def _sample_fields(head: str, separator: str, n_samples: int) -> list[Column]:
    """A characteristic such as `tissue: liver` goes by its name, since samples may hold it on different lines."""
    fields: dict[str, list[str]] = {}
    for number, line in enumerate(head.split("\n"), start=1):
        if not line.lstrip('"').startswith("!Sample_"):
            continue
        tag, *cells = _split(line.rstrip("\r"), separator)
        if len(cells) < n_samples or any(cells[n_samples:]):
            raise TableError(
                f"line {number} does not have a cell for each of {n_samples:,} samples. Download it again."
            )
        tag = tag.removeprefix("!Sample_")
        for sample, cell in enumerate(map(str.strip, cells[:n_samples])):
            name = tag.removesuffix("_ch1")
            if tag.startswith("characteristics") and (pair := _CHARACTERISTIC.fullmatch(cell)):
                name, cell = pair[1].strip() + name.removeprefix("characteristics"), pair[2]
            if cell and name != "geo_accession":
                known = fields.setdefault(name, [""] * n_samples)
                known[sample] = f"{known[sample]}; {cell}" if known[sample] else cell
    return [Column.of(name, cells) for name, cells in fields.items()]


def _split(line: str, separator: str) -> list[str]:
    """GEO quotes each cell, and does not escape the quotes within it."""
    if separator == "\t":
        return [cell[1:-1] if cell[:1] == cell[-1:] == '"' else cell for cell in line.split("\t")]
    return next(csv.reader([line], delimiter=separator))


def _cells(data: bytes, dialect: Dialect, header_line: int) -> Table:
    """The table under a header. The lines above are emptied, so that messages give the file's own line numbers."""
    lines = io.BytesIO(data)
    start = sum(len(line) for line in islice(lines, header_line - 1) if line.endswith(b"\n"))
    first_rows = data[start : start + 2**16]
    header = first_rows.partition(b"\n")[0]
    separator = dialect.separator or max("\t,;", key=lambda mark: header.count(mark.encode()))
    decimal = dialect.decimal or (None if separator == ";" or re.search(rb"\t-?\d+,\d+\t", first_rows) else ".")
    skipped = dialect.skip_rows or ()
    layout = replace(dialect, separator=separator, decimal=decimal, header=True, header_row=header_line)
    table = csv_reader.read(b"\n" * (header_line - 1) + memoryview(data)[start:], replace(layout, skip_rows=skipped))
    if not table.columns or not len(empty := np.flatnonzero(is_blank(table.spelt(0)))):
        return table
    for j in range(1, len(table.columns)):
        empty = empty[is_blank(table.spelt(j).take(empty))]
    return table.take(np.setdiff1d(np.arange(table.n_rows), empty)) if len(empty) else table


def _by_sample(
    table: Table, samples: Sequence[int], annotations: list[Column], dialect: Dialect, named_by: int = 0
) -> Table:
    if not samples or not table.n_rows:
        raise TableError("it has no samples, or no genes. Export it again.")
    if dialect.genes_in_rows:
        return replace(table, origin=None)
    matrix = np.empty((len(samples), table.n_rows))
    for place, (j, values, unread) in enumerate(table.parsed(samples)):
        if unread.any():
            row = int(unread.argmax())
            cell = table.spelt(j)[row].as_py()
            raise TableError(
                f"{table.place(row, j)} holds {cell[:40]!r}, which is not a finite number. Correct or clear it."
            )
        matrix[place] = values
    taken = f"each of the file's {counted(len(samples), 'sample')} is a row"
    if fields := as_annotations(table, sorted(set(range(len(table.columns))) - {named_by, *samples})):
        taken += f", and the genes' annotations are not samples ({some([field.header for field in fields])})"
    guesses = [Guess(taken, "--no-transpose"), *table.guesses]
    ids = Column.of("sample", [table.columns[j].header.strip() for j in samples])
    by_sample = gene_table(ids, annotations, table.text(named_by).tolist(), matrix, dialect, guesses)
    return replace(by_sample, annotations=fields)


_READERS: dict[str, Callable[[bytes, Dialect], Table]] = {
    ".gct": _gct,
    ".featurecounts": _feature_counts,
    ".series": _series_matrix,
}
