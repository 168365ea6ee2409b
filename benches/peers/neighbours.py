"""ML-kNN by scikit-multilearn."""

from pathlib import Path
from unittest.mock import patch

from common import THREADS, Array, Outcome, Split, best_time, dense
from sklearn.neighbors import NearestNeighbors
from skmultilearn.adapt import MLkNN


def scikit_multilearn(folder: Path) -> Outcome:
    split = Split.load(folder)

    def fit_and_predict() -> Array:
        # A training row is not its own neighbour, but a new row has none to skip.
        model = MLkNN(k=10, s=1.0, ignore_first_neighbours=1).fit(split.x, split.y.astype(int))
        model.ignore_first_neighbours = 0
        return dense(model.predict(split.test_x))

    def search(neighbours: int) -> NearestNeighbors:
        return NearestNeighbors(n_neighbors=neighbours, n_jobs=THREADS)

    # Its last release passes the count by position, which scikit-learn no longer allows.
    with patch("skmultilearn.adapt.mlknn.NearestNeighbors", search):
        seconds, predicted = best_time(fit_and_predict)
    return Outcome(seconds, split.micro_f1(predicted))
