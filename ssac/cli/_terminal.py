"""Lines and tables for the terminal, in which a user's text cannot act as a control code."""

import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ssac.reports.grid import Grid

LOG_SECONDS = 15  # Between lines of progress in a log: enough to show life, and too few to fill it.


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def show(grid: "Grid") -> None:
    """Print a table at its full width, since a cut figure would mislead."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, name in enumerate(grid.header):
        table.add_column(Text(printable(name)), justify="left" if place < grid.labels else "right")
    for place, row in enumerate(grid.rows):
        table.add_row(*(Text(printable(cell)) for cell in row), end_section=place + 1 in grid.rules)
    if grid.caption:
        click.echo(printable(grid.caption))
    Console(width=100_000).print(table)
    click.echo()


def printable(text: str) -> str:
    """Control codes become spaces. What the output's encoding lacks is escaped here, so that tables stay aligned."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    text = "".join(character if character.isprintable() else " " for character in text)
    return text.encode(encoding, "backslashreplace").decode(encoding)
