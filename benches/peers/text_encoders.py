"""all-MiniLM-L6-v2 by sentence-transformers and by ONNX Runtime, and fine-tuning it in PyTorch."""

import csv
import json
import math
import time
from pathlib import Path

import numpy as np
from common import THREADS, Array, Outcome, best_time

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 32
TIMED_STEPS = 10


def read_texts(folder: Path) -> list[str]:
    """The column with the most text."""
    with (folder / "train.csv").open(newline="", encoding="utf-8") as file:
        columns = zip(*list(csv.reader(file))[1:], strict=True)
    return list(max(columns, key=lambda cells: sum(map(len, cells))))


def outcome(seconds: float, vectors: Array) -> Outcome:
    return Outcome(seconds, f"mean cosine {np.square(vectors.mean(0)).sum():.3f}")


def sentence_transformers(folder: Path, count: float) -> Outcome:
    from sentence_transformers import SentenceTransformer

    model, texts = SentenceTransformer(MODEL, device="cpu"), read_texts(folder)[: int(count)]
    model.encode(texts[:BATCH])
    return outcome(*best_time(lambda: model.encode(texts, batch_size=BATCH)))


def onnx_runtime(folder: Path, count: float, bits: float) -> Outcome:
    """Batches are of similar numbers of tokens, so that little time goes on padding."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    file = "onnx/model.onnx" if bits == 32 else "onnx/model_quantized.onnx"
    session = onnxruntime.InferenceSession(hf_hub_download(ONNX_MODEL, file), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)

    def embed_batch(batch: list[list[int]]) -> Array:
        ids = np.array([tokens + [0] * (len(batch[-1]) - len(tokens)) for tokens in batch])
        mask = (ids != 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        sums = (mask[:, None, :].astype(np.float32) @ states)[:, 0]
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    def embed(texts: list[str]) -> Array:
        tokens = sorted((encoding.ids for encoding in tokenizer.encode_batch_fast(texts)), key=len)
        return np.vstack([embed_batch(tokens[at : at + BATCH]) for at in range(0, len(tokens), BATCH)])

    texts = read_texts(folder)[: int(count)]
    embed(texts[:BATCH])
    return outcome(*best_time(lambda: embed(texts)))


def fine_tune(folder: Path, epochs: float) -> Outcome:
    """An estimate, from a few steps. A step's time does not depend on its targets, which are zeros."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    texts, labels = read_texts(folder), json.loads((folder / "shape.json").read_text())["labels"]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=labels).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)

    def step(number: int) -> float:
        start, batch = time.perf_counter(), texts[number * BATCH : (number + 1) * BATCH]
        logits = model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt")).logits
        torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits)).backward()
        optimiser.step()
        optimiser.zero_grad()
        return time.perf_counter() - start

    steps = int(epochs) * math.ceil(len(texts) / BATCH)
    seconds = float(np.median([step(number) for number in range(1 + TIMED_STEPS)][1:]))
    return Outcome(seconds * steps, f"{steps} steps, at the median of {TIMED_STEPS}")
