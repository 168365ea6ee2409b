"""What every peer shares: the split, the clock and the measure of accuracy."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

T = TypeVar("T")
Array = NDArray[Any]
Matrix = Any  # An array or a SciPy CSR matrix.

THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))


class Outcome(NamedTuple):
    """A time, and what shows that the work was done."""

    seconds: float
    result: str


@dataclass
class Split:
    """The rows that mlc gets, after its own encoding: float32, and sparse where mlc's are."""

    x: Matrix
    y: Array
    test_x: Matrix
    test_y: Array
    sparse: bool

    @classmethod
    def load(cls, folder: Path) -> "Split":
        shape = json.loads((folder / "shape.json").read_text())

        def read(name: str) -> tuple[Matrix, Array]:
            x, y = read_libsvm(folder / name, shape["features"], shape["labels"])
            return (x if shape["sparse"] else x.toarray()), y

        return cls(*read("train.svm"), *read("test.svm"), shape["sparse"])

    def micro_f1(self, predicted: Array) -> str:
        hits = np.logical_and(self.test_y, predicted).sum()
        return f"micro-F1 {2 * hits / (self.test_y.sum() + predicted.sum()):.3f}"


def read_libsvm(path: Path, features: int, labels: int) -> tuple[Matrix, Array]:
    """Both are numbered from 1. scikit-learn's loader would add 100 MB to every peer's memory."""
    lines = path.read_text().splitlines()
    y, rows = np.zeros((len(lines), labels), dtype=bool), []
    for cells, line in zip(y, lines, strict=True):
        tags, _, entries = line.partition(" ")
        cells[[int(tag) - 1 for tag in tags.split(",") if tag]] = True
        rows.append(np.array(entries.replace(":", " ").split(), dtype=np.float32).reshape(-1, 2))
    columns, values = np.vstack(rows).T
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_matrix((values.copy(), columns.astype(np.int32) - 1, offsets), (len(y), features)), y


def dense(x: Matrix) -> Array:
    return x if isinstance(x, np.ndarray) else np.asarray(x.toarray())


def best_time(work: Callable[[], T], budget: float = 1) -> tuple[float, T]:
    """The shortest of as many runs as start within `budget` seconds, and the last result."""
    best, first = float("inf"), time.perf_counter()
    while True:
        start = time.perf_counter()
        result = work()
        end = time.perf_counter()
        best = min(best, end - start)
        if end - first >= budget:
            return best, result
