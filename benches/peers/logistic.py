"""Logistic regression by LIBLINEAR at C = 1, for binary relevance and for one classifier chain.

Each peer is timed at the loosest tolerance that comes within 0.1% of mlc's objective.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import THREADS, Array, Matrix, Outcome, Split, best_time
from scipy import sparse

TOLERANCES = (1, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4)


def inputs(split: Split, chained: bool) -> Matrix:
    x = sparse.csr_matrix(split.x)
    return sparse.hstack([x, sparse.csr_matrix(split.y)], "csr", np.float64) if chained else x


def at_objective(split: Split, chained: bool, target: float, fit: Callable[[float], Array]) -> Outcome:
    """`fit` takes a tolerance, and gives a column of weights per label with the intercept last."""
    x, signs = inputs(split, chained), np.where(split.y, 1, -1)
    for tolerance in TOLERANCES:
        weights = fit(tolerance)
        margins = signs * (x @ weights[:-1] + weights[-1])
        objective = 0.5 * np.square(weights).sum() + np.logaddexp(0, -margins).sum()
        if objective <= 1.001 * target:
            break
    seconds, _ = best_time(partial(fit, tolerance))
    return Outcome(seconds, f"objective {objective:.1f}")


def scikit_learn(folder: Path, chained: float, dual: float, target: float) -> Outcome:
    from sklearn.linear_model import LogisticRegression

    split = Split.load(folder)
    features, labels = split.x.shape[1], split.y.shape[1]
    x = inputs(split, bool(chained)).astype(np.float64)

    def fit(tolerance: float) -> Array:
        weights = np.zeros((x.shape[1] + 1, labels))

        def fit_label(label: int) -> None:
            rows, y = x[:, : features + label] if chained else x, split.y[:, label]
            if y.min() == y.max():
                # scikit-learn refuses a constant label, so it gets one opposite row of no weight.
                y, share = np.append(~y[0], y[1:]), np.append(1e-9, np.ones(len(y) - 1))
            else:
                share = None
            model = LogisticRegression(solver="liblinear", dual=bool(dual), tol=tolerance)
            model.fit(rows, y, sample_weight=share)
            weights[: rows.shape[1], label], weights[-1, label] = model.coef_[0], model.intercept_[0]

        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(fit_label, range(labels)))
        return weights

    return at_objective(split, bool(chained), target, fit)


def libmultilabel(folder: Path, dual: float, target: float) -> Outcome:
    from libmultilabel.linear import train_1vsrest

    split = Split.load(folder)
    x, y = inputs(split, False).astype(np.float64), sparse.csr_matrix(split.y, dtype=np.float64)

    def fit(tolerance: float) -> Array:
        options = f"-s {7 if dual else 0} -B 1 -e {tolerance}"
        return np.asarray(train_1vsrest(y, x, options=options, verbose=False).weights)

    # It has no setting for its thread count.
    with patch("psutil.cpu_count", return_value=THREADS):
        return at_objective(split, False, target, fit)
