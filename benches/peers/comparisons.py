"""The suites that set mlc beside a peer. Each takes the names of its inputs, and prints a table."""

import json
from collections.abc import Sequence

from harness import Bench, Run, compare, comparison_header


def is_sparse(bench: Bench, name: str) -> bool:
    return bool(json.loads((bench.work / name / "shape.json").read_text())["sparse"])


def arff(bench: Bench, names: Sequence[str]) -> None:
    """Reading an ARFF file into memory."""
    comparison_header()
    for name in names:
        peers = [("liac-arff", bench.peer("reading.liac_arff", name, int(is_sparse(bench, name))), 20.0)]
        if not is_sparse(bench, name):
            peers.append(("scipy.io.arff", bench.peer("reading.scipy_arff", name), 20))
        compare(name, bench.driver("read", f"{name}/train.arff"), peers)


def libsvm(bench: Bench, names: Sequence[str]) -> None:
    """Reading a LIBSVM file into memory."""
    comparison_header()
    for name in names:
        peer = bench.peer("reading.libsvm", name)
        compare(name, bench.driver("read", f"{name}/train.svm"), [("scikit-learn", peer, 3)])


def csv(bench: Bench, names: Sequence[str]) -> None:
    """Reading a CSV file into memory."""
    comparison_header()
    for name in names:
        engines = enumerate(["pandas, C engine", "pandas, PyArrow engine"])
        peers = [(title, bench.peer("reading.csv", name, arrow), 1.5) for arrow, title in engines]
        compare(name, bench.driver("read", f"{name}/train.csv"), peers)


def parquet(bench: Bench, names: Sequence[str]) -> None:
    """Reading a Parquet file that pandas wrote."""
    comparison_header()
    for name in names:
        bench.peer("reading.export", name, 0)
        peer = bench.peer("reading.parquet", name)
        compare(name, bench.driver("read", f"{name}/train.parquet"), [("pandas", peer, 0.67)])


def workbook(bench: Bench, names: Sequence[str]) -> None:
    """Reading a workbook that pandas wrote."""
    comparison_header()
    for name in names:
        bench.peer("reading.export", name, 1)
        peer = bench.peer("reading.workbook", name)
        compare(name, bench.driver("read", f"{name}/train.xlsx"), [("openpyxl", peer, 5)])


def tfidf(bench: Bench, names: Sequence[str]) -> None:
    """Learning a vocabulary and turning the same texts into TF-IDF rows."""
    comparison_header()
    for name in names:
        peer = bench.peer("reading.tfidf", name)
        compare(name, bench.driver("encode", name), [("TfidfVectorizer", peer, 5)])


def embed(bench: Bench, names: Sequence[str]) -> None:
    """Tokenising 2,000 texts and running all-MiniLM-L6-v2 on them, with no cache."""
    comparison_header()
    count = 2000
    for name in names:
        # The first peer also downloads the model.
        peers: list[tuple[str, Run, float | None]] = [
            ("sentence-transformers", bench.peer("text_encoders.sentence_transformers", name, count), 2.5),
            ("ONNX Runtime, f32", bench.peer("text_encoders.onnx_runtime", name, count, 32), 2),
            ("ONNX Runtime, int8", bench.peer("text_encoders.onnx_runtime", name, count, 8), None),
            ("mlc, f32", bench.driver("embed", name, count, 32), None),
        ]
        compare(name, bench.driver("embed", name, count, 8), peers)


def fine_tuning(bench: Bench, names: Sequence[str]) -> None:
    """All of `mlc train --embed` with no cache, and fine-tuning the same encoder, scaled from a few steps."""
    comparison_header()
    for name in names:
        folder, peer = bench.work / name, bench.peer("text_encoders.fine_tune", name, 5)
        command = ("train", folder / "train.arff", "-o", folder / "model.mlc", "--embed", "--no-cache")
        compare(name, bench.mlc(*command, limit=bench.patience), [("PyTorch, 5 epochs", peer, 10)])


def similarity(bench: Bench, names: Sequence[str]) -> None:
    """The log-Euclidean similarity of all pairs of labels."""
    comparison_header()
    for name in names:
        plain, low_rank = (bench.peer("similarity.numpy", name, route) for route in (0, 1))
        peers = [("NumPy, d × d per label", plain, 10), ("NumPy, our low-rank route", low_rank, None)]
        compare(name, bench.driver("similarity", name), peers)


def lbfgs(bench: Bench, _: Sequence[str]) -> None:
    """L-BFGS with memory 10 in `f64` on the extended Rosenbrock function, down to the same value."""
    comparison_header()
    for variables in (10**3, 10**6):
        peers = [
            ("argmin", bench.self_timed([bench.argmin_path, variables]), 2),
            ("SciPy L-BFGS-B", bench.peer("optimiser.scipy", "", variables), 2),
        ]
        compare(f"{variables:,} variables", bench.driver("lbfgs", "", variables), peers)


def metrics(bench: Bench, _: Sequence[str]) -> None:
    """Set and ranking metrics of the same scores. mlc computes more metrics in its one call."""
    comparison_header()
    shape = (10_000, 100)
    peers = [("scikit-learn", bench.peer("metrics.scikit_learn", "", *shape), 10)]
    compare("10,000 × 100", bench.driver("metrics", "", *shape), peers)


def ucefl(bench: Bench, names: Sequence[str]) -> None:
    """A whole `mlc train --method ucefl` against the training alone, both at 5 × 30 iterations."""
    comparison_header()
    for name in names:
        target, peers = 5 if is_sparse(bench, name) else 3, []
        for title, function in [("NumPy", "ucefl.numpy"), ("PyTorch", "ucefl_torch.pytorch")]:
            peers.append((f"{title}, dense", bench.peer(function, name, 0), target))
            if is_sparse(bench, name):
                peers.append((f"{title}, sparse", bench.peer(function, name, 1), target))
        compare(name, bench.train(name, "ucefl", bench.patience)[0], peers)


def ml_knn(bench: Bench, names: Sequence[str]) -> None:
    """Fitting ML-kNN and predicting the test rows."""
    comparison_header()
    for name in names:
        peer = bench.peer("neighbours.scikit_multilearn", name)
        compare(name, bench.driver("ml-knn", name), [("scikit-multilearn", peer, 20)])


def logistic(bench: Bench, names: Sequence[str]) -> None:
    """The solves behind `br` and one of `chains` at C = 1, to within 0.1% of the same objective."""
    comparison_header()
    for name in names:
        for chained, method in enumerate(["br", "chains"]):
            ours, peers = bench.driver("logistic", name, chained), []
            objective = "0" if ours.fault else ours.output.split()[-1]
            for dual, form in enumerate(["primal", "dual"]):
                run = bench.peer("logistic.scikit_learn", name, chained, dual, objective)
                peers.append((f"scikit-learn, liblinear {form}", run, 2))
                if not chained:
                    run = bench.peer("logistic.libmultilabel", name, dual, objective)
                    peers.append((f"LibMultiLabel, {form}", run, 2))
            compare(f"{name}, `{method}`", ours, peers)


def kcefl(bench: Bench, names: Sequence[str]) -> None:
    """A whole `mlc train` against peers that are tuned on a quarter of the rows and refitted."""
    comparison_header()
    titles, rounds = ["scikit-learn, RBF SVM", "LightGBM"], []
    for name in names:
        ours = bench.train(name, "kcefl", bench.patience)[0]
        peers = [bench.peer("tuned.rbf_svm", name), bench.peer("tuned.lightgbm", name)]
        compare(name, ours, list(zip(titles, peers, [None, None], strict=True)))
        rounds.append([ours, *peers])
    ours, *peers = (together(runs) for runs in zip(*rounds, strict=True))
    compare("all together", ours, list(zip(titles, peers, [2, 10], strict=True)))


def together(runs: Sequence[Run]) -> Run:
    if not all(run.output.startswith("micro-F1") for run in runs):
        return Run(0, 0, fault="not every run finished")
    mean = sum(float(run.output.split()[-1]) for run in runs) / len(runs)
    seconds, megabytes = sum(run.seconds for run in runs), max(run.megabytes for run in runs)
    return Run(seconds, megabytes, f"mean micro-F1 {mean:.3f}")


def python(bench: Bench, names: Sequence[str]) -> None:
    """The Python package on text: training beside the command, and answering beside scikit-learn."""
    comparison_header()
    for name in names:
        folder = bench.work / name
        command = bench.mlc("train", folder / "train.arff", "-o", folder / "model.mlc", limit=bench.patience)
        compare(f"{name}, fit", bench.peer("package.fit", name), [("the command", command, 0.95)])
        for rows in (1, 10_000):
            ours, peer = (bench.peer(f"package.{side}", name, rows) for side in ("ours", "scikit_learn"))
            compare(f"{name}, predict {rows:,}", ours, [("TF-IDF and logistic regression", peer, 2)])
    compare("500,000 × 200, taking X", bench.peer("package.copies", ""), [])
