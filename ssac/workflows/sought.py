"""The class that `--positive` names."""

from collections.abc import Sequence
from difflib import get_close_matches

from ssac.core.errors import SsacError, did_you_mean
from ssac.datasets.tables.citations.decisions import as_binary
from ssac.datasets.tables.guesses.levels import level_key
from ssac.encoding.target import Labels

_IN_DOUBT = {"maybe", "unsure", "not sure", "uncertain", "unclear", "undecided", "possible", "perhaps"}


def class_code(classes: Sequence[str], name: str | None) -> int | None:
    """None if no class has this name, however it is spelt."""
    if not name:
        return None
    keys, key = list(map(level_key, classes)), level_key(name)
    if key not in keys and as_binary(name) == "1":  # Other tools write an include as 1.
        keys, key = list(map(as_binary, classes)), "1"
    return classes.index(name) if name in classes else keys.index(key) if key in keys else None


def kept_codes(classes: Sequence[str], positive: str | None) -> list[int]:
    """The classes that count as includes for the stop. A record in doubt goes on to be read in full, as they do."""
    sought = class_code(classes, positive)
    return [code for code, name in enumerate(classes) if code == sought or level_key(name) in _IN_DOUBT]


def refuse_unknown_positive(labels: Labels, positive: str | None, may_be_unfound: bool) -> None:
    """A class that no row has yet is an error where it looks more like a slip of the keyboard."""
    if not positive or class_code(labels.classes, positive) is not None:
        return
    keys, key = list(map(level_key, labels.classes)), level_key(positive)
    # "Irrelevant" is near to "relevant", but no slip.
    slip = any(other[:1] == key[:1] for other in get_close_matches(key, keys, cutoff=0.8))
    if slip or (len(keys) > 1 and not may_be_unfound):
        remedy = "" if slip else " If none has been found yet, add --keywords."
        raise SsacError(
            f"{labels.table.path}: no row of column {labels.name!r} has the label {positive!r}; it holds "
            f"{labels.tally()}. {did_you_mean(positive, labels.classes)}{remedy}"
        )
