"""Finishing and checking a half-tagged table."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal, NamedTuple

from . import _native
from ._classifier import MultiLabelClassifier
from ._inputs import Rows, is_pandas
from ._options import progress_line
from ._targets import labelled_data


class Suggestion(NamedTuple):
    """A cell of `y` that is worth a look: its row's position, its label, and the label's score there."""

    row: int
    label: Any
    score: float


def suggest(
    X: Any,
    y: Any = None,
    *,
    count: int = 50,
    find: Literal["missing", "unknown", "wrong"] = "missing",
    groups: Any = None,
    **parameters: Any,
) -> list[Suggestion]:
    """The likeliest faults in `y`, judged by scores that owe nothing to a row's own labels.

    Parameters
    ----------
    X, y, groups
        As for `MultiLabelClassifier.fit`.
    count : int, default=50
        The most to give.
    find : {"missing", "unknown", "wrong"}
        Tags that rows lack; the same, but only where a cell is unknown; or tags that look wrong.
    **parameters
        Those of `MultiLabelClassifier`. The method is always the default.
    """
    estimator = MultiLabelClassifier("kcefl", **parameters)
    training = estimator._training()
    data, form = labelled_data(Rows.of(X), y, estimator._reading(), training.threads, groups)
    with progress_line(estimator.verbose) as progress:
        found = _native.suggest(data, count, find, replace(training, progress=progress))
    classes = form.classes.tolist()
    return [Suggestion(row, classes[label], score) for row, label, score in found]


def tag(
    frame: Any,
    *,
    tags: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    precision: float = 0.9,
    model: MultiLabelClassifier | None = None,
    group: str | None = None,
    id: str | None = None,
    tag_separator: str | None = None,
    **parameters: Any,
) -> Any:
    """A copy of a half-tagged table, with the columns that `mlc tag` adds.

    Parameters
    ----------
    frame : pandas, polars or Arrow table
        Its columns that start with `mlc_` are not learned from, and are replaced.
    tags, labels : str or list of str
        The columns that list each row's tags, or else the yes/no columns.
    precision : float, default=0.9
        How often the tags in `mlc_added` are to be right.
    model : MultiLabelClassifier, optional
        A fitted model to use instead of training one.
    group, id, tag_separator : str, optional
        As for `read`.
    **parameters
        Those of `MultiLabelClassifier`.

    Returns
    -------
    table
        Of the same library. `mlc_tags`, `mlc_added`, `mlc_maybe` and `mlc_doubt` hold lists of tags,
        `mlc_why` reasons, and `mlc_review` the order in which rows repay a look. A pandas frame has
        a summary in ``attrs["mlc"]``; for the others it is a warning.
    """
    rows, estimator = Rows.of(frame), MultiLabelClassifier(**parameters)
    if rows.kind != "frame":
        raise ValueError("frame must be a pandas, polars or Arrow table")
    if tags is None and labels is None and model is None:
        raise ValueError("name the column of tags with tags=, or the yes/no columns with labels=")
    reading = estimator._reading(tags=tags, labels=labels, group=group, id=id, tag_separator=tag_separator)
    training, fitted = estimator._training(), None if model is None else model._fitted_model()
    data = rows.data(reading, training.threads, model=fitted)
    with progress_line(estimator.verbose) as progress:
        names, tagged, notes = _native.tag(data, precision, fitted, replace(training, progress=progress))

    columns: dict[str, list[Any]] = {name: [None] * len(frame) for name in names}
    for sources, (lists, why, review) in zip(data.source_rows(), tagged, strict=True):
        for name, cell in zip(names, [*lists, why, review], strict=True):
            for row in sources:
                columns[name][row] = cell
    return _with_columns(frame, columns, "\n".join(notes + data.notes()))


def _with_columns(frame: Any, columns: dict[str, list[Any]], summary: str) -> Any:
    if is_pandas(frame):
        series = import_module("pandas").Series
        frame = frame.assign(**{name: series(cells).array for name, cells in columns.items()})
        frame.attrs["mlc"] = summary
        return frame
    warnings.warn(summary, stacklevel=3)
    if hasattr(frame, "with_columns"):
        return frame.with_columns(import_module("polars").DataFrame(columns))
    frame = frame.drop_columns([name for name in columns if name in frame.schema.names])
    for name, cells in columns.items():
        frame = frame.append_column(name, import_module("pyarrow").array(cells))
    return frame
