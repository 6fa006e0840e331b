"""Screening: finding copies, and the review screen"""

# `python -m scripts.bench.review` times key presses, from the key to the next row, on a pseudo-terminal.

import os
import re
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import psutil

from scripts.bench.harness import Growth, Job
from scripts.duplicates import made_up
from ssac.datasets.duplicates import citations_of, group_copies
from ssac.datasets.tables import Table, write_table

PAUSE = 0.1  # Between keys: so short that a fit is nearly always under way.


def growths() -> list[Growth]:
    def prepare(scale: int) -> Job:
        table = Table.of(made_up(10_000 * scale))
        return lambda: group_copies(citations_of(table))

    return [Growth("Find duplicates", "100,000 records", prepare)]


def wait_for(terminal: int, pattern: str) -> None:
    shown = b""
    while not re.search(pattern.encode(), shown):
        if not select.select([terminal], [], [], 600)[0]:
            raise TimeoutError(shown[-500:])
        shown += os.read(terminal, 1 << 16)


@click.command()
@click.option("--papers", default=20_000)
@click.option("--keys", default=300)
def main(papers: int, keys: int) -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder:  # On a real disk, since each key is synced to it.
        write_table(Table.of(made_up(papers * 5 // 4)), path := Path(folder, "search.csv"))
        ours, theirs = os.openpty()
        command = [sys.executable, "-m", "ssac", "review", path, "--target", "decision", "--positive", "include"]
        start = time.perf_counter()
        with psutil.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.STDOUT) as process:
            try:
                wait_for(ours, r" 0 of [\d,]+ decided")
                opening, latencies = time.perf_counter() - start, []
                before = sum(sum(child.cpu_times()[:2]) for child in process.children())
                first = time.perf_counter()
                for n in range(1, keys + 1):
                    start = time.perf_counter()
                    os.write(ours, b"1" if n % 10 == 1 else b"0")
                    wait_for(ours, rf" {n:,} of [\d,]+ decided")
                    latencies.append(1000 * (time.perf_counter() - start))
                    time.sleep(PAUSE)
                fitting = sum(sum(child.cpu_times()[:2]) for child in process.children()) - before
                fitting /= time.perf_counter() - first
            finally:
                process.kill()
    median, high, longest = np.percentile(latencies, [50, 99, 100])
    click.echo(
        "| Papers | To open | Median key | 99th percentile | Longest | Cores busy with fits |\n" + "|--:" * 6 + "|"
    )
    click.echo(f"| {papers:,} | {opening:.1f} s | {median:.0f} ms | {high:.0f} ms | {longest:.0f} ms | {fitting:.2f} |")


if __name__ == "__main__":
    main()
