"""Comparing methods and estimators, on whatever joblib runs its jobs on."""

import html
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from . import _native
from ._classifier import MultiLabelClassifier
from ._inputs import Dataset, Rows
from ._options import Reading, Training, seed_of, threads_for
from ._targets import labelled_data


@dataclass(frozen=True)
class Design:
    name: str
    methods: Sequence[Training]
    estimators: Sequence[str]
    metrics: Sequence[str]
    missing: Sequence[float]
    repeats: int
    test_size: float
    folds: int | None
    stratify: bool
    paper_rules: bool
    seed: int


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` measured. It shows as its report, in a notebook with the plots.

    Attributes
    ----------
    records : list of dict
        For each method, missing rate and split: its metrics and seconds, or its "error".
    html, text : str
        The report, with tables and tests of significance.
    """

    records: list[dict[str, Any]]
    html: str
    text: str

    @property
    def frame(self) -> Any:
        """`records` as a pandas frame."""
        return import_module("pandas").DataFrame(self.records)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame of its own keeps the report's styles from the notebook's.
        page = html.escape(self.html)
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40em; border: 0"></iframe>'


def compare(
    X: Any,
    y: Any = None,
    *,
    methods: Sequence[str] = ("kcefl", "br"),
    estimators: Mapping[str, Any] | None = None,
    missing: Sequence[float] = (0.0,),
    metrics: Sequence[str] = (),
    repeats: int = 5,
    test_size: float = 0.25,
    folds: int | None = None,
    stratify: bool = False,
    groups: Any = None,
    time: str | None = None,
    paper_rules: bool = False,
    name: str = "data",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Comparison:
    """Train and test every method on the same splits, with the same labels hidden, and tune all alike.

    Parameters
    ----------
    X, y, groups
        As for `MultiLabelClassifier.fit`.
    methods : list of str
        mlc's methods, with their default settings.
    estimators : dict, optional
        scikit-learn estimators by name, which take an indicator matrix and give scores. Unknown cells
        reach them as 0, unless they are a `MultiLabelClassifier`.
    missing : list of float
        The shares of the training rows' positive labels to hide.
    metrics : list of str, optional
        The metrics of the report, such as "macro-f1".
    repeats, test_size
        The number of random splits, and the share of rows that each tests.
    folds : int, optional
        Cross-validate with this many folds instead.
    stratify : bool, default=False
        Give each side of a split its share of every label.
    time : str, optional
        A frame's column of times. Test rows are then later than training rows.
    paper_rules : bool, default=False
        Keep each method's own decision rule, and take an estimator's scores from 0.5 up.
    name : str
        What the report calls the data.
    random_state : int, RandomState or None, default=0
        Fixes the splits and the hidden labels.
    n_jobs : int, optional
        How many jobs joblib runs at once. Its `parallel_config` may choose a Dask or Ray cluster.
    """
    others = dict(estimators or {})
    if others and isinstance(X, Dataset):
        raise ValueError("estimators cannot read a Dataset; give its numbers and labels as X and y")
    own = [MultiLabelClassifier(method)._training() for method in methods]
    seed = seed_of(random_state)
    design = Design(
        name, own, [*others], metrics, missing, repeats, test_size, folds, stratify, paper_rules, seed
    )
    schedule, jobs = _native.schedule(_data(X, y, groups, time), design, threads_for())
    by_column = [None] * len(own) + list(others.values())
    outcomes = Parallel(n_jobs)(
        delayed(_run)(job, X, y, groups, time, by_column[column]) for column, job in jobs
    )
    results, page, text = _native.report(schedule, outcomes)

    records = [
        {"method": case["method"], "missing": case["missing_rate"], "split": split, **_measures(outcome)}
        for case in json.loads(results)["cases"]
        for split, outcome in enumerate(case["splits"])
    ]
    for method, error in {
        record["method"]: record["error"] for record in records if "error" in record
    }.items():
        warnings.warn(f"{method} failed: {error}", stacklevel=2)
    return Comparison(records, page, text)


def _data(X: Any, y: Any, groups: Any, time: str | None) -> _native.Data:
    return labelled_data(Rows.of(X), y, Reading(time=time), threads_for(), groups)[0]


def _run(job: str, X: Any, y: Any, groups: Any, time: str | None, estimator: Any) -> str:
    def fit_and_score(train: list[int], labels: _native.Labels, test: list[int]) -> NDArray[np.float32]:
        rows = np.array(train)
        if isinstance(estimator, MultiLabelClassifier):
            own_groups = None if groups is None else _safe_indexing(groups, rows)
            fitted = clone(estimator).fit(_safe_indexing(X, rows), labels, own_groups)
        else:
            cells = labels.dense()
            tagged = ~np.isnan(cells).all(axis=1)
            fitted = clone(estimator).fit(_safe_indexing(X, rows[tagged]), (cells[tagged] == 1).astype(int))
        return _scores(fitted, _safe_indexing(X, test))

    data = _data(X, y, groups, time)
    return _native.run_job(job, data, None if estimator is None else fit_and_score, threads_for())


def _scores(fitted: Any, X: Any) -> NDArray[np.float32]:
    if hasattr(fitted, "predict_proba"):
        scores = fitted.predict_proba(X)
        if isinstance(scores, list):
            # One array for each label, with a column for each value that the label had in training.
            pairs = zip(scores, fitted.classes_, strict=True)
            scores = np.column_stack([each[:, values == 1].sum(axis=1) for each, values in pairs])
    elif hasattr(fitted, "decision_function"):
        scores = expit(fitted.decision_function(X))
    else:
        scores = fitted.predict(X)
    return np.asarray(scores.toarray() if issparse(scores) else scores, dtype=np.float32)


def _measures(outcome: dict[str, Any]) -> dict[str, Any]:
    if "failed" in outcome:
        return {"error": outcome["failed"]}
    done = outcome["done"]
    return {"hidden": done["achieved_rate"], **done["scores"], "train_seconds": done["train_seconds"]}
