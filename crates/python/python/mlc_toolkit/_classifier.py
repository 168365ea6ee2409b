"""The scikit-learn estimator."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from . import _native
from ._inputs import Dataset, Rows, to_list
from ._metrics import evaluate
from ._options import Reading, Training, progress_line, seed_of, setting_text, threads_for
from ._scores import held_out_matrix, score_matrix
from ._targets import Form, labelled_data

# Keeps a probability's logarithm finite.
_MARGIN = 1e-7
_PLAIN = Reading()


class Estimate(NamedTuple):
    """The micro-F1 to expect on new rows, from `rows` held-out ones.

    `interval` is its 95% interval, and `baseline` what always giving the commonest tags would score.
    """

    micro_f1: float
    interval: tuple[float, float]
    baseline: float
    rows: int


class Reason(NamedTuple):
    """A word or a cell of a column (None for all of it), and how much of a label's score is owed to it."""

    column: str
    value: str | None
    effect: float


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each row any number of labels, having learned from rows whose labels may be incomplete.

    Parameters
    ----------
    method : str, default="kcefl"
        One of `methods()`.
    settings : dict, optional
        The method's own settings, such as ``{"keep-rows": True}``.
    missing : float, optional
        The share of true tags that `y` lacks. Scores are then probabilities of the true tag.
    optimize : str, optional
        The metric that the decision rule is tuned for, such as "macro-f1".
    precision : float, optional
        Predict only the tags that are right at least this often.
    embed : bool, default=False
        Also read text with a pretrained sentence encoder, which is downloaded once.
    embedder : str or path, optional
        That encoder, by its name on the Hugging Face hub or its folder. It implies `embed`.
    embedding_cache : bool, default=True
        Keep the training texts' vectors on disk, so that training again is quick.
    text, category, numeric, ignore : list of str, optional
        Columns of a frame to read as that, where their values would suggest otherwise.
    time : str, optional
        A frame's column of times. Held-out rows are then later than those that score them.
    untagged : {"unknown", "negative"}, optional
        Whether rows with no known label are not yet tagged, or have no tags. By default the first,
        but `fit` stops if the features say otherwise.
    no_limits : bool, default=False
        Train even if the method would pass its limits on memory and time.
    random_state : int, RandomState or None, default=0
        Fixes every random choice.
    n_jobs : int, optional
        The number of threads, on which results do not depend. By default one for each core.
    verbose : bool, optional
        Whether to show progress. By default a long fit does, in a terminal or a notebook.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The labels, in the order of the scores' columns.
    n_features_in_ : int
        The number of columns of `X`, unless it was texts or a file.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they had any.
    held_out_scores_ : ndarray of shape (n_samples, n_labels) or None
        Each training row's scores as if it were new, or NaN. None unless the rule was tuned, and
        for a loaded model. With very many labels it is sparse, and only a sample of rows has any.
    estimate_ : Estimate or None
        The quality to expect, if the rule was tuned.
    stores_rows_ : bool
        Whether training rows can be read back from the saved model.
    notes_ : list of str
        What reading and training found or assumed.
    """

    def __init__(
        self,
        method: str = "kcefl",
        *,
        settings: Mapping[str, object] | None = None,
        missing: float | None = None,
        optimize: str | None = None,
        precision: float | None = None,
        embed: bool = False,
        embedder: str | os.PathLike[str] | None = None,
        embedding_cache: bool = True,
        text: Sequence[str] | None = None,
        category: Sequence[str] | None = None,
        numeric: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        time: str | None = None,
        untagged: str | None = None,
        no_limits: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.method = method
        self.settings = settings
        self.missing = missing
        self.optimize = optimize
        self.precision = precision
        self.embed = embed
        self.embedder = embedder
        self.embedding_cache = embedding_cache
        self.text = text
        self.category = category
        self.numeric = numeric
        self.ignore = ignore
        self.time = time
        self.untagged = untagged
        self.no_limits = no_limits
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn from the rows that have a known label.

        Parameters
        ----------
        X : array, sparse matrix, list of str, data frame or Dataset
            The rows. A pandas, polars or Arrow table may mix numbers, categories, text and dates.
        y : indicator matrix, lists of tags, or one class for each row
            A matrix may be dense, sparse or a frame, with NaN for unknown. Among lists, None is a row
            that is not yet tagged. A `Dataset` brings its own.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are held out together.
        """
        rows, training = Rows.of(X), self._training()
        data, form = labelled_data(rows, y, self._reading(), training.threads, groups)
        with progress_line(self.verbose) as progress:
            model, held_out = _native.Model.fit(data, replace(training, progress=progress))
        width = len(rows.names) if rows.names else rows.values.shape[1] if rows.kind == "matrix" else None
        self._adopt(model, form, width, rows.names)
        self.held_out_scores_ = held_out and held_out_matrix(*held_out, (len(data), len(self.classes_)))
        self.notes_ = data.notes() + model.notes()
        if column := model.leaking_column():
            message = f"{column!r} alone nearly gives the labels away; will new rows have it?"
            warnings.warn(message, stacklevel=2)
        return self

    def predict(self, X: Any) -> Any:
        """Choose each row's labels, in the form that `y` had."""
        self._fitted_model()
        if self._form.kind == "classes" and self.precision is None:
            return self.classes_[self._scores(X).argmax(axis=1)]
        data, threads = self._data(X), threads_for(self.n_jobs)
        labels, uninformed = self._model.choose(data, self.precision, threads)
        if uninformed:
            message = f"{uninformed} of {len(data)} rows hold nothing that the model knows, and got no tags"
            warnings.warn(message, stacklevel=2)
        return self._form.write(labels, like=X)

    def predict_proba(self, X: Any) -> Any:
        """Each label's score, held between 0 and 1. The default method's are probabilities.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            Rows sum to 1 only if `y` had one class for each row. With very many labels it is a
            sparse matrix of each row's likeliest.
        """
        scores = self._scores(X)
        values = scores.data.reshape(-1, scores.indptr[1]) if issparse(scores) else scores
        np.clip(values, _MARGIN, 1 - _MARGIN, out=values)
        if self._form.kind == "classes":
            values /= values.sum(axis=1, keepdims=True)
        return scores

    def decision_function(self, X: Any) -> Any:
        """Each label's score as the command gives it; higher is likelier.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            If `y` had one of two classes for each row, the second's log-odds instead. With very many
            labels it is a sparse matrix of each row's likeliest.
        """
        scores = self._scores(X)
        if self._form.kind == "classes" and scores.shape[1] == 2:
            return np.diff(np.log(np.clip(scores, _MARGIN, 1 - _MARGIN))).ravel()
        return scores

    def score(self, X: Any, y: Any = None) -> float:
        """The micro-F1 over the known cells of `y`. With one class for each row, that is the accuracy."""
        truth: Any = X.tags if y is None and isinstance(X, Dataset) else y
        chosen = self.predict(X)
        if self._form.kind == "classes":
            columns = (to_list(np.ravel(cells)) for cells in (truth, chosen))
            truth, chosen = ([None if cell is None else [cell] for cell in cells] for cells in columns)
        return evaluate(truth, chosen)["micro_f1"]

    def explain(self, X: Any) -> list[dict[Any, list[Reason]]]:
        """For each row, the words or cells behind each label that is chosen, the strongest first."""
        data, threads = self._data(X), threads_for(self.n_jobs)
        labels, _ = self._model.choose(data, self.precision, threads)
        chosen, names = [row or [] for row in labels.lists(range(len(self.classes_)))], self.classes_.tolist()
        return [
            {names[label]: [Reason(*reason) for reason in why] for label, why in zip(row, whys, strict=True)}
            for row, whys in zip(chosen, self._model.explain(data, chosen, threads), strict=True)
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that the `mlc` command reads."""
        self._fitted_model().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, embedder: str | os.PathLike[str] | None = None) -> Self:
        """Read a model file. It predicts lists of tags, unless it was trained on a plain matrix `y`.

        `embedder` is where the model's sentence encoder is now, if that has moved.
        """
        model = _native.Model.load(path, None if embedder is None else os.fspath(embedder))
        (method, settings), (unnamed, names) = model.method(), model.columns()
        loaded = cls(method, settings=dict(settings), embedder=embedder)
        loaded._adopt(model, Form.of_names(model.label_names()), unnamed + len(names), names or None)
        loaded.held_out_scores_, loaded.notes_ = None, model.notes()
        return loaded

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _training(self) -> Training:
        if self.untagged not in (None, "unknown", "negative"):
            raise ValueError(f"untagged is {self.untagged!r}, but must be 'unknown', 'negative' or None")
        return Training(
            method=self.method,
            settings=[(key, setting_text(value)) for key, value in (self.settings or {}).items()],
            seed=seed_of(self.random_state),
            optimize=self.optimize or (None if self.precision is None else "micro-f1"),
            missing=self.missing,
            blanks_are_unknown=self.untagged == "unknown",
            no_limits=bool(self.no_limits),
            embed=bool(self.embed),
            embedder=None if self.embedder is None else os.fspath(self.embedder),
            embedding_cache=bool(self.embedding_cache),
            threads=threads_for(self.n_jobs),
        )

    def _reading(self, **more: Any) -> Reading:
        own = ("text", "category", "numeric", "ignore", "time", "untagged")
        return Reading.of(**{name: getattr(self, name) for name in own} | more)

    def _adopt(self, model: _native.Model, form: Form, width: int | None, names: list[str] | None) -> None:
        self._model, self._form, self.classes_ = model, form, form.classes
        self._unnamed, self._columns = model.columns()
        self.estimate_ = None if (estimate := model.estimate()) is None else Estimate(*estimate)
        self.stores_rows_ = model.stores_rows()
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        if width is not None:
            self.n_features_in_ = width
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _fitted_model(self) -> _native.Model:
        if "_model" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet; call fit or load.")
        return self._model

    def _data(self, X: Any) -> _native.Data:
        model, rows, threads = self._fitted_model(), Rows.of(X, least=0), threads_for(self.n_jobs)
        if rows.kind == "texts":
            if self._unnamed or len(self._columns) != 1:
                raise ValueError("X is a list of texts, but the model was trained on other columns")
            return rows.data(_PLAIN, threads, text_column=self._columns[0])
        if rows.kind == "frame" and self._unnamed:
            rows = Rows.of(np.asarray(X), least=0)
        if rows.kind == "matrix":
            width, wanted = rows.values.shape[1], getattr(self, "n_features_in_", None)
            if width != (wanted := wanted or self._unnamed + len(self._columns)):
                name = type(self).__name__
                raise ValueError(
                    f"X has {width} features, but {name} is expecting {wanted} features as input."
                )
            if self._columns and isinstance(rows.values, np.ndarray):
                names = getattr(self, "feature_names_in_", self._columns)
                table = _native.Table.from_columns(list(zip(names, rows.values.T, strict=True)))
                return _native.Data.from_table(table, _PLAIN, None, model, threads)
        return rows.data(_PLAIN, threads, model=model)

    def _scores(self, X: Any) -> Any:
        data = self._data(X)
        return score_matrix(self._model.scores(data, threads_for(self.n_jobs)), len(self.classes_))
