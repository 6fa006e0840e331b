"""Finds the data sets, methods and scores in a table of scores that came from anywhere."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssac.core.errors import SsacError
from ssac.core.matrices import dense
from ssac.core.types import Floats
from ssac.core.wording import some
from ssac.datasets.tables.guesses import Guess, option
from ssac.datasets.tables.guesses.footer import SUMMARY
from ssac.datasets.tables.guesses.score_values import without_spreads
from ssac.datasets.tables.table import Table

MAX_METHODS = 200
_METHOD = re.compile(r"(?i)(?:method|classifier|model|algorithm|algo|estimator|learner|approach|system)s?(?:.?name)?")
_DATASET = re.compile(r"(?i)(?:data.?set|data|task|problem|benchmark|corpus)s?(?:.?(?:name|id))?")
_REPEAT = re.compile(r"(?i)(?:repeat|repetition|rep|fold|seed|run|split|trial|iteration)(?:.?(?:id|no))?")
_NO_SCORE = re.compile(
    r"(?i)(?:(?:avg\.?|average|mean) ?)?rank(?:s|ing)?|wins?|ties|losses|w/[tdl]/[tl]|p.?values?"
    r"|(?:.*[\W_])?(?:std|sd|sem)"
    r"|(?:n|num|no\.?|#)?.?(?:rows|samples|instances|examples|features|attributes|classes)|n|size|id"
    r"|diff(?:erence)?|unnamed: \d+|index"
)
_MAY_SUMMARISE = re.compile(rf"{SUMMARY.pattern}|best|worst|max|min")


@dataclass
class Scores:
    frame: pd.DataFrame
    """Data sets by methods."""
    guesses: list[Guess]
    names: list[str]
    """What the table calls its scores, if anything."""


def find_scores(
    table: Table, method: int | None = None, ignored: Collection[int] = (), used: Collection[int] = ()
) -> Scores:
    """`method` is the column that names the methods, if they are in rows. `used` are columns that hold scores."""
    table = without_spreads(table.dense())
    js = [j for j in range(len(table.columns)) if j not in ignored and table.text(j).any()]
    words = [j for j, values, unread in table.parsed(js) if unread.sum() > np.isfinite(values).sum()]
    method = _named(table, words, _METHOD) if method is None else method
    dataset = _named(table, js, _DATASET)
    labels = [j for j in words if j not in (method, dataset) and not _REPEAT.fullmatch(table.names[j])]
    others = [j for j in js if j not in (method, dataset, *words)]
    if dataset is None and not labels and method is None and others and _is_whole(table, others[0]):
        labels = [others.pop(0)]  # The data sets are numbered.
    if dataset is None and labels:
        dataset = labels.pop(0)
    no_scores = [j for j in others if j not in used and _is_no_score(table, j)]
    # Beside the score that the user names, a column of whole numbers in a row for each fit may be a setting.
    settings = [j for j in others if method is not None and dataset is not None and _is_whole(table, j)]
    others = [j for j in others if j not in no_scores and (not used or j in used or j in settings)]
    guesses = [*table.guesses, *_left_out(table, [] if used else no_scores, "no scores")]
    blank = [j for j, column in enumerate(table.columns) if j not in (*js, *ignored) and column.header.strip()]
    if blank and not used:
        guesses.append(Guess(f"left out as empty: {some([table.names[j] for j in blank])}", "fill in the scores"))
    if method is None and labels and dataset is not None and len(set(table.text(dataset))) < table.n_rows:
        method = _method_among(table, dataset, labels, others)
        labels.remove(method)
    if method is not None and dataset is not None:
        score = _score_column(table, [*labels, *others])
        frame, names = _from_fits(table, dataset, method, score), [table.names[score]]
        guesses.append(Guess(f"column {table.names[method]} names the methods", "--method COLUMN"))
    else:
        summaries = [] if used else _summaries(table, others)
        guesses += _left_out(table, summaries, "a summary of the others") + _left_out(table, labels, "no scores")
        frame = _from_rows(table, dataset if method is None else method, [j for j in others if j not in summaries])
        names = _shared_words(frame.columns) + ([] if dataset is None else [table.names[dataset]])
        if method is not None:
            frame = frame.T
            guesses.append(Guess(f"each row is a method, as {table.names[method]} says", "rename that column"))
    if frame.shape[1] > MAX_METHODS:
        raise SsacError(f"{table.path} has {frame.shape[1]:,} methods, and at most {MAX_METHODS} can be compared.")
    is_summary = [
        bool(SUMMARY.fullmatch(name) or (len(name) > 2 and _NO_SCORE.fullmatch(name))) for name in frame.index
    ]
    if any(is_summary) and table.dialect.skip_rows is None:
        guesses.append(Guess(f"{some(frame.index[is_summary].tolist())} is no data set", "--skip-rows ROWS, or none"))
        frame = frame[~np.array(is_summary)]
    return Scores(frame, guesses, names)


def _named(table: Table, js: list[int], pattern: re.Pattern[str]) -> int | None:
    return next((j for j in js if pattern.fullmatch(table.names[j])), None)


def _is_whole(table: Table, j: int) -> bool:
    return not (dense(table.numbers([j])) % 1 > 0).any()


def _is_no_score(table: Table, j: int) -> bool:
    """A column with no name is the index that pandas and R write."""
    name = table.columns[j].header.strip()
    return not name or bool(_NO_SCORE.fullmatch(name))


def _left_out(table: Table, js: list[int], reason: str) -> list[Guess]:
    names = some([table.columns[j].header.strip() or f"the nameless column {j + 1}" for j in js])
    return [Guess(f"left out as {reason}: {names}", "--use COLUMNS, with every method")] if js else []


def _shared_words(names: Iterable[str]) -> list[str]:
    """What `svm_rmse` and `knn_rmse` have in common, as one name."""
    words = [re.findall(r"[^\W_]+", name) for name in names]
    return [" ".join(word for word in words[0] if all(word in other for other in words))] if words else []


def _method_among(table: Table, dataset: int, labels: list[int], numbers: list[int]) -> int:
    scores = [j for j in numbers if not _REPEAT.fullmatch(table.names[j])]
    if len(scores) > 1:
        raise SsacError(
            f"{table.path} holds several tables, one under the other. Compare one at a time: --only COLUMN=VALUE."
        )
    if _DATASET.fullmatch(table.names[dataset]) and len(labels) == 1:
        return labels[0]
    names = [table.names[j] for j in (dataset, *labels)]
    raise SsacError(
        f"{table.path}: it has a row for each score. Say which of {some(names)} names the methods, "
        f"as in {option('--method', names[-1:])}."
    )


def _summaries(table: Table, js: list[int]) -> list[int]:
    """Mean is also the name of an imputer, so the values must show that a column is computed from the others."""
    named = [j for j in js if _MAY_SUMMARISE.fullmatch(table.names[j])]
    values = dict(zip(js, dense(table.numbers(js)).T, strict=True))
    found = []
    for j in reversed(named):
        bases = ([k for k in js if k not in named], [k for k in js if k != j and k not in found])
        if any(_follows_from(values[j], np.array([values[k] for k in base])) for base in bases if len(base) > 1):
            found.append(j)
    return sorted(found)


def _follows_from(column: Floats, others: Floats) -> bool:
    n_decimals = next((n for n in range(8) if np.allclose(column, column.round(n), rtol=0, atol=1e-12)), 8)
    tolerance = max(1.01 * 10.0**-n_decimals, 0.02 * np.ptp(others, axis=0).mean())
    summaries = (summarise(others, axis=0) for summarise in (np.mean, np.median, np.max, np.min, np.sum))
    return any(np.allclose(column, summary, rtol=0, atol=tolerance) for summary in summaries)


def _from_rows(table: Table, label: int | None, js: list[int]) -> pd.DataFrame:
    names = [f"row {number}" for number in table.row_numbers] if label is None else table.text(label)
    index = pd.Index(names, dtype=object)
    if (twins := index[index.duplicated() & (index != "")]).size:
        raise SsacError(
            f"{table.path}: {twins[0]!r} has several rows, and the tests need one. If they are repeats, average them; "
            "if a column names the methods, add --method COLUMN."
        )
    return pd.DataFrame(dense(table.numbers(js)), index, [table.names[j] for j in js])


def _score_column(table: Table, js: list[int]) -> int:
    """The one column that varies, beside repeats and folds. Settings must not be averaged."""
    js = [j for j in js if not _REPEAT.fullmatch(table.names[j])]
    varying = [j for j in js if len(set(table.text(j))) > 1] or js[-1:]
    if len(varying) != 1:
        problem = f"columns {some([table.names[j] for j in varying])} vary, so these are several comparisons"
        raise SsacError(
            f"{table.path}: {problem if varying else 'no column holds scores'}. "
            "Keep one setting with --only COLUMN=VALUE, and name the one score with --use."
        )
    return varying[0]


def _from_fits(table: Table, dataset: int, method: int, score: int) -> pd.DataFrame:
    """Repeats and folds are averaged."""
    datasets, methods = table.text(dataset), table.text(method)
    cells = pd.Series(dense(table.numbers([score]))[:, 0]).groupby([datasets, methods], sort=False)
    means = cells.mean().where(cells.count() == cells.size(), np.nan).round(10)
    return means.unstack().reindex(index=pd.unique(datasets), columns=pd.unique(methods))
