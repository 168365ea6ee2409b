"""Metrics that leave out unknown cells."""

from typing import Any

from . import _native
from ._scores import listed_scores
from ._targets import read_labels


def evaluate(y_true: Any, y_pred: Any, scores: Any = None, *, classes: Any = None) -> dict[str, float]:
    """Every metric of the predictions, over the cells of `y_true` that are known.

    Parameters
    ----------
    y_true, y_pred : indicator matrices or lists of tags
        In any form that `MultiLabelClassifier.fit` takes. Labels that have names are matched by name.
    scores : array or sparse matrix of shape (n_samples, n_labels), optional
        For the ranking metrics. Labels that a sparse row leaves out rank last.
    classes : array-like of shape (n_labels,), optional
        The labels of the columns of `scores`, such as an estimator's `classes_`. Lists of tags need it.

    Returns
    -------
    dict
        Each metric by its key, such as "micro_f1".
    """
    (truth, true_form), (chosen, chosen_form) = read_labels(y_true), read_labels(y_pred)
    if len(truth) != len(chosen):
        raise ValueError(f"y_true has {len(truth)} rows, but y_pred has {len(chosen)}")
    kinds = {true_form.kind, chosen_form.kind}
    if scores is not None:
        scores = listed_scores(scores)
    if kinds & {"dense", "sparse"}:
        if kinds & {"tags", "classes"}:
            raise ValueError("y_true and y_pred must both be matrices, or both have named labels")
        return dict(_native.evaluate(truth, chosen, scores))

    if scores is not None and classes is None and chosen_form.kind in ("tags", "classes"):
        raise ValueError("with lists of tags, classes must name the columns of scores")
    scored = chosen.names if classes is None else [str(name) for name in classes]
    names = list(dict.fromkeys([*scored, *chosen.names, *truth.names]))
    if scores is not None:
        width, parts = scores
        scores = width + len(names) - len(scored), parts
    is_listed = true_form.kind in ("tags", "classes")
    return dict(_native.evaluate(truth.renamed(names, is_listed), chosen.renamed(names, True), scores))
