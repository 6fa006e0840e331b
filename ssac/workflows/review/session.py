"""A sitting of `ssac review`: which row comes next, and what each decision changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ssac.core.errors import SsacError
from ssac.core.types import Ints
from ssac.datasets.tables.guesses.classes import MAX_CLASSES, slip_between
from ssac.datasets.tables.guesses.levels import GAP_WORDS, level_key, single_spaced
from ssac.workflows.job import Job
from ssac.workflows.review.adviser import Advice, AdviceRequest, Hint
from ssac.workflows.review.cards import Card, CardMaker
from ssac.workflows.review.keys import first_classes, with_keys
from ssac.workflows.screening.ledger import Ledger
from ssac.workflows.screening.order import NOT_IN_ORDER, PASSED_OVER, next_number
from ssac.workflows.screening.progress import StoppingState
from ssac.workflows.sought import class_code, kept_codes, unclear_codes

Recorder = Callable[[list[tuple[int, str, str]], float, str], None]
"""Puts on disk each changed row with its old and new label, then their order and their paper's name."""

_SKIP_LASTS = 50  # Rows. An include that came back only at the stop would start the run of excludes again.


@dataclass(frozen=True)
class Move:
    """What an undo needs."""

    paper: int
    order: float


class ReviewSession:
    """No method fits anything. The caller gets advice for `request()` when it likes, and hands it to `take`."""

    def __init__(self, job: Job, ledger: Ledger, cards: CardMaker, record: Recorder) -> None:
        self.ledger, self._record, self._cards = ledger, record, cards
        self._described = set(job.descriptions)
        self.classes = first_classes(ledger, self._described)
        self.is_screening = bool(job.positive)
        self.keys = with_keys({}, self.classes, self.is_screening)
        self.codes = np.array([*map(self.classes.index, ledger.labels.classes), -1])[ledger.labels.codes]
        self.order = ledger.order.copy()
        self.n_changes = 0
        self._cells = np.array([*ledger.whole.classes, ""], object)[ledger.whole.codes]
        self._skipped: list[int] = np.flatnonzero(self.order == PASSED_OVER).tolist()
        self._is_due = (self.order == PASSED_OVER) & self.is_screening  # They hold back the stop, so they come first.
        self._moves: list[Move] = []
        # After the suggested rows come the others at random, since a file may be sorted with its excludes first.
        self._at_random = np.random.default_rng(0).permutation(len(self.codes))
        self.advice = Advice(self._at_random)
        self.paper: int | None = None
        self.hint: Hint | None = None
        self.stopping: StoppingState | None = None

    def start(self, advice: Advice) -> None:
        self.take(advice)
        self._show(None)

    def request(self) -> AdviceRequest:
        """A class with no label and no description is left out, since nothing could be learnt of it."""
        used = [code for code, name in enumerate(self.classes) if name in self._described or code in self.codes]
        codes = np.where(self.codes < 0, -1, np.searchsorted(used, self.codes))
        return AdviceRequest([self.classes[code] for code in used], codes, np.array(self._skipped, np.intp))

    def take(self, advice: Advice) -> None:
        """The row in view and its hint stay, so that a key means what the user saw."""
        self.advice = advice

    @property
    def is_audit(self) -> bool:
        return self.paper is not None and self.paper in self.ledger.audit

    @property
    def n_audited(self) -> int:
        return int((self.codes[self.ledger.audit] >= 0).sum())

    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))

    def card(self) -> Card | None:
        cues = [cue for cues in self.hint.cues.values() for cue in cues] if self.hint else []
        return None if self.paper is None else self._cards(self.paper, (c.column for c in cues if c.column is not None))

    def decide(self, name: str) -> str:
        """Gives the class as it is spelt. A name that no class has makes a new one."""
        assert self.paper is not None
        code = class_code(self.classes, name)
        name = self._new_class(name) if code is None else self.classes[code]
        order = next_number(self.order)
        if self.is_screening and self.order[self.paper] == PASSED_OVER:
            classes = [*self.classes, name]  # It came out of turn, so an exclude proves nothing of the rest.
            order = order if classes.index(name) in kept_codes(classes, classes[0]) else NOT_IN_ORDER
        self._move(self.paper, name, order)
        return name

    def skip(self) -> None:
        """The row comes back soon. Skipped again, it comes after the others, or before the stop."""
        assert self.paper is not None
        self._move(self.paper, "", PASSED_OVER)

    def undo(self) -> str | None:
        """Gives the label that was taken back, "" for a skip, and None if there is none. It reaches past runs."""
        if not self._moves and next_number(self.order) == 1:
            return None
        move = self._moves[-1] if self._moves else Move(int(np.nanargmax(self.order)), np.nan)
        name = [*self.classes, ""][self.codes[move.paper]]
        self._change(move.paper, "", move.order)
        del self._moves[-1:]
        self._show(move.paper)
        return name

    def _move(self, paper: int, name: str, order: float) -> None:
        move = Move(paper, self.order[paper])
        self._change(paper, name, order)
        self._moves.append(move)
        self._is_due[paper] = False
        self._show(None)

    def _change(self, paper: int, name: str, order: float) -> None:
        """On disk first. If that fails, nothing has changed."""
        copies = self.ledger.copies
        members = np.flatnonzero(copies.papers == paper).tolist()
        rows = [row for row in members if row == copies.rows[paper] or self._cells[row]]
        self._record([(row, self._cells[row], name) for row in rows], order, self._cards.name(paper))
        if name and name not in self.classes:
            self.classes.append(name)
            self.keys = with_keys(self.keys, self.classes, self.is_screening)
        self._cells[rows], self.order[paper] = name, order
        self.codes[paper] = self.classes.index(name) if name else -1
        self._skipped = [other for other in self._skipped if other != paper] + [paper] * bool(order == PASSED_OVER)
        self.n_changes += 1

    def _show(self, paper: int | None) -> None:
        if self.is_screening:
            self.stopping = StoppingState.of_labels(self.order, self.codes, self.classes, self.classes[0])
        self.paper = self._next() if paper is None else paper
        # To see a prediction would sway the label that is to measure it.
        self.hint = None if self.paper is None or self.is_audit else self.advice.hints.get(self.paper)

    def _next(self) -> int | None:
        was_skip = bool(self._moves) and self.order[self._moves[-1].paper] == PASSED_OVER
        if self._skipped and self.stopping and not (self.stopping.excludes_needed or was_skip or self._is_due.any()):
            return self._skipped[0]
        if len(self._moves) > _SKIP_LASTS:
            move = self._moves[-_SKIP_LASTS - 1]
            if self.order[move.paper] == PASSED_OVER and move.order != PASSED_OVER:
                return move.paper
        is_open, audit = ((self.codes < 0) & (self.order != PASSED_OVER)) | self._is_due, self.ledger.audit
        is_listed = is_open.copy()
        is_listed[audit] = False  # They come in the order drawn, so that half an audit is still a random sample.
        kinds = is_listed & self._is_due, is_listed
        queues = [(queue, is_wanted) for is_wanted in kinds for queue in (self.advice.order, self._at_random)]
        queues.insert(len(queues) if self.is_audit else 0, (audit, is_open))
        for queue, is_wanted in queues:
            if (wanted := is_wanted[queue]).any():
                return int(queue[wanted.argmax()])
        return next(iter(self._skipped), None)

    def _new_class(self, name: str) -> str:
        """Refuses what would be read back as something else."""
        name, table = single_spaced(name), self.ledger.whole.table
        gaps = {"", "?", *GAP_WORDS, *map(level_key, table.gaps_of(self.ledger.whole.column))}
        if level_key(name) in gaps:
            raise SsacError(f"{name!r} would be read as no label. Choose another name.")
        if len(self.classes) >= MAX_CLASSES:
            raise SsacError(f"There may be {MAX_CLASSES} classes at most.")
        if near := [other for other in self.classes if slip_between(level_key(name), level_key(other))]:
            raise SsacError(f"{name!r} looks like a misspelling of {near[0]!r}. Choose that, or a name less like it.")
        if self.is_screening and len(self.classes) in unclear_codes([*self.classes, name], self.classes[0]):
            raise SsacError(f"{name!r} is not clearly an exclude. To give a reason, type 'exclude: {name}'.")
        if name.encode(table.dialect.encoding, "replace").decode(table.dialect.encoding) != name:
            raise SsacError(f"{name!r} can't be written in {table.dialect.encoding}. Choose another name.")
        return name
