"""Adam, straight on torch's fused kernel, and SGD.

`torch.optim.Adam` calls the same kernel, but imports torch's compiler, which costs each worker a
second and 100 MB, and its bookkeeping takes a tenth of an epoch on a small graph.
"""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor


class Adam:
    """Each weight has its own clock, and rests in the steps that give it no gradient."""

    def __init__(
        self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float
    ) -> None:
        self.rate, self._decay = learning_rate, weight_decay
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
            lr=self.rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=self._decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None


class Sgd:
    """With a momentum of 0.9."""

    def __init__(
        self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float
    ) -> None:
        self.rate, self._decay, self._weights = learning_rate, weight_decay, list(weights)
        self._velocities = [torch.zeros_like(weight) for weight in self._weights]

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, which every weight must have, and clear them."""
        torch._foreach_mul_(self._velocities, 0.9)
        torch._foreach_add_(self._velocities, [cast(Tensor, w.grad) for w in self._weights])
        torch._foreach_add_(self._velocities, self._weights, alpha=self._decay)
        torch._foreach_add_(self._weights, self._velocities, alpha=-self.rate)
        for weight in self._weights:
            weight.grad = None
