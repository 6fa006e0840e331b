"""How well and how fast copies are found: `python -m scripts.duplicates accuracy FILE...`, and `... growth`."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from ssac.datasets.duplicates import citations_of, group_copies
from ssac.datasets.tables import Table, read_table

HIDDEN = {
    "DOI": {"doi": ""},
    "DOI and abstract": {"doi": "", "abstract": ""},
    "All but title, authors and year": dict.fromkeys(["doi", "abstract", "journal", "volume", "issue", "page"], ""),
}


def n_pairs(keys: Iterable[object]) -> int:
    return sum(n * (n - 1) // 2 for n in Counter(keys).values())


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("files", nargs=-1, required=True, type=Path)
def accuracy(files: tuple[Path, ...]) -> None:
    """Hides the DOIs of these exports, and judges by them each pair of records that both have one."""
    citations = [citation for file in files for citation in citations_of(read_table(file))]
    judged = [row for row, citation in enumerate(citations) if citation.doi]
    dois = [citations[row].doi for row in judged]
    click.echo(f"{len(citations):,} records, {len(judged):,} with a DOI, {n_pairs(dois):,} pairs with the same one\n")
    click.echo("| Hidden | Pairs found | Precision | Recall |\n|---|--:|--:|--:|")
    for name, blanks in HIDDEN.items():
        papers = group_copies([replace(citation, **blanks) for citation in citations])[judged].tolist()
        found, right = n_pairs(papers), n_pairs(zip(papers, dois, strict=True))
        click.echo(f"| {name} | {found:,} | {right / found:.3f} | {right / n_pairs(dois):.3f} |")


def made_up(n_records: int) -> dict[str, list[str]]:
    """A fifth of the records are copies, in capitals and with a letter lost."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(row) for row in rng.choice(list("bcdfghkmnprstaeiou"), (20_000, 7))], object)
    n_papers = n_records * 4 // 5
    papers = np.append(np.arange(n_papers), rng.integers(n_papers, size=n_records - n_papers))

    def texts(length: int) -> list[str]:
        drawn = [" ".join(row) for row in words[rng.zipf(1.2, (n_papers, length)) % len(words)]]
        return [drawn[paper] for paper in papers]

    titles = [title if row < n_papers else (title[:19] + title[20:]).upper() for row, title in enumerate(texts(12))]
    years = [str(1990 + paper % 35) for paper in papers]
    return {"title": titles, "authors": [f"{name}, A." for name in texts(1)], "year": years, "abstract": texts(150)}


SHAPES: dict[str, Callable[[int], dict[str, list[str]]]] = {
    "A fifth are copies": lambda n: {},
    "All of one year and author": lambda n: {"year": ["2020"] * n, "authors": ["Wang, Y."] * n},
    "All of one title and year": lambda n: {"year": ["2020"] * n, "title": ["Gambling harm in young adults"] * n},
}


@main.command()
def growth() -> None:
    """CPU seconds from a table to its groups."""
    click.echo("| Made-up records | 10,000 | 100,000 | Ratio |\n|---|--:|--:|--:|")
    for name, changes in SHAPES.items():
        seconds = []
        for n_records in 10_000, 100_000:
            table = Table.of(made_up(n_records) | changes(n_records))
            start = time.process_time()
            group_copies(citations_of(table))
            seconds.append(time.process_time() - start)
        click.echo(f"| {name} | {seconds[0]:.2f} s | {seconds[1]:.1f} s | {seconds[1] / seconds[0]:.1f} |")


if __name__ == "__main__":
    main()
