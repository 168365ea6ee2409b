"""Reading files, and looking at labels."""

from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._classifier import MultiLabelClassifier
from ._inputs import Dataset, Rows
from ._options import Reading, seed_of, threads_for
from ._targets import labelled_data, read_labels


def methods() -> dict[str, dict[str, Any]]:
    """Each method by name, with its "summary", and the "default" and "help" of its "settings"."""
    return {
        name: {"summary": summary, "settings": {k: {"default": v, "help": text} for k, v, text in settings}}
        for name, summary, settings in _native.methods()
    }


def read(path: str | PathLike[str], *, like: MultiLabelClassifier | None = None, **options: Any) -> Dataset:
    """Read a file of any format that the command reads.

    Parameters
    ----------
    path : str or path
        The file.
    like : MultiLabelClassifier, optional
        A fitted model, to read the file as its training data was read.
    **options
        The command's reading options: `tags`, `labels`, `tag_separator`, `id`, `group`, `time`, `ignore`,
        `text`, `category`, `numeric`, `untagged`, `no_header`, `decimal`, `encoding`, `format`, `sheet`.
    """
    return Dataset(path, Reading.of(**options), None if like is None else like._fitted_model())


def hide_labels(y: Any, rate: float, *, random_state: Any = 0) -> Any:
    """Turn the share `rate` of the positive labels into noes, and give `y` back in its own form.

    No row and no label loses its last positive, so fewer may be hidden.
    """
    labels, form = read_labels(y)
    return form.write(labels.hidden(rate, seed_of(random_state)), like=y)


def label_similarity(
    X: Any, y: Any = None, *, similarity: str = "log-euclidean"
) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """How alike each two labels are, from 0 to 1.

    Parameters
    ----------
    X, y
        As for `MultiLabelClassifier.fit`.
    similarity : {"log-euclidean", "correlation-matrix", "cosine"}
        The first two compare the covariances of each label's rows, and the last the columns of `y`.

    Returns
    -------
    similarities : ndarray of shape (n_labels, n_labels)
    classes : ndarray of shape (n_labels,)
    """
    data, form = labelled_data(Rows.of(X), y, Reading(), threads_for())
    return _native.label_similarity(data, similarity, threads_for()), form.classes
