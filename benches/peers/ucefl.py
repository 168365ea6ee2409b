"""uCeFL (Zhou et al., 2024) around any network, and that network in float32 NumPy."""

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import numpy as np
from common import Array, Matrix, Outcome, Split, best_time, dense
from similarity import low_rank

HIDDEN = (300, 120)
DECAY = 2e-4
ROUNDS, ITERATIONS, MEMORY = 5, 30, 10


class Network(Protocol):
    def train(self, x: Matrix, expanded: Array, y: Array) -> None: ...

    def layers(self, x: Matrix, expanded: Array) -> tuple[Array, Array]:
        """The last hidden layer, and the logits."""


def glorot(inputs: int, labels: int) -> list[Array]:
    """Each layer's weights and then its biases."""
    random, parts = np.random.default_rng(0), []
    for fan_in, fan_out in pairwise((inputs, *HIDDEN, labels)):
        limit = np.sqrt(6 / (fan_in + fan_out))
        parts.append(random.uniform(-limit, limit, (fan_in, fan_out)).astype(np.float32))
        parts.append(np.zeros(fan_out, dtype=np.float32))
    return parts


def sigmoid(z: Array) -> Array:
    """In place."""
    np.negative(z, out=z)
    np.exp(z, out=z)
    z += 1
    np.reciprocal(z, out=z)
    return z


def run(folder: Path, make: Callable[[list[Array]], Network], keep_sparse: bool) -> Outcome:
    split = Split.load(folder)
    x, test_x, y = dense(split.x), dense(split.test_x), split.y.astype(np.float32)

    def expand(labels: Array, similarity: Array) -> Array:
        soft = sigmoid(labels @ similarity)
        return (soft > soft.mean(axis=1, keepdims=True)).astype(np.float32) if split.sparse else soft

    def fit() -> tuple[Network, Array]:
        network = make(glorot(x.shape[1] + y.shape[1], y.shape[1]))
        rows, described = split.x if keep_sparse else x, x
        for later_rounds in reversed(range(ROUNDS)):
            similarity = low_rank(described, split.y)
            expanded = expand(y, similarity)
            network.train(rows, expanded, y)
            if later_rounds:
                described, _ = network.layers(rows, expanded)
        return network, similarity

    seconds, (network, similarity) = best_time(fit)
    nearest = ((x * x).sum(axis=1) - 2 * test_x @ x.T).argmin(axis=1)
    _, logits = network.layers(split.test_x if keep_sparse else test_x, expand(y[nearest], similarity))
    return Outcome(seconds, split.micro_f1(logits >= logits.max(axis=1, keepdims=True) + np.log(0.2)))


def lbfgs(point: Array, evaluate: Callable[[], tuple[float, Array]]) -> None:
    """Moves `point` in place. SciPy's L-BFGS-B is slower here, as it works in float64."""
    history: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
    value, gradient = evaluate()
    scale, scratch = 1 / float(np.linalg.norm(gradient)), np.empty_like(point)
    for _ in range(ITERATIONS):
        step, alphas = -gradient, []
        for s, y, rho in reversed(history):
            alphas.append(rho * float(s @ step))
            step -= np.multiply(y, alphas[-1], out=scratch)
        step *= scale
        for (s, y, rho), alpha in zip(history, reversed(alphas), strict=True):
            step += np.multiply(s, alpha - rho * float(y @ step), out=scratch)

        point += step
        for _ in range(20):
            new_value, new_gradient = evaluate()
            if new_value <= value + 1e-4 * float(gradient @ step):
                break
            step *= 0.5
            point -= step
        change = new_gradient - gradient
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, 1 / curvature))
            scale = curvature / float(change @ change)
        value, gradient = new_value, new_gradient


class NumpyNetwork:
    def __init__(self, parts: list[Array]) -> None:
        self.shapes = [part.shape for part in parts]
        self.ends = np.cumsum([part.size for part in parts])[:-1]
        self.parameters = np.concatenate([part.ravel() for part in parts])

    def views(self, flat: Array) -> list[Array]:
        parts = np.split(flat, self.ends)
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def forward(self, sparse: Matrix | None, rest: Array) -> tuple[Array, Array, Array]:
        w1, b1, w2, b2, w3, b3 = self.views(self.parameters)
        first = rest @ w1[-rest.shape[1] :]
        if sparse is not None:
            first += sparse @ w1[: sparse.shape[1]]
        first += b1
        second = sigmoid(first) @ w2
        second += b2
        logits = sigmoid(second) @ w3
        logits += b3
        return first, second, logits

    @staticmethod
    def parts(x: Matrix, expanded: Array) -> tuple[Matrix | None, Array]:
        return (None, np.hstack([x, expanded])) if isinstance(x, np.ndarray) else (x, expanded)

    def layers(self, x: Matrix, expanded: Array) -> tuple[Array, Array]:
        return self.forward(*self.parts(x, expanded))[1:]

    def train(self, x: Matrix, expanded: Array, y: Array) -> None:
        sparse, rest = self.parts(x, expanded)
        columns = None if sparse is None else sparse.T.tocsr()
        _, _, w2, _, w3, _ = self.views(self.parameters)
        targets = y / len(y)
        counts, ones = targets.sum(axis=1), np.ones(len(y), dtype=np.float32)

        def back(delta: Array, weights: Array, units: Array) -> Array:
            earlier: Array = delta @ weights.T
            earlier *= units
            earlier *= np.subtract(1, units, out=units)
            return earlier

        def evaluate() -> tuple[float, Array]:
            first, second, delta = self.forward(sparse, rest)
            delta -= delta.max(axis=1, keepdims=True)
            value = 0.5 * DECAY * float(np.vdot(w3, w3)) - float(np.vdot(targets, delta))
            sums = np.exp(delta, out=delta).sum(axis=1)
            value += float(counts @ np.log(sums))
            delta *= (counts / sums)[:, None]
            delta -= targets

            gradient = np.empty_like(self.parameters)
            g1, c1, g2, c2, g3, c3 = self.views(gradient)
            g3[:], c3[:] = second.T @ delta + DECAY * w3, ones @ delta
            delta = back(delta, w3, second)
            g2[:], c2[:] = first.T @ delta, ones @ delta
            delta = back(delta, w2, first)
            np.matmul(rest.T, delta, out=g1[-rest.shape[1] :])
            c1[:] = ones @ delta
            if columns is not None:
                g1[: columns.shape[0]] = columns @ delta
            return value, gradient

        lbfgs(self.parameters, evaluate)


def numpy(folder: Path, keep_sparse: float) -> Outcome:
    return run(folder, NumpyNetwork, bool(keep_sparse))
