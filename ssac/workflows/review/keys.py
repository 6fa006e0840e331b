"""The classes that a sitting offers, and the key of each. A key never passes to another class."""

from collections.abc import Collection

import numpy as np

from ssac.datasets.tables.citations.decisions import as_binary
from ssac.datasets.tables.guesses.levels import level_key
from ssac.workflows.screening.ledger import Ledger
from ssac.workflows.sought import class_code, gives_reason, is_maybe, kept_codes, unclear_codes

_DIGITS, _LETTERS = "1234567890", "abcdefghijklmoprtvwxyz"  # The screen's commands have the other letters.
_OPPOSITES = {"include": "exclude", "included": "excluded", "relevant": "irrelevant", "yes": "no", "true": "false"}
_OPPOSITES |= {"1": "0", "y": "n", "positive": "negative"}


def first_classes(ledger: Ledger, described: Collection[str]) -> list[str]:
    """In the order of their first use, and else by name. A screening starts with its include, exclude and maybe."""
    labels, positive = ledger.labels, ledger.positive
    first_use = np.array([0 if name in described else np.inf for name in labels.classes])
    np.fmin.at(first_use, labels.codes[labels.codes >= 0], ledger.order[labels.codes >= 0])
    classes = [name for *_, name in sorted(zip(first_use, map(level_key, labels.classes), labels.classes, strict=True))]
    if not positive:
        return classes
    code = class_code(classes, positive)
    include = positive if code is None else classes[code]
    no_excludes = kept_codes(classes, positive) + unclear_codes(classes, positive)
    excludes = [name for code, name in enumerate(classes) if code not in no_excludes]
    opposite = _spelt_like(_OPPOSITES.get(level_key(include), f"not {include}"), include)
    if as_binary(include) == "1":  # Key 0 is for a plain exclude, and not for one with a reason.
        excludes = [name for name in excludes if as_binary(name) == "0" or not gives_reason(name)]
    exclude = min(excludes, key=lambda name: as_binary(name) != "0", default=opposite)
    maybe = next(filter(is_maybe, classes), _spelt_like("maybe", include))
    return list(dict.fromkeys([include, exclude, maybe, *classes]))


def with_keys(keys: dict[str, str], classes: list[str], is_screening: bool) -> dict[str, str]:
    """The class of each key, once the `classes` that lack one have theirs. A digit has first claim to itself."""
    keys = dict(keys)
    wishes = [(name, name) for name in classes if name in set(_DIGITS)]
    if is_screening:
        wishes += [(as_binary(name), name) for name in classes[:2] if as_binary(name)]
        wishes += zip("10m", classes, strict=False)
    for key, name in [*wishes, *((key, name) for name in classes for key in _DIGITS + _LETTERS)]:
        if key not in keys and name not in keys.values():
            keys[key] = name
    return dict(sorted(keys.items(), key=lambda pair: classes.index(pair[1])))


def _spelt_like(word: str, model: str) -> str:
    return word.upper() if model.isupper() else word.capitalize() if model.istitle() else word
