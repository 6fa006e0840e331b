"""One round of learning: from a table's representation and its labels to calibrated answers."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from ssac.core.indicators import one_hot
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Floats, Ints
from ssac.encoding.mixed import TextRows
from ssac.learning.few_label.calibration import HeldOut, calibrate
from ssac.learning.few_label.coverage import Support, anchor_coverage
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.regression import GaussianProcess
from ssac.learning.few_label.representation import Representation, evenly, features_of
from ssac.learning.few_label.screener import Screener
from ssac.learning.few_label.screening import calibrate_screening, screening_fit
from ssac.learning.few_label.training import fit_scores

MOST_POOLED = 1000  # Rows whose scores stand for the table's in the calibration.


@dataclass
class Learnt:
    predictor: Predictor
    probabilities: Floats
    """Of every row: 0 and 1 where its label was given."""
    held_out: HeldOut
    process: GaussianProcess | None
    process_factor: float
    """Turns a change in the process's scores into one in the predictor's."""


@dataclass
class Learner:
    """All that a round needs beside the labels. `sought` is the class screened for, if there is a `screener`."""

    table: Representation
    n_classes: int
    names: list[TextRows] | None
    screener: Screener | None
    sought: int

    def learn(self, y: Ints) -> Learnt:
        table, counts = self.table, np.bincount(y[y >= 0], minlength=self.n_classes)
        # The screener knows no names, so it waits for labels on both sides.
        screener = self.screener if 0 < counts[self.sought] < counts.sum() else None
        needs_process = not screener or self.names or self.n_classes > 2
        fit = fit_scores(table, y, self.n_classes, self.names) if needs_process else None
        if screener:
            fit = screening_fit(table, screener, y, self.sought, fit, bool(self.names))
        assert fit
        parts = table.parts_of(table.sample, lazily=True)
        sample, held_out = features_of(table.views, parts), HeldOut.of(fit.rows, y[fit.rows], fit.left_out)
        scores = fit.scores.of(sample)
        _, ours, theirs = np.intersect1d(table.sample, held_out.rows, return_indices=True)
        scores[ours] = held_out.scores[theirs]  # A label's own score is too good to stand for other rows'.
        pool = scores[evenly(np.arange(len(scores)), MOST_POOLED)]
        with single_threaded_blas():
            calibration = calibrate_screening(pool, held_out, self.sought) if screener else calibrate(pool, held_out)
        linear, shifted = (
            fit.scores.times(calibration.factor),
            replace(held_out, scores=calibration.apply(held_out.scores)),
        )
        linear.intercept += calibration.shifts
        predictor = Predictor.of(table, parts, linear, calibration.doubt)
        # A name reaches every row, and in screening a row on any other subject is simply an exclude.
        if fit.process and not self.names and not self.screener and self.n_classes > 1:
            links, predicted = predictor.links(parts), calibration.apply(scores).argmax(axis=1)
            support = Support.of(sample, links, fit.process, predictor.links(table.parts)[fit.process.rows])
            coverage, least = anchor_coverage(support, links, predicted, fit.process, shifted)
            predictor.novelty = replace(predictor.novelty, coverage=coverage, least_coverage=least)
        probabilities = softmax(predictor.log_scores(table.parts), axis=1)
        probabilities[y >= 0] = one_hot(y[y >= 0], self.n_classes)
        # The shifts suit the table. The labels may hold the classes in other shares, which the process's scores follow.
        held_out = shifted if screener else held_out
        return Learnt(predictor, probabilities, held_out, fit.process, calibration.factor * fit.process_factor)
