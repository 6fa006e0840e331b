"""`ssac data`: the catalogue and the download cache."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ssac.cli._terminal import say

if TYPE_CHECKING:
    from ssac.datasets.catalogue import Entry
    from ssac.datasets.store import Store

_names = click.argument("names", nargs=-1, metavar="[NAME]...")
_data_dir = click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    help="A folder of data files, read before any download. [default: SSAC_DATA]",
)


@click.group(name="data")
def command() -> None:
    """List and download the benchmark data sets."""


@command.command(name="list")
@_names
@_data_dir
def list_data(names: tuple[str, ...], data_dir: Path | None) -> None:
    """Show the data sets, or the named sets and groups, and where each one is."""
    from ssac.core.files import cache_dir
    from ssac.datasets.catalogue import entries, expand, find, groups, match_classes
    from ssac.datasets.store import Store

    store = Store(data_dir, offline=True)
    rows = [("Name", "Rows", "Classes", "Where", "What")]
    for name in expand(names or entries()):
        entry, picked = find(name)
        size = f"{entry.rows:,}", str(len(entry.classes) or "")
        if picked:
            classes = match_classes(name, picked, entry.classes) if entry.classes else []
            size = f"{sum(entry.classes[c] for c in classes):,}" if classes else "", str(len(picked))
        rows.append((name, *size, _where(store, entry), entry.about))
    width = max(len(row[0]) for row in rows)
    for name, n_rows, n_classes, where, about in rows:
        click.echo(f"{name:{width}}  {n_rows:>6}  {n_classes:>7}  {where:11}  {about}")
    if not names:
        click.echo(f"\nGroups: {', '.join(groups())}\nDownloads go to {cache_dir() / 'downloads'}")


@command.command()
@_names
@_data_dir
def fetch(names: tuple[str, ...], data_dir: Path | None) -> None:
    """Download the named data sets and groups. With no name, all that have an address, but the large group gemler."""
    from ssac.cli._downloads import download_all
    from ssac.datasets.catalogue import entries, expand, find, groups
    from ssac.datasets.store import DataUnavailable, Store

    store = Store(data_dir)
    online = [name for name, entry in entries().items() if all(file.has_address for file in entry.files)]
    wanted = expand(names or [name for name in online if name not in groups()["gemler"]])
    wholes = {entry.name: entry for entry, _ in map(find, wanted)}
    n_failed = 0
    download_all(store, wholes)
    for name in wholes:
        try:
            click.echo(f"{name}: {', '.join(map(str, store.fetch(name))) or 'comes with scikit-learn'}")
        except DataUnavailable as error:
            say(f"{name}: {error}")
            n_failed += 1
    if n_failed:
        raise click.ClickException(f"{n_failed} of {len(wholes)} data sets could not be fetched.")


def _where(store: "Store", entry: "Entry") -> str:
    paths = [path for file in entry.files if (path := store.locate(file))]
    if not entry.files:
        return "bundled"
    if len(paths) < len(entry.files):
        return "not fetched" if all(file.has_address for file in entry.files) else "no address"
    return "data folder" if store.data_dir and paths[0].is_relative_to(store.data_dir) else "cache"
