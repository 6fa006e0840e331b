"""What the review screen says. It is all built as `Text`, so that nothing of the user's is parsed as markup."""

from textwrap import wrap

from rich.text import Text

from ssac.cli._class_search import ClassSearch
from ssac.cli._terminal import printable
from ssac.core.wording import cut
from ssac.reports.summary import Summary
from ssac.workflows.review.cards import find_terms
from ssac.workflows.review.session import ReviewSession

_FOR, _AGAINST, _KEY, _QUIET = "bold underline #8ae234", "italic #ffaf5f", "bold #6cb6ff", "#a0a0a0"
_BAR, _N_CHOICES, _N_KEYS, _LONGEST_NAME = 20, 6, 10, 40
_HELP = {
    "Enter": "Give the row its likeliest class",
    "/": "Find a class by part of its name",
    "n": "Give it a new class",
    "s": "Skip it for now",
    "u": "Undo, as far back as you like",
    "Up Down Space": "Scroll",
    "q": "Write the decisions into the file, and quit",
}


def safe(text: str, style: str = "") -> Text:
    """Control codes become spaces, but for line breaks."""
    return Text("\n".join(map(printable, text.splitlines())), style)


def _name(text: str, style: str = "") -> Text:
    return Text(printable(cut(text, _LONGEST_NAME)), style)


def _class(session: ReviewSession, name: str, style: str = "") -> Text:
    """1 and 0, as screening tools write them, are put into words."""
    words = {"1": "include", "0": "exclude"} if session.is_screening and session.classes[:2] == ["1", "0"] else {}
    return _name(words.get(name, name), style)


def _class_keys(session: ReviewSession) -> dict[str, str]:
    return {key: _class(session, name).plain for key, name in session.keys.items()}


def status(session: ReviewSession) -> Text:
    counts, labels, state = session.counts(), session.ledger.labels, session.stopping
    parts = [_name(labels.table.path.name, "bold"), Text(f"{counts.sum():,} of {len(session.codes):,} decided")]
    if len(counts) <= 3 or session.is_screening:
        parts += [
            _class(session, name) + f" {count:,}" for name, count in zip(session.classes, counts[:3], strict=False)
        ]
    if len(session.ledger.audit):
        parts.append(Text(f"audit {session.n_audited:,} of {len(session.ledger.audit):,}"))
    line = Text("   ").join(parts)
    if not state:
        return line
    run = state.excludes_in_a_row
    n_full = _BAR * run // (run + state.excludes_needed) if state.excludes_needed else _BAR
    bar = Text.assemble(("━" * n_full, _KEY), ("─" * (_BAR - n_full), _QUIET))
    return Text.assemble(line, "\n", bar, " ", (state.verdict(), "bold reverse #8ae234" if state.may_stop else ""))


def row(session: ReviewSession) -> Text:
    if not (card := session.card()):
        return Text("Every row has a label. Press q to quit, or u to undo.")
    cues = list(zip(session.hint.cues.values(), (_FOR, _AGAINST), strict=False)) if session.hint else []

    def marked(cell: str, style: str = "") -> Text:
        shown = safe(cell, style)
        for own, mark in reversed(cues):
            for span in find_terms(shown.plain, (cue.name for cue in own if cue.column is None)):
                shown.stylize(mark, *span)
        return shown

    lines = [marked(card.title, "bold")] if card.title else []
    lines.append(safe(" | ".join(filter(None, [card.byline, card.place])), _QUIET))
    for name, cell in card.texts.items():
        lines += [Text(), *([_name(name, _QUIET)] if len(card.texts) > 1 else []), marked(cell)]
    names = session.ledger.labels.table.names
    marks = {names[cue.column]: mark for own, mark in reversed(cues) for cue in own if cue.column is not None}
    width = min(_LONGEST_NAME, max(map(len, card.values), default=0))
    lines += [Text()] if card.values else []
    for name, cell in card.values.items():
        label = _name(name, _QUIET)
        label.align("left", width + 2)
        lines.append(Text.assemble(label, (printable(cell), marks.get(name, ""))))
    return Text("\n").join(lines)


def hint(session: ReviewSession) -> Text:
    if session.is_audit:
        return Text("An audit row, drawn at random. No prediction is shown, so that your label can measure it.", _QUIET)
    if not session.hint:
        return safe(session.advice.basis if session.paper is not None else "", _QUIET)
    (best, share), *_ = session.hint.likeliest
    lines = [Text.assemble("Likeliest: ", _class(session, best, "bold"), f" ({min(share, 0.99):.0%})")]
    for (name, cues), mark in zip(session.hint.cues.items(), (_FOR, _AGAINST), strict=False):
        if cues:
            lines.append(
                Text.assemble("For ", _class(session, name), ": ", Text(", ").join(_name(c.name, mark) for c in cues))
            )
    return Text("\n").join(lines)


def _pairs(keys: dict[str, str], width: int) -> Text:
    """A line never breaks between a key and its meaning."""
    lines: list[Text] = []
    for pair in (Text.assemble((key, _KEY), " ", _name(name)) for key, name in keys.items()):
        if lines and lines[-1].cell_len + 3 + pair.cell_len <= width:
            lines[-1] += Text("   ") + pair
        else:
            lines.append(pair)
    return Text("\n").join(lines)


def keys(session: ReviewSession, width: int) -> Text:
    commands = {"Enter": "likeliest"} if session.hint else {}
    commands |= {"s": "skip", "u": "undo", "/": "find", "n": "new class", "?": "help", "q": "quit"}
    named = _class_keys(session)
    if len(named) > _N_KEYS:  # There is room for only some.
        likeliest = dict(session.hint.likeliest) if session.hint else session.classes[:_N_KEYS]
        offered = {*likeliest, *session.classes[: 3 * session.is_screening]}
        named = {key: name for key, name in named.items() if session.keys[key] in offered}
    classes = _pairs(named, width) if session.classes else Text("There is no class yet. Press n to name one.")
    return Text.assemble(classes, "\n", _pairs(commands, width))


def search(prompt: ClassSearch, width: int) -> Text:
    first = max(0, prompt.place - _N_CHOICES + 1)
    lines = [Text.assemble(("New class: " if prompt.is_for_new else "Class: ", _KEY), printable(prompt.typed), "█")]
    for place, name in enumerate(prompt.choices[first : first + _N_CHOICES], first):
        shown = printable(name) + ("" if name in prompt.classes else " (a new class)")
        lines.append(Text(shown, "reverse" if place == prompt.place else ""))
    if not prompt.choices and not prompt.is_for_new:
        lines.append(Text("No class has that name. For a new one, press Esc and then n.", _QUIET))
    return Text("\n").join([*lines, _pairs({"Enter": "choose", "Up Down": "move", "Esc": "back"}, width)])


def message(words: str, width: int, n_lines: int) -> Text:
    """Of a long one it shows the start. The help page has the notices in full."""
    return safe("\n".join(wrap(words, max(width, 20), max_lines=n_lines, placeholder=" ... (? shows all)")))


def help_page(session: ReviewSession, summary: Summary) -> Text:
    keys = _HELP | {key: f"Give it the class {name}" for key, name in _class_keys(session).items()}
    lines = [Text.assemble((f"{key:15}", _KEY), meaning) for key, meaning in keys.items()]
    notices = [line for notice in summary.notices for line in (safe(notice), Text())]
    reading = map(safe, [summary.title, *summary.columns, *map(str, summary.guesses), *summary.findings])
    return Text("\n").join([*notices, *lines, Text(), *reading, Text(), Text("Press any key to go back.", _QUIET)])
