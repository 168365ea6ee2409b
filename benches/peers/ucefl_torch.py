"""uCeFL's network in PyTorch, with autograd and `torch.optim.LBFGS`."""

from pathlib import Path

import numpy as np
import torch
from common import THREADS, Array, Matrix, Outcome
from torch import Tensor
from torch.autograd.function import FunctionCtx
from ucefl import DECAY, ITERATIONS, MEMORY, run


class SparseProduct(torch.autograd.Function):  # type: ignore[misc]
    """`x @ weights`, with the transpose of `x` made once instead of in every backward pass."""

    @staticmethod
    def forward(ctx: FunctionCtx, x: Tensor, transposed: Tensor, weights: Tensor) -> Tensor:
        ctx.transposed = transposed
        return x @ weights

    @staticmethod
    def backward(ctx: FunctionCtx, *deltas: Tensor) -> tuple[None, None, Tensor]:
        return None, None, ctx.transposed @ deltas[0]


def to_csr(x: Matrix) -> Tensor:
    return torch.sparse_csr_tensor(x.indptr, x.indices, x.data, x.shape)


class TorchNetwork:
    def __init__(self, parts: list[Array]) -> None:
        self.parameters = [torch.from_numpy(part).requires_grad_() for part in parts]

    @staticmethod
    def inputs(x: Matrix, expanded: Array) -> tuple[Tensor, ...]:
        """The dense columns, then any sparse ones and their transpose."""
        if isinstance(x, np.ndarray):
            return (torch.from_numpy(np.hstack([x, expanded])),)
        return torch.from_numpy(expanded), to_csr(x), to_csr(x.T.tocsr())

    def forward(self, rest: Tensor, *sparse: Tensor) -> tuple[Tensor, Tensor]:
        w1, b1, w2, b2, w3, b3 = self.parameters
        if sparse:
            top, bottom = torch.split(w1, [sparse[0].shape[1], rest.shape[1]])
            first = torch.addmm(b1, rest, bottom).add_(SparseProduct.apply(*sparse, top))
        else:
            first = torch.addmm(b1, rest, w1)
        second = torch.addmm(b2, first.sigmoid_(), w2).sigmoid_()
        return second, torch.addmm(b3, second, w3)

    def layers(self, x: Matrix, expanded: Array) -> tuple[Array, Array]:
        with torch.no_grad():
            hidden, logits = self.forward(*self.inputs(x, expanded))
        return hidden.numpy(), logits.numpy()

    def train(self, x: Matrix, expanded: Array, y: Array) -> None:
        inputs, targets = self.inputs(x, expanded), torch.from_numpy(y)
        optimiser = torch.optim.LBFGS(
            self.parameters,
            max_iter=ITERATIONS,
            max_eval=20 * ITERATIONS,
            history_size=MEMORY,
            line_search_fn="strong_wolfe",
        )

        def evaluate() -> Tensor:
            optimiser.zero_grad()
            loss = torch.nn.functional.cross_entropy(self.forward(*inputs)[1], targets)
            loss = loss + 0.5 * DECAY * self.parameters[4].square().sum()
            torch.autograd.backward(loss)
            return loss

        optimiser.step(evaluate)


def pytorch(folder: Path, keep_sparse: float) -> Outcome:
    torch.set_num_threads(THREADS)
    # The first optimiser imports much of PyTorch, which is no part of training.
    torch.optim.LBFGS([torch.zeros(1, requires_grad=True)]).zero_grad()
    return run(folder, TorchNetwork, bool(keep_sparse))
