"""One round of learning: from a table's representation and its labels to calibrated answers."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from ssac.core.indicators import one_hot
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Floats, Ints
from ssac.encoding.mixed import TextRows
from ssac.learning.few_label.calibration import HeldOut, calibrate
from ssac.learning.few_label.coverage import Support, anchor_coverage, unseen_share
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.regression import GaussianProcess
from ssac.learning.few_label.representation import Representation
from ssac.learning.few_label.screening import screening_fit
from ssac.learning.few_label.subjects import independent_labels
from ssac.learning.few_label.training import ScoreFit, fit_scores

if TYPE_CHECKING:
    from ssac.learning.few_label.screener import Screener

# Where most classes have no label, some of them look just like those that do, so no row can be sure.
UNSEEN_DOUBT = 0.35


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
    """All that a round needs beside the labels. `sought` is the class screened for. Only text has a `screener`."""

    table: Representation
    n_classes: int
    names: list[TextRows] | None
    screener: "Screener | None"
    sought: int | None

    def learn(self, given: Ints) -> Learnt:
        table, (y, shared) = self.table, independent_labels(given, self.table)
        # The screener knows no names, so it waits for labels on both sides.
        if self.screener and self.sought is not None and 0 < np.sum(y == self.sought) < np.sum(y >= 0):
            needs_general = self.names or self.n_classes > 2
            general = fit_scores(table, y, self.n_classes, self.names, shared) if needs_general else None
            fit = screening_fit(table, self.screener, y, self.sought, general, bool(self.names), shared)
            # Doubt would lift every one of thousands of excludes, and with them the expected number of includes.
            predictor, factor = Predictor.of(table, fit.scores, 0, self.sought), 1.0
        else:
            fit = fit_scores(table, y, self.n_classes, self.names, shared)
            predictor, factor = self._calibrated(fit, y)
        probabilities = softmax(predictor.log_scores(table.parts), axis=1)
        probabilities[given >= 0] = one_hot(given[given >= 0], self.n_classes)
        return Learnt(predictor, probabilities, fit.held_out(y), fit.process, factor * fit.process_factor)

    def _calibrated(self, fit: ScoreFit, y: Ints) -> tuple[Predictor, float]:
        table, held_out, sample = self.table, fit.held_out(y), self.table.sample_features
        pool = held_out.pool(table.sample, fit.scores.of(sample))
        with single_threaded_blas():
            calibration = calibrate(pool, held_out)
        scores = fit.scores.times(calibration.factors)
        scores.intercept += calibration.shifts
        predictor = Predictor.of(table, scores, calibration.doubt)
        # A name reaches every row, and in screening a row on any other subject is simply an exclude.
        if fit.process and not self.names and self.sought is None and self.n_classes > 1:
            links, shifted = (
                predictor.links(table.sample_parts),
                replace(held_out, scores=calibration.apply(held_out.scores)),
            )
            support = Support.of(sample, links, fit.process, predictor.links(table.parts)[fit.process.rows])
            coverage, least = anchor_coverage(
                support, links, calibration.apply(pool).argmax(axis=1), fit.process, shifted
            )
            predictor.novelty = replace(predictor.novelty, coverage=coverage, least_coverage=least)
            predictor.doubt += UNSEEN_DOUBT * unseen_share(fit.process.y) ** 2
        return predictor, float(calibration.factors.mean())
