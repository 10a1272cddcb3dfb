"""The `egan` strategy: Gumbel-softmax samples (Eq. 5) and natural-gradient steps on α (Eq. 6)."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from egan_core.data.dataset import Array
from egan_core.engine.batches import Batch
from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.strategies.base import Strategy
from egan_core.engine.training import Learner
from egan_core.searchers.gumbel import gumbel_softmax, through_softmax
from egan_core.searchers.natural_gradient import Distribution
from egan_core.spec.options import StrategyOptions
from egan_core.spec.space import SETTINGS

# A move has the same length whatever its gradient's. On one sample, α would settle on noise.
_SAMPLES_PER_MOVE = 6
_STEPS_PER_MOVE = 2  # Resting on more samples than one of asng's, a move can go further.
_SOFT_WEIGHT = 0.25


class _Sample(NamedTuple):
    loss: float
    score: Array  # ∇ log p of Eq. 4
    soft: Array  # ∇ L through the soft sample, Eq. 7


class Egan(Strategy):
    """Samples are hard in the forward pass and soft in the backward one, so one path runs.

    That path's gradient says only whether scaling an operation's output helps. So it is joined by
    the score-function gradient of Eq. 4, which says which of a few samples did best.
    """

    is_annealed = True

    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        super().__init__(learner, options)
        self.alpha = Distribution(self.sizes, _STEPS_PER_MOVE * options.step)
        self._samples: list[_Sample] = []
        slots = self.space.slots
        # ZERO has no output to scale, so a skip's gate is always IDENTITY's entry of Z.
        self._identity = np.array(
            [s.choices.index("identity") if "identity" in s.choices else -1 for s in slots]
        )

    @property
    def theta(self) -> Array:
        return self.alpha.theta

    def explore(self, batch: Batch, temperature: float) -> Tensor:
        """Train one sampled path, and learn from it what α should be."""
        learner, theta = self.learner, self.theta
        z = gumbel_softmax(theta, temperature, learner.random)
        rows, picks = np.arange(len(z)), z.argmax(1)
        gated = np.where(self._identity < 0, picks, self._identity)
        hard = (gated == picks).astype(np.float32)
        gates = torch.tensor(hard, device=learner.device, requires_grad=True)
        plain, names = self.path(picks), [slot.name for slot in self.space.slots]
        named = zip(names, gates.unbind(), strict=True)
        path = SinglePath(plain.architecture, {n: gate for n, gate in named if n not in SETTINGS})
        if self.options.signal == "train":
            loss = learner.update(batch, path)
            with torch.no_grad(), learner.network.evaluating():  # Dropout would blur the ranks.
                signal = learner.loss(batch, plain)
        else:
            loss = learner.update(batch, plain)
            with learner.network.evaluating():
                signal = learner.loss(next(self.held_out), path)
            signal.backward(inputs=[gates])
        assert gates.grad is not None
        *to_gates, value = torch.cat([gates.grad, signal.detach()[None]]).tolist()

        to_z, score = np.zeros_like(z), np.zeros_like(z)
        to_z[rows, gated], score[rows, picks] = to_gates, 1 / theta[rows, picks]
        used = np.array([[plain[name] is not None] for name in names])  # Not beyond the depth.
        soft = through_softmax(to_z, z, theta, temperature)
        self._samples.append(_Sample(value, used * score, used * soft))
        if len(self._samples) == _SAMPLES_PER_MOVE:
            self.settle()
        return loss

    def settle(self) -> None:
        if not self._samples:
            return
        losses, scores, soft = map(np.array, zip(*self._samples, strict=True))
        ranks = losses.argsort().argsort()  # One wild loss must not drown the others.
        by_rank = np.tensordot(ranks - ranks.mean(), scores, 1)
        self.alpha.move(self._descent(by_rank) + _SOFT_WEIGHT * self._descent(soft.sum(0)))
        self._samples.clear()

    def _descent(self, gradient: Array) -> Array:
        """Of length 1, since the two estimates have no common scale."""
        alpha = self.alpha
        direction = (alpha.natural if self.options.gradient == "natural" else alpha.plain)(gradient)
        return direction / max(alpha.length(direction), 1e-12)
