import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

WORDS = {"billing": "invoice", "login": "password", "shipping": "parcel"}


@pytest.fixture
def numbers() -> tuple[Any, Any]:
    """Rows, and three labels that follow from their first three columns."""
    X = np.random.default_rng(0).normal(size=(120, 5)).round(3)
    return X, (X[:, :3] > 0).astype(int)


@pytest.fixture
def tickets() -> tuple[Any, list[list[str]]]:
    """A table of mixed columns, and tags that its words give away."""
    rng = np.random.default_rng(1)
    tags = [sorted(map(str, rng.choice(list(WORDS), rng.integers(1, 3), replace=False))) for _ in range(150)]
    filler = [f"w{word}" for word in range(200)]
    frame = {
        "subject": [" ".join([*rng.choice(filler, 4), *(WORDS[tag] for tag in own)]) for own in tags],
        "channel": rng.choice(["mail", "chat", "phone"], 150),
        "spend": np.where(rng.random(150) < 0.1, np.nan, rng.random(150).round(3)),
        "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=150), "D"),
    }
    return pd.DataFrame(frame), tags


@pytest.fixture
def command(tmp_path: Path) -> Callable[[str], str]:
    """Runs the installed `mlc` in a scratch folder."""

    def run(arguments: str) -> str:
        program = Path(sys.executable).with_name("mlc")
        return subprocess.check_output([program, *arguments.split()], cwd=tmp_path, text=True)

    return run
