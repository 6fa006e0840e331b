"""`ssac predict` with a saved imputer: fills a later file as `ssac impute` filled the first."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.wording import counted
from ssac.datasets.source import Source
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.gaps import hide_codes
from ssac.encoding.later_table import compare_scales, later_codes, other_units
from ssac.encoding.matching import describe_overlap, match_columns
from ssac.encoding.roles import Roles
from ssac.encoding.scale import Scale
from ssac.encoding.schema import Schema
from ssac.missing.cluster_imputer import ClusterImputer
from ssac.missing.imputer_file import FORMAT, ImputerFile
from ssac.reports.summary import Summary
from ssac.workflows.fill_findings import describe_fills
from ssac.workflows.fillable import FillableTable, NumberStyle

_SAVED_EXAMPLES = 20


@dataclass
class FirstReading:
    """What the command noted of the first file. Columns go by their names, in the imputer's order."""

    names: list[str]
    gap: list[str] = field(default_factory=list)
    """The codes named with --gap."""
    transpose: bool = False
    unfilled: list[str] = field(default_factory=list)
    """The columns that --columns left out, or whose blanks are meant."""
    trusted: list[str] = field(default_factory=list)
    """The columns named with --numeric, in which no number is a code for no answer."""
    styles: dict[str, dict[str, Any]] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)
    decimal: str = "."

    @classmethod
    def of(cls, data: FillableTable) -> Self:
        table, source = data.table, data.source
        numeric = [j for j in data.js if data.roles.kinds[j] == "numeric" and not np.isnan(data.column(j)).all()]
        spelt = {j: data.examples(j) for j in numeric if table.columns[j].is_text}
        return cls(
            [table.names[j] for j in data.js],
            list(source.gap),
            bool(source.transpose),
            [table.names[j] for j in data.js if j not in data.to_fill],
            [table.names[j] for j in numeric if j in data.roles.given],
            {table.names[j]: asdict(data.style(j)) for j in numeric},
            {table.names[j]: cells[:: len(cells) // _SAVED_EXAMPLES + 1] for j, cells in spelt.items()},
            table.decimal,
        )


def pack(imputer: ClusterImputer, data: FillableTable) -> bytes:
    return ImputerFile(imputer, asdict(FirstReading.of(data))).pack()


def load(model_file: Path) -> ClusterImputer:
    return ImputerFile.read(model_file).imputer


def predict(model_file: Path, source: Source, step: Callable[[str], None] = lambda name: None) -> tuple[Table, Summary]:
    step(f"Reading {source.path}")
    imputer, first, styles = _read(model_file)
    source, saved, table = _read_table(source, first)
    unused = {first.names[place] for place in imputer.passed_columns_}
    used = [name for name in first.names if name not in unused]
    levels = {first.names[place]: found for place, found in imputer.columns_.levels.items()}
    schema = Schema([name for name in used if name not in levels], {k: list(map(str, v)) for k, v in levels.items()})
    matches, guesses = match_columns(table, schema, np.zeros(0), source.left_out(table))
    notes = describe_overlap(table, matches, dict.fromkeys(used, 1 / len(used)))
    js = {name: matches[name][0] for name in used if matches[name]}

    step(f"Filling the gaps of {counted(table.n_rows, 'row')}")
    numeric = [name for name in schema.numeric if name in js]
    numbers = np.array(dense(table.numbers([js[name] for name in numeric])))
    gaps = {js[name]: np.flatnonzero(np.isnan(column)) for name, column in zip(numeric, numbers.T, strict=True)}
    trusted = {js[name] for name in first.trusted if name in js} | set(source.kinds(table))
    scale = Scale.of(imputer.stored_columns(pd.Index(first.names).get_indexer(numeric)))
    guesses += hide_codes(table, [js[name] for name in numeric], numbers, trusted, np.array([scale.lows, scale.highs]))
    is_confirmed = np.isin([js[name] for name in numeric], list(source.kinds(table)))
    if odd := list(compress(numeric, compare_scales(table, scale, numbers, is_confirmed, guesses))):
        raise other_units(table, odd, "would spoil the fills")
    X, nominal = pd.DataFrame(numbers, columns=numeric).reindex(columns=first.names), {}
    for name, spelt in schema.nominal.items():
        codes = np.full(table.n_rows, -1)
        if name in js:  # A new level tells the model nothing, but it is no gap, and stays.
            codes = later_codes(table, js[name], name, spelt, notes, guesses, "stay as they are")
            gaps[js[name]] = np.flatnonzero(table.codes(js[name])[0] < 0)
        nominal[name] = pd.Categorical.from_codes(codes, levels[name])
    X = X.assign(**nominal)

    kinds = dict.fromkeys(js.values(), "numeric") | {js[name]: "nominal" for name in nominal if name in js}
    roles = Roles(table, [kinds.get(j, "") for j in range(len(table.columns))], {}, {}, [])
    data = FillableTable(source, saved, roles, {js[name]: k for k, name in enumerate(first.names) if name in js}, X)
    data.to_fill -= {js[name] for name in first.unfilled if name in js}
    data.set_gaps(gaps, imputer.skips_)
    data.empty = [j for j in data.gaps if data.places[j] in imputer.empty_columns_]
    for name in styles.keys() & js.keys():
        data.follow(js[name], styles[name], first.examples.get(name, []) if first.decimal == table.decimal else [])
    given = X.to_numpy() if imputer.columns_.names is None else X.set_axis(imputer.columns_.names, axis=1)
    fills = data.fills(imputer.transform(given))
    for name in (name for name in nominal if js.get(name) in fills):
        rows, cells = fills[js[name]]
        fills[js[name]] = rows, _respelt(cells, table, js[name], nominal[name])
    if first.gap:
        guesses.append(
            Guess(f"the model's codes for a gap hold here too: {' '.join(first.gap)}", "save a model without them")
        )
    summary = Summary(f"{table.title}: {counted(table.n_rows, 'row')}", notes, [*table.guesses, *guesses])
    describe_fills(summary, data, imputer, fills, first.names, imputer.measure_errors(given))
    return saved.filled(data.as_saved(fills)), summary


def _respelt(fills: Any, table: Table, j: int, as_read: pd.Categorical) -> Any:
    """Fills in the model's levels, as column `j` most often spells them. `as_read` has its cells in those levels."""
    codes, found = table.with_spelling([j], "exact").codes(j)
    pairs = Counter(zip(as_read.tolist(), codes.tolist(), strict=True)).most_common()
    spellings = {level: found[code] for (level, code), _ in reversed(pairs) if code >= 0}
    return np.array([spellings.get(level, level) for level in fills], object)


def _read(model_file: Path) -> tuple[ClusterImputer, FirstReading, dict[str, NumberStyle]]:
    def build(header: Any, arrays: Any) -> tuple[ClusterImputer, FirstReading, dict[str, NumberStyle]]:
        model = ImputerFile.build(header, arrays)
        if not model.reading and model.imputer.columns_.names is None:
            return model.imputer, FirstReading([]), {}
        first = FirstReading(**model.reading or {"names": list(map(str, model.imputer.columns_.names))})
        if len(set(first.names)) != model.imputer.n_features_in_:
            raise ValueError(first.names)
        styles = {name: NumberStyle(**style) for name, style in dict(first.styles).items()}
        if not model.reading:  # From Python, the stored rows show how each column is rounded.
            numeric = [j for j in range(len(first.names)) if j not in model.imputer.columns_.levels]
            for j, cells in zip(numeric, model.imputer.stored_columns(numeric).T, strict=True):
                if len(known := cells[~np.isnan(cells)]):
                    styles[first.names[j]] = NumberStyle.of(known)
        return model.imputer, first, styles

    imputer, first, styles = FORMAT.read(model_file, build)
    if not first.names:
        raise SsacError(
            f"{model_file}: it was fitted to columns with no names. Fit it to a data frame, and save it again."
        )
    return imputer, first, styles


def _read_table(source: Source, first: FirstReading) -> tuple[Source, Table, Table]:
    """The file as it was saved, and with a row for each case. The first file's codes for a gap hold in it too."""
    transpose = first.transpose if source.transpose is None else source.transpose
    own, source = source.gap, replace(source, transpose=transpose, gap=tuple(dict.fromkeys([*source.gap, *first.gap])))
    saved = source.read_as_saved()
    table = source.turned(saved) if transpose else saved
    # A code of the model's may be for a column that this file lacks, which is no mistake.
    return source, saved, replace(source.with_spellings(replace(table, gaps=own)), gaps=table.gaps).dense()
