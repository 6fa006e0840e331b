"""Opens a review, and saves it afterwards."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from ssac.datasets.source import Source
from ssac.reports.summary import Summary
from ssac.workflows.job import Job, JobOptions, Step
from ssac.workflows.review.adviser import Advice, AdviceRequest
from ssac.workflows.review.background import BackgroundAdviser
from ssac.workflows.review.cards import CardMaker
from ssac.workflows.review.session import ReviewSession
from ssac.workflows.review.store import locked_store


class Advising(Protocol):
    def load(self, job: Job) -> None: ...

    def __call__(self, request: AdviceRequest) -> Advice: ...


@contextmanager
def sitting(
    source: Source,
    options: JobOptions,
    out: Path | None = None,
    force: bool = False,
    step: Step = lambda name: None,
    start_adviser: Callable[[], AbstractContextManager[Advising]] = BackgroundAdviser,
) -> Iterator[tuple[ReviewSession, Advising, Summary]]:
    """The summary says how the file was read, and afterwards where the review stands."""
    with start_adviser() as adviser, locked_store(source, options, out, force, step) as store:
        job, ledger, summary = store.open(step)
        try:
            step("Learning")
            adviser.load(job)
            cards = CardMaker(job.inputs.roles, [ledger.labels.column, *store.ignored])
            session = ReviewSession(job, ledger, cards, store.record)
            session.start(adviser(session.request()))
            summary.notices += session.advice.notices
            yield session, adviser, summary
        finally:
            summary.notices += store.close()
    n_decided, n_papers = session.counts().sum(), len(session.codes)
    summary.title = f"{store.source.path} was read as follows."
    summary.answers.append(
        f"{n_decided:,} of {n_papers:,} rows are labelled, in {ledger.labels.name!r} of {store.path}."
    )
    summary.answers += [session.stopping.verdict()] if session.stopping else []
    again = ["ssac", "label", str(store.source.path), "--target", ledger.labels.name]
    again += ["--labels", str(store.path)] if store.options.labels_file else []
    summary.findings.append(
        f"For predictions and the report, run `{shlex.join(again)} -o OUT --report PAGE.html`, with any other options "
        "that you gave here."
    )
