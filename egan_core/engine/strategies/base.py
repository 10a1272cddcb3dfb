"""What the one-shot strategies share."""

from itertools import count
from typing import cast

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import VALIDATION, Array
from egan_core.engine.batches import Batch
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.training import Learner
from egan_core.spec.models import Searchable
from egan_core.spec.options import StrategyOptions


class Strategy:
    """Takes one step on each batch. Arrays over slots are [slots, most choices], and `valid`
    marks the entries that exist."""

    is_annealed = False  # Whether it uses the temperature.

    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        self.learner, self.options = learner, options
        self.space = cast(Searchable, learner.space)
        self.sizes = [len(slot.choices) for slot in self.space.slots]
        self.valid = np.arange(max(self.sizes)) < np.array(self.sizes)[:, None]
        self.held_out = (batch for _ in count() for batch in learner.problem.batches(VALIDATION))

    @property
    def theta(self) -> Array:
        """The probability of each choice, which users see as α."""
        raise NotImplementedError

    def warm_up(self, batch: Batch, temperature: float) -> Tensor:
        """Train the weights while α stays even, and return the loss."""
        return self.learner.update(batch, self.path(self.learner.random.integers(self.sizes)))

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        """Train the weights and α, and return the loss."""
        raise NotImplementedError

    def settle(self) -> None:
        """Use whatever has been learnt and not yet applied, since the search ends."""

    def path(self, picks: Array) -> SinglePath:
        return SinglePath(self.space.architecture(picks.tolist()))

    def held_out_losses(self, *paths: SinglePath) -> list[float]:
        """The loss of each path on the next batch of the validation set."""
        batch = next(self.held_out)
        with torch.no_grad(), self.learner.network.evaluating():
            return torch.stack([self.learner.loss(batch, path) for path in paths]).tolist()
