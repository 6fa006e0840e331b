"""Tries other readings of the thesis where our figures differ from print, and writes results/readings.

Run `python -m scripts.readings [--out DIR] [chapter1|chapter4|chapter5|page]...`.
"""

from pathlib import Path

import click

from scripts.readings import chapter1, chapter4, chapter5
from scripts.readings.page import page
from ssac.core.errors import SsacError
from ssac.core.files import atomic_path
from ssac.datasets.store import Store
from ssac.reports.grid import csv_text

CHAPTERS = {"chapter1": chapter1, "chapter4": chapter4, "chapter5": chapter5}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*CHAPTERS, "page"]))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="results/readings")
@click.option("--offline", is_flag=True, help="Download nothing.")
def main(parts: tuple[str, ...], out: Path, offline: bool) -> None:
    out.mkdir(parents=True, exist_ok=True)
    try:
        for part in filter(CHAPTERS.get, parts or CHAPTERS):
            click.echo(f"Trying the readings of {part}", err=True)
            for name, table in CHAPTERS[part].tables(Store(offline=offline)):
                _write(out / f"{name}.csv", csv_text(table.round(4)))
        if not parts or "page" in parts:
            _write(out / "README.md", page(out))
    except (SsacError, FileNotFoundError) as error:
        raise click.ClickException(str(error)) from None


def _write(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.encode())


if __name__ == "__main__":
    main()
