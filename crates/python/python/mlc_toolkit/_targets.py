"""Each form of `y`, as native labels and back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _native
from ._inputs import Dataset, Rows, column_names, csr_parts, is_pandas, to_list
from ._options import Reading


@dataclass(frozen=True)
class Form:
    """How `y` was given, so that predictions can be given alike."""

    kind: Literal["tags", "classes", "dense", "sparse", "pandas", "polars", "pyarrow"]
    classes: NDArray[Any]
    dtype: Any = np.int64
    sparse_type: Any = None

    @staticmethod
    def of_names(names: list[str]) -> "Form":
        if names == _numbered(len(names)):
            return Form("dense", np.arange(len(names)))
        return Form("tags", np.array(names, dtype=object))

    @cached_property
    def names(self) -> list[Any]:
        return list(self.classes.tolist())

    def write(self, labels: _native.Labels, like: Any = None) -> Any:
        """`labels` in this form. A pandas frame takes the index of `like`."""
        if self.kind == "tags":
            return labels.lists(self.names)
        if self.kind == "classes":
            return [row[0] if row else None for row in labels.lists(self.names)]
        if self.kind == "sparse" and not labels.has_unknown():
            rows = [row or [] for row in labels.lists(range(len(self.classes)))]
            cols, ends = [col for row in rows for col in row], np.cumsum([0, *map(len, rows)])
            shape = (len(rows), len(self.classes))
            return self.sparse_type(sparse.csr_array((np.ones(len(cols), self.dtype), cols, ends), shape))
        cells = labels.dense() if labels.has_unknown() else labels.dense().astype(self.dtype)
        if self.kind == "pandas":
            index = like.index if is_pandas(like) or is_pandas(like, "Series") else None
            return import_module("pandas").DataFrame(cells, index, self.classes)
        if self.kind in ("polars", "pyarrow"):
            build = getattr(import_module(self.kind), "DataFrame" if self.kind == "polars" else "table")
            return build(dict(zip(self.classes, cells.T, strict=True)))
        return self.sparse_type(cells) if self.kind == "sparse" else cells


def read_labels(y: Any) -> tuple[_native.Labels, Form]:
    if isinstance(y, _native.Labels):
        return y, Form.of_names(y.names)
    if sparse.issparse(y):
        labels = _native.Labels.from_sparse(_numbered(y.shape[1]), csr_parts(y))
        return labels, Form("sparse", np.arange(y.shape[1]), y.dtype, type(y))
    if is_pandas(y) or column_names(y) is not None:
        return _from_frame(y)
    is_series = hasattr(y, "to_list") or hasattr(y, "to_pylist")
    if isinstance(y, list | tuple) or is_series:
        cells = to_list(y)
        if _holds_tags(cells):
            return _from_tags(cells)
        y = np.array(cells)
    y = np.asarray(y)
    if y.ndim == 1 and y.dtype == object and _holds_tags(cells := to_list(y)):
        return _from_tags(cells)
    if y.ndim == 2 and (y.shape[1] > 1 or _is_indicator(y)):
        labels = _native.Labels.from_dense(_numbered(y.shape[1]), _as_floats(y))
        return labels, Form("dense", np.arange(y.shape[1]), y.dtype if y.dtype.kind in "biuf" else np.int64)
    return _from_classes(column_or_1d(y, warn=True))


def labelled_data(
    rows: Rows, y: Any, reading: Reading, threads: int, groups: Any = None
) -> tuple[_native.Data, Form]:
    data = rows.data(reading, threads, groups)
    if y is None and isinstance(rows.values, Dataset) and rows.values.label_names:
        labels, form = data.labels(), Form("tags", np.array(rows.values.label_names, dtype=object))
    elif y is None:
        raise ValueError("mlc requires y to be passed, but the target y is None")
    else:
        labels, form = read_labels(y)
    return data.with_labels(labels.untagged_as_negative() if reading.untagged == "negative" else labels), form


def _numbered(count: int) -> list[str]:
    """Names without letters, which no text is taken to mention."""
    return [str(label) for label in range(count)]


def _as_floats(y: Any) -> NDArray[np.float32]:
    try:
        return np.asarray(y, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError("a matrix y must hold 0, 1 and NaN; give tags as a list of lists") from error


def _is_indicator(column: NDArray[Any]) -> bool:
    return column.dtype.kind in "biuf" and bool(((column == 0) | (column == 1) | np.isnan(column)).all())


def _from_frame(y: Any) -> tuple[_native.Labels, Form]:
    if is_pandas(y):
        try:
            cells = y.to_numpy(np.float32, na_value=np.nan)
        except (TypeError, ValueError):
            cells = y.to_numpy()
        form = Form(
            "pandas", y.columns.to_numpy(), bool if all(t.kind == "b" for t in y.dtypes) else np.int64
        )
    else:
        names = column_names(y) or []
        cells = np.array([to_list(y[name]) for name in names], dtype=object).T
        form = Form(
            "polars" if type(y).__module__.startswith("polars") else "pyarrow", np.array(names, object)
        )
    return _native.Labels.from_dense([str(name) for name in form.classes], _as_floats(cells)), form


def _holds_tags(cells: list[Any]) -> bool:
    """Rows of one length that hold only 0, 1 and gaps are an indicator matrix instead."""
    rows = [cell for cell in cells if cell is not None]
    if not rows or not all(isinstance(row, Iterable) and not isinstance(row, str) for row in rows):
        return False
    if len(rows) < len(cells) or len({len(row) for row in rows}) > 1 or isinstance(rows[0], set | frozenset):
        return True
    return not len(rows[0]) or any(tag not in (0, 1, None) for row in rows for tag in to_list(row))


def _from_tags(cells: list[Any]) -> tuple[_native.Labels, Form]:
    rows = [None if row is None else to_list(row) for row in cells]
    if any(None in row for row in rows if row):
        raise ValueError("a list of tags in y holds None or NaN; a row that is not yet tagged is None itself")
    labels = _native.Labels.from_tags([None if row is None else [str(tag) for tag in row] for row in rows])
    originals = {str(tag): tag for row in rows for tag in row or ()}
    return labels, Form("tags", np.array([originals[name] for name in labels.names], dtype=object))


def _from_classes(y: NDArray[Any]) -> tuple[_native.Labels, Form]:
    """One class for each row, or None."""
    known = np.array([cell is not None for cell in y]) if y.dtype == object else np.ones(len(y), bool)
    given = np.array(y[known].tolist()) if not known.all() else y
    check_classification_targets(given)
    classes, codes = np.unique(given, return_inverse=True)
    names = [str(name) for name in classes]
    for name in names:
        parts = re.split(r"\s*[;,|]\s*", name)
        if len(parts) > 1 and not set(parts).isdisjoint(names):
            raise ValueError(f"y holds {name!r}, which looks like several tags; split each cell into a list")
    if len(classes) < 2:
        raise ValueError("y has only one class, so there is nothing to tell apart")
    rows: list[int | None] = [None] * len(y)
    for row, code in zip(np.flatnonzero(known), codes.tolist(), strict=True):
        rows[row] = code
    return _native.Labels.from_classes(names, rows), Form("classes", classes)
