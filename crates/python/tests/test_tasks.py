"""Tagging, suggesting, explaining, comparing, and the manual's examples."""

import re
import shutil
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from distributed import Client
from sklearn.ensemble import RandomForestClassifier

import mlc_toolkit as mlc

ROOT = Path(__file__).parents[3]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_blank_rows_are_tagged_in_any_table(tickets: Any) -> None:
    frame, tags = tickets
    sheet = frame.assign(tags=[None] * 20 + [";".join(own) for own in tags[20:]])
    tagged = mlc.tag(sheet, tags="tags")
    assert (tagged.mlc_tags + tagged.mlc_maybe).map(sorted).tolist() == tags
    assert tagged.mlc_added[:20].map(bool).sum() >= 15
    assert mlc.tag(tagged, tags="tags").equals(tagged)
    assert mlc.tag(pl.from_pandas(sheet), tags="tags")["mlc_tags"].to_list() == tagged.mlc_tags.tolist()
    assert mlc.tag(pa.table(sheet), tags="tags")["mlc_tags"].to_pylist() == tagged.mlc_tags.tolist()


def test_a_forgotten_and_a_wrong_tag_are_found(tickets: Any) -> None:
    frame, tags = tickets
    short, long = tags.index(["billing", "login"]), tags.index(["login"])
    tags[short], tags[long] = ["billing"], ["login", "shipping"]
    assert mlc.suggest(frame, tags, count=1)[0][:2] == (short, "login")
    assert mlc.suggest(frame, tags, count=1, find="wrong")[0][:2] == (long, "shipping")


def test_the_telling_word_is_the_first_reason(tickets: Any) -> None:
    frame, tags = tickets
    model = mlc.MultiLabelClassifier().fit(frame.subject, tags)
    assert model.explain(["w1 parcel w2"])[0]["shipping"][0].value == "parcel"


def test_a_precision_target_keeps_only_the_surer_tags() -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    y = X + rng.normal(size=X.shape) > 0
    plain, sure = (
        mlc.MultiLabelClassifier("br", precision=target).fit(X[:1000], y[:1000]).predict(X[1000:])
        for target in (None, 0.9)
    )
    assert y[1000:][plain].mean() < 0.8
    assert y[1000:][sure].mean() > 0.88


def test_a_sentence_encoder_is_stored_with_the_model(tickets: Any, tmp_path: Path) -> None:
    frame, tags = tickets
    tiny = shutil.copytree(ROOT / "crates/embed/tests/fixtures/bert", tmp_path / "encoder")
    model = mlc.MultiLabelClassifier("br", embedder=tiny, embedding_cache=False).fit(frame, tags)
    model.save(tmp_path / "model.mlc")
    scores = mlc.MultiLabelClassifier.load(tmp_path / "model.mlc").decision_function(frame)
    assert (scores == model.decision_function(frame)).all()
    assert (scores != mlc.MultiLabelClassifier("br").fit(frame, tags).decision_function(frame)).any()
    moved = mlc.MultiLabelClassifier.load(tmp_path / "model.mlc", embedder=tiny.rename(tmp_path / "moved"))
    assert (scores == moved.decision_function(frame)).all()


def test_a_cluster_compares_as_one_process_does(numbers: Any) -> None:
    def measured(n_jobs: int) -> Any:
        others = {"forest": RandomForestClassifier(10, random_state=0), "own": mlc.MultiLabelClassifier("br")}
        result = mlc.compare(
            *numbers, methods=["br"], estimators=others, missing=[0.2], repeats=2, n_jobs=n_jobs
        )
        assert "forest" in result._repr_html_()
        return result.frame.drop(columns="train_seconds")

    alone = measured(1)
    assert len(alone) == 6 and alone.micro_f1.min() > 0.6
    cluster: Any = Client
    with cluster(n_workers=2, threads_per_worker=1, dashboard_address=None), joblib.parallel_config("dask"):
        assert measured(-1).equals(alone)


@pytest.mark.parametrize("page", ["docs/python.md", "crates/python/README.md"])
def test_the_examples_run(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})  # noqa: S102
