"""omikuji and napkinXC with their defaults, on TF-IDF of words and pairs.

Their times leave out the TF-IDF, and the writing and loading of files.
"""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from common import THREADS, Matrix, Outcome
from sheets import precision_at, read_sheet
from sklearn.feature_extraction.text import TfidfVectorizer

Ranker = Callable[[Matrix], Sequence[Sequence[int]]]
# Given rows, their labels and a scratch folder, what trains when it is called.
Peer = Callable[[Matrix, list[list[int]], Path], Callable[[], Ranker]]


def measure(folder: Path, peer: Peer) -> Outcome:
    (texts, tags), (new_texts, truth) = (read_sheet(folder / f"{part}.csv") for part in ("train", "test"))
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32)
    x, new = (
        vectorizer.fit_transform(texts).sorted_indices(),
        vectorizer.transform(new_texts).sorted_indices(),
    )
    names = sorted(set().union(*tags))
    numbers = {name: number for number, name in enumerate(names)}
    with tempfile.TemporaryDirectory() as scratch:
        train = peer(x, [sorted(numbers[tag] for tag in row) for row in tags], Path(scratch))
        start = time.perf_counter()
        rank = train()
        trained = time.perf_counter()
        ranked = rank(new)
        predicting = time.perf_counter() - trained
    precision = precision_at([[names[label] for label in row] for row in ranked], truth)
    return Outcome(trained - start, json.dumps([predicting, precision]))


def omikuji(folder: Path) -> Outcome:
    """Its Python package predicts only row by row."""
    from omikuji import Model

    def peer(x: Matrix, y: list[list[int]], scratch: Path) -> Callable[[], Ranker]:
        with open(scratch / "rows.txt", "w") as file:
            print(*x.shape, 1 + max(map(max, y)), file=file)
            for labels, row in zip(y, x, strict=True):
                entries = (f"{col}:{value:.6f}" for col, value in zip(row.indices, row.data, strict=True))
                print(",".join(map(str, labels)), *entries, file=file)

        def train() -> Ranker:
            model = Model.train_on_data(str(scratch / "rows.txt"), n_threads=THREADS)
            return lambda new: [
                [label for label, _ in model.predict(list(zip(row.indices, row.data, strict=True)), top_k=5)]
                for row in new
            ]

        return train

    return measure(folder, peer)


def napkinxc(folder: Path) -> Outcome:
    from napkinxc.models import PLT

    def peer(x: Matrix, y: list[list[int]], scratch: Path) -> Callable[[], Ranker]:
        def train() -> Ranker:
            model = PLT(str(scratch / "model"), threads=THREADS, seed=0)
            model.fit(x, y)
            model.load()
            return lambda new: list(model.predict(new, top_k=5))

        return train

    return measure(folder, peer)
