"""The `egan` strategy: Gumbel-softmax samples (Eq. 5) and natural-gradient steps on α (Eq. 6)."""

from collections import deque
from statistics import median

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

_BASELINE_SAMPLES = 9
# A move has the same length whatever its gradient's. On one sample, α would settle on noise.
_SAMPLES_PER_MOVE = 6
_UNGATED = ("Residual", "Norm", "Depth")  # They have no output of their own to scale.


class Egan(Strategy):
    """Samples are hard in the forward pass and soft in the backward one, so one path runs.

    That path's gradient says only whether scaling an operation's output helps. So it is joined by
    the score-function gradient of Eq. 4, which says whether the sample beat those before it.
    """

    is_annealed = True

    def __init__(self, learner: Learner, options: StrategyOptions) -> None:
        super().__init__(learner, options)
        self.alpha = Distribution(self.sizes, options.step)
        self._gradients: list[Array] = []
        self._losses = deque[float](maxlen=_BASELINE_SAMPLES)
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
        path = SinglePath(plain.architecture, {n: gate for n, gate in named if n not in _UNGATED})
        if self.options.signal == "train":
            loss = signal = learner.update(batch, path)
        else:
            loss = learner.update(batch, plain)
            with learner.network.evaluating():
                signal = learner.loss(next(self.held_out), path)
            signal.backward(inputs=[gates])
        assert gates.grad is not None
        *to_gates, value = torch.cat([gates.grad, signal.detach()[None]]).tolist()

        to_z = np.zeros_like(z)
        to_z[rows, gated] = to_gates
        gradient = through_softmax(to_z, z, theta, temperature)
        gradient[rows, picks] += (value - median(self._losses or [value])) / theta[rows, picks]
        gradient[[plain[name] is None for name in names]] = 0  # Layers beyond the sampled depth.
        self._losses.append(value)
        self._gradients.append(gradient)
        if len(self._gradients) == _SAMPLES_PER_MOVE:
            self.settle()
        return loss

    def settle(self) -> None:
        if self._gradients:
            descent = self.alpha.natural if self.options.gradient == "natural" else self.alpha.plain
            self.alpha.move(descent(np.mean(self._gradients, 0)))
            self._gradients.clear()
