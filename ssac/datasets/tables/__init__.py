"""The one reader and writer of tables. Cells are kept as the file spelt them, and converted on request."""

from ssac.datasets.tables.formats import check_writable, read_table, write_table
from ssac.datasets.tables.guesses.kinds import KINDS, column_kinds
from ssac.datasets.tables.table import Table

__all__ = ["KINDS", "Table", "check_writable", "column_kinds", "read_table", "write_table"]
