"""scikit-learn's own checks, and its tools."""

import pickle
from typing import Any

import numpy as np
import pytest
from sklearn.metrics import f1_score, label_ranking_average_precision_score
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlc_toolkit as mlc


@parametrize_with_checks([mlc.MultiLabelClassifier(), mlc.MultiLabelClassifier("br")])  # type: ignore[untyped-decorator]
def test_estimator_checks(estimator: Any, check: Any) -> None:
    check(estimator)


def test_a_pipeline_is_searched_in_other_processes(numbers: Any) -> None:
    pipeline = make_pipeline(StandardScaler(), mlc.MultiLabelClassifier())
    grid = {"multilabelclassifier__method": ["br", "ml-knn"]}
    search = GridSearchCV(pipeline, grid, scoring="f1_micro", cv=mlc.MultiLabelKFold(3), n_jobs=2)
    assert search.fit(*numbers).best_score_ > 0.9
    assert search.best_estimator_[-1].method == "br"


def test_lists_of_tags_are_cross_validated(tickets: Any) -> None:
    scores = cross_validate(mlc.MultiLabelClassifier(), *tickets, cv=mlc.MultiLabelKFold(3))["test_score"]
    assert scores.min() > 0.9


def test_a_pickle_scores_alike(tickets: Any) -> None:
    model = mlc.MultiLabelClassifier().fit(*tickets)
    again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.decision_function(tickets[0]), model.decision_function(tickets[0]))


def test_folds_keep_groups_and_copies_together(numbers: Any) -> None:
    X, y = (np.tile(part, (2, 1)) for part in numbers)
    groups = np.r_[np.arange(120) // 4, 100 + np.arange(120)]
    folds = list(mlc.MultiLabelKFold(4).split(X, y, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(240))
    for train, test in folds:
        assert set(groups[train]).isdisjoint(groups[test])
        assert set(train % 120).isdisjoint(test % 120)


def test_metrics_agree_and_leave_out_unknown_cells(numbers: Any) -> None:
    X, y = numbers
    scores = X[:, :3] + X[:, 2:]
    report = mlc.evaluate(y, scores > 0, scores)
    assert report["macro_f1"] == pytest.approx(f1_score(y, scores > 0, average="macro"))
    mixed = (y.sum(axis=1) % 3).astype(bool)
    ranked = mlc.evaluate(y[mixed], scores[mixed] > 0, scores[mixed])["average_precision"]
    assert ranked == pytest.approx(label_ranking_average_precision_score(y[mixed], scores[mixed]))
    assert mlc.evaluate(np.where(y == (scores > 0), y, np.nan), scores > 0)["micro_f1"] == 1
    assert mlc.evaluate([["a", "b"], None, []], [["a"], ["b"], ["c"]])["micro_f1"] == 0.5
