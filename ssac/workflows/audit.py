"""The column `audit`: rows drawn at random for the user to label, numbered in the order drawn."""

import zlib
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.core.wording import counted
from ssac.datasets.tables import Table
from ssac.datasets.tables.guesses.results import AUDIT
from ssac.encoding.target import Labels
from ssac.learning.few_label import FewLabelClassifier
from ssac.reports.grid import Grid
from ssac.reports.summary import Summary

if TYPE_CHECKING:
    from ssac.learning.few_label.audit import Audit
    from ssac.stats.proportions import Estimate

MOST_SKIPPED = 0.05  # Of the rows up to the last that counts. People skip the hard ones, which flatters the rest.
FEWEST = 10  # An unfinished audit is not reported on fewer rows.


def extend_audit(earlier: Ints, size: int, free: Ints, table: Table) -> Ints:
    """An audit of `size` rows in all, with new ones from the `free` rows. The same table gives the same draw."""
    pool, n_new = np.setdiff1d(free, earlier), max(size - len(earlier), 0)
    if n_new > len(pool):
        raise SsacError(
            f"{table.path}: --audit {size} needs {n_new:,} more rows with no label, but there are {len(pool):,}. "
            "Lower it, or label them all."
        )
    return np.concatenate([earlier, _generator(pool, earlier).permutation(pool)[:n_new]])


def with_added_rows(audit: Ints, added: Ints, free: Ints) -> Ints:
    """Rows that came after the draw get as large a share of theirs drawn, at random places in the order."""
    if not len(audit) or not len(added := np.setdiff1d(added, audit)):
        return audit
    random, rate = _generator(added, audit), len(audit) / (len(np.union1d(free, audit)) - len(added))
    drawn = random.permutation(added)[: round(rate * len(added))]
    return np.insert(audit, random.integers(len(audit) + 1, size=len(drawn)), drawn)


def _generator(pool: Ints, earlier: Ints) -> np.random.Generator:
    """With a fixed seed, a user who chose rows by that seed too would get a draw that depends on theirs."""
    return np.random.default_rng([zlib.crc32(pool.astype("<i8").tobytes()), len(earlier)])


def counted_rows(audit: Ints, codes: Ints) -> Ints:
    """The labelled rows of the longest start of the audit that has few blanks. Any start is a random sample too."""
    is_blank = codes[audit] < 0
    ends = np.flatnonzero(is_blank.cumsum() <= MOST_SKIPPED * np.arange(1, len(audit) + 1))
    return audit[: ends[-1] + 1][~is_blank[: ends[-1] + 1]] if len(ends) else audit[:0]


def add_audit(summary: Summary, classifier: FewLabelClassifier | None, labels: Labels, audit: Ints) -> bool:
    """Says what the audit found and what it still needs. True if it measured the answers."""
    rows, n_blank = counted_rows(audit, labels.codes), np.count_nonzero(labels.codes[audit] < 0)
    rows = rows if len(rows) >= min(FEWEST, len(audit)) else rows[:0]
    found = classifier.audit(rows) if classifier and len(rows) and (labels.codes < 0).any() else None
    if found:
        summary.answers += _sentences(found, 0 if n_blank else 2 * len(audit))
        summary.facts["audit"] = _facts(found)
        n_audited = np.bincount(labels.codes[rows], minlength=len(labels.classes))
        cells = [
            [name, f"{n:,}", _percent(found.recall[name]) if n else "", _percent(found.share[name])]
            for name, n in zip(labels.classes, n_audited, strict=True)
        ]
        summary.tables.append(Grid("Audit, with 95% intervals", ["class", "audited", "recall", "share of rows"], cells))
    if n_blank:
        n_later = len(audit) - n_blank - len(rows)
        summary.answers.append(
            f"The column {AUDIT} marks {counted(len(audit), 'random row')}, with {n_blank:,} still to label. "
            "Label them first, in that order and without looking at the predictions, and run this again."
            + f" Until the blanks before them are filled, {counted(n_later, 'labelled one')} can't count."
            * bool(n_later)
        )
    return bool(found)


def _sentences(audit: "Audit", larger: int) -> list[str]:
    """`larger` is the size to advise if no cut-off is proved, or 0."""
    accuracy, majority = audit.accuracy, audit.majority_accuracy
    lines = [
        f"By an audit of {counted(audit.n_audited, 'random row')}, the accuracy of the "
        f"{counted(audit.n_unlabelled, 'prediction')} is {_percent(accuracy, '95% interval ')}. "
        f"Always answering {audit.majority_class!r} would score {_percent(majority)}."
    ]
    if accuracy.value <= majority.value and audit.n_audited >= FEWEST:
        lines[0] += " So the model is no better than guessing the commonest class."
    elif accuracy.low <= majority.value:
        lines[0] += " So the model may be no better than guessing the commonest class."
    for cutoff in audit.cutoffs:
        rows = f"The {counted(cutoff.n_rows, 'prediction')} with a confidence of {cutoff.confidence} or more"
        rows = f"All {counted(cutoff.n_rows, 'prediction')} together" if cutoff.n_rows == audit.n_unlabelled else rows
        lines.append(f"{rows} are at least {cutoff.accuracy:.0%} right.")
    if not audit.cutoffs:
        can_grow = 0 < larger <= audit.n_audited + audit.n_unlabelled
        lines.append("No cut-off can promise 80% yet." + f" A larger audit may: add --audit {larger}." * can_grow)
    return lines


def _percent(estimate: "Estimate", remark: str = "") -> str:
    """The interval is rounded outwards."""
    low, high = np.floor(round(100 * estimate.low, 6)), np.ceil(round(100 * estimate.high, 6))
    return f"{estimate.value:.0%} ({remark}{low:.0f}% to {high:.0f}%)"


def _facts(audit: "Audit") -> dict[str, Any]:
    def plain(estimate: "Estimate") -> dict[str, float] | None:
        return None if np.isnan(estimate.value) else estimate._asdict()

    return {
        "audited": audit.n_audited,
        "unlabelled": audit.n_unlabelled,
        "accuracy": plain(audit.accuracy),
        "majority_class": audit.majority_class,
        "majority_accuracy": plain(audit.majority_accuracy),
        "recall": {name: plain(estimate) for name, estimate in audit.recall.items()},
        "share": {name: plain(estimate) for name, estimate in audit.share.items()},
        "cutoffs": list(map(asdict, audit.cutoffs)),
    }
