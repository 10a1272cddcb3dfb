"""The `egan` strategy: Gumbel-softmax samples (Eq. 5) and natural-gradient steps on α (Eq. 6)."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import count
from statistics import median

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import VALIDATION, Array
from egan_core.engine.batches import Batch
from egan_core.engine.strategies.natural_gradient import Distribution
from egan_core.engine.training import Learner
from egan_core.spec.options import StrategyOptions
from egan_core.spec.space import Architecture
from egan_core.spec.trials import Step

_BASELINE_SAMPLES = 9
# A move has the same length whatever its gradient's. On one sample, α would settle on noise.
_SAMPLES_PER_MOVE = 6


def gumbel_softmax(theta: Array, temperature: float, random: np.random.Generator) -> Array:
    """Eq. 5, for each row of probabilities. A row's largest entry is an exact draw from it."""
    with np.errstate(divide="ignore"):
        scores = (np.log(theta) + random.gumbel(size=theta.shape)) / temperature
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def through_softmax(to_z: Array, z: Array, theta: Array, temperature: float) -> Array:
    """Eq. 7: the gradient with respect to θ, from that with respect to a sample z of Eq. 5."""
    centred = to_z - (z * to_z).sum(1, keepdims=True)
    return z * centred / (temperature * np.where(theta > 0, theta, 1))


def egan(learner: Learner, options: StrategyOptions) -> Iterator[Step]:
    search = _Search(learner, options)
    temperatures = np.geomspace(options.temperature, options.final_temperature, options.epochs)
    for epoch, temperature in enumerate(temperatures, 1):
        update = search.warm_up if epoch <= options.warmup_epochs else search.explore
        loss = learner.train_epoch(partial(update, temperature=temperature))
        if epoch == options.epochs and search.gradients:
            search.move()
        best = learner.space.architecture(search.alpha.most_likely())
        alpha = tuple(search.alpha.theta[search.alpha.valid].tolist())
        yield learner.report(epoch, loss, best)._replace(architecture=str(best), alpha=alpha)


class _Search:
    """Samples are hard in the forward pass and soft in the backward one, so one path runs.

    That path's gradient says only whether scaling an operation's output helps. So it is joined by
    the score-function gradient of Eq. 4, which says whether the sample beat those before it.
    """

    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        slots = learner.space.slots
        self.learner, self.signal = learner, options.signal
        self.alpha = Distribution([len(slot.choices) for slot in slots], options.step)
        self.gradients: list[Array] = []
        self._losses = deque[float](maxlen=_BASELINE_SAMPLES)
        self._held_out = (b for _ in count() for b in learner.problem.batches(VALIDATION))
        # ZERO has no output to scale, so a skip's gate is always IDENTITY's entry of Z.
        self._identity = np.array(
            [s.choices.index("identity") if "identity" in s.choices else -1 for s in slots]
        )

    def warm_up(self, batch: Batch, temperature: float) -> Tensor:
        return self.learner.update(batch, self._sample(temperature)[1])

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        """Train one sampled path, and learn from it what α should be."""
        learner, theta = self.learner, self.alpha.theta
        z, architecture = self._sample(temperature)
        slots, picks = np.arange(len(z)), z.argmax(1)
        gated = np.where(self._identity < 0, picks, self._identity)
        hard = (gated == picks).astype(np.float32)
        gates = torch.tensor(hard, device=learner.device, requires_grad=True)
        if self.signal == "train":
            loss = signal = learner.update(batch, architecture, gates.unbind())
        else:
            loss = learner.update(batch, architecture)
            with learner.network.evaluating():
                signal = learner.loss(next(self._held_out), architecture, gates.unbind())
            signal.backward(inputs=[gates])
        assert gates.grad is not None
        *to_gates, value = torch.cat([gates.grad, signal.detach()[None]]).tolist()

        to_z = np.zeros_like(z)
        to_z[slots, gated] = to_gates
        gradient = through_softmax(to_z, z, theta, temperature)
        gradient[slots, picks] += (value - median(self._losses or [value])) / theta[slots, picks]
        self._losses.append(value)
        self.gradients.append(gradient)
        if len(self.gradients) == _SAMPLES_PER_MOVE:
            self.move()
        return loss

    def move(self) -> None:
        self.alpha.move(self.alpha.natural(np.mean(self.gradients, 0)))
        self.gradients.clear()

    def _sample(self, temperature: float) -> tuple[Array, Architecture]:
        z = gumbel_softmax(self.alpha.theta, temperature, self.learner.random)
        return z, self.learner.space.architecture(z.argmax(1).tolist())
