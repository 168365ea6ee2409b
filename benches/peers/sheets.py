"""The suites that start from a CSV file with a `tags` column, and make that file themselves."""

import csv
import json
import re
import shutil
import subprocess
import zlib
from collections.abc import Sequence
from dataclasses import replace
from email.parser import HeaderParser
from itertools import groupby
from pathlib import Path

from harness import Bench, Run, compare, comparison_header


def train(bench: Bench, name: str, method: str) -> Run:
    folder = bench.work / name
    arguments = ("--tags", "tags", "--method", method, "-o", folder / "model.mlc")
    return bench.mlc("train", folder / "train.csv", *arguments, limit=bench.patience)


def trees(bench: Bench, _: Sequence[str]) -> None:
    """A whole `mlc train` on a generated table, against LightGBM's training alone."""
    comparison_header()
    for rows in (4_000, 100_000):
        bench.peer("tables.generate", f"table-{rows}", rows)
        compare_on_table(bench, f"table-{rows}")


def compare_on_table(bench: Bench, name: str) -> None:
    for tuned, (method, title) in enumerate([("trees", "LightGBM"), ("kcefl", "LightGBM, tuned")]):
        ours = train(bench, name, method)
        if not ours.fault:
            tested = bench.mlc(
                "evaluate", *(bench.work / name / f for f in ("model.mlc", "test.csv")), "--json"
            )
            ours = replace(
                ours, output=tested.fault or f"micro-F1 {json.loads(tested.output)['micro_f1']:.3f}"
            )
        compare(f"{name}, `{method}`", ours, [(title, bench.peer("tables.lightgbm", name, tuned), 2)])


def label_tree(bench: Bench, _: Sequence[str]) -> None:
    """What a Debian package needs, from its name and summary. mlc's training is the whole command."""
    folder = bench.work / "debian"
    if not (shutil.which("apt-cache") and write_packages(folder)):
        print("Skipped for want of a package index: it takes `apt-get update`.")
        return
    ours, output = train(bench, "debian", "kcefl"), folder / "best.jsonl"
    arguments = (folder / "model.mlc", folder / "test.csv", "--top-k", 5, "-o", output)
    predicted = ours if ours.fault else bench.mlc("predict", *arguments, limit=bench.patience)
    if not predicted.fault:
        ranked = [json.loads(line)["labels"] for line in output.read_bytes().splitlines()]
        ours = replace(ours, output=precision_at(ranked, read_sheet(folder / "test.csv")[1]))

    training, prediction = [], []
    for title in ("omikuji", "napkinXC"):
        run = bench.peer(f"extreme.{title.lower()}", "debian")
        seconds, precision = (0, "") if run.fault else json.loads(run.output)
        training.append((title, replace(run, output=precision), 2.0))
        prediction.append((title, replace(run, seconds=seconds, output=""), 2.0))
    comparison_header()
    compare("training", ours, training)
    compare("prediction, model loaded", bench.driver("predict", "debian"), prediction)
    compare("prediction, whole command", replace(predicted, output=""), prediction)


def write_packages(folder: Path) -> bool:
    """A fifth of the source packages give the test rows. Says whether there were any rows."""
    sheets: list[dict[str, list[str]]] = [{}, {}]
    with subprocess.Popen(["apt-cache", "dumpavail"], stdout=subprocess.PIPE, encoding="utf-8") as index:
        records = (lines for is_filled, lines in groupby(index.stdout or (), "\n".__ne__) if is_filled)
        for package in (HeaderParser().parsestr("".join(lines)) for lines in records):
            relations = ",".join(package.get(field, "") for field in ("Depends", "Recommends", "Suggests"))
            needs = sorted(set(re.findall(r"(?:^|[,|])\s*([\w.+-]+)", relations)))
            name, summary = package["Package"], " ".join(str(package["Description"]).split())
            is_test = zlib.crc32(package.get("Source", name).split()[0].encode()) % 5 == 0
            if needs:
                sheets[is_test][name] = [f"{name.replace('-', ' ')} {summary}", ";".join(needs)]
    folder.mkdir(exist_ok=True)
    for part, rows in zip(("train", "test"), sheets, strict=True):
        with open(folder / f"{part}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["text", "tags"], *(rows[name] for name in sorted(rows))])
    return all(sheets)


def read_sheet(path: Path) -> tuple[list[str], list[set[str]]]:
    """Each row's text, and its tags."""
    with open(path, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [set(row["tags"].split(";")) for row in rows]


def precision_at(ranked: Sequence[Sequence[str]], truth: Sequence[set[str]]) -> str:
    def share(k: int) -> float:
        hits = sum(len(own.intersection(best[:k])) for best, own in zip(ranked, truth, strict=True))
        return hits / (k * len(truth))

    return ", ".join(f"P@{k} {share(k):.3f}" for k in (1, 3, 5))
