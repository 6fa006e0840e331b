"""What a column of labels holds: classes, slips of the keyboard, marks for no label, or a quantity."""

import re
from itertools import permutations, takewhile

import numpy as np
import pyarrow as pa

from ssac.core.errors import SsacError
from ssac.core.types import Bools, Ints
from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.gaps import gap_option, level_guesses
from ssac.datasets.tables.guesses.levels import GAP_WORDS, level_key
from ssac.datasets.tables.numbers import parse_numbers
from ssac.datasets.tables.table import Table

MAX_CLASSES = 200
_NO_LABEL = {"-1", "-99", "-999", "-", ".", "none", "unknown", "unlabeled", "unlabelled", "tbd", "todo", "pending"}
YES = ("include", "included", "relevant", "yes", "y", "true", "1")
NO = ("exclude", "excluded", "irrelevant", "not relevant", "no", "n", "false", "0")
_SHORTEST_MISSPELT = 5  # Shorter words, such as ALL and AML, differ by one letter on purpose.


def guess_classes(table: Table, j: int, is_nominal: bool) -> tuple[Ints, list[str], list[Guess]]:
    """Each row's index among the classes, -1 for no label. `is_nominal` if the user says that these are classes."""
    codes, levels = table.codes(j)
    column, name = table.columns[j], table.names[j]
    as_spelt = bool(column.levels) or column.spelling == "exact"
    guesses = level_guesses(table, [j])
    if not as_spelt and codes.min() >= 0 and (marks := [c for c, v in enumerate(levels) if v.casefold() in GAP_WORDS]):
        codes = np.where(np.isin(codes, marks), -1, codes)
        guesses = [guess for guess in guesses if not guess.overrule.startswith("--gap")]
        guesses.append(Guess(f"{levels[marks[0]]} in {name} means no label", option("--exact", [name])))
    used = np.unique(codes[codes >= 0])  # ARFF declares classes that no row may hold.
    codes, classes = np.where(codes < 0, -1, used.searchsorted(codes)), [levels[code] for code in used]
    counts = np.bincount(codes[codes >= 0], minlength=len(classes))
    _refuse_quantity(table, j, classes, counts, is_nominal or as_spelt)
    if not as_spelt:
        _refuse_marker(table, j, classes, counts)
        _refuse_misspelt(table, j, codes, classes, counts)
    return codes, classes, guesses


def _refuse_quantity(table: Table, j: int, classes: list[str], counts: Ints, is_nominal: bool) -> None:
    values, unread = parse_numbers(pa.chunked_array([classes], pa.string()), table.decimal)
    holds = (
        f"{table.path}: column {table.names[j]!r} holds {len(classes):,} different values, such as {some(classes, 3)}"
    )
    if len(classes) > 1 and not is_nominal and not unread.any() and not np.isnan(values).any():
        seldom_repeat = len(classes) > 0.75 * counts.sum()
        has_fractions = (values != values.round()).any()
        # Classes that are numbered lie close together.
        far_apart = np.ptp(values) > (3 * len(classes) if len(classes) > 4 else 1000)
        if (seldom_repeat and (has_fractions or far_apart)) or len(classes) > (10 if has_fractions else MAX_CLASSES):
            raise SsacError(
                f"{holds}, so it is a quantity. Give --target a column of classes, and not one of measurements: "
                f"`ssac impute` fills those. If these are classes, add {option('--nominal', [table.names[j]])}."
            )
    if len(classes) > MAX_CLASSES:
        raise SsacError(f"{holds}. Give --target a column of classes, {MAX_CLASSES} at most.")


def _refuse_marker(table: Table, j: int, classes: list[str], counts: Ints) -> None:
    """No label is blank, and most are -1 or the like."""
    if len(classes) > 2 and counts.sum() == table.n_rows and counts.max() > table.n_rows / 2:
        mark = classes[counts.argmax()]
        if level_key(mark) in _NO_LABEL:
            name = table.names[j]
            raise SsacError(
                f"{table.path}: column {name!r} has no blank, and {mark!r} in most rows. If that means no "
                f"label, add {gap_option([name], mark)}; if it is a class, {option('--exact', [name])}."
            )


def _refuse_misspelt(table: Table, j: int, codes: Ints, classes: list[str], counts: Ints) -> None:
    keys = list(map(level_key, classes))
    for rare, common in permutations(np.argsort(counts, kind="stable"), 2):
        if counts[rare] > max(1, counts[common] / 3):
            continue
        slip = slip_between(keys[rare], keys[common])
        if slip == "swap" or (slip and counts[rare] < counts[common]):
            raise SsacError(
                f"{table.path}: {table.place(int((codes == rare).argmax()), j)}: {classes[rare]!r} looks like a "
                f"misspelling of {classes[common]!r}. Mend it, or add {option('--exact', [table.names[j]])} if it is "
                "a class of its own."
            )


def slip_between(first: str, second: str) -> str | None:
    """The one slip of the keyboard, a "swap" or a "letter", that turns one name into the other, if any does."""
    start = _n_alike(first, second)
    end = _n_alike(first[start:][::-1], second[start:][::-1])
    ours, theirs = first[start : len(first) - end], second[start : len(second) - end]
    if len(ours) == 2 and ours == theirs[::-1] and ours.isalpha() and len(first) > 2:
        return "swap"
    if max(len(ours), len(theirs)) != 1 or (ours + theirs).isdigit():
        return None
    if not (ours + theirs).strip(" _-"):  # Between two words, and not a sign, as in -1 and HER2-.
        return "letter" if start and end and (first[start - 1] + first[-end]).isalpha() else None
    word = max((_word_at(name, start) for name in (first, second)), key=len)
    # A last letter or numeral often names a variant, as in luminalA and stageIII, and a first "a" its opposite.
    is_variant = (not end and (len(ours) == len(theirs) or word.endswith(("ii", "iv")))) or (
        ours + theirs == "a" and not start
    )
    return "letter" if len(word) >= _SHORTEST_MISSPELT and (ours + theirs).isalpha() and not is_variant else None


def _n_alike(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, first, second)))


def _word_at(name: str, place: int) -> str:
    return next((word[0] for word in re.finditer(r"[^\W\d_]+", name) if word.start() <= place <= word.end()), "")


def follows_label(blank: Bools, labelled: Bools | None) -> Bools:
    """Which columns are filled in with the label, as a reason for exclusion is. A stray note changes nothing."""
    if labelled is None or labelled.all() or not labelled.any():
        return np.zeros(blank.shape[1], bool)
    n_labelled = np.count_nonzero(labelled)
    with_label: Ints = n_labelled - blank[labelled].sum(axis=0)
    without = len(blank) - blank.sum(axis=0) - with_label
    return (2 * without < with_label) & (10 * without / (len(blank) - n_labelled) < with_label / n_labelled)
