"""scikit-learn's multi-label metrics, on the same cells as `src/tasks.rs`."""

from pathlib import Path

import numpy as np
from common import Array, Outcome, best_time
from sklearn import metrics


def uniform(keys: Array) -> Array:
    for _ in range(3):
        keys = (keys ^ (keys >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((keys >> np.uint64(11)) / 2.0**53)


def scikit_learn(_: Path, rows: float, labels: float) -> Outcome:
    cells = np.arange(rows * labels, dtype=np.uint64).reshape(int(rows), -1)
    truth = uniform(2 * cells) < 0.05
    scores = (0.7 * uniform(2 * cells + 1) + 0.3 * truth).astype(np.float32)
    predicted = scores > 0.65

    def evaluate() -> tuple[float, float]:
        metrics.hamming_loss(truth, predicted)
        metrics.accuracy_score(truth, predicted)
        metrics.jaccard_score(truth, predicted, average="samples", zero_division=0)
        for average in ("samples", "macro"):
            metrics.precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
        metrics.label_ranking_loss(truth, scores)
        metrics.coverage_error(truth, scores)
        for average in ("micro", "macro"):
            metrics.roc_auc_score(truth, scores, average=average)
        f1 = metrics.f1_score(truth, predicted, average="micro")
        return f1, metrics.label_ranking_average_precision_score(truth, scores)

    seconds, (f1, precision) = best_time(evaluate)
    return Outcome(seconds, f"micro-F1 {f1:.4f}, average precision {precision:.4f}")
