"""Everything that ssac infers about a user's file.

A guess that could change the answer is returned as a `Guess`, which the commands show. Where two readings are both
likely, an `SsacError` asks. A guess about a column looks at that column alone.
"""

import shlex
from collections.abc import Sequence
from typing import NamedTuple


class Guess(NamedTuple):
    taken: str
    """What was assumed, as a clause: "row 32 is a total, and no data"."""
    overrule: str
    """The option that overrules it: "--skip-rows none"."""

    def __str__(self) -> str:
        return f"Assumed: {self.taken}. To overrule: {self.overrule}"


def option(flag: str, names: Sequence[str]) -> str:
    """An option that lists columns, safe to paste into a shell."""
    fits = len(names) == 1 or (len(names) <= 5 and not any("," in name for name in names))
    return f"{flag} {shlex.quote(','.join(names)) if fits else 'COLUMNS'}"
