"""The estimator."""

import os
import warnings
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ssac.attributes.modules import find_modules
from ssac.attributes.sketch import sketch_clusters
from ssac.core.errors import SsacError
from ssac.core.labels import UNLABELED
from ssac.core.matrices import row_chunks, row_slice, select_columns
from ssac.core.parameters import Allowed, one_of, whole
from ssac.core.threads import map_in_threads
from ssac.core.types import Bools, Floats, Ints, Matrix, Seed
from ssac.core.wording import some
from ssac.encoding.estimator import ScoringClassifier
from ssac.encoding.mixed import MixedEncoder, MixedRows, add_vectors
from ssac.encoding.pretrained import DEFAULT, WORDS, TextModel, TextModelUnavailable, open_text_model
from ssac.encoding.scale import Scale
from ssac.encoding.sentences import tone_axes
from ssac.learning.few_label.class_names import (
    describe_classes,
    refuse_names_without_text,
    refuse_unseen_names,
    with_named_classes,
)
from ssac.learning.few_label.drivers import Driver, Explanation
from ssac.learning.few_label.label_check import LabelCheck, check_labels
from ssac.learning.few_label.learning import Learner
from ssac.learning.few_label.model import Predictor
from ssac.learning.few_label.posterior import Posterior
from ssac.learning.few_label.representation import Representation, ViewLearner, features_of
from ssac.learning.few_label.subjects import encode_subjects
from ssac.learning.few_label.training import fit_process
from ssac.learning.few_label.views import Parts

if TYPE_CHECKING:
    from ssac.learning.few_label.audit import Audit
    from ssac.learning.few_label.screener import Screener

# New rows are scaled so many cells at a time. The first keeps them in the cache, and the second bounds the memory.
CHUNK_CELLS, FRAME_CHUNK_CELLS = 100_000, 2_000_000
Answer = TypeVar("Answer")


class WordsOnlyWarning(UserWarning):
    """The text model could not be had or can't read the script, so text is read without it."""


class FewLabelClassifier(ScoringClassifier):
    """Learns from a few labelled rows and many unlabelled ones.

    Give it a frame with text, vectors, measurements and levels, or raw counts. It reads each block of columns in the
    ways that could suit it, clusters the attributes, and joins like rows in a graph. The labels then weigh these
    views in one regression.

    Parameters
    ----------
    count_columns : "auto" or array-like of int or bool, default="auto"
        The columns that count words or like events. "auto" judges by how many columns are mostly zeros.
    unlabeled : object, default=-1
        Marks a row with no label, as None and NaN always do.
    random_state : int, RandomState or None, default=0
        Seeds the first attribute clusters and the anchors of the graph.
    kinds : mapping, default=None
        The kind of some of a frame's columns, by name: "text", "vector", "numeric", "nominal", or "identifier" to
        leave one out. The others are judged as `ssac label` judges a file's.
    text_model : str or path, default="auto"
        The pretrained model that reads text: "words" for none, a folder, or a name. "auto" is all-MiniLM-L6-v2,
        or words with a warning if that can't be had.
    classes : list or mapping, default=None
        The names of the classes, or a description of each. With text, they predict with no label at all.
    positive : object, default=None
        The class that is sought when screening. `suggest` then gives its likeliest rows, and text is read as words.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes that have a label, or a name in `classes`.
    transduction_ : ndarray of shape (n_samples,)
        The class of each fitted row. Given labels are kept.
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        The probabilities of each fitted row: 0 and 1 where its label was given.
    is_novel_ : ndarray of shape (n_samples,)
        `is_novel` of the fitted rows, and False where a label was given.
    clusters_ : ndarray of shape (n_features,)
        The module of each attribute, or -1, as `AttributeClusterer` finds them from the same table and labels.
    explanation_ : Explanation
        What `clusters_` and `drivers` report. It is worked out when first asked for, since no prediction needs it.
    kinds_ : list of str
        The kind that each column was taken as.
    importances_ : dict
        For each way of reading the table, such as "measurements", its share of the variance of the scores.
    text_model_ : str
        The name of the pretrained model that was used, or "words".
    text_identity_ : str or None
        A hash or revision of that model. No other is used to predict.
    n_estimated_ : int
        The fitted rows whose pretrained vectors were estimated from their words, to bound the cost.
    encoder_ : MixedEncoder
        The words and character n-grams of each text.
    scale_ : Scale
        The ranges of the numeric columns, against which `ssac predict` checks new files.
    predictor_ : Predictor
        The views and their weights.
    held_out_ : HeldOut
        The scores of the labelled rows from fits without them, for `check_labels`.
    posterior_ : Posterior or None
        The labelled rows and a sample of the rest, for `suggest` and `stability`.
    columns_ : Columns
        The levels of the nominal columns.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had any.

    See Also
    --------
    MultiViewClassifier : The thesis's algorithm.
    ssac.learning.few_label.suggest_rows : Rows to label before two classes have a label.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_wine
    >>> from ssac import FewLabelClassifier
    >>> X, classes = load_wine(return_X_y=True)
    >>> y = np.where(np.arange(len(X)) % 30 == 0, classes, -1)
    >>> model = FewLabelClassifier().fit(X, y)
    >>> bool((model.transduction_ == classes).mean() > 0.85)
    True
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {
        "count_columns": one_of("auto") | Allowed("a list of positions", lambda value: np.ndim(value) == 1),
        "kinds": one_of(None) | Allowed("a mapping of names to kinds", lambda value: isinstance(value, Mapping)),
        "text_model": Allowed("a name or a folder", lambda value: isinstance(value, str | os.PathLike)),
        "classes": one_of(None)
        | Allowed("a list or mapping", lambda value: isinstance(value, Mapping) or np.ndim(value) == 1),
    }
    _cluster = staticmethod(sketch_clusters)

    def __init__(
        self,
        count_columns: Any = "auto",
        unlabeled: Any = -1,
        random_state: Seed = 0,
        *,
        kinds: Mapping[Any, str] | None = None,
        text_model: str | os.PathLike[str] = "auto",
        classes: Any = None,
        positive: Any = None,
    ) -> None:
        self.count_columns = count_columns
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.kinds = kinds
        self.text_model = text_model
        self.classes = classes
        self.positive = positive

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn from `X`. A row has no label where `y` is None, NaN or `unlabeled`. With `classes`, none needs one.

        `groups` names each row's subject, such as a patient. Labels that go with a subject count as one.
        """
        rows = self._fit_rows(X, y, words_alone=self.positive is not None and self.classes is None)
        codes = self._fit_classes(y, rows.matrix.shape[0])
        subjects = encode_subjects(X, groups, len(codes))
        self._matrix, self._table = rows.matrix, self._represent(rows, codes >= 0)
        self._table.subjects = subjects
        self._screener: Screener | None = None
        self.scale_ = Scale.of(select_columns(rows.matrix, np.array(self.encoder_.of_kind("numeric"), np.intp)))
        return self._learn(codes)

    def refit(self, y: Any) -> Self:
        """Learn from other labels for the fitted rows. It keeps what `fit` learnt without labels, and so is quick."""
        return self._learn(self._fit_classes(y, len(self._representation().order)))

    def _learn(self, codes: Ints) -> Self:
        self._learner = self._new_learner(codes)
        self.__dict__.pop("explanation_", None)
        self._codes, learnt = codes, self._learner.learn(codes)
        self.predictor_, self.label_distributions_ = learnt.predictor, learnt.probabilities
        self.transduction_ = self.classes_[learnt.probabilities.argmax(axis=1)]
        self.is_novel_ = (codes < 0) & self.predictor_.is_novel(self._table.parts)
        self.held_out_ = learnt.held_out
        self.posterior_ = (
            Posterior.of(self._table, codes, learnt.process, learnt.process_factor) if learnt.process else None
        )
        return self

    def _new_learner(self, codes: Ints) -> Learner:
        table, classes, names = self._representation(), self.classes_.tolist(), None
        if (descriptions := describe_classes(self.classes)) and self.encoder_.texts:
            model = self._fitted_text_model()
            names = self.encoder_.read_names([descriptions[label] for label in classes], model)
            if not model:
                refuse_unseen_names(names, descriptions, self.classes_, codes)
        is_screening = self.positive is not None and bool(self.encoder_.texts)
        if is_screening and not self._screener:
            from ssac.learning.few_label.screener import Screener  # It loads Numba, which no other fit needs.

            self._screener = Screener.of(table)
        self._sought = None if self.positive is None else classes.index(self.positive)
        return Learner(table, len(classes), names, self._screener if is_screening else None, self._sought)

    def log_scores(self, X: Any) -> Floats:
        """Log probabilities, rows by `classes_`, up to a constant for each row. The other answers follow from them."""
        return np.concatenate(self._by_chunk(X, Predictor.log_scores))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = np.concatenate(self._by_chunk(X, Predictor.linear_scores)).argmax(axis=1)  # Doubt keeps the order.
        return self.classes_[best]

    def suggest(self, n: int = 10) -> Ints:
        """Positions in the fitted table of the `n` unlabelled rows most worth labelling, best first.

        With `positive`, they are the likeliest of that class.
        """
        self._check_unsaved()
        if self._sought is None:
            return self._posterior().suggest(self.label_distributions_, _checked(n))
        free = np.flatnonzero(self._codes < 0)
        # The other classes' sum tells apart rows whose own probability has rounded to 1.
        own = self.label_distributions_[free, self._sought]
        others = np.delete(self.label_distributions_[free], self._sought, axis=1).sum(axis=1)
        return free[np.lexsort((others, -own))[: _checked(n)]]

    def check_labels(self) -> LabelCheck:
        """Compare each label with the answer of a fit without it: which are suspect, and does it beat guessing?"""
        self._check_unsaved()
        return check_labels(self.held_out_, self.classes_.tolist(), self._sought is not None)

    def audit(self, rows: Any) -> "Audit":
        """Measure the answers for the unlabelled rows by these `rows`, which were drawn at random and then labelled.

        No row is scored by a fit that learnt its label, so this costs ten refits. `rows` are positions or a mask.
        """
        from ssac.learning.few_label.audit import audit_answers  # SciPy's distributions are slow to import.

        table = self._representation()
        return audit_answers(
            rows,
            self._codes,
            table.copies,
            self.classes_.tolist(),
            self.label_distributions_,
            lambda y: self._learner.learn(y).probabilities,
            table.subjects,
        )

    def is_novel(self, X: Any) -> Bools:
        """Whether each row may be of a class that has no label, or is like no fitted row."""
        return np.concatenate(self._by_chunk(X, Predictor.is_novel))

    def novel_groups(self) -> list[Ints]:
        """Positions of the novel fitted rows, in groups of like rows: the largest first, and its most typical first."""
        links, rows = self.predictor_.links(self._representation().parts), np.flatnonzero(self.is_novel_)
        return [rows[group] for group in self.predictor_.groups(links[rows])]

    def assess(self, X: Any) -> tuple[Floats, list[Ints]]:
        """`predict_proba`, and the novel rows in groups as `novel_groups` gives them, from one pass over `X`."""

        def answer(predictor: Predictor, parts: Parts) -> tuple[Floats, Bools, Matrix]:
            is_novel = predictor.is_novel(parts)
            return softmax(predictor.log_scores(parts), axis=1), is_novel, predictor.links(parts)[is_novel]

        probabilities, flags, links = zip(*self._by_chunk(X, answer), strict=True)
        rows, groups = np.flatnonzero(np.concatenate(flags)), self.predictor_.groups(sparse.vstack(links, format="csr"))
        return np.concatenate(probabilities), [rows[group] for group in groups]

    def stability(self, X: Any) -> Floats:
        """For each row, the share of the labels that can be left out, one at a time, with no change of class."""
        posterior = self._posterior()

        def answer(predictor: Predictor, parts: Parts) -> Floats:
            features = [rows[:] for rows in features_of(predictor.views, parts)]  # Multiplies out the n-grams.
            return posterior.stability(features, predictor.linear_scores(parts))

        return np.concatenate(self._by_chunk(X, answer))

    def drivers(self, n: int = 5) -> list[Driver]:
        """For each class in turn, up to `n` modules, single attributes or topics that speak for it, strongest first."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        return [
            driver
            for code, label in enumerate(self.classes_.tolist())
            for driver in islice(
                self.explanation_.drivers(code, label, self.predictor_, self.encoder_, self.columns_, names),
                _checked(n),
            )
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which `ssac.load` and `ssac predict` read. It holds no code."""
        from ssac.learning.few_label.model_file import ModelFile  # That module makes classifiers.

        check_is_fitted(self)
        ModelFile.of(self).write(Path(path))

    @cached_property
    def explanation_(self) -> Explanation:
        modules = find_modules(self._matrix, self._codes, self.columns_.n_levels, levels=self.columns_.levels).labels
        return Explanation.of(self._table, self.predictor_, modules)

    @property
    def clusters_(self) -> Ints:
        return self.explanation_.modules

    @property
    def kinds_(self) -> list[str]:
        return list(self.encoder_.kinds)

    @property
    def importances_(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for view, share in zip(self.predictor_.views, self.predictor_.importances.tolist(), strict=True):
            found[view.name] = found.get(view.name, 0) + share
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def _fit_rows(self, X: Any, y: Any, words_alone: bool) -> MixedRows:
        _refuse_one_string(X)
        self._check_fit(X, y)
        self.encoder_, rows = MixedEncoder.fit(self, X, self.kinds or {}, words_alone)
        return rows

    def _fit_classes(self, y: Any, n_rows: int) -> Ints:
        descriptions = describe_classes(self.classes)
        if descriptions and y is None:
            y = np.full(n_rows, np.nan)
        codes = self._fit_labels(y, n_rows, allow_one_class=bool(descriptions))
        if descriptions:
            n_labelled = len(self.classes_)
            self.classes_, codes = with_named_classes(self.classes_, codes, descriptions)
            if n_labelled < len(self.classes_) and not self.encoder_.texts:
                refuse_names_without_text(self.columns_)
        if not len(self.classes_):
            raise SsacError("No row has a label. Label at least one row of each class, or for text name the classes.")
        if self.positive is not None and self.positive not in (classes := self.classes_.tolist()):
            raise SsacError(f"positive={self.positive!r} is no class. They are {some(list(map(repr, classes)))}.")
        return codes

    def _represent(self, rows: MixedRows, labelled: Bools) -> Representation:
        model = self._open_text_model() if any(text.ngrams for text in rows.texts) else None
        if model:
            add_vectors(rows, model, labelled)
        if model and not all(legible := [text.legibility for text in rows.texts]):
            what = "Some text" if any(legible) else "Text"
            cause = f"{model.name} can't read this script. A multilingual text model would do better."
            warnings.warn(f"{what} is read as words alone: {cause}", WordsOnlyWarning, 3)
            model = model if any(legible) else None
        self.text_model_ = model.name if model else WORDS
        self.text_identity_: str | None = model.identity if model else None
        self.n_estimated_ = 0 if rows.estimated is None else int(rows.estimated.sum())
        seed = (
            self.random_state
            if isinstance(self.random_state, int)
            else check_random_state(self.random_state).randint(2**31)
        )
        tones = tone_axes(model) if model else None
        return ViewLearner(rows, self.count_columns, self._cluster, tones, len(self.classes_), seed).learn()

    def _open_text_model(self) -> TextModel | None:
        if self.text_model == WORDS:
            return None
        try:
            return open_text_model(DEFAULT if self.text_model == "auto" else self.text_model)
        except TextModelUnavailable as error:
            if self.text_model != "auto":
                if near := get_close_matches(str(self.text_model).casefold(), [WORDS, "auto"], 1, 0.75):
                    raise TextModelUnavailable(
                        f"There is no text model {self.text_model!r}. Did you mean {near[0]!r}?"
                    ) from error
                raise
            warnings.warn(f"Text is read as words alone, which is less accurate. {error}", WordsOnlyWarning, 4)
            return None

    def _fitted_text_model(self) -> TextModel | None:
        return open_text_model(self.text_model_, self.text_identity_) if self.text_identity_ else None

    def _by_chunk(self, X: Any, answer: Callable[[Predictor, Parts], Answer]) -> list[Answer]:
        """The answer for each chunk of new rows."""
        if not hasattr(self, "predictor_"):
            check_is_fitted(self, "predictor_")
        _refuse_one_string(X)
        is_loaded = not hasattr(self, "posterior_")  # A fitted one is as strict as scikit-learn's estimators.
        X = self.encoder_.select(X, self.columns_.names, ignore_others=is_loaded)
        frame, matrix = self.encoder_.check(self, X)
        model, n_levels = self._fitted_text_model(), self.columns_.n_levels

        def answer_rows(rows: slice) -> Answer:
            cells = None if frame is None else frame.iloc[rows]
            encoded = self.encoder_.apply(cells, row_slice(matrix, rows), n_levels, model)
            return answer(self.predictor_, self.predictor_.parts(encoded))

        if frame is not None:  # Reading text has threads of its own, and gains by large batches.
            return [answer_rows(rows) for rows in row_chunks(matrix, FRAME_CHUNK_CELLS)]
        return map_in_threads(answer_rows, row_chunks(matrix, CHUNK_CELLS))

    def _representation(self) -> Representation:
        check_is_fitted(self)
        if not hasattr(self, "_table"):
            raise SsacError("A saved or pickled model does not hold the table. Fit it on the table again.")
        return self._table

    def __getstate__(self) -> dict[str, Any]:
        """Without every row's features, which take many times the room of the rest."""
        state = super().__getstate__() | ({"explanation_": self.explanation_} if hasattr(self, "predictor_") else {})
        return {
            name: value for name, value in state.items() if name not in ("_matrix", "_table", "_screener", "_learner")
        }

    def _check_unsaved(self) -> None:
        check_is_fitted(self)
        if not hasattr(self, "posterior_"):
            raise SsacError("A saved model holds no rows to suggest or leave out. Fit it on the table again.")

    def _posterior(self) -> Posterior:
        self._check_unsaved()
        if not self.posterior_:  # Screening needs no process.
            table = self._representation()
            process = fit_process(table, self._codes, len(self.classes_))
            self.posterior_ = Posterior.of(table, self._codes, process, process.logit_scale)
        return self.posterior_


def suggest_rows(X: Any, y: Any = None, n: int = 10, **parameters: Any) -> Ints:
    """The `n` rows most worth labelling while no class, or only one, has a label.

    They stand for the largest groups of rows that no label reaches yet. The `parameters` are those of
    `FewLabelClassifier`, whose `suggest` takes over once two classes have a label.
    """
    model = FewLabelClassifier(**parameters)
    rows = model._fit_rows(X, y, words_alone=False)
    n_rows = rows.matrix.shape[0]
    known = model._fit_labels(np.full(n_rows, np.nan) if y is None else y, n_rows, allow_one_class=True) >= 0
    table, codes = model._represent(rows, known), np.where(known, 0, UNLABELED)
    return Posterior.of(table, codes, fit_process(table, codes, 1)).suggest(np.zeros((n_rows, 1)), _checked(n))


def _refuse_one_string(X: Any) -> None:
    if isinstance(X, str):
        raise SsacError("X is one string, but must be a table or a list of texts. Put it in a list: [text].")


def _checked(n: int) -> int:
    if not whole(0).accepts(n):
        raise SsacError(f"n must be a whole number from 0 up, not {n!r}.")
    return n
