"""Runs the adviser in a process of its own. In a thread, a fit would hold the GIL and keep a key press waiting."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import Self

from ssac.core.errors import SsacError
from ssac.workflows.job import Job
from ssac.workflows.review.adviser import Advice, AdviceRequest, Adviser

_NICENESS = 10  # On a busy machine, the screen comes first.


class BackgroundAdviser:
    """Made early, so that the process imports its libraries while the file is read."""

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("spawn")  # A fork would inherit Arrow's threads and the file's lock.
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        self._process.join()

    def load(self, job: Job) -> None:
        """What only a writer needs stays here."""
        roles = job.inputs.roles
        columns = [replace(column, originals=None, skipped=None) for column in roles.table.columns]
        roles = replace(roles, table=replace(roles.table, columns=columns, origin=None))
        with suppress(OSError):  # The first request reports it.
            self._pipe.send(replace(job, inputs=replace(job.inputs, roles=roles)))

    def __call__(self, request: AdviceRequest) -> Advice:
        """Waits for the fit, without the GIL."""
        try:
            self._pipe.send(request)
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise SsacError("The process that learns has ended, perhaps for lack of memory.") from None
        if isinstance(answer, str):
            raise SsacError(answer)
        return answer


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in 1, 2:  # A warning or a download's progress would be drawn over the screen.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with suppress(AttributeError, OSError):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    adviser = Adviser(pipe.recv())
    while True:
        request = pipe.recv()
        try:
            pipe.send(adviser(request))
        except Exception as error:  # The user can go on deciding in the last order.
            pipe.send(str(error) if isinstance(error, SsacError) else f"The fit failed: {error!r}")


def _end_with_parent() -> None:
    """Even in the middle of a fit, and even if the parent was killed."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(0)
