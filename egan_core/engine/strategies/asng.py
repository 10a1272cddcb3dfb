"""ASNG (Akimoto et al. 2019): α moves towards the better of two sampled architectures."""

import numpy as np
from torch import Tensor

from egan_core.data.dataset import Array
from egan_core.engine.batches import Batch
from egan_core.engine.strategies.base import Strategy
from egan_core.engine.training import Learner
from egan_core.searchers.natural_gradient import Distribution
from egan_core.spec.options import StrategyOptions


class Asng(Strategy):
    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        super().__init__(learner, options)
        self.alpha = Distribution(self.sizes, options.step)

    @property
    def theta(self) -> Array:
        return self.alpha.theta

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        trained, *rivals = (self.alpha.sample(self.learner.random) for _ in range(3))
        loss = self.learner.update(batch, self.path(trained))
        first, second = self.held_out_losses(*map(self.path, rivals))
        one_hot = np.eye(self.theta.shape[1])
        self.alpha.move(np.sign(second - first) * (one_hot[rivals[0]] - one_hot[rivals[1]]) / 2)
        return loss
