"""Prints speed and memory as Markdown: `python -m scripts.bench [TOPIC...] [--only TEXT]`."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

import click

from scripts.bench.harness import Growth, Race, peak_megabytes, seconds

RACE_HEADER = ("Job", "Input", "ssac", "Peak MB", "Fastest peer", "Peer", "Ratio", "Target")
GROWTH_HEADER = ("Job", "Ten times the input", "Time", "Peak MB", "Time ×", "Memory ×")  # noqa: RUF001


def duration(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{time * 1000:.3g} ms"


def run_race(race: Race) -> tuple[str, ...]:
    entrants = race.prepare()
    ours = entrants.pop("ssac")
    time = seconds(ours)  # First, since compiling is no part of the job's memory.
    megabytes = peak_megabytes(ours)
    peer_time, peer = min((seconds(job), name) for name, job in entrants.items())
    ratio = peer_time / time
    target = f"{race.target:g}" + ("" if ratio >= race.target else " **missed**")
    return (
        race.job,
        race.input,
        duration(time),
        f"{megabytes:.1f}",
        peer,
        duration(peer_time),
        f"{ratio:.1f}",
        target,
    )


def run_growth(growth: Growth) -> tuple[str, ...]:
    small, large = growth.prepare(1), growth.prepare(10)
    small()
    time, megabytes = seconds(large), peak_megabytes(large)
    time_ratio, memory_ratio = time / seconds(small), megabytes / peak_megabytes(small)
    return growth.job, growth.input, duration(time), f"{megabytes:.0f}", f"{time_ratio:.1f}", f"{memory_ratio:.1f}"


def print_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    click.echo(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")


@click.command()
@click.argument("topics", nargs=-1)
@click.option("--only", default="", help="Keep the rows whose job or input holds this text.")
def main(topics: tuple[str, ...], only: str) -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for topic in topics or [name for name in found if name != "harness" and not name.startswith("_")]:
        module = import_module(f"scripts.bench.{topic}")
        click.echo(f"\n### {module.__doc__}")
        for listing, header, run in ("races", RACE_HEADER, run_race), ("growths", GROWTH_HEADER, run_growth):
            items = [item for item in getattr(module, listing, list)() if only in f"{item.job} {item.input}"]
            if items:
                print_table(header, map(run, items))


if __name__ == "__main__":
    main()
