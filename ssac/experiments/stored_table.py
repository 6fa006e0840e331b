"""One table out of a file of several, and what the result folder around that file says of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.wording import some
from ssac.datasets.tables.table import Table
from ssac.experiments.folder import read_record
from ssac.reports.grid import unguarded
from ssac.reports.result import describe


@dataclass(frozen=True)
class StoredTable:
    """`higher_is_better` and `bounds` are None where the folder does not say."""

    metric: str
    title: str
    label: str
    higher_is_better: bool | None
    bounds: list[str] | None


def one_table(table: Table, only: Sequence[str]) -> tuple[Table, dict[str, str]]:
    """The rows that match each COLUMN=VALUE of `only`, without those columns; and the values that were chosen."""
    chosen = {}
    for name, _, value in (text.partition("=") for text in only):
        cells = list(map(unguarded, table.text(j := table.find(name))))
        if value not in cells:
            raise SsacError(f"{table.path}: no row has {name} {value!r}. {did_you_mean(value, dict.fromkeys(cells))}")
        chosen[table.names[j]] = value
        table = table.take(np.flatnonzero([cell == value for cell in cells])).without([j])
    if "dataset" not in table.names or "method" in table.names or "metric" not in (table.names[0], *chosen):
        return table, chosen
    # As in all-tables.csv, the columns before the data set's tell the tables apart.
    keys = range(table.names.index("dataset"))
    values = {table.names[j]: list(dict.fromkeys(map(unguarded, table.text(j)))) for j in keys}
    if open_keys := {key: found for key, found in values.items() if len(found) > 1}:
        choices = "; ".join(f"{key} is {some(found)}" for key, found in open_keys.items())
        example = " ".join(f"--only {key}={found[0]}" for key, found in open_keys.items())
        raise SsacError(f"{table.path} holds several tables: {choices}. Choose one, as in {example}.")
    return table.without(keys), chosen | {key: found[0] for key, found in values.items() if found}


def stored_table(path: Path, chosen: dict[str, str], names: Sequence[str]) -> StoredTable | None:
    """None unless `path` holds the scores of a result folder. `names` are what the file calls its scores."""
    if path.name not in ("table.csv", "all-tables.csv", "scores.csv"):
        return None
    try:
        config: Any = read_record(path.resolve().parent)
        record = config["record"]
        metrics = record.get("metrics") or {_name(entry): {} for entry in config["metrics"]}
        given = {"table.csv": list(metrics), "all-tables.csv": [chosen.get("metric")], "scores.csv": names}
        metric = given[path.name][0]
        facts = metrics[metric]
        setting = describe(record.get("setting", {}) | {k: v for k, v in chosen.items() if k != "metric"})
        title = f"{config['title'] or config['name']}: {facts.get('title', metric)}"
        label = "-".join([f"tab:{config['name']}:compare", *chosen.values()])
        title += f" ({setting})" if setting else ""
        return StoredTable(metric, title, label, facts.get("higher_is_better"), record.get("bounds"))
    except (SsacError, LookupError, TypeError, AttributeError):
        return None


def _name(entry: Any) -> str:
    return entry if isinstance(entry, str) else entry.get("name") or entry["scorer"]
