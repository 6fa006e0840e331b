"""The classes that a user names or describes, beside those that have a label."""

import re
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from ssac.core.errors import SsacError, did_you_mean
from ssac.core.labels import encode_labels
from ssac.core.types import Ints
from ssac.encoding.frames import Columns
from ssac.encoding.mixed import TextRows


def describe_classes(classes: Any) -> dict[Any, str]:
    """Each class with its description. One with none gets its own name, in words: card_lost is "card lost"."""
    if classes is None:
        return {}
    pairs = list(
        classes.items() if isinstance(classes, Mapping) else ((name, None) for name in np.asarray(classes, object))
    )
    described = {name: str(text or "").strip() or _in_words(str(name)) for name, text in pairs}
    if len(described) < max(len(pairs), 2):
        raise SsacError("classes must name two classes or more, each once.")
    return described


def _in_words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", name)


def with_named_classes(labelled: np.ndarray, codes: Ints, descriptions: Mapping[Any, str]) -> tuple[np.ndarray, Ints]:
    """All the named classes, sorted, and the `codes` of the `labelled` classes among them."""
    classes, _ = encode_labels(list(descriptions), None)
    places = {name: place for place, name in enumerate(classes.tolist())}
    for name in labelled.tolist():
        if name not in places:
            raise SsacError(
                f"y holds {name!r}, which is not among classes. {did_you_mean(str(name), map(str, places))}"
            )
    return classes, np.array([*(places[name] for name in labelled.tolist()), -1])[codes]


def refuse_names_without_text(columns: Columns) -> NoReturn:
    """Points to the column of strings that has the most levels, since short texts are taken as levels."""
    remedy, strings = "Label", [j for j, levels in columns.levels.items() if isinstance(levels[0], str)]
    if strings and columns.names is not None:
        name = columns.names.tolist()[max(strings, key=lambda j: len(columns.levels[j]))]
        remedy = f"To read {name!r} as text, pass kinds={ {name: 'text'} }. Or label"
    raise SsacError(f"Names tell classes apart only in text, and X has none. {remedy} at least one row of each class.")


def refuse_unseen_names(names: list[TextRows], descriptions: Mapping[Any, str], classes: np.ndarray, y: Ints) -> None:
    """With no pretrained model, a class is known only by its labels and by the words of its name."""
    is_known = np.any([np.diff(text.counts.indptr) > 0 for text in names], axis=0) | np.isin(range(len(classes)), y)
    if not is_known.all():
        raise SsacError(
            f"No word of {descriptions[classes.tolist()[is_known.argmin()]]!r} recurs in the texts, and with no text "
            "model only words tell a class. Describe it in the texts' own words, or label a row of it."
        )
