"""Finds the records of a literature search that are copies of one paper."""

from ssac.datasets.duplicates.citation import Citation, citations_of
from ssac.datasets.duplicates.grouping import group_copies

__all__ = ["Citation", "citations_of", "group_copies"]
