"""The architecture distribution, and its natural-gradient update (Eq. 6)."""

from collections.abc import Sequence

import numpy as np

from egan_core.data.dataset import Array


class Distribution:
    """Independent categorical slots, with the adaptive step of Akimoto et al. 2019.

    `theta` is [slots, most choices], and 0 where a slot has no such choice. Users see it as α.
    """

    def __init__(self, sizes: Sequence[int], step: float) -> None:
        size = np.array(sizes)[:, None]
        self.valid = np.arange(max(sizes)) < size
        self.theta = self.valid / size
        # The published floor, 1 / (d (K - 1)), would pin a space of one slot to a uniform draw.
        self._floor = self.valid / (3 * max(6, (size > 1).sum()) * np.maximum(size - 1, 1))
        self._freedom = (size - 1).sum()
        self._step, self._slowdown = step, 1.0  # δ₀ and Δ
        self._path, self._path_norm = np.zeros_like(self.theta), 0.0  # s and γ

    def natural(self, gradient: Array) -> Array:
        """-H⁻¹ ∇L of Eq. 6. For a categorical distribution it needs no matrix."""
        return -self.theta * (gradient - (self.theta * gradient).sum(1, keepdims=True))

    def plain(self, gradient: Array) -> Array:
        """-∇L, kept within the simplex's plane."""
        mean = np.mean(gradient, 1, where=self.valid, keepdims=True)
        return -(gradient - mean) * self.valid

    def sample(self, random: np.random.Generator) -> Array:
        """A choice for each slot."""
        return random.multinomial(1, self.theta).argmax(1)

    def _whitened(self, direction: Array) -> Array:
        return direction / np.sqrt(np.where(self.valid, self.theta, 1))

    def length(self, direction: Array) -> float:
        """In the Fisher metric."""
        return float(np.linalg.norm(self._whitened(direction)))

    def move(self, direction: Array) -> None:
        """Step along `direction`: further while directions agree, less far while they are noise."""
        whitened, length = self._whitened(direction), self.length(direction)
        if not 1e-12 < length < np.inf:
            return
        delta = self._step / self._slowdown
        beta = min(1, delta / np.sqrt(self._freedom))
        self._path = (1 - beta) * self._path + np.sqrt(beta * (2 - beta)) * whitened / length
        self._path_norm = (1 - beta) ** 2 * self._path_norm + beta * (2 - beta)
        self._slowdown *= np.exp(beta * (self._path_norm - (self._path**2).sum() / 1.5))
        self._slowdown = min(max(self._slowdown, 0.5), 1e4)
        above = np.maximum(self.theta + delta * direction / length - self._floor, 0)
        room = 1 - self._floor.sum(1, keepdims=True)
        self.theta = self._floor + above * room / above.sum(1, keepdims=True)
