"""Tuned peers, one model per label.

Each picks its setting and its threshold on a quarter of the training rows, and is then refitted.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from common import THREADS, Array, Matrix, Outcome, Split, best_time, dense

Scorer = Callable[[Matrix], Array]
# Given training rows and their labels, a scorer for each setting asked.
Learner = Callable[[Matrix, Array, Sequence[float]], list[Scorer]]


def best_cut(scores: Array, truth: Array) -> tuple[float, float]:
    """The best micro-F1 of any threshold, and that threshold."""
    order = np.argsort(-scores, axis=None)
    f1 = 2 * truth.ravel()[order].cumsum() / (truth.sum() + np.arange(1, truth.size + 1))
    return float(f1.max()), float(scores.ravel()[order[f1.argmax()]])


def tune(split: Split, learn: Learner, settings: Sequence[float]) -> Outcome:
    def fit() -> tuple[Scorer, float]:
        held = np.random.default_rng(0).permutation(len(split.y)) % 4 == 0
        scorers = learn(split.x[~held], split.y[~held], settings)
        cuts = [best_cut(score(split.x[held]), split.y[held]) for score in scorers]
        best = cuts.index(max(cuts))
        return learn(split.x, split.y, [settings[best]])[0], cuts[best][1]

    seconds, (score, threshold) = best_time(fit)
    return Outcome(seconds, split.micro_f1(score(split.test_x) >= threshold))


def rbf_svm(folder: Path) -> Outcome:
    """One kernel matrix serves every label and every C, which is far faster than `kernel="rbf"`."""
    import sklearn
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    def learn(x: Matrix, y: Array, costs: Sequence[float]) -> list[Scorer]:
        x = dense(x)
        gamma = 1 / (x.shape[1] * x.var())
        kernel = rbf_kernel(x, gamma=gamma).astype(np.float64)

        def scorer(cost: float) -> Scorer:
            weights = np.zeros(y.shape, dtype=np.float32)
            biases = np.where(y[0], 1.0, -1.0)

            def fit(label: int) -> None:
                with sklearn.config_context(assume_finite=True):
                    svm = SVC(C=cost, kernel="precomputed").fit(kernel, y[:, label])
                weights[svm.support_, label], biases[label] = svm.dual_coef_[0], svm.intercept_[0]

            with ThreadPoolExecutor(THREADS) as pool:
                list(pool.map(fit, np.flatnonzero(y.any(axis=0) & ~y.all(axis=0))))
            return lambda new: rbf_kernel(dense(new), x, gamma=gamma) @ weights + biases

        return [scorer(cost) for cost in costs]

    return tune(Split.load(folder), learn, [1, 4, 16])


def lightgbm(folder: Path) -> Outcome:
    """The rows are binned once per thread, and the labels share the threads."""
    import lightgbm as lgb

    params = {"objective": "binary", "num_threads": 1, "verbose": -1, "force_row_wise": True}

    def learn(x: Matrix, y: Array, rounds: Sequence[float]) -> list[Scorer]:
        boosters = {}

        def fit(labels: range) -> None:
            binned = lgb.Dataset(x, y[:, 0], params=params, free_raw_data=False).construct()
            for label in labels:
                binned.set_label(y[:, label])
                boosters[label] = lgb.train(params, binned, num_boost_round=int(rounds[0]))

        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(fit, [range(first, y.shape[1], THREADS) for first in range(THREADS)]))

        def score(new: Matrix) -> Array:
            columns = (boosters[label].predict(new, num_threads=THREADS) for label in sorted(boosters))
            return np.column_stack([np.asarray(column) for column in columns])

        return [score]

    return tune(Split.load(folder), learn, [100])
