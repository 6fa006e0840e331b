"""The class that `--positive` names, and what each other class means for the stop."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from ssac.core.errors import SsacError, did_you_mean
from ssac.datasets.tables.citations.decisions import as_binary
from ssac.datasets.tables.guesses.classes import NO, slip_between
from ssac.datasets.tables.guesses.levels import level_key
from ssac.encoding.target import Labels

_IN_DOUBT = {"maybe", "unsure", "not sure", "uncertain", "unclear", "undecided", "possible", "perhaps"}
_WITH_REASON = re.compile(r"(?:excluded?|irrelevant|not relevant)[\W_]|(?:no|0) ?[-:,(]")


def class_code(classes: Sequence[str], name: str | None) -> int | None:
    """None if no class has this name, however it is spelt."""
    if not name:
        return None
    keys, key = list(map(level_key, classes)), level_key(name)
    if key not in keys and as_binary(name) == "1":  # Other tools write an include as 1.
        keys, key = list(map(as_binary, classes)), "1"
    return classes.index(name) if name in classes else keys.index(key) if key in keys else None


def is_maybe(name: str) -> bool:
    return level_key(name) in _IN_DOUBT


def gives_reason(name: str) -> bool:
    """Whether it is an exclude such as `exclude: no control group`."""
    return bool(_WITH_REASON.match(level_key(name)))


def kept_codes(classes: Sequence[str], positive: str | None) -> list[int]:
    """The classes that count as includes for the stop. A record in doubt goes on to be read in full, as they do."""
    sought, is_yes = class_code(classes, positive), as_binary(positive or "") == "1"
    return [
        code
        for code, name in enumerate(classes)
        if code == sought or is_maybe(name) or (is_yes and as_binary(name) == "1")
    ]


def unclear_codes(classes: Sequence[str], positive: str | None) -> list[int]:
    """The classes that are neither includes nor clearly excludes, such as `incl` and `1?`.

    Where one topic is sought among several, the other topics are clear. So is the one rival of a word for yes.
    """
    if not positive:
        return []
    kept, sought = kept_codes(classes, positive), level_key(positive)
    keys = {code: level_key(name) for code, name in enumerate(classes) if code not in kept}
    near = [code for code, key in keys.items() if _may_mean(key, sought)]
    others = [
        code
        for code, key in keys.items()
        if code not in near and key not in (*NO, f"not {sought}") and not gives_reason(key)
    ]
    is_yes = as_binary(sought) == "1"
    has_no = any(key in NO for key in keys.values()) and (is_yes or not sought.isdigit())
    return sorted(near + others) if has_no or (is_yes and len(others) > 1) else near


def _may_mean(key: str, sought: str) -> bool:
    names = [sought, *(("include", "maybe") if as_binary(sought) == "1" else ())]
    is_near = any((key.isalpha() and name.startswith(key)) or slip_between(key, name) for name in names)
    has_remark = re.match(rf"{re.escape(sought)} ?[^\w ]", key)
    return key not in NO and ("?" in key or is_near or bool(has_remark))


def refuse_unknown_positive(labels: Labels, positive: str | None, may_be_unfound: bool) -> None:
    """A class that no row has yet is an error where it looks more like a slip of the keyboard."""
    if not positive or class_code(labels.classes, positive) is not None:
        return
    keys, key = [level_key(name) for name in labels.classes if not is_maybe(name)], level_key(positive)
    # "Irrelevant" is near to "relevant", but no slip.
    slip = any(other[:1] == key[:1] for other in get_close_matches(key, keys, cutoff=0.8))
    if slip or (len(keys) > 1 and not may_be_unfound):
        remedy = "" if slip else " If none has been found yet, add --keywords."
        raise SsacError(
            f"{labels.table.path}: no row of column {labels.name!r} has the label {positive!r}; it holds "
            f"{labels.tally()}. {did_you_mean(positive, labels.classes)}{remedy}"
        )
