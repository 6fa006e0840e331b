"""The options that the commands on a user's file share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ssac.core.errors import SsacError
from ssac.datasets.source import Source

Decorator = Callable[[Any], Any]
FILE = click.Path(dir_okay=False, path_type=Path)


def _stack(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


reading_options = _stack(
    click.option("--gap", multiple=True, metavar="CODE", help="A gap: -99, or Q2=9 for one column. Repeatable."),
    click.option("--encoding", default="utf-8", metavar="NAME", help="Such as cp1252. [default: utf-8]"),
    click.option("--separator", metavar="CHARACTER", help="Such as ; or tab. [default: detected]"),
    click.option("--decimal", metavar="MARK", help="A point or a comma. [default: detected]"),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotes enclose cells. [default: detected]"),
    click.option("--sheet", metavar="NAME", help="The sheet of an xlsx file."),
    click.option("--header-row", type=click.IntRange(1), metavar="N", help="The row of names. [default: detected]"),
    click.option("--skip-rows", metavar="ROWS", help="Rows that are no data: 2,30-32, or none. [default: detected]"),
)
_LAYOUT = [
    click.option("--transpose/--no-transpose", default=None, help="The attributes, such as genes, are in rows."),
    click.option("--no-header", is_flag=True, help="The first row is data. Columns are then V1, V2 and so on."),
    click.option("--layer", metavar="NAME", help="The matrix of an .h5ad file: a layer, or raw. [default: X]"),
    click.option("--keep-codes", is_flag=True, help="Fill none of the missing codes that SPSS or Stata declares."),
    click.option("--id", metavar="COLUMN", help="The column that names the rows, also those to transpose."),
]
_VALUES = [
    click.option("--numeric", multiple=True, metavar="COLUMNS", help="Take every number in these as it is: a,b,c."),
    click.option("--ignore", multiple=True, metavar="COLUMNS", help="Do not use these."),
    click.option("--exact", multiple=True, metavar="COLUMNS", help="In these, each spelling is a level of its own."),
]
_KINDS = [
    click.option("--ignore-case", multiple=True, metavar="COLUMNS", help="In these, letter case never parts levels."),
    click.option("--nominal", multiple=True, metavar="COLUMNS", help="Take these as categories."),
    click.option("--text", multiple=True, metavar="COLUMNS", help="Take these as free text."),
    click.option("--vector", multiple=True, metavar="COLUMNS", help="Take each cell of these as a list of numbers."),
    click.option("--use", multiple=True, metavar="COLUMNS", help="Use only these."),
]

report_option = click.option("--report", type=FILE, metavar="PAGE.html", help="Write a page with tables and plots.")
vectors_option = click.option(
    "--vectors", type=FILE, metavar="FILE.npy", help="A vector for each row, in order: learnt from, but not written."
)
labels_option = click.option(
    "--labels", "labels_file", type=FILE, metavar="FILE", help="A second table that holds the target, joined by id."
)


def source_options(kinds: bool = True) -> Decorator:
    """The arguments FILE... and the options for reading them, which the command gets as one `source`."""

    def decorate(function: Any) -> Any:
        @wraps(function)
        def with_source(**options: Any) -> Any:
            own = {field.name: options.pop(field.name) for field in fields(Source) if field.name in options}
            first, *more = options.pop("files")
            source = Source(first, more=tuple(more), **own)
            if more:
                _refuse_as_option(source.paths, options.values())
            return function(source=source, **options)

        file = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
        return _stack(file, *_VALUES, *(_KINDS if kinds else []), *_LAYOUT, reading_options)(with_source)

    return decorate


def _refuse_as_option(inputs: Sequence[Path], values: Iterable[Any]) -> None:
    """No output holds all that one of several inputs did, so not even --force replaces one."""
    for path in (value for value in values if isinstance(value, Path) and value.exists()):
        if any(read.exists() and read.samefile(path) for read in inputs):
            raise SsacError(f"{path}: it is one of several inputs. Give the option another file.")


def output_options(required: bool = True, holds: str = "The table to write") -> Decorator:
    """`out` and `force`."""
    formats = f"{holds}: .csv, .tsv, .xlsx, .parquet, .jsonl, .arff, .sav, .dta, .h5ad or .ris."
    return _stack(
        click.option("-o", "--out", type=FILE, metavar="OUT", required=required, help=formats),
        click.option("--force", is_flag=True, help="Replace files that exist."),
    )
