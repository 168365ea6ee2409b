"""Arguments in the form that the native module takes."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn.utils import check_random_state


@dataclass(frozen=True)
class Reading:
    labels: str | None = None
    tags: str | None = None
    tag_separator: str | None = None
    id: str | None = None
    group: str | None = None
    time: str | None = None
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    category: Sequence[str] = ()
    numeric: Sequence[str] = ()
    untagged: str | None = None
    no_header: bool = False
    decimal: str | None = None
    encoding: str | None = None
    format: str | None = None
    sheet: str | None = None

    @staticmethod
    def of(**options: Any) -> "Reading":
        """Takes one name or several wherever several may be given."""
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() & {"ignore", "text", "category", "numeric"}:
            given[key] = _names(given[key])
        for key in given.keys() & {"labels", "tags"}:
            given[key] = ",".join(_names(given[key]))
        return Reading(**given)


def _names(names: Any) -> list[str]:
    return [os.fspath(names)] if isinstance(names, str | os.PathLike) else list(names)


@dataclass(frozen=True)
class Training:
    method: str
    settings: Sequence[tuple[str, str]]
    seed: int
    optimize: str | None
    missing: float | None
    blanks_are_unknown: bool
    no_limits: bool
    embed: bool
    embedder: str | None
    embedding_cache: bool
    threads: int
    progress: Callable[[float], None] | None = None


def setting_text(value: object) -> str:
    """A setting's value as the command's `--set` takes it."""
    if value is None:
        return "auto"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(setting_text, value))
    return str(value).lower()


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def threads_for(n_jobs: int | None = None) -> int:
    """The number of threads, or 0 for all. In its workers, joblib sets OMP_NUM_THREADS."""
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return int(limit) if limit.isdigit() else 0
    if n_jobs == 0:
        raise ValueError("n_jobs is 0, but must be positive, negative or None")
    return n_jobs if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)


@contextmanager
def progress_line(verbose: bool | None) -> Iterator[Callable[[float], None] | None]:
    """Shows a job's progress on standard error. By default only a long job's, and only to a person."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due, shown = time.monotonic() + (0 if verbose else 2), ""

    def show(share: float) -> None:
        nonlocal shown
        line = f"mlc: training, {share:4.0%}"
        if line != shown and time.monotonic() >= due:
            shown = line
            print("\r" + line, end="", file=sys.stderr, flush=True)

    try:
        yield show if (watched if verbose is None else verbose) else None
    finally:
        if shown:
            print("\r" + " " * len(shown), end="\r", file=sys.stderr, flush=True)
