"""Prints speed and memory as Markdown: `python -m scripts.bench [TOPIC...] [--only TEXT] [--out FOLDER]`."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import click
import pandas as pd

from scripts.bench._spelling import duration
from scripts.bench.harness import Growth, Race, peak_megabytes, seconds
from ssac.core.files import write_bytes

Row = dict[str, str | float]
KEY = ["topic", "job", "input"]


def run_race(race: Race) -> Row:
    entrants = race.prepare()
    ours = entrants.pop("ssac")
    time = seconds(ours)  # First, since compiling is no part of the job's memory.
    megabytes = peak_megabytes(ours)
    peer_time, peer = min((seconds(job), name) for name, job in entrants.items())
    return {
        "seconds": time,
        "peak_mb": megabytes,
        "peer": peer,
        "peer_seconds": peer_time,
        "ratio": peer_time / time,
        "target": race.target,
    }


def run_growth(growth: Growth) -> Row:
    small, large = growth.prepare(1), growth.prepare(10)
    small()
    time, megabytes = seconds(large), peak_megabytes(large)
    return {
        "seconds": time,
        "peak_mb": megabytes,
        "time_ratio": time / seconds(small),
        "memory_ratio": megabytes / peak_megabytes(small),
    }


def print_row(cells: Iterable[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def spelt(name: str, value: str | float) -> str:
    return value if isinstance(value, str) else duration(value) if name.endswith("seconds") else f"{value:,.2f}"


def store(row: Row, path: Path) -> None:
    """In place of the row's earlier figures. The others stay, since some peers need an environment of their own."""
    rows = pd.concat([*([pd.read_csv(path)] if path.exists() else []), pd.DataFrame([row])])
    latest = rows.groupby(KEY, sort=False).last().reset_index().sort_values("topic", kind="stable")
    write_bytes(path, latest.to_csv(index=False, float_format="%.4g").encode())


@click.command()
@click.argument("topics", nargs=-1)
@click.option("--only", default="", help="Keep the rows whose job or input holds this text.")
@click.option("--out", type=Path, help="Also keep the figures in this folder's races.csv and growths.csv.")
def main(topics: tuple[str, ...], only: str, out: Path | None) -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for topic in topics or [name for name in found if name != "harness" and not name.startswith("_")]:
        module = import_module(f"scripts.bench.{topic}")
        click.echo(f"\n### {module.__doc__}")
        for listing, run in ("races", run_race), ("growths", run_growth):
            items = [item for item in getattr(module, listing, list)() if only in f"{item.job} {item.input}"]
            for place, item in enumerate(items):
                row = {"job": item.job, "input": item.input} | run(item)
                if not place:
                    click.echo()
                    print_row(row)
                    print_row(["---"] * len(row))
                print_row(map(spelt, row, row.values()))
                if out:
                    store({"topic": topic} | row, out / f"{listing}.csv")


if __name__ == "__main__":
    main()
