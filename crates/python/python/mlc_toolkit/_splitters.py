"""Folds for scikit-learn's model selection."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import BaseCrossValidator

from . import _native
from ._inputs import Rows
from ._options import Reading, seed_of, threads_for
from ._targets import labelled_data


class MultiLabelKFold(BaseCrossValidator):  # type: ignore[misc]
    """Folds that keep each group, and the copies and near-copies of each row, on one side.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    stratify : bool, default=True
        Give each fold its share of every label.
    time : str, optional
        A frame's column of times. Each fold's test rows are then later than its training rows.
    random_state : int, RandomState or None, default=0
        Fixes the folds.
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(
        self, n_splits: int = 5, *, stratify: bool = True, time: str | None = None, random_state: Any = 0
    ) -> None:
        self.n_splits = n_splits
        self.stratify = stratify
        self.time = time
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Each fold's training and test rows. The arguments are those of `MultiLabelClassifier.fit`."""
        rows, reading, threads = Rows.of(X), Reading(time=self.time), threads_for()
        if self.stratify:
            data, _ = labelled_data(rows, y, reading, threads, groups)
        else:
            data = rows.data(reading, threads, groups)
        for train, test in _native.folds(
            data, self.n_splits, self.stratify, seed_of(self.random_state), threads
        ):
            yield np.array(train, np.intp), np.array(test, np.intp)
