"""What an earlier run wrote beside each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Floats
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.results import SUFFIX, earlier_results
from ssac.encoding.target import Labels

_LARGEST = 10**12


@dataclass
class EarlierRun:
    """Its output is the table, or else the file of labels."""

    labels: Labels
    id_column: str | None

    @cached_property
    def _output(self) -> tuple[Table, dict[str, int]]:
        table, second = self.labels.table, self.labels.second_file
        for output in [second, table] if second and self.id_column and second.has(self.id_column) else [table]:
            if js := earlier_results(output, self.labels.classes):
                return output, {output.given_names[j].removesuffix(SUFFIX): j for j in js}
        return table, {}

    def has(self, name: str) -> bool:
        return name in self._output[1]

    def texts(self, name: str) -> list[str]:
        """The different cells of a column."""
        output, places = self._output
        return sorted(set(output.text(places[name]).tolist())) if name in places else []

    def numbers(self, name: str) -> Floats:
        """One for each row of the table, and NaN where there is none."""
        (output, places), table = self._output, self.labels.table
        if name not in places:
            return np.full(table.n_rows, np.nan)
        _, values, unread = next(output.without(set(range(len(output.columns))) - {places[name]}).dense().parsed([0]))
        if (unread := unread | (np.abs(values) > _LARGEST)).any():
            place = output.place(int(unread.argmax()), places[name])
            raise SsacError(f"{output.path}: {place} must hold a record's number or an order. Mend it, or clear it.")
        if output is table or not self.id_column:
            return values
        by_id = dict(zip(output.text(output.find(self.id_column)).tolist(), values, strict=True))
        return np.array([by_id.get(name, np.nan) for name in table.text(table.find(self.id_column))])
