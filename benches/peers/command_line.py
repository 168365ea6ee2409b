"""The suites that time mlc alone, as whole processes."""

from collections.abc import Sequence

from harness import Argument, Bench, header, row


def latency(bench: Bench, names: Sequence[str]) -> None:
    """Each method on a small file, and the time from start to exit to predict one row."""
    header("Input", "Method", "Train", "Predict one row", "Model file", "Result")
    for name in names:
        model = bench.work / name / "model.mlc"
        for method in bench.methods:
            trained, _ = bench.train(name, method)
            if trained.fault:
                row(name, f"`{method}`", "–", "–", "–", trained.fault)
                continue
            one = bench.mlc("predict", model, bench.work / name / "one.arff")
            size = f"{model.stat().st_size / 1000:,.0f} kB"
            row(name, f"`{method}`", trained.time(), one.time(), size, one.fault or trained.output)


def methods(bench: Bench, names: Sequence[str]) -> None:
    """Training each method and evaluating it on the test rows. The default may take longer."""
    header("Input", "Method", "Train", "Peak memory", "Evaluate", "Result")
    for name in names:
        for method in bench.methods:
            trained, tested = bench.train(name, method, bench.patience if method == "kcefl" else None)
            result = trained.fault or trained.output
            row(name, f"`{method}`", trained.time(), trained.memory(), tested.time(), result)


def shapes(bench: Bench, names: Sequence[str]) -> None:
    """The same on generated shapes: 100,000 sparse features, 5,000 labels, a million rows."""
    methods(bench, names)


def commands(bench: Bench, names: Sequence[str]) -> None:
    """Every command, with the default method."""
    header("Input", "Command", "Time", "Peak memory", "Fault")
    for name in names:
        folder = bench.work / name
        train, test = folder / "train.arff", folder / "test.arff"
        model, predictions = folder / "model.mlc", folder / "predictions.csv"
        calls: list[list[Argument]] = [
            ["methods"],
            ["completions", "bash"],
            ["info", train],
            ["train", train, "-o", model],
            ["predict", model, test, "--scores", "-o", predictions],
            ["evaluate", model, test],
            ["score", test, predictions],
            ["suggest", train],
            ["suggest", train, "--wrong"],
            ["tag", train, "-o", folder / "tagged.csv"],
            ["correlate", train],
            ["compare", train, "--methods", "br,ml-knn", "--repeats", 2],
            ["split", train, "--out", folder / "split"],
            ["convert", train, folder / "converted.csv"],
        ]
        for call in calls:
            run = bench.mlc(*call, limit=bench.patience)
            row(name, f"`{call[0]}`", run.time(), run.memory(), run.fault)
