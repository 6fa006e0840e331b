"""What the summary says of a screening: the stop, the copies, the PRISMA counts and a methods paragraph."""

from collections import Counter
from importlib.metadata import version

import numpy as np

from ssac.core.wording import counted, some
from ssac.datasets.tables.citations.fields import SOURCE_FILE
from ssac.datasets.tables.guesses import Guess
from ssac.datasets.tables.guesses.results import DECISION_ORDER, DUPLICATE_OF
from ssac.reports.grid import Grid
from ssac.reports.summary import Picture, Summary
from ssac.workflows.screening.ledger import Ledger
from ssac.workflows.screening.order import PASSED_OVER
from ssac.workflows.screening.progress import ALPHA, RECALL, StoppingState
from ssac.workflows.sought import is_maybe, kept_codes, unclear_codes


def add_copies(summary: Summary, ledger: Ledger) -> None:
    n_copies = int(ledger.copies.is_copy.sum())
    if ledger.copies.is_marked:
        summary.facts["duplicates"] = n_copies
    if n_copies:
        taken = f"{DUPLICATE_OF} marks {counted(n_copies, 'duplicate')}, each read and counted with its original"
        summary.guesses.append(Guess(taken, "clear that cell in the output, or start with --no-deduplicate"))
        summary.notices += ledger.copies.conflicts(ledger.whole, ledger.labels)


def add_doubts(summary: Summary, ledger: Ledger) -> None:
    """Names the records that other reviewers left open, and the decisions that the stop can't count."""
    whole = ledger.whole
    if len(papers := np.flatnonzero(ledger.is_disputed)):
        taken = f"no decision in {counted(len(papers), 'record')} where reviewers disagree or say Maybe"
        summary.guesses.append(Guess(f"{taken}: {_places(ledger, papers)}", f"fill in {whole.name}"))
    unclear = [ledger.labels.classes[code] for code in unclear_codes(ledger.labels.classes, ledger.positive)]
    rows = np.flatnonzero(np.isin(whole.codes, [code for code, name in enumerate(whole.classes) if name in unclear]))
    if told := [f"{whole.classes[whole.codes[row]]!r} at {whole.table.row_place(row)}" for row in rows.tolist()]:
        summary.notices.append(
            f"Neither an include nor clearly an exclude: {some(told, 20, longest=None)}. You can't stop until each is "
            f"mended in the file, to {ledger.positive!r}, 'maybe', 'exclude' or 'exclude: a reason'."
        )


def _places(ledger: Ledger, papers: np.ndarray) -> str:
    return some([ledger.labels.table.row_place(paper) for paper in papers.tolist()])


def add_stop(summary: Summary, ledger: Ledger) -> list[Grid]:
    """Leads the summary with the stop, and gives the tables that only the report shows."""
    state, classes = ledger.stopping(), ledger.labels.classes
    n_unordered = state.n_decided - len(state.decisions)
    kept = [classes[code] for code in kept_codes(classes, ledger.positive)] or [str(ledger.positive)]
    lines = [
        f"{state.verdict()} Of {counted(state.n_papers, 'record')}, {state.n_decided:,} decided, "
        f"{state.n_found:,} as {' or '.join(map(repr, kept))}, and {state.n_unread:,} unread."
    ]
    if n_unordered and state.n_unread:
        lines.append(
            f"The stopping test counts no exclude among the {counted(n_unordered, 'decision')} that came with the "
            f"file or were made out of the suggested order ({DECISION_ORDER} 0)."
        )
    if state.n_passed_over:
        places = _places(ledger, np.flatnonzero(ledger.order == PASSED_OVER))
        lines.append(
            f"Skipped, added or disputed records lead label_next, and must be decided before the stop "
            f"({DECISION_ORDER} -1): {places}. After adding many, you can clear the column {DECISION_ORDER} instead, "
            "which starts the test afresh."
        )
    summary.answers[:0] = lines
    summary.facts["stopping"] = {
        "stop": state.may_stop,
        "p_value": state.p_value,
        "recall": RECALL,
        "excludes_needed": state.excludes_needed,
        "passed_over": state.n_passed_over,
        "unclear": state.n_unclear,
        "ordered_decisions": len(state.decisions),
    }
    return _add_report(summary, ledger, state)


def _add_report(summary: Summary, ledger: Ledger, state: StoppingState) -> list[Grid]:
    table = ledger.whole.table
    files = Counter(table.text(table.find(SOURCE_FILE)).tolist()) if table.has(SOURCE_FILE) else Counter[str]()
    counts = {
        "identified": ("Records identified", table.n_rows),
        "duplicates": ("Duplicate records removed", table.n_rows - state.n_papers),
        "unread": ("Records marked as ineligible by automation tools" if state.may_stop else "Records not yet screened",
                   state.n_unread),
        "screened": ("Records screened", state.n_decided),
        "excluded": ("Records excluded", state.n_decided - state.n_found),
        "included": ("Reports sought for retrieval", state.n_found),
    }  # fmt: skip
    rows = [[name, f"{n:,}"] for name, n in counts.values()]
    rows[1:1] = [[f"Records from {name or 'no named file'}", f"{n:,}"] for name, n in sorted(files.items())]
    summary.facts["prisma"] = {key: n for key, (_, n) in counts.items()} | {"files": dict(files)}
    summary.facts["methods"] = methods = _methods(ledger, state, len(files))

    def draw() -> list[Picture]:
        from ssac.reports.screening import recall_curve

        return [recall_curve(state.decisions, state.n_decided, state.n_found, state.n_papers, state.excludes_needed)]

    summary.first_pictures = draw
    paragraph = Grid("Methods paragraph", ["to check, and adapt for your paper"], [[methods]])
    return [Grid("PRISMA 2020 counts", ["stage", "records"], rows), paragraph]


def _methods(ledger: Ledger, state: StoppingState, n_files: int) -> str:
    n_rows, n_unordered = ledger.whole.table.n_rows, state.n_decided - len(state.decisions)
    classes = ledger.labels.classes
    sentences = [f"The search gave {counted(n_rows, 'record')}{f' in {n_files} exports' * (n_files > 1)}."]
    if ledger.copies.is_marked:
        sentences.append(
            f"Matching by DOI, or by title and other bibliographic fields, found "
            f"{counted(n_rows - state.n_papers, 'duplicate')}, which left {counted(state.n_papers, 'record')}."
        )
    sentences.append(
        f"Records were screened with ssac {version('ssac')}, which ranks the unread records by their likely "
        "relevance and learns from the decisions as they are made."
    )
    if n_unordered:
        sentences.append(
            f"The order of {counted(n_unordered, 'decision')} was not that of the ranking or was not recorded, "
            "and the exclusions among these were left out of the stopping test."
        )
    maybes = [code for code in kept_codes(classes, ledger.positive) if is_maybe(classes[code])]
    if n_maybes := int(np.isin(ledger.labels.codes, maybes).sum()):
        sentences.append(f"The records counted as included take in {n_maybes:,} marked as uncertain.")
    tally = (
        f"{counted(state.n_decided, 'record')} ({state.n_decided / state.n_papers:.1%}), "
        f"with {state.n_found:,} included and {state.n_decided - state.n_found:,} excluded"
    )
    test = (
        f"the hypergeometric test of Callaghan and Müller-Hansen (2020), for a recall of {RECALL:.0%} "
        f"at a significance level of {ALPHA}"
    )
    if not state.n_unread:
        sentences.append(f"Screening covered all {tally}.")
    elif state.may_stop:
        sentences.append(
            f"Screening stopped after {tally}, when it met {test} ({state.p_text}). "
            f"This left {counted(state.n_unread, 'record')} unscreened."
        )
    else:
        sentences.append(f"Screening is not finished: it has covered {tally}. It will stop by {test}.")
    return " ".join(sentences)
