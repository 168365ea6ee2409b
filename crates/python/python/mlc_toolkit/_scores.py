"""Scores of every label as an array, or of each row's likeliest as a sparse matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Scored = tuple[NDArray[np.float32], NDArray[np.uint32] | None]


def score_matrix(scored: Scored, labels: int) -> Any:
    scores, candidates = scored
    if candidates is None:
        return scores
    return _sparse(scores, candidates, np.full(len(scores), scores.shape[1]), labels)


def held_out_matrix(rows: list[int], scored: Scored, shape: tuple[int, int]) -> Any:
    """A row that is not among `rows` is NaN, or in a sparse matrix empty."""
    scores, candidates = scored
    if candidates is None:
        matrix = np.full(shape, np.nan, np.float32)
        matrix[rows] = scores
        return matrix
    lengths = np.zeros(shape[0], int)
    lengths[rows] = scores.shape[1]
    return _sparse(scores, candidates, lengths, shape[1])


def listed_scores(scores: Any) -> tuple[int, tuple[Any, Any, Any]]:
    """The width and the CSR arrays of a matrix, with every cell of a dense one."""
    if sparse.issparse(scores):
        matrix = scores.tocsr(copy=True)
        matrix.sum_duplicates()
    else:
        cells = np.asarray(scores, dtype=np.float64)
        if cells.ndim != 2:
            raise ValueError("scores must have a row for each row and a column for each label")
        rows, cols = cells.shape
        matrix = _sparse(cells, np.tile(np.arange(cols, dtype=np.int32), rows), np.full(rows, cols), cols)
    parts = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data.astype(np.float64)
    return matrix.shape[1], parts


def _sparse(scores: NDArray[Any], columns: NDArray[Any], lengths: NDArray[Any], labels: int) -> Any:
    ends = np.concatenate([[0], np.cumsum(lengths)])
    return sparse.csr_array((scores.ravel(), columns.ravel(), ends), shape=(len(lengths), labels))
