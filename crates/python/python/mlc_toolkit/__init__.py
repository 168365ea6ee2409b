"""Multi-label classification when the training labels are incomplete."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._analysis import hide_labels, label_similarity, methods, read
    from ._classifier import Estimate, MultiLabelClassifier, Reason
    from ._compare import Comparison, compare
    from ._inputs import Dataset
    from ._metrics import evaluate
    from ._splitters import MultiLabelKFold
    from ._tagging import Suggestion, suggest, tag

__all__ = [
    "Comparison",
    "Dataset",
    "Estimate",
    "MultiLabelClassifier",
    "MultiLabelKFold",
    "Reason",
    "Suggestion",
    "compare",
    "evaluate",
    "hide_labels",
    "label_similarity",
    "methods",
    "read",
    "suggest",
    "tag",
]

if not TYPE_CHECKING:
    # The command lives in this package too, and must not wait a second for scikit-learn.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("mlc-toolkit")
        if name in __all__:
            for part in ("_inputs", "_classifier", "_analysis", "_splitters", "_tagging", "_compare"):
                if found := getattr(import_module(f".{part}", __name__), name, None):
                    globals()[name] = found
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
