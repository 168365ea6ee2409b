"""LightGBM on a table of mixed columns, with one model per label."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
from common import THREADS, Array, Outcome, Split
from tuned import best_cut

Settings = dict[str, Any]
GRID = [
    {"num_leaves": leaves, "min_data_in_leaf": rows} for leaves, rows in itertools.product((8, 31), (5, 20))
]


def generate(folder: Path, rows: float) -> Outcome:
    """Amounts with gaps, a category and a store number. Flags follow rules, with 2% noise."""
    random, count, labels = np.random.default_rng(0), int(rows * 4 / 3), 10
    amounts = random.lognormal(3, 0.6, (count, 20)).round(2)
    regions, stores = random.integers(0, 15, count), random.integers(1000, 1080, count)
    flags = np.zeros((count, labels), dtype=bool)
    for label in range(labels):
        a, b, c = amounts[:, random.choice(12, 3, replace=False)].T
        codes = (regions, stores)[label % 2]
        watched = np.isin(codes, random.choice(np.unique(codes), 4, replace=False))
        flags[:, label] = ((a > random.uniform(20, 35)) & (b < random.uniform(15, 30))) | (watched & (c > 18))
    flags ^= random.random(flags.shape) < 0.02
    amounts[random.random(amounts.shape) < 0.03] = np.nan

    table = pd.DataFrame(amounts).add_prefix("amount")
    table["region"], table["store"] = [f"r{region}" for region in regions], stores
    table["tags"] = [";".join(f"flag{label}" for label in np.flatnonzero(row)) or "(none)" for row in flags]
    folder.mkdir(exist_ok=True)
    table[: int(rows)].to_csv(folder / "train.csv", index=False)
    table[int(rows) :].to_csv(folder / "test.csv", index=False)
    return Outcome(0, "")


def load(folder: Path) -> tuple[Split, list[int]]:
    """The rows, and which columns are categories."""
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    table, rows = pd.concat([train, test]), len(train)
    y = table.pop("tags").str.get_dummies(";").drop(columns="(none)", errors="ignore").to_numpy(bool)
    words = table.select_dtypes(exclude="number").columns
    for name in words:
        table[name] = table[name].astype("category").cat.codes
    x = table.to_numpy(np.float32)
    return Split(x[:rows], y[:rows], x[rows:], y[rows:], False), [table.columns.get_loc(w) for w in words]


def train(x: Array, y: Array, categories: list[int], settings: Settings) -> list[Any]:
    """The rows are binned once per thread, and the labels share the threads."""
    params = {"objective": "binary", "num_threads": 1, "verbose": -1, "force_row_wise": True, **settings}
    boosters = {}

    def fit(first: int) -> None:
        binned = lgb.Dataset(x, y[:, 0], params=params, categorical_feature=categories, free_raw_data=False)
        for label in range(first, y.shape[1], THREADS):
            boosters[label] = lgb.train(params, binned.construct().set_label(y[:, label]))

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(fit, range(THREADS)))
    return [boosters[label] for label in sorted(boosters)]


def score(boosters: list[Any], x: Array) -> Array:
    return np.column_stack([booster.predict(x, num_threads=THREADS) for booster in boosters])


def lightgbm(folder: Path, tuned: float) -> Outcome:
    """With its defaults, or with the leaves and threshold that three folds find best."""
    (split, categories), start = load(folder), time.perf_counter()
    folds = np.random.default_rng(0).permutation(len(split.y)) % 3

    def cross_validate(settings: Settings) -> tuple[float, float]:
        scores = np.zeros(split.y.shape)
        for held in (folds == fold for fold in range(3)):
            scores[held] = score(train(split.x[~held], split.y[~held], categories, settings), split.x[held])
        return best_cut(scores, split.y)

    settings: Settings = {}
    threshold = 0.5
    if tuned:
        cuts = [cross_validate(settings) for settings in GRID]
        settings, threshold = GRID[cuts.index(max(cuts))], max(cuts)[1]
    boosters = train(split.x, split.y, categories, settings)
    seconds = time.perf_counter() - start
    return Outcome(seconds, split.micro_f1(score(boosters, split.test_x) >= threshold))
