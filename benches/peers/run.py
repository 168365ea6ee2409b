"""Runs the suites and prints Markdown. `cargo xtask bench-peers` calls it twice.

`run.py plan` prints the files that the chosen suites need, as JSON. `run.py time` expects them in
`WORK/NAME/`.
"""

import argparse
import json
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import command_line
import comparisons
import sheets
from harness import Bench

SEVEN = ("emotions", "scene", "genbase", "medical", "enron", "education", "corel5k")
# The rows as the command line reads them, and after mlc's encoding.
RAW = ("train.arff", "test.arff")
ENCODED = ("train.svm", "test.svm", "shape.json")


@dataclass(frozen=True)
class Suite:
    run: Callable[[Bench, Sequence[str]], None]
    datasets: Sequence[str] = ()
    files: Sequence[str] = RAW + ENCODED


SUITES = {
    "arff": Suite(comparisons.arff, ["scene", "bibtex"]),
    "libsvm": Suite(comparisons.libsvm, ["scene", "bibtex"]),
    "csv": Suite(comparisons.csv, ["scene", "bibtex"], ["train.csv"]),
    "parquet": Suite(comparisons.parquet, ["scene", "bibtex", "goemotions"], ["train.csv"]),
    "workbook": Suite(comparisons.workbook, ["scene", "goemotions"], ["train.csv"]),
    "tfidf": Suite(comparisons.tfidf, ["goemotions"], ["train.arff", "train.csv"]),
    "embed": Suite(comparisons.embed, ["goemotions"], ["train.csv"]),
    "fine-tuning": Suite(comparisons.fine_tuning, ["goemotions"], ["train.arff", "train.csv", "shape.json"]),
    "similarity": Suite(comparisons.similarity, ["medical", "enron", "corel5k"]),
    "lbfgs": Suite(comparisons.lbfgs),
    "metrics": Suite(comparisons.metrics),
    "ucefl": Suite(comparisons.ucefl, [name for name in SEVEN if name != "genbase"]),
    "ml-knn": Suite(comparisons.ml_knn, ["emotions", "scene", "medical"]),
    "logistic": Suite(comparisons.logistic, ["scene", "enron"]),
    "kcefl": Suite(comparisons.kcefl, SEVEN),
    "trees": Suite(sheets.trees),
    "label-tree": Suite(sheets.label_tree),
    "python": Suite(comparisons.python, ["goemotions"], ["train.arff", "train.csv"]),
    "latency": Suite(command_line.latency, ["tiny"], [*RAW, "one.arff"]),
    "commands": Suite(command_line.commands, ["tiny", "enron"], RAW),
    "methods": Suite(command_line.methods, ["bibtex", "delicious", "imdb", "goemotions"], RAW),
    "shapes": Suite(command_line.shapes, ["many-features", "many-labels", "many-rows"], RAW),
}


def describe(bench: Bench, hardware: str) -> None:
    pins = Path(__file__).with_name("requirements.txt").read_text().split()
    versions = ", ".join(f"{name} {metadata.version(name)}" for name, _ in (pin.split("==") for pin in pins))
    print(f"# mlc beside its peers\n\nOn {hardware}, with --threads {bench.threads}.")
    print(f"Python {platform.python_version()}, {versions}.\n")
    print("Every program gets the same 75/25 split. Short runs are repeated and the best is shown.")
    print("A peer's time leaves out its imports and loading. Peak memory is the whole process's,")
    print("and never reads below the 20 MB or so of the process that starts it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["plan", "time"])
    parser.add_argument("--only", nargs="*", choices=SUITES, default=[])
    parser.add_argument("--datasets", nargs="*", default=[])
    parser.add_argument("--methods", nargs="*", default=[])
    for path in ("--mlc", "--driver", "--argmin", "--work"):
        parser.add_argument(path, type=Path, required=True)
    parser.add_argument("--hardware", required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--time-limit", type=float, required=True)
    args = parser.parse_args()

    chosen = {key: SUITES[key] for key in args.only or SUITES}
    inputs = {key: suite.datasets and (args.datasets or suite.datasets) for key, suite in chosen.items()}
    if args.action == "plan":
        files: dict[str, set[str]] = {}
        for key, suite in chosen.items():
            for name in inputs[key]:
                files.setdefault(name, set()).update(suite.files)
        print(json.dumps(files, default=sorted))
        return

    bench = Bench(args.mlc, args.driver, args.argmin, args.work, args.threads, args.time_limit, args.methods)
    describe(bench, args.hardware)
    for key, suite in chosen.items():
        print(f"\n## {key}\n\n{suite.run.__doc__}\n")
        present = [name for name in inputs[key] if (bench.work / name).is_dir()]
        if present or not suite.datasets:
            suite.run(bench, present)
        if absent := [name for name in inputs[key] if name not in present]:
            print(f"\nSkipped for want of data: {', '.join(absent)}.")


if __name__ == "__main__":
    main()
