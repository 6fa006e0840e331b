"""Turns the labels so far into the order of the other rows, and a hint for each of the first."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from ssac.core.indicators import sparse_one_hot
from ssac.core.types import Floats, Ints
from ssac.encoding.words import Words
from ssac.learning.few_label.telling import TellingFeatures
from ssac.reports.summary import Summary
from ssac.workflows.job import Job, Round
from ssac.workflows.words_only import noting_words_only

N_HINTED = 200  # More than a person decides during a fit.
N_LIKELIEST, _N_CUES = 9, 8


@dataclass(frozen=True)
class Cue:
    """A word of the text, or else the value of a column."""

    name: str
    column: int | None = None


@dataclass
class Hint:
    likeliest: list[tuple[str, float]]
    """Classes with their probabilities."""
    cues: dict[str, list[Cue]]
    """For the likeliest class; in screening, for the class sought and then its rival."""


@dataclass
class AdviceRequest:
    classes: list[str]
    codes: Ints
    skipped: Ints


@dataclass
class Advice:
    order: Ints
    hints: dict[int, Hint] = field(default_factory=dict)
    basis: str = ""
    """What gives the order, while nothing is predicted."""
    notices: list[str] = field(default_factory=list)


@dataclass
class Adviser:
    job: Job

    def __call__(self, request: AdviceRequest) -> Advice:
        if (request.codes >= 0).all():
            return Advice(np.zeros(0, np.intp))
        with noting_words_only(notes := Summary("", [])):
            answers = self.job.learn(request.classes, request.codes)
        advice = Advice(answers.order, basis=answers.basis, notices=notes.notices)
        if answers.classifier:
            correlations = self._features[0].correlations(answers.probabilities)
            is_skipped = np.isin(answers.order, request.skipped)
            rows = np.concatenate([answers.order[~is_skipped][:N_HINTED], answers.order[is_skipped][:N_HINTED]])
            advice.hints = {row: self._hint(row, request.classes, answers, correlations) for row in rows.tolist()}
        return advice

    def _hint(self, row: int, classes: list[str], answers: Round, correlations: Floats) -> Hint:
        shares, sought = answers.probabilities[row], answers.sought
        ranked = np.argsort(-shares, kind="stable")[:N_LIKELIEST].tolist()
        explained = ranked[:1] if sought is None else [sought, next(code for code in ranked if code != sought)]
        cues = {classes[code]: self._cues(row, correlations[:, code]) for code in explained}
        return Hint([(classes[code], float(shares[code])) for code in ranked], cues)

    def _cues(self, row: int, correlations: Floats) -> list[Cue]:
        features, all_cues = self._features
        cues: list[Cue] = []
        for place in features.of_row(row, correlations, 5 * _N_CUES):
            cue = all_cues[place]
            if (measured := place - features.present.shape[1]) >= 0:
                cue = Cue(f"{'high' if features.standard[row, measured] > 0 else 'low'} {cue.name}", cue.column)
            # "Heart failure" adds little to "heart".
            if cue.column is not None or {word for other in cues for word in other.name.split()}.isdisjoint(
                cue.name.split()
            ):
                cues.append(cue)
        return cues[:_N_CUES]

    @cached_property
    def _features(self) -> tuple[TellingFeatures, list[Cue]]:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        roles = self.job.inputs.roles
        table, counts, cues = roles.table, [sparse.csr_array((roles.table.n_rows, 0))], list[Cue]()
        if texts := roles.of_kind("text"):
            terms, words = Words.of([table.trimmed(j) for j in texts], table.n_rows).common_terms()
            kept = [place for place, term in enumerate(terms) if ENGLISH_STOP_WORDS.isdisjoint(term.split())]
            counts.append(words[:, kept])
            cues += [Cue(terms[place]) for place in kept]
        for j in roles.of_kind("nominal"):
            codes, levels = table.codes(j)
            counts.append(sparse_one_hot(codes, len(levels)))
            cues += [Cue(f"{table.names[j]} = {level}", j) for level in levels]
        numbers = table.numbers(js := roles.of_kind("numeric"))
        cues += [Cue(table.names[j], j) for j in js]
        if sparse.issparse(numbers):
            counts, numbers = [*counts, numbers], np.zeros((table.n_rows, 0))
        return TellingFeatures.of(sparse.hstack(counts, format="csr"), numbers), cues
