"""What a trial-based strategy is, and the simplest one."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

Picks = tuple[int, ...]


class Searcher(Protocol):
    """Several proposals may be out at once. Each is told back once, in any order."""

    def ask(self) -> Picks: ...

    def tell(self, picks: Picks, score: float) -> None: ...


class Random:
    """Uniform draws."""

    def __init__(self, sizes: Sequence[int], seed: int) -> None:
        self.sizes, self.random = list(sizes), np.random.default_rng(seed)

    def ask(self) -> Picks:
        return tuple(self.random.integers(self.sizes).tolist())

    def tell(self, picks: Picks, score: float) -> None:
        pass
