"""The wheel's command and the estimator agree, and read each other's models."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import mlc_toolkit as mlc


@pytest.mark.parametrize("method", mlc.methods())
def test_scores_are_the_commands(
    method: str, tickets: Any, command: Callable[[str], str], tmp_path: Path
) -> None:
    frame, tags = tickets[0][:60], tickets[1][:60]
    frame.assign(tags=[";".join(own) for own in tags]).to_csv(tmp_path / "data.csv", index=False)
    command(f"train data.csv --tags tags --method {method} --seed 3 -o theirs.mlc -q")
    ours = mlc.MultiLabelClassifier(method, random_state=3).fit(frame, tags)
    theirs = mlc.MultiLabelClassifier.load(tmp_path / "theirs.mlc")
    assert np.array_equal(ours.decision_function(frame), theirs.decision_function(frame))

    ours.save(tmp_path / "ours.mlc")
    printed = pd.read_csv(io.StringIO(command("predict ours.mlc data.csv --scores -q")))
    assert np.allclose(printed.filter(like="score_"), ours.decision_function(frame), atol=1e-3)


def test_a_file_is_read_with_its_labels(tickets: Any, tmp_path: Path) -> None:
    frame, tags = tickets
    frame.assign(tags=tags).to_parquet(tmp_path / "data.parquet")
    data = mlc.read(tmp_path / "data.parquet", tags="tags")
    assert data.tags == tags
    model = mlc.MultiLabelClassifier().fit(data)
    assert model.score(data) == 1
    assert model.predict(mlc.read(tmp_path / "data.parquet", like=model)) == tags
