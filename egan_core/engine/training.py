"""The one training loop, shared by searches and trainings on every task."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import TRAIN, VALIDATION
from egan_core.engine.adam import Adam
from egan_core.engine.batches import Batch
from egan_core.engine.metrics import score
from egan_core.engine.network import Network
from egan_core.engine.problem import Problem
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import Architecture, SearchSpace
from egan_core.spec.trials import Step


class Learner:
    """A network with its optimiser and its data. Making one seeds torch's generators."""

    def __init__(
        self, problem: Problem, space: SearchSpace, options: Hyperparameters, seed: int
    ) -> None:
        torch.manual_seed(seed)
        self.problem, self.space, self.random = problem, space, np.random.default_rng(seed)
        self.device = problem.labels.device
        self.network = Network(space, problem.shape, options).to(self.device)
        self.optimiser = Adam(
            self.network.parameters(), options.learning_rate, options.weight_decay
        )

    def loss(
        self, batch: Batch, architecture: Architecture, gates: Sequence[Tensor] | None = None
    ) -> Tensor:
        return self.problem.loss(self.network(batch, architecture, gates), batch.items)

    def update(
        self, batch: Batch, architecture: Architecture, gates: Sequence[Tensor] | None = None
    ) -> Tensor:
        """One Adam step on the weights that `architecture` uses. Returns the loss before it."""
        loss = self.loss(batch, architecture, gates)
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def train_epoch(self, update: Callable[[Batch], Tensor]) -> Tensor:
        """Call `update` on each training batch, and return the mean loss."""
        losses = [update(batch) for batch in self.problem.batches(TRAIN, self.random)]
        return torch.stack(losses).mean()

    def predict(self, architecture: Architecture, role: int) -> tuple[Tensor, Tensor]:
        """The logits of every item of a role, and those items."""
        with torch.no_grad(), self.network.evaluating():
            parts = [(self.network(b, architecture), b.items) for b in self.problem.batches(role)]
        logits, items = zip(*parts, strict=True)
        return torch.cat(logits), torch.cat(items)

    def report(self, epoch: int, loss: Tensor, architecture: Architecture) -> Step:
        """Score `architecture` on the validation set. Here an epoch waits for the device."""
        logits, items = self.predict(architecture, VALIDATION)
        losses = torch.stack([loss, self.problem.loss(logits, items)]).tolist()
        labels = self.problem.labels.index_select(0, items)
        validation = score(self.problem.metric, logits.cpu().numpy(), labels.cpu().numpy())
        return Step(epoch=epoch, loss=losses[0], validation=validation, validation_loss=losses[1])


def train(learner: Learner, architecture: Architecture, epochs: int) -> Iterator[Step]:
    for epoch in range(1, epochs + 1):
        loss = learner.train_epoch(lambda batch: learner.update(batch, architecture))
        yield learner.report(epoch, loss, architecture)
