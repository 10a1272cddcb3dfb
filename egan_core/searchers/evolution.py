"""Regularised evolution (Real et al. 2019)."""

from collections import deque
from collections.abc import Sequence

from egan_core.searchers.base import Picks, Random

POPULATION, TOURNAMENT = 12, 4


class Evolution(Random):
    """The best of a few members has a child that differs in one slot, and the oldest dies."""

    def __init__(self, sizes: Sequence[int], seed: int) -> None:
        super().__init__(sizes, seed)
        self._members = deque[tuple[float, Picks]](maxlen=POPULATION)
        self._open = [i for i, size in enumerate(sizes) if size > 1]

    def ask(self) -> Picks:
        if len(self._members) < POPULATION or not self._open:
            return super().ask()
        drawn = self.random.choice(POPULATION, TOURNAMENT, replace=False)
        child, slot = list(max(self._members[i] for i in drawn)[1]), self.random.choice(self._open)
        child[slot] = (
            int(child[slot] + self.random.integers(1, self.sizes[slot])) % self.sizes[slot]
        )
        return tuple(child)

    def tell(self, picks: Picks, score: float) -> None:
        self._members.append((score, picks))
