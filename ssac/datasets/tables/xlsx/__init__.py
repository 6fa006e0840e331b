"""Reads and writes one sheet of an Excel workbook."""

from ssac.datasets.tables.xlsx.reader import read
from ssac.datasets.tables.xlsx.writer import write

__all__ = ["read", "write"]
