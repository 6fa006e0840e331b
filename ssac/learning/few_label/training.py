"""From labels and the names of classes to a score for each class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssac.core.indicators import one_hot
from ssac.core.matrices import inner_products
from ssac.core.threads import single_threaded_blas
from ssac.core.types import Bools, Floats, Ints, Matrix
from ssac.encoding.mixed import TextRows
from ssac.encoding.ngrams import SparseProduct
from ssac.learning.few_label.calibration import HeldOut
from ssac.learning.few_label.evidence import weigh
from ssac.learning.few_label.left_out import refine
from ssac.learning.few_label.regression import GaussianProcess, SubjectProcess, logistic_scores
from ssac.learning.few_label.representation import GOLDEN, Representation, turns_in
from ssac.learning.few_label.self_training import LinearScores, self_train, to_unit_deviation
from ssac.learning.few_label.subjects import SharedLabels
from ssac.learning.few_label.table_view import TableView
from ssac.learning.few_label.vector_view import VECTOR_VARIANCES, SmoothedView, TextView

# The process costs the cube of its labels. It takes this many, or as many a class up to the last figure.
MOST_LABELS, LABELS_A_CLASS, MOST_OF_ALL = 600, 20, 2000
HANDOVER = 1.5  # From that limit to this multiple of it, logistic regression takes over by degrees.
N_FOLDS = 4  # Where left-out scores have no closed form.
FIRST_OF_CLASS = 10  # In a sample of the labels, each class gets this many before any gets more.
MOST_WEIGHING = 256  # Labels that set the variances, each step of which costs their cube.
# For words, the smooth variance falls as one over the labels a class. It is the default at this many, and at most
# this multiple of it.
WORD_LABELS, MOST_WORD_FACTOR = 5, 2
# The figures below were tuned on eight sets of texts.
# Among more classes, a word that a text shares with a label is more often chance, so meaning counts for more.
FEW_CLASSES, MEANING_POWER = 6, 0.7
# Self-training's share of the scores, from labels and from names, and the labels a class at which the first halves.
SELF_SHARE, NAME_SELF_SHARE, HALVING_LABELS = 0.7, 0.8, 25
NAME_SLOPE, NAME_SLOPE_DEVIATION, LEAST_NAME_SLOPE = 0.7, 0.35, 0.05  # The prior on the factor of the names' scores.
NAME_LOGITS = 0.55  # The deviation of log scores from names alone, over the log of twice the number of classes.


@dataclass
class ScoreFit:
    """Scores on the features, on about the scale of log odds."""

    scores: LinearScores
    rows: Ints
    """The labelled ones."""
    left_out: Floats
    """Their scores from fits without them."""
    process: GaussianProcess | None
    process_factor: float = 0.0
    """Turns a change in the process's scores into one in these."""

    def held_out(self, y: Ints) -> HeldOut:
        return HeldOut.of(self.rows, y[self.rows], self.left_out)


def folds_of(table: Representation, y: Ints, groups: Ints | Bools) -> Ints:
    """For the labelled rows, in the table's order. Each group's first go to different folds, and the rest by place.

    So one more label moves few others, and the calibration with them.
    """
    places = np.flatnonzero(y[table.order] >= 0)
    turns = turns_in(places, groups[table.order[places]])
    return np.where(turns < N_FOLDS, turns + groups[table.order[places]], places) % N_FOLDS


def _limit(n_classes: int) -> int:
    return min(max(MOST_LABELS, LABELS_A_CLASS * n_classes), MOST_OF_ALL)


def _some_labels(places: Ints, y: Ints, most: int) -> Ints:
    """Up to `most` of the labels at these places, with every class among them. One more label changes few."""
    return np.sort(np.lexsort((places * GOLDEN % 1, np.minimum(turns_in(places, y), FIRST_OF_CLASS)))[:most])


def fit_process(table: Representation, y: Ints, n_classes: int) -> GaussianProcess:
    """On the labelled rows, or a sample of them if they are too many."""
    places = np.flatnonzero(y[table.order] >= 0)
    if len(places) > (most := int(HANDOVER * _limit(n_classes))):
        places = places[_some_labels(places, y[table.order[places]], most)]
    rows = table.order[places]
    labelled, targets = table.features(rows), one_hot(y[rows], n_classes) - 1 / n_classes
    priors = np.array(list(_prior_variances(table, len(rows), n_classes)))
    few = _some_labels(places, y[rows], MOST_WEIGHING) if len(rows) > MOST_WEIGHING else np.arange(len(rows))
    weighing = labelled if len(few) == len(rows) else [features[few] for features in labelled]
    kernels = np.array([prior * inner_products(part, part) for prior, part in zip(priors, weighing, strict=True)])
    with single_threaded_blas():  # The optimiser's many small steps lose by threads.
        factors, noise = weigh(kernels, targets[few], table.by_feature(table.readings), np.array(table.shares))
        refined, noise = refine(kernels * factors[:, None, None], noise, targets[few])
    return GaussianProcess.of(rows, y[rows], labelled, targets, priors * factors * refined, noise)


def _prior_variances(table: Representation, n_labels: int, n_classes: int) -> Iterator[float]:
    for view, parts in zip(table.views, table.parts, strict=True):
        variances = view.variances
        if isinstance(view, TableView) and sparse.issparse(parts[0]):
            # Once labels are many, single words can say all that their topics do, and find the odd rows too.
            variances[1] *= min(MOST_WORD_FACTOR, WORD_LABELS / max(n_labels / n_classes, 1))
        if isinstance(view, TextView) and view.meaning:
            for k in range(len(VECTOR_VARIANCES)):
                variances[k] *= max(1, n_classes / FEW_CLASSES) ** MEANING_POWER
        yield from variances


def fit_scores(
    table: Representation, y: Ints, n_classes: int, names: list[TextRows] | None, shared: SharedLabels | None = None
) -> ScoreFit:
    """All `shared` labels are fitted. Those in `y`, one for each subject, set the variances and get left-out scores."""
    process, known = fit_process(table, y, n_classes), table.order[y[table.order] >= 0]
    counts = np.bincount(y[known], minlength=n_classes)
    share = float(np.clip((len(known) / _limit(n_classes) - 1) / (HANDOVER - 1), 0, 1))
    if np.count_nonzero(counts) < 2 or (names and not counts.all()):
        share = 0
    if share < 1:
        fit = _process_fit(table, y, process, names, shared if len(process.rows) == len(known) else None)
        if not share:
            return fit
    scores, left_out = _logistic_fit(table, y, known, process, shared)
    if share < 1:
        scores, left_out = (
            scores.times(share).plus(fit.scores.times(1 - share)),
            share * left_out + (1 - share) * fit.left_out,
        )
    return ScoreFit(scores, known, left_out, process, process.logit_scale * len(process.rows) / len(known))


def _logistic_fit(
    table: Representation, y: Ints, known: Ints, process: GaussianProcess, shared: SharedLabels | None
) -> tuple[LinearScores, Floats]:
    rows, classes, folds, weights = known, y[known], folds_of(table, y, y), None
    if shared:
        _, firsts, subjects = np.unique(shared.subjects, return_index=True, return_inverse=True)
        rows, classes, folds, weights = shared.rows, shared.y, folds[firsts][subjects], shared.weights
    # N-grams take ten times the memory of the words, and add little to so many labels.
    labelled = [sparse.csr_array(f.shape) if isinstance(f, SparseProduct) else f for f in table.features(rows, True)]
    scores, left_out = logistic_scores(labelled, classes, folds, process, weights)
    return scores, left_out[: len(known)]


def _with_fellows(table: Representation, process: GaussianProcess, shared: SharedLabels) -> SubjectProcess:
    """The same prior, on as many of the subjects' rows as the process can take."""
    n_classes = process.targets.shape[1]
    some = shared.first(int(HANDOVER * _limit(n_classes)))
    targets = one_hot(some.y, n_classes) - 1 / n_classes
    return SubjectProcess.like(process, some, table.features(some.rows), targets)


def _process_fit(
    table: Representation, y: Ints, process: GaussianProcess, names: list[TextRows] | None, shared: SharedLabels | None
) -> ScoreFit:
    fitted = _with_fellows(table, process, shared) if shared else process
    indicators, sample = fitted.targets, table.sample_features
    n_classes = indicators.shape[1]
    counts = np.bincount(y[y >= 0], minlength=n_classes)
    labels_a_class = counts.mean()
    prior = _scores_of_names(table, names, sample, process.variances) if names else None
    if prior:
        prior = prior.times(_slope(process, prior.of(process.labelled)))
        process.targets = process.targets - prior.of(process.labelled)
        fitted.targets = indicators - prior.of(fitted.labelled) if shared else process.targets
    scores, scale = fitted.scores(), process.logit_scale if counts.sum() > 1 else 1.0
    centre = [np.asarray(features.mean(axis=0)) for features in sample]
    offsets = (indicators + fitted.left_out_changes(centre))[: len(process.rows)]
    if prior:
        scores = scores.plus(prior)
    offsets -= scores.of(centre)
    if prior:
        # The process learns never to expect a class that has no label.
        scores.intercept -= scores.of(centre) / (1 + counts.min())
        of_names = NAME_LOGITS * np.log(2 * n_classes) * to_unit_deviation(scores.of(sample))
        scale += (of_names - scale) / (1 + labels_a_class)
    if counts.any() and any(isinstance(view, SmoothedView) for view in table.views):
        share = SELF_SHARE * _share_of_vectors(table, process) / (1 + (labels_a_class / HALVING_LABELS) ** 2)
        scores = self_train(scores, sample, process.variances, y[table.sample], counts, share)
    # Self-training keeps the scores' spread, so the process's left-out scores serve, about the new mean.
    return ScoreFit(scores.times(scale), process.rows, scale * (offsets + scores.of(centre)), process, scale)


def _share_of_vectors(table: Representation, process: GaussianProcess) -> float:
    """How much of the weight the labels left with text and vectors. On other columns, self-training does not pay."""
    priors = np.array([variance for view in table.views for variance in view.variances])
    readings = table.by_feature(table.readings)
    factors = np.divide(process.variances, priors, out=np.zeros(len(priors)), where=priors > 0)
    weights = np.bincount(readings, factors) / np.bincount(readings)
    smoothed = {k for k, view in zip(table.readings, table.views, strict=True) if isinstance(view, SmoothedView)}
    return float(weights[list(smoothed)].sum() / weights.sum())


def _scores_of_names(
    table: Representation, names: list[TextRows], sample: list[Matrix], variances: Floats
) -> LinearScores:
    """Of unit deviation: each row's likeness to each name, in meaning and in spelling, and then self-trained."""
    n_classes = len(names[0].cells)
    scores = LinearScores([np.zeros((features.shape[1], n_classes)) for features in sample], np.zeros(n_classes))
    for k, view in enumerate(table.views):
        if isinstance(view, TextView):
            first = sum(len(other.variances) for other in table.views[:k])
            for place, weights in view.name_weights(names[view.source]).items():
                scores.weights[first + place] = weights
    scores.intercept -= scores.of(sample).mean(axis=0)  # Some names are nearer to every text, which says nothing.
    scores = scores.times(to_unit_deviation(scores.of(sample)))
    return self_train(scores, sample, variances, np.full(len(table.sample), -1), np.zeros(n_classes), NAME_SELF_SHARE)


def _slope(process: GaussianProcess, prior: Floats) -> float:
    """The factor on the names' scores at the labelled rows: its prior, moved by generalised least squares."""
    n_classes = process.targets.shape[1]
    unit = np.sqrt(n_classes - 1) / n_classes  # The deviation of the targets.
    prior = unit * (prior - prior.mean(axis=1, keepdims=True))
    weighted, precision = process.precision @ prior / process.amplitude, NAME_SLOPE_DEVIATION**-2
    slope = (np.vdot(weighted, process.targets) + precision * NAME_SLOPE) / (np.vdot(weighted, prior) + precision)
    return float(unit * max(slope, LEAST_NAME_SLOPE))
