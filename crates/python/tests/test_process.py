"""Threads, forks and signals."""

import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from mlc_toolkit import MultiLabelClassifier, compare


@pytest.fixture(autouse=True)
def ctrl_c_raises() -> Iterator[None]:
    """A shell starts its background jobs with SIGINT ignored, and Python keeps that."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def fit_and_score(numbers: Any) -> float:
    return MultiLabelClassifier().fit(*numbers).score(*numbers)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_trains(numbers: Any) -> None:
    expected = fit_and_score(numbers)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_score, [numbers]).get(timeout=120) == expected


def test_another_thread_can_interrupt_a_fit(capsys: pytest.CaptureFixture[str]) -> None:
    X = np.random.default_rng(0).normal(size=(20_000, 200))
    model = MultiLabelClassifier(verbose=True)
    timer = threading.Timer(0.5, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, X[:, :100] * X[:, 100:] > 0)
    assert "mlc: training" in capsys.readouterr().err
    assert not hasattr(model, "classes_")


def test_a_call_that_cannot_be_cancelled_is_left_behind(numbers: Any) -> None:
    release, ended = threading.Event(), threading.Event()

    class Stuck(KNeighborsClassifier):  # type: ignore[misc]
        def fit(self, X: Any, y: Any) -> None:
            _thread.interrupt_main()
            release.wait(60)
            ended.set()
            raise RuntimeError

    with pytest.raises(KeyboardInterrupt):
        compare(*numbers, methods=[], estimators={"stuck": Stuck()})
    assert fit_and_score(numbers) > 0.9
    assert not ended.is_set()
    release.set()


def test_the_thread_count_changes_nothing(tickets: Any) -> None:
    one, three = (MultiLabelClassifier(n_jobs=n).fit(*tickets).decision_function(tickets[0]) for n in (1, 3))
    assert np.array_equal(one, three)


def test_the_command_does_not_load_scikit_learn() -> None:
    check = "import sys, mlc_toolkit.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0
