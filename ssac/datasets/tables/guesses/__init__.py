"""Everything that ssac infers about a user's file, and no other place infers anything.

A guess that could change the answer is returned as a `Guess`, which the commands show. Where two readings are both
likely, an `SsacError` asks. A guess about a column looks at that column alone.
"""

from typing import NamedTuple


class Guess(NamedTuple):
    taken: str
    """What was assumed, as a clause: "row 32 is a total, and no data"."""
    overrule: str
    """The option that overrules it: "--skip-rows none"."""

    def __str__(self) -> str:
        return f"Assumed: {self.taken}. To overrule: {self.overrule}"
