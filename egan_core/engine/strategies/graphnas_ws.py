"""GraphNAS with weight sharing: its controller is rewarded by the supernet's validation loss."""

import numpy as np
from torch import Tensor

from egan_core.data.dataset import Array
from egan_core.engine.batches import Batch
from egan_core.engine.strategies.base import Strategy
from egan_core.engine.training import Learner
from egan_core.searchers.graphnas import Controller
from egan_core.spec.options import StrategyOptions

# Slower than by trial: a favoured path trains more and so gains favour, which locks in early luck.
_RATE = 0.002


class GraphNasWs(Strategy):
    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        super().__init__(learner, options)
        self.controller = Controller(self.sizes, int(learner.random.integers(2**31)), _RATE)

    @property
    def theta(self) -> Array:
        """Each slot's probabilities, given the most likely choice in every slot before it."""
        theta = np.zeros(self.valid.shape)
        theta[self.valid] = np.concatenate(self.controller.greedy())
        return theta

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        picks = self.controller.ask()
        loss = self.learner.update(batch, path := self.path(np.array(picks)))
        if np.isfinite(held_out := self.held_out_losses(path)[0]):
            self.controller.tell(picks, -np.log(held_out + 1e-3))
        return loss
