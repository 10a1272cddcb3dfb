"""The one training loop, shared by searches and trainings on every task."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import TRAIN, VALIDATION
from egan_core.data.metrics import score
from egan_core.engine import networks
from egan_core.engine.batches import Batch
from egan_core.engine.networks.routes import Route, SinglePath
from egan_core.engine.optimisers import Adam, Sgd
from egan_core.engine.problem import Problem
from egan_core.spec.design import Design, DesignSpace
from egan_core.spec.models import Model, Space
from egan_core.spec.options import Hyperparameters
from egan_core.spec.trials import Step


class Learner:
    """A network with its optimiser and its data. Making one seeds torch's generators."""

    last_route: Route | None = None

    def __init__(self, problem: Problem, space: Space, options: Hyperparameters, seed: int) -> None:
        torch.manual_seed(seed)
        self.problem, self.space, self.random = problem, space, np.random.default_rng(seed)
        self.device = problem.labels.device
        self.network = networks.build(space, problem.shape, options).to(self.device)
        is_sgd = isinstance(space, DesignSpace) and space.only["optimiser"] == "sgd"
        self.optimiser = (Sgd if is_sgd else Adam)(
            self.network.parameters(), options.learning_rate, options.weight_decay
        )

    def loss(self, batch: Batch, route: Route) -> Tensor:
        return self.problem.loss(self.network(batch, route), batch.items)

    def update(self, batch: Batch, route: Route) -> Tensor:
        """One Adam step on the weights that `route` uses. Returns the loss before it."""
        self.last_route = route
        loss, penalty = self.loss(batch, route), self.network.penalty
        (loss if penalty is None else loss + penalty).backward()
        self.optimiser.step()
        return loss.detach()

    def train_epoch(self, update: Callable[[Batch], Tensor]) -> Tensor:
        """Call `update` on each training batch, and return the mean loss."""
        losses = [update(batch) for batch in self.problem.batches(TRAIN, self.random)]
        return losses[0] if len(losses) == 1 else torch.stack(losses).mean()

    def predict(self, architecture: Model, role: int) -> tuple[Tensor, Tensor]:
        """The logits of every item of a role, and those items."""
        path = SinglePath(architecture)
        with torch.no_grad(), self.network.evaluating():
            parts = [(self.network(b, path), b.items) for b in self.problem.batches(role)]
        if len(parts) == 1:
            return parts[0]
        logits, items = zip(*parts, strict=True)
        return torch.cat(logits), torch.cat(items)

    def report(self, epoch: int, loss: Tensor, architecture: Model) -> Step:
        """Score `architecture` on the validation set. Here an epoch waits for the device."""
        logits, items = self.predict(architecture, VALIDATION)
        losses = torch.stack([loss, self.problem.loss(logits, items)]).tolist()
        labels = self.problem.labels.index_select(0, items)
        validation = score(self.problem.metric, logits.cpu().numpy(), labels.cpu().numpy())
        return Step(epoch=epoch, loss=losses[0], validation=validation, validation_loss=losses[1])


def train(learner: Learner, architecture: Model, epochs: int) -> Iterator[Step]:
    path = SinglePath(architecture)
    for epoch in range(1, epochs + 1):
        if isinstance(architecture, Design):  # It brings its own rate, on a cosine schedule.
            share = (1 + math.cos(math.pi * (epoch - 1) / epochs)) / 2
            learner.optimiser.rate = share * float(architecture["learning_rate"])
        loss = learner.train_epoch(lambda batch: learner.update(batch, path))
        yield learner.report(epoch, loss, architecture)
