"""Runs a program under a time limit, and lays out what it measured as Markdown.

Only the standard library is loaded here, because a child's peak memory starts at its parent's.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Argument = str | int | Path


@dataclass(frozen=True)
class Run:
    """What one process did. With a `fault`, the other fields say nothing."""

    seconds: float
    megabytes: float
    output: str = ""
    fault: str = ""

    def time(self) -> str:
        if self.fault:
            return "–"
        return f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms"

    def memory(self) -> str:
        return "–" if self.fault else f"{self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Bench:
    """The programs under test, and the limits that they share."""

    mlc_path: Path
    driver_path: Path
    argmin_path: Path
    work: Path
    threads: int
    time_limit: float
    methods: Sequence[str]

    def execute(self, command: Sequence[Argument], limit: float) -> Run:
        # A pinned OpenBLAS kernel would hold NumPy back.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        for library in ("RAYON", "OMP", "OPENBLAS", "MKL"):
            environment[f"{library}_NUM_THREADS"] = str(self.threads)
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=environment)
            timer = threading.Timer(limit, os.kill, (child.pid, signal.SIGKILL))
            timer.start()
            try:
                _, status, usage = os.wait4(child.pid, 0)
            finally:
                timer.cancel()
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            fault = ""
            if child.returncode != 0 and seconds >= limit:
                fault = f"over {limit:g} s"
            elif child.returncode != 0:
                last_line = (errors.read().strip().splitlines() or [f"exit {child.returncode}"])[-1]
                fault = f"stopped after {seconds:.1f} s: {last_line}"
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            return Run(seconds, megabytes, output.read(1 << 20), fault)

    def mlc(self, *arguments: Argument, limit: float | None = None) -> Run:
        """The whole process, from start to exit: the best of as many runs as fit in 0.3 s."""
        command, limit = [self.mlc_path, *arguments, "--quiet"], limit or self.time_limit
        runs = [self.execute(command, limit)]
        while not runs[-1].fault and len(runs) < 10 and sum(run.seconds for run in runs) < 0.3:
            runs.append(self.execute(command, limit))
        return runs[-1] if runs[-1].fault else min(runs, key=lambda run: run.seconds)

    def train(self, name: str, method: str, limit: float | None = None) -> tuple[Run, Run]:
        """Training, and evaluation on the test rows. The first has the accuracy as its output."""
        folder = self.work / name
        model = folder / "model.mlc"
        trained = self.mlc("train", folder / "train.arff", "-o", model, "--method", method, limit=limit)
        if trained.fault:
            return trained, trained
        tested = self.mlc("evaluate", model, folder / "test.arff", "--json", limit=limit)
        accuracy = tested.fault or f"micro-F1 {json.loads(tested.output)['micro_f1']:.3f}"
        return replace(trained, output=accuracy), tested

    def driver(self, task: str, name: str, *numbers: Argument) -> Run:
        """A call into the Rust libraries, which times itself."""
        return self.self_timed([self.driver_path, task, self.work / name, *numbers])

    def peer(self, function: str, name: str, *numbers: Argument) -> Run:
        """A Python peer, which times itself and so leaves out its imports and its loading."""
        worker = Path(__file__).with_name("worker.py")
        return self.self_timed([sys.executable, worker, function, self.work / name, *numbers])

    def self_timed(self, command: Sequence[Argument]) -> Run:
        run = self.execute(command, self.patience)
        if run.fault:
            return run
        outcome = json.loads(run.output.splitlines()[-1])
        return replace(run, seconds=outcome["seconds"], output=outcome["result"])

    @property
    def patience(self) -> float:
        """The limit on a run in a comparison, which is of little use unless both sides finish."""
        return 20 * self.time_limit


def row(*cells: str) -> None:
    print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*("---" for _ in titles))


def comparison_header() -> None:
    header("Input", "Program", "Time", "Peak memory", "Result", "mlc is faster by", "Target")


def compare(name: str, ours: Run, peers: Sequence[tuple[str, Run, float | None]]) -> None:
    """Rows for mlc and for each peer, which comes with the speed-up that mlc aims for."""
    row(name, "**mlc**", ours.time(), ours.memory(), ours.fault or ours.output, "", "")
    for program, run, target in peers:
        ratio = verdict = ""
        if not (ours.fault or run.fault):
            speed_up = run.seconds / ours.seconds
            ratio = f"{speed_up:.1f}×"
            if target is not None:
                verdict = f"{target:g}×, " + ("met" if speed_up >= target else "**missed**")
        row("", program, run.time(), run.memory(), run.fault or run.output, ratio, verdict)
