"""Other people's ways to label raw text, for the labelling task. Each labels only the rows that it is fitted on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from ssac.core.errors import SsacError
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding import pretrained
from ssac.encoding.pretrained.backend import MAX_TOKENS
from ssac.experiments.peers import poisson_learning


class TextPeer(BaseEstimator, ABC):
    """Takes a frame, of which it reads the text columns, and class codes from 0, with -1 for no label."""

    gives_probabilities = True

    def fit(self, X: Any, y: Ints) -> Self:
        scores = self._scores(_texts(X), y)
        self.transduction_ = scores.argmax(axis=1)
        if self.gives_probabilities:
            self.label_distributions_ = scores
        return self

    @abstractmethod
    def _scores(self, texts: list[str], y: Ints) -> Floats: ...


class VectorPeer(TextPeer):
    """Works on the sentence vectors that ssac's own learner gets, at unit length."""

    def __init__(self, text_model: str = pretrained.DEFAULT) -> None:
        self.text_model = text_model

    def _vectors(self, texts: list[str]) -> Floats:
        return normalize(pretrained.open_text_model(self.text_model).encode(texts)[:, 0].astype(float))


class NearestName(VectorPeer):
    """The class whose name is nearest by cosine."""

    gives_probabilities = False

    def __init__(self, classes: Mapping[int, str], text_model: str = pretrained.DEFAULT) -> None:
        super().__init__(text_model)
        self.classes = classes

    def _scores(self, texts: list[str], y: Ints) -> Floats:
        return self._vectors(texts) @ self._vectors([self.classes[code] for code in sorted(self.classes)]).T


class VectorLogistic(VectorPeer):
    """Logistic regression on the labelled rows' vectors."""

    def _scores(self, texts: list[str], y: Ints) -> Floats:
        return _logistic(self._vectors(texts), y)


class VectorPoisson(VectorPeer):
    """graphlearning's Poisson learning on the graph of all rows' vectors."""

    gives_probabilities = False

    def _scores(self, texts: list[str], y: Ints) -> Floats:
        return poisson_learning(self._vectors(texts), y)[0]


class CharacterLogistic(TextPeer):
    """Logistic regression on the TF-IDF of one to five characters, weighted on all rows. It needs no spaces."""

    def _scores(self, texts: list[str], y: Ints) -> Floats:
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True)
        return _logistic(vectorizer.fit_transform(texts), y)


class SetFit(TextPeer):
    """SetFit (Tunstall et al., 2022) at its defaults: tunes the model on pairs of labelled rows, then fits a head."""

    def __init__(self, model: str = "sentence-transformers/all-MiniLM-L6-v2", random_state: int = 0) -> None:
        self.model = model
        self.random_state = random_state

    def _scores(self, texts: list[str], y: Ints) -> Floats:
        import datasets
        import setfit

        known = np.flatnonzero(y >= 0)
        examples = datasets.Dataset.from_dict({"text": [texts[row] for row in known], "label": y[known].tolist()})
        model = setfit.SetFitModel.from_pretrained(self.model, device="cpu")
        model.model_body.max_seq_length = MAX_TOKENS
        with TemporaryDirectory() as scratch:
            arguments = setfit.TrainingArguments(
                output_dir=scratch,
                max_length=MAX_TOKENS,
                seed=self.random_state,
                save_strategy="no",
                logging_strategy="no",
                report_to="none",
                show_progress_bar=False,
            )
            setfit.Trainer(model=model, args=arguments, train_dataset=examples).train()
        return np.asarray(model.predict_proba(texts, as_numpy=True, show_progress_bar=False), dtype=float)


def _texts(X: Any) -> list[str]:
    """Each row's text columns, joined."""
    columns = X.loc[:, list(map(pd.api.types.is_string_dtype, X.dtypes))] if isinstance(X, pd.DataFrame) else None
    if columns is None or columns.empty:
        raise SsacError("It reads raw text, and was given none. Use it on a data set with a text column.")
    return [" ".join(filter(None, cells)) for cells in columns.fillna("").to_numpy().tolist()]


def _logistic(rows: Matrix, y: Ints) -> Floats:
    """Rows of unit length need a weaker penalty than the default."""
    return LogisticRegression(C=10, max_iter=1000).fit(rows[y >= 0], y[y >= 0]).predict_proba(rows)
