"""The log-Euclidean similarity of the labels' covariances, in NumPy."""

from pathlib import Path

import numpy as np
from common import Array, Outcome, Split, best_time, dense


def base_point(x: Array) -> float:
    return 1e-3 * float(x.var(axis=0, dtype=np.float64).mean())


def normalised(products: Array) -> Array:
    norms = np.sqrt(np.diag(products))
    norms = np.where(norms > 0, norms, 1)
    cosines: Array = (products / np.outer(norms, norms)).astype(np.float32)
    np.fill_diagonal(cosines, 1)
    return cosines


def products_of_matrices(factors: list[Array]) -> Array:
    """⟨F Fᵀ, G Gᵀ⟩ for every pair, from one product of the flattened upper triangles."""
    width = len(factors[0])
    rows, cols = np.triu_indices(width)
    cells, weights = rows * width + cols, np.where(rows == cols, 1, np.sqrt(2)).astype(np.float32)
    flat = np.empty((len(factors), len(cells)), dtype=np.float32)
    for out, factor in zip(flat, factors, strict=True):
        np.multiply((factor @ factor.T).take(cells), weights, out=out)
    return flat @ flat.T


def products_of_factors(factors: list[Array]) -> Array:
    """The same as ‖FᵀG‖², which is cheaper when the factors are thin."""
    stacked = np.hstack(factors)
    owners = np.eye(len(factors), dtype=np.float32).repeat([f.shape[1] for f in factors], axis=0)
    squares = stacked.T @ stacked
    squares *= squares
    products: Array = owners.T @ squares @ owners
    return products


def plain(x: Array, y: Array) -> Array:
    """One d × d eigendecomposition per label."""
    epsilon, factors = base_point(x), []
    for members in y.T:
        if members.sum() < 2:
            factors.append(np.zeros((x.shape[1], 0), dtype=np.float32))
            continue
        values, vectors = np.linalg.eigh(np.cov(x[members], rowvar=False))
        kept = values > 1e-10 * max(values[-1], epsilon)
        factors.append((vectors[:, kept] * np.sqrt(np.log1p(values[kept] / epsilon))).astype(np.float32))
    return compare(factors)


def low_rank(x: Array, y: Array) -> Array:
    """The smaller Gram matrix of each label, over only the columns that its rows use."""
    epsilon, factors = base_point(x), []
    for members in y.T:
        rows = x[members]
        used = np.flatnonzero(rows.any(axis=0))
        if len(rows) < 2 or len(used) == 0:
            factors.append(np.zeros((x.shape[1], 0), dtype=np.float32))
            continue
        rows = rows[:, used].astype(np.float64)
        rows = (rows - rows.mean(axis=0)) / np.sqrt(len(rows) - 1)
        few_rows = len(rows) < len(used)
        values, vectors = np.linalg.eigh(rows @ rows.T if few_rows else rows.T @ rows)
        kept = values > 1e-10 * max(values[-1], epsilon)
        values, vectors = values[kept], vectors[:, kept]
        if few_rows:
            vectors = rows.T @ (vectors / np.sqrt(values))
        factor = np.zeros((x.shape[1], len(values)), dtype=np.float32)
        factor[used] = vectors * np.sqrt(np.log1p(values / epsilon))
        factors.append(factor)
    return compare(factors)


def compare(factors: list[Array]) -> Array:
    width, rank = len(factors[0]), sum(factor.shape[1] for factor in factors)
    thin = rank**2 < width * (rank + len(factors) ** 2 / 2 + 50 * len(factors))
    return normalised(products_of_factors(factors) if thin else products_of_matrices(factors))


def numpy(folder: Path, use_low_rank: float) -> Outcome:
    split = Split.load(folder)
    x, route = dense(split.x), low_rank if use_low_rank else plain
    seconds, similarity = best_time(lambda: route(x, split.y))
    return Outcome(seconds, f"mean {similarity.mean():.4f}")
