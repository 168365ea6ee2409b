"""mlc's Python package, and the scikit-learn pipeline that it would replace."""

import resource
import sys
import time
from pathlib import Path
from typing import Any

from common import Outcome, best_time

Estimator = Any


def load(folder: Path) -> tuple[list[str], Any]:
    import mlc_toolkit
    import pandas

    columns = pandas.read_csv(folder / "train.csv", dtype=str, keep_default_na=False)
    texts = max((columns[name].tolist() for name in columns), key=lambda cells: len("".join(cells)))
    return texts, mlc_toolkit.read(folder / "train.arff").labels.astype(int)


def fit(folder: Path) -> Outcome:
    """All that `mlc train` does."""
    # By name, because the package imports scikit-learn when they are first used.
    from mlc_toolkit import MultiLabelClassifier, read

    def train() -> None:
        MultiLabelClassifier().fit(read(folder / "train.arff")).save(folder / "py.mlc")

    return Outcome(best_time(train)[0], "")


def copies(_: Path) -> Outcome:
    """Handing a matrix to Rust, and how many times its size the process then grows by."""
    import numpy as np
    from mlc_toolkit._inputs import Rows
    from mlc_toolkit._options import Reading

    x = np.random.default_rng(0).random((500_000, 200), dtype=np.float32)
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    Rows.of(x).data(Reading(), 0)
    seconds, growth = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return Outcome(seconds, f"{growth * (1 if sys.platform == 'darwin' else 1024) / x.nbytes:.2f} copies")


def answer(model: Estimator, folder: Path, rows: float) -> Outcome:
    texts, y = load(folder)
    model.fit(texts, y)
    batch = texts[: int(rows)]
    seconds, chosen = best_time(lambda: model.predict(batch))
    return Outcome(seconds, f"{chosen.sum()} tags")


def ours(folder: Path, rows: float) -> Outcome:
    import mlc_toolkit

    return answer(mlc_toolkit.MultiLabelClassifier(), folder, rows)


def scikit_learn(folder: Path, rows: float) -> Outcome:
    """On words and pairs alone, which is less work than mlc's words and characters."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline

    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    logistic = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    return answer(make_pipeline(vectoriser, logistic), folder, rows)
