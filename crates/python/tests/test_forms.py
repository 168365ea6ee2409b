"""Every form of X and y gives the same model, and bad ones are refused in Python's terms."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from mlc_toolkit import MultiLabelClassifier, evaluate, hide_labels


def scores(X: Any, y: Any) -> Any:
    return MultiLabelClassifier("br").fit(X, y).decision_function(X)


def test_matrices_of_any_kind_score_alike(numbers: Any) -> None:
    X, y = numbers
    frames = [pd.DataFrame(X), pd.DataFrame(X, columns=list("abcde")), pl.DataFrame(X)]
    for same in [X.astype(np.float32), np.asfortranarray(X), X.tolist(), sparse.csc_array(X), *frames]:
        assert np.allclose(scores(same, y), scores(X, y), atol=1e-3)


def test_tables_of_any_library_score_alike(tickets: Any) -> None:
    frame, tags = tickets
    shuffled_index = frame.set_axis(frame.index[::-1])
    for same in [pl.from_pandas(frame), pa.table(frame), frame.convert_dtypes(), shuffled_index]:
        assert np.allclose(scores(same, tags), scores(frame, tags), atol=1e-5)
    for texts in [frame.subject, frame.subject.to_numpy(), pl.Series(frame.subject.tolist())]:
        assert np.array_equal(scores(texts, tags), scores(frame[["subject"]], tags))


def test_columns_are_matched_by_name(tickets: Any) -> None:
    frame, tags = tickets
    model = MultiLabelClassifier().fit(frame, tags)
    assert list(model.feature_names_in_) == list(frame)
    assert model.predict(frame[frame.columns[::-1]].assign(spare=1)) == tags
    assert model.predict(frame[:1]) == tags[:1]
    with pytest.raises(ValueError, match="spend"):
        model.predict(frame.drop(columns="spend"))


def test_predictions_take_the_form_of_y(numbers: Any) -> None:
    X, y = numbers

    def predicted(y: Any) -> Any:
        return MultiLabelClassifier("br").fit(X, y).predict(X)

    expected = predicted(y)
    assert (expected == y).mean() > 0.95
    assert predicted(y.astype(bool)).dtype == bool
    assert np.array_equal(predicted(y.tolist()), expected)
    assert np.array_equal(predicted(sparse.csr_matrix(y)).toarray(), expected)
    assert predicted(pd.DataFrame(y, columns=list("abc"))).equals(pd.DataFrame(expected, columns=list("abc")))
    assert predicted(pl.DataFrame(y)).equals(pl.DataFrame(expected))
    assert predicted([list(np.flatnonzero(row)) for row in y]) == [list(np.flatnonzero(r)) for r in expected]


def test_unknown_rows_get_no_held_out_scores(tickets: Any) -> None:
    frame, tags = tickets
    model = MultiLabelClassifier().fit(frame, pd.Series([None] * 20 + tags[20:]))
    assert model.held_out_scores_ is not None
    assert np.isnan(model.held_out_scores_).any(axis=1).tolist() == [True] * 20 + [False] * 130
    assert model.estimate_ is not None and model.estimate_.micro_f1 > model.estimate_.baseline


def test_candidates_come_as_a_sparse_matrix(tickets: Any) -> None:
    frame, tags = tickets
    model = MultiLabelClassifier("label-tree", settings={"candidates": 2}).fit(frame, [None, *tags[1:]])
    chances = model.predict_proba(frame)
    assert chances.shape == (150, 3) and chances.nnz == 300
    assert model.held_out_scores_ is not None
    assert model.held_out_scores_.indptr[:3].tolist() == [0, 0, 2]
    listed, full = (
        evaluate(tags, model.predict(frame), given, classes=model.classes_)
        for given in (chances, chances.toarray())
    )
    assert listed == pytest.approx(full) and listed["average_precision"] > 0.95

    first = [own[0] for own in tags]
    assert model.fit(frame, first).score(frame, first) > 0.95
    assert np.allclose(model.predict_proba(frame).sum(axis=1), 1)
    assert model.predict_proba(frame[:0]).shape[0] == 0


def test_hiding_only_takes_tags_away(tickets: Any) -> None:
    _, tags = tickets
    hidden = hide_labels(tags, 0.2)
    assert all(set(kept) <= set(own) and kept for kept, own in zip(hidden, tags, strict=True))
    assert sum(map(len, hidden)) == pytest.approx(0.8 * sum(map(len, tags)), abs=1)


def test_a_row_with_nothing_known_gets_no_tags(tickets: Any) -> None:
    frame, tags = tickets
    with pytest.warns(UserWarning, match="2 of 3 rows"):
        chosen = MultiLabelClassifier().fit(frame.subject, tags).predict(["", None, "parcel"])
    assert chosen == [[], [], ["shipping"]]


def test_bad_input_is_refused(numbers: Any, tmp_path: Path) -> None:
    X, y = numbers
    model = MultiLabelClassifier("br").fit(X, y)
    blank_means_none = [["a"] if x > 1 else ["b"] if x > 0.5 else None for x in X[:, 0]]
    calls: dict[str, Callable[[], object]] = {
        "X has 4 features": lambda: model.predict(sparse.csr_array(X[:, :4])),
        "list of texts": lambda: model.predict(["text"]),
        "y has 119": lambda: model.fit(X, y[1:]),
        "only 0, 1 and NaN": lambda: model.fit(X, 2 * y),
        "several tags": lambda: model.fit(X, ["a", "b", "a;b"] * 40),
        "did you mean `ml-knn`": lambda: MultiLabelClassifier("mlknn").fit(X, y),
        "no setting": lambda: MultiLabelClassifier(settings={"nonsense": 1}).fit(X, y),
        'untagged="negative"': lambda: MultiLabelClassifier().fit(X, blank_means_none),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(FileNotFoundError):
        MultiLabelClassifier.load(tmp_path / "absent")
