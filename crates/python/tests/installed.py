"""Trains and predicts with an installed package, where nothing else is installed."""

from mlc_toolkit import MultiLabelClassifier

model = MultiLabelClassifier().fit([[x] for x in range(40)], [["low"]] * 20 + [["high"]] * 20)
assert model.predict([[3], [38]]) == [["low"], ["high"]]
