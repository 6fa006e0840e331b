"""The column names that every export is read into. They are rispy's names for the tags of RIS, and `journal`."""

from rispy import TAG_KEY_MAPPING

TYPE = TAG_KEY_MAPPING["TY"]
INCLUDED = "included"
TEXTS = ("title", "abstract", "keywords")
FIRST = (TYPE, *TEXTS, "authors", "year", "journal", "volume", "number", "start_page", "end_page", "doi")
"""The columns that stand first, where an export has no order of its own to keep."""
TAGS = {name: tag for tag, name in TAG_KEY_MAPPING.items() if tag not in ("ER", "UK")} | {"journal": "T2"}
