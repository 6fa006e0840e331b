"""Answers in words, such as "Strongly agree", take part as their ranks."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ssac.core.types import Floats, Ints

_DEGREES = "completely|totally", "extremely|strongly", "very", "", "mostly|moderately|fairly", "somewhat", "slightly"
_POLES = [
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("inaccurate", "accurate"),
    ("difficult|hard", "easy"),
    ("poor|bad", "good"),
    ("low", "high"),
    ("false|untrue", "true"),
]
_MIDDLE = "neutral|neither.*|undecided|unsure|average|fair|medium|moderate|ok"
# Each scale has a pattern for each rank, from the lowest.
_SCALES = [
    *(
        [
            *(f"({how}) ?({low})" for how in _DEGREES),
            _MIDDLE,
            *(f"({how}) ?({high})" for how in _DEGREES[::-1]),
            "excellent",
        ]
        for low, high in _POLES
    ),
    [
        "never",
        "almost never|very rarely",
        "rarely|seldom",
        "occasionally",
        "sometimes",
        "fairly often",
        "often|frequently",
        "very often|usually|most of the time",
        "almost always",
        "always|all of the time",
    ],
    [
        "not at all",
        "a little( bit)?|slightly",
        "somewhat",
        "moderately",
        "quite a bit|a lot",
        "very( much)?",
        "extremely",
    ],
    ["not at all", "several days", "more than half the days", "nearly every day"],
    ["none", "mild", "moderate", "severe", "very severe"],
    ["no", "maybe", "yes"],
]
_NO_ANSWER = re.compile("n/?a|not applicable|(i )?do(n.?t| not) know|no (answer|opinion)|prefer not to (say|answer)")


def find_ratings(levels: Mapping[int, Sequence[Any]]) -> dict[int, Floats]:
    """For each nominal column whose levels lie on a known scale, each level's rank from 1. "Don't know" is a gap."""
    found = {j: _ranks([" ".join(str(name).lower().split()) for name in names]) for j, names in levels.items()}
    return {j: ranks for j, ranks in found.items() if ranks is not None}


def ranked(table: Floats, columns: Ints, ratings: Mapping[int, Floats]) -> Floats:
    """`table` holds these `columns`. The ratings among them get ranks for their codes."""
    rated = np.flatnonzero(np.isin(columns, list(ratings))) if ratings else ()
    table = table.copy() if len(rated) else table
    for j in rated:
        known = ~np.isnan(table[:, j])
        table[known, j] = ratings[columns[j]][table[known, j].astype(int)]
    return table


def _ranks(names: list[str]) -> Floats | None:
    is_answer = np.array([not _NO_ANSWER.fullmatch(name) for name in names])
    for scale in _SCALES:
        places = []
        for name in np.array(names)[is_answer]:
            place = next((k for k, pattern in enumerate(scale) if re.fullmatch(pattern, name)), None)
            if place is None:
                break
            places.append(place)
        else:
            ranks = np.full(len(names), np.nan)
            ranks[is_answer] = np.unique(places, return_inverse=True)[1] + 1
            return ranks
    return None
