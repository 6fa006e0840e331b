"""The screen of `ssac review`: its keys, and its refits."""

import threading
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Static

from ssac.cli import _screen_text as text
from ssac.cli._class_search import ClassSearch
from ssac.core.errors import SsacError
from ssac.reports.summary import Summary
from ssac.workflows.review.adviser import Advice, AdviceRequest
from ssac.workflows.review.session import ReviewSession

_SCROLLS = {"down": "down", "up": "up", "pagedown": "page_down", "space": "page_down", "pageup": "page_up"}
_LEAST_WIDTH, _LEAST_HEIGHT = 60, 20


class Fitted(Message):
    def __init__(self, answer: Advice | SsacError) -> None:
        super().__init__()
        self.answer = answer


class ReviewApp(App[None]):
    """One handler takes all keys, so that a letter typed ahead into the search can never act as a command."""

    ENABLE_COMMAND_PALETTE, AUTO_FOCUS, TITLE = False, None, "ssac review"
    CSS = """
    Static { padding: 0 2; }
    #status { background: $panel; }
    #page { height: 1fr; margin: 1 0; scrollbar-size-vertical: 1; }
    #row { max-width: 124; }
    #hint { max-height: 6; }
    #keys { background: $panel; max-height: 14; }
    .small Static { padding: 0; }
    .small #page { margin: 0; }
    .small #hint { display: none; }
    """

    def __init__(self, session: ReviewSession, adviser: Callable[[AdviceRequest], Advice], summary: Summary) -> None:
        super().__init__()
        self.session, self._adviser, self._summary = session, adviser, summary
        self.is_fitting = False
        self._n_learnt, self._failure = session.n_changes, ""
        self._search: ClassSearch | None = None
        self._shows_help = self._has_quit = False
        self._message = " ".join(summary.notices) or "Press ? for the keys, and for how the file was read."

    def compose(self) -> ComposeResult:
        yield Static(id="status")
        yield VerticalScroll(Static(id="row"), id="page", can_focus=False)
        yield from (Static(id=name) for name in ("hint", "keys", "message"))

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        if event.key == "ctrl+c":
            self._quit()
        elif self._has_quit:
            return
        elif not self._search and event.key in _SCROLLS:
            getattr(self.query_one("#page"), f"scroll_{_SCROLLS[event.key]}")(animate=False)
        else:
            try:
                (self._type if self._search else self._command)(event.key, event.character or "")
            except SsacError as error:
                self._message = str(error)
            except OSError as error:
                self._message = f"Not saved: {error.strerror or error}. Mend that, and press the key again."
            self._draw()
            self.call_after_refresh(self._refit)

    def on_paste(self, event: events.Paste) -> None:
        if self._search:
            self._search.press("", event.text)
            self._draw()

    def _command(self, key: str, character: str) -> None:
        session, character = self.session, character.lower()
        if character == "q":
            self._quit()
        elif character == "?" or self._shows_help:
            self._shows_help = not self._shows_help
            self._to_top()
        elif character == "u" or key == "backspace":
            undone = session.undo()
            self._message = "There is nothing to undo." if undone is None else f"Took back: {undone or 'the skip'}."
            self._to_top()
        elif session.paper is None:
            return
        elif character == "s":
            session.skip()
            self._message = "Skipped. It will come back."
            self._to_top()
        elif character in ("/", "n"):
            likeliest = dict(session.hint.likeliest if session.hint else [])
            self._search = ClassSearch(list(likeliest | dict.fromkeys(session.classes)), is_for_new=character == "n")
        elif key == "enter" and session.hint:
            self._decide(session.hint.likeliest[0][0])
        elif name := session.keys.get(character):
            self._decide(name)

    def _type(self, key: str, character: str) -> None:
        assert self._search
        if key == "escape":
            self._search = None
        elif key != "enter":
            self._search.press(key, character)
        elif name := self._search.choice:
            self._decide(name)
            self._search = None

    def _quit(self) -> None:
        self._has_quit = True  # Keys that were typed after it are meant for the shell.
        self.exit()

    def _decide(self, name: str) -> None:
        self._message = f"Saved: {self.session.decide(name)}."
        self._to_top()

    def _to_top(self) -> None:
        self.query_one("#page").scroll_home(animate=False, immediate=True)

    def _refit(self) -> None:
        """One fit at a time. The decisions that are made during it go into the next."""
        if self.is_fitting or self._n_learnt == self.session.n_changes:
            return
        self.is_fitting, self._n_learnt = True, self.session.n_changes
        threading.Thread(target=self._wait_for_fit, args=(self.session.request(),), daemon=True).start()

    def _wait_for_fit(self, request: AdviceRequest) -> None:
        answer: Advice | SsacError
        try:
            answer = self._adviser(request)
        except SsacError as error:
            answer = error
        with suppress(RuntimeError):  # The screen has closed.
            self.post_message(Fitted(answer))

    def on_fitted(self, message: Fitted) -> None:
        self.is_fitting = False
        if isinstance(message.answer, Advice):
            self.session.take(message.answer)
            self._failure = ""
        else:
            self._failure = f"The order is no longer updated, but decisions are saved. {message.answer}"
        self._refit()

    def _draw(self) -> None:
        is_small = self.size.width < _LEAST_WIDTH or self.size.height < _LEAST_HEIGHT
        self.screen.set_class(is_small, "small")
        session, width = self.session, self.size.width - (0 if is_small else 4)
        too_small = text.safe(f"Enlarge to {_LEAST_WIDTH}x{_LEAST_HEIGHT} to see the status.", "reverse")
        parts = {
            "status": too_small if is_small else text.status(session),
            "row": text.help_page(session, self._summary) if self._shows_help else text.row(session),
            "hint": text.hint(session),
            "keys": text.search(self._search, width) if self._search else text.keys(session, width),
            "message": text.message(f"{self._message} {self._failure}", width, 2 if is_small else 4),
        }
        for name, content in parts.items():
            self.query_one(f"#{name}", Static).update(content)
