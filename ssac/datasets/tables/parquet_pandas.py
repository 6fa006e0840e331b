"""What pandas notes in a Parquet file about its frame: the index, and the types that Arrow has no name for."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pyarrow as pa


@dataclass(frozen=True)
class PandasMetadata:
    content: dict[str, Any]
    """Empty if the file has none, or none that makes sense."""

    @classmethod
    def of(cls, schema: pa.Schema) -> Self:
        try:
            content = json.loads((schema.metadata or {})[b"pandas"])
            is_whole = all(isinstance(entry["field_name"], str) for entry in content["columns"])
            return cls(content if is_whole and isinstance(content["index_columns"], list) else {})
        except (KeyError, TypeError, ValueError):
            return cls({})

    @cached_property
    def entries(self) -> dict[str, dict[str, Any]]:
        return {entry["field_name"]: entry for entry in self.content.get("columns", ())}

    @cached_property
    def index(self) -> set[str]:
        """The fields that hold the index."""
        return {level for level in self.content.get("index_columns", ()) if isinstance(level, str)}

    @cached_property
    def categorical(self) -> set[str]:
        """Parquet itself keeps only categories that are text."""
        return {name for name, entry in self.entries.items() if entry.get("pandas_type") == "categorical"}

    def named_ranges(self, n_rows: int) -> Iterator[tuple[str, range]]:
        """An index of evenly spaced numbers, such as patients 1000 to 1029, is stored in no field."""
        for level in self.content.get("index_columns", ()):
            match level:
                case {"name": str(name), "start": int(start), "stop": int(stop), "step": int(step)} if step:
                    values = range(start, stop, step)
                    if max(abs(start), abs(stop)) < 2**62 and len(values) == n_rows and name not in self.entries:
                        yield name, values

    def updated(self, table: pa.Table, sources: Mapping[str, pa.Field]) -> dict[bytes, bytes]:
        """The schema's metadata for an edited table. `sources` has the old field of each column that had one."""
        if not self.content:
            return {}
        names = {old.name: name for name, old in sources.items()}
        entries = [
            self._entry(field, cells, sources.get(field.name))
            for field, cells in zip(table.schema, table.columns, strict=True)
        ]
        index = [names.get(level) if isinstance(level, str) else level for level in self.content["index_columns"]]
        content = self.content | {"columns": entries, "index_columns": [level for level in index if level is not None]}
        if not self.entries.keys() >= set(table.column_names):
            match content.get("column_indexes"):
                case [{"pandas_type": "unicode"}]:
                    pass
                case _:  # pandas would try to read the new names as numbers, dates or tuples.
                    content["column_indexes"] = []
        return {b"pandas": json.dumps(content).encode()}

    def _entry(self, field: pa.Field, cells: pa.ChunkedArray, old: pa.Field | None) -> dict[str, Any]:
        if old is not None and old.name in self.entries and old.type.id == field.type.id:
            entry = self.entries[old.name]
            return entry if field.name == old.name else entry | {"name": field.name, "field_name": field.name}
        # With `object`, pandas goes by the Arrow type, which would turn integers with gaps into floats.
        numpy_type = "Int64" if field.type == pa.int64() and cells.null_count else "object"
        names = {"name": field.name, "field_name": field.name}
        return names | {"pandas_type": "object", "numpy_type": numpy_type, "metadata": None}
