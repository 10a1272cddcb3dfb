"""The strategies that run every candidate in every step, with Adam on α's logits."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import Array
from egan_core.engine.batches import Batch
from egan_core.engine.networks.routes import Mixture
from egan_core.engine.optimisers import Adam
from egan_core.engine.strategies.base import Strategy
from egan_core.engine.training import Learner
from egan_core.spec.options import StrategyOptions
from egan_core.spec.space import SearchSpace

_RATE = 0.03  # Adam's on the logits. DARTS's own 0.0003 is for fifty times as many steps.


class _Mixing(Strategy):
    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        super().__init__(learner, options)
        self.logits = torch.zeros(self.valid.shape, device=learner.device, requires_grad=True)
        self.optimiser = Adam([self.logits], _RATE, 1e-3)
        self._absent = self._tensor(np.where(self.valid, 0, -np.inf))

    def _tensor(self, values: Array) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.learner.device)

    @property
    def theta(self) -> Array:
        return (self.logits.detach() + self._absent).softmax(1).cpu().numpy()

    def mixture(self, scores: Tensor) -> Mixture:
        return Mixture(cast(SearchSpace, self.space), (scores + self._absent).softmax(1))


class Darts(_Mixing):
    """First-order DARTS (Liu et al. 2019): α steps on the validation loss, then the weights."""

    def warm_up(self, batch: Batch, temperature: float) -> Tensor:
        return self.learner.update(batch, self.mixture(self.logits.detach()))

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        with self.learner.network.evaluating():
            held_out = self.learner.loss(next(self.held_out), self.mixture(self.logits))
        held_out.backward(inputs=[self.logits])
        self.optimiser.step()
        return self.warm_up(batch, temperature)


class Snas(_Mixing):
    """SNAS (Xie et al. 2019): soft samples of Eq. 5, and one step for α and the weights alike."""

    is_annealed = True

    def _update(self, batch: Batch, logits: Tensor, temperature: float) -> Tensor:
        noise = self._tensor(self.learner.random.gumbel(size=self.valid.shape))
        return self.learner.update(batch, self.mixture((logits + noise) / temperature))

    def warm_up(self, batch: Batch, temperature: float) -> Tensor:
        return self._update(batch, self.logits.detach(), temperature)

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        loss = self._update(batch, self.logits, temperature)
        self.optimiser.step()
        return loss
