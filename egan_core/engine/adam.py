"""Adam, straight on torch's fused kernel.

`torch.optim.Adam` calls the same kernel, but imports torch's compiler, which costs each worker a
second and 100 MB, and its bookkeeping takes a tenth of an epoch on a small graph.
"""

from collections.abc import Iterable

import torch
from torch import Tensor


class Adam:
    """Each weight has its own clock, and rests in the steps that give it no gradient."""

    def __init__(
        self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float
    ) -> None:
        self._rate, self._decay = learning_rate, weight_decay
        self._states = [
            (w, torch.zeros_like(w), torch.zeros_like(w), w.new_zeros(())) for w in weights
        ]

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, and clear them."""
        used = [(state[0].grad, *state) for state in self._states if state[0].grad is not None]
        grads, weights, means, squares, clocks = map(list, zip(*used, strict=True))
        torch._foreach_add_(clocks, 1)
        torch._fused_adam_(
            weights,
            grads,
            means,
            squares,
            [],
            clocks,
            lr=self._rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=self._decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None
