"""Names of columns for formats that do not allow every name."""

import re
from collections.abc import Callable, Sequence
from itertools import count

# The names of ssac's own columns that some format forbids.
_RESULT = re.compile(r"p_.+|.+ \((?:ssac|input(?: \d+)?)\)|\.imp|\.id", re.DOTALL)


def legal_names(names: Sequence[str], mend: Callable[[str], str], fold: Callable[[str], str]) -> list[str]:
    """A different name for each. One that needs no mending stays, and `fold` tells which names are the same."""
    mended, found, taken = list(map(mend, names)), list(names), set[str]()
    for j in sorted(range(len(names)), key=lambda j: mended[j] != names[j]):
        name, numbers = mended[j], count(2)
        while fold(name) in taken:
            ending = f"_{next(numbers)}"
            stem = mended[j]
            while stem and not (name := mend(stem + ending)).endswith(ending):  # It was cut to the longest allowed.
                stem = stem[:-1]
        found[j] = name
        taken.add(fold(name))
    return found


def restored_name(name: str, wanted: str) -> str:
    """A result gets back the name that it could not be stored under, so that the next run knows it."""
    return wanted if _RESULT.fullmatch(wanted) else name
