"""Each form of `X`, as a native data set."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from . import _native
from ._options import Reading, threads_for


class Dataset:
    """A file's rows and labels, as `read` gives them. It serves as `X`, and needs no `y`.

    A pickle of it holds the path, and reads the file again.
    """

    def __init__(self, path: str | PathLike[str], reading: Reading, model: _native.Model | None) -> None:
        self._source = (path, reading, model)
        self._data = _native.Data.read(path, reading, model, threads_for())

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, self._source

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} rows and {len(self.label_names)} labels>"

    @property
    def label_names(self) -> list[str]:
        """The name of each label."""
        return self._data.labels().names

    @property
    def labels(self) -> NDArray[np.float32]:
        """An indicator matrix, with NaN for unknown."""
        return self._data.labels().dense()

    @property
    def tags(self) -> list[list[str] | None]:
        """Each row's tags, or None if it is not yet tagged."""
        return self._data.labels().lists(self.label_names)

    @property
    def numbers(self) -> NDArray[np.float32]:
        """The numeric and yes/no columns, dense and unscaled, with NaN for a gap."""
        return self._data.numbers()

    @property
    def notes(self) -> list[str]:
        """What reading skipped or decided."""
        return self._data.notes()


@dataclass(frozen=True)
class Rows:
    """`X`, checked."""

    kind: Literal["file", "frame", "texts", "matrix"]
    values: Any
    names: list[str] | None = None

    @staticmethod
    def of(X: Any, least: int = 1) -> "Rows":
        if isinstance(X, Dataset):
            return Rows("file", X)
        if (names := column_names(X)) is not None:
            return Rows("frame", X, names)
        if (texts := _texts(X, least)) is not None:
            return Rows("texts", texts)
        # scikit-learn's check takes longer than predicting a row.
        is_plain = type(X) in (np.ndarray, sparse.csr_array, sparse.csr_matrix) and X.ndim == 2
        if not (is_plain and all(X.shape) and X.dtype in (np.float32, np.float64)):
            X = check_array(
                X,
                accept_sparse="csr",
                dtype=(np.float32, np.float64) if _is_narrow(X) else np.float64,
                ensure_all_finite="allow-nan",
                ensure_min_samples=least,
                input_name="X",
            )
        return Rows("matrix", X)

    def data(
        self,
        reading: Reading,
        threads: int,
        groups: Any = None,
        model: _native.Model | None = None,
        text_column: str = "text",
    ) -> _native.Data:
        X, codes = self.values, None if groups is None else _group_codes(groups)
        if self.kind == "frame":
            if is_pandas(X) and model is None:
                reading = _with_declared_categories(reading, X)
            return _native.Data.from_table(_table(X, threads), reading, codes, model, threads)
        if any((reading.time, reading.ignore, reading.text, reading.category, reading.numeric)):
            raise ValueError("time, ignore, text, category and numeric need X to be a data frame")
        if self.kind == "texts":
            return _native.Data.from_texts(text_column, X, codes)
        if isinstance(X, Dataset):
            if groups is not None:
                raise ValueError("a file's groups are one of its columns; use read(..., group=...)")
            return X._data
        if sparse.issparse(X):
            return _native.Data.from_sparse(X.shape[1], csr_parts(X), codes)
        return _native.Data.from_dense(np.require(X, requirements="A"), codes)


def is_pandas(value: object, kind: str = "DataFrame") -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def column_names(frame: Any) -> list[str] | None:
    """None for anything but a table with named columns."""
    if is_pandas(frame):
        is_named = any(isinstance(name, str) for name in frame.columns)
        has_words = not is_named and any(dtype.kind not in "biuf" for dtype in frame.dtypes)
        return [str(name) for name in frame.columns] if is_named or has_words else None
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        names: list[str] | Callable[[], list[str]] = frame.schema.names
        return names() if callable(names) else names
    return None


def to_list(values: Any) -> list[Any]:
    """The cells of a list, array or series, with None for a missing one."""
    if is_pandas(values, "Series"):
        cells = np.array(values.array, dtype=object)
        cells[sys.modules["pandas"].isna(cells)] = None
        return list(cells.tolist())
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            values = getattr(values, method)()
            break
    return [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in values]


def csr_parts(matrix: Any) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[np.float32]]:
    matrix = matrix.tocsr()
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), indices, matrix.data.astype(np.float32, copy=False)


def _is_narrow(X: Any) -> bool:
    """Whether float32 holds the values exactly."""
    dtype = getattr(X, "dtype", None)
    return isinstance(dtype, np.dtype) and np.can_cast(dtype, np.float32)


def _texts(X: Any, least: int) -> list[str | None] | None:
    if isinstance(X, str):
        raise ValueError("X is one string; give a list of texts, or use read()")  # noqa: TRY004
    is_series = hasattr(X, "to_list") or hasattr(X, "to_pylist")
    is_words = isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind in "OUT"
    if not (is_series or is_words or isinstance(X, list | tuple)):
        return None
    cells = to_list(X)
    is_text = len(cells) >= least and all(cell is None or isinstance(cell, str) for cell in cells)
    return cells if is_text else None


def _group_codes(groups: Any) -> NDArray[np.int64]:
    """A row without a group is one by itself."""
    codes: dict[object, int] = {}
    keys = (object() if group is None else group for group in to_list(groups))
    return np.array([codes.setdefault(key, len(codes)) for key in keys], dtype=np.int64)


def _with_declared_categories(reading: Reading, frame: Any) -> Reading:
    named = {*reading.ignore, *reading.text, *reading.category, *reading.numeric, reading.id, reading.group}
    named |= {reading.time, *f"{reading.tags},{reading.labels}".split(",")}
    declared = [str(name) for name, dtype in frame.dtypes.items() if dtype.name == "category"]
    return replace(reading, category=[*reading.category, *(name for name in declared if name not in named)])


def _table(frame: Any, threads: int) -> _native.Table:
    if not is_pandas(frame):
        return _native.Table.from_arrow(frame.__arrow_c_stream__(), threads)
    # pandas exports to Arrow only through pyarrow, and then refuses columns of mixed objects.
    return _native.Table.from_columns([(str(name), _cells(series)) for name, series in frame.items()])


def _cells(series: Any) -> object:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "if":
        kept = dtype if dtype == np.float32 else {"i": np.int64, "f": np.float64}[dtype.kind]
        return np.require(series.to_numpy(), kept, "A")
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
    if getattr(dtype, "tz", None) is not None:
        series = series.dt.tz_convert(None)
    return to_list(series)
