"""GraphNAS's controller (Gao et al. 2020): an LSTM that picks slot by slot, trained by REINFORCE.

It is small enough for numpy, which lets the background service run it without torch.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from egan_core.data.dataset import Array
from egan_core.searchers.base import Picks

_WIDTH, _ENTROPY = 32, 0.01
_RECENT = 20  # A reward is measured against this many before it.


class _Pick(NamedTuple):
    """One step of the LSTM, with what its gradient needs."""

    row: int  # Of `embed`: the start, or the choice before.
    choices: slice  # The slot's rows of `decode`.
    inputs: Array
    gates: tuple[Array, ...]
    old_cell: Array
    cell: Array
    hidden: Array
    shares: Array
    pick: int


class Controller:
    def __init__(self, sizes: Sequence[int], seed: int, rate: float = 0.005) -> None:
        self._rate = rate
        self._starts, self._random = np.cumsum([0, *sizes]), np.random.default_rng(seed)
        self.weights = {
            "embed": self._random.normal(0, 1, (sum(sizes) + 1, _WIDTH)),
            "gates": self._random.normal(0, _WIDTH**-0.5, (4 * _WIDTH, 2 * _WIDTH + 1)),
            "decode": np.zeros((sum(sizes), _WIDTH + 1)),  # So that it starts out uniform.
        }
        self._moments = {name: np.zeros((2, *w.shape)) for name, w in self.weights.items()}
        self._rewards, self._updates = deque[float](maxlen=_RECENT), 0

    def _unroll(self, pick: Callable[[int, Array], int]) -> Iterator[_Pick]:
        hidden, cell, row = np.zeros(_WIDTH), np.zeros(_WIDTH), -1
        for slot, choices in enumerate(map(slice, self._starts, self._starts[1:])):
            inputs = np.concatenate([self.weights["embed"][row], hidden, [1]])
            scores = (self.weights["gates"] @ inputs).reshape(4, -1)
            write, keep, new, show = gates = (
                *expit(scores[:2]),
                np.tanh(scores[2]),
                expit(scores[3]),
            )
            old_cell, cell = cell, keep * cell + write * new
            hidden = show * np.tanh(cell)
            shares = softmax(self.weights["decode"][choices] @ np.append(hidden, 1))
            picked = pick(slot, shares)
            yield _Pick(row, choices, inputs, gates, old_cell, cell, hidden, shares, picked)
            row = choices.start + picked

    def ask(self) -> Picks:
        steps = self._unroll(lambda _, shares: int(self._random.multinomial(1, shares).argmax()))
        return tuple(step.pick for step in steps)

    def greedy(self) -> list[Array]:
        """Each slot's probabilities along the most likely choices."""
        return [step.shares for step in self._unroll(lambda _, shares: int(shares.argmax()))]

    def gradient(self, picks: Picks, advantage: float) -> dict[str, Array]:
        """Of advantage * log p(picks) plus the entropy bonus, by backpropagation through time."""
        grads = {name: np.zeros_like(weight) for name, weight in self.weights.items()}
        to_hidden, to_cell = np.zeros(_WIDTH), np.zeros(_WIDTH)
        for step in reversed(list(self._unroll(lambda slot, _: picks[slot]))):
            logs, (write, keep, new, show) = np.log(step.shares + 1e-300), step.gates
            to_logits = -step.shares * (advantage + _ENTROPY * (logs - step.shares @ logs))
            to_logits[step.pick] += advantage
            grads["decode"][step.choices] = np.outer(to_logits, np.append(step.hidden, 1))
            to_hidden = to_hidden + to_logits @ self.weights["decode"][step.choices, :-1]
            shown = np.tanh(step.cell)
            to_cell = to_cell + to_hidden * show * (1 - shown**2)
            to_gates = np.concatenate(
                [
                    to_cell * new * write * (1 - write),
                    to_cell * step.old_cell * keep * (1 - keep),
                    to_cell * write * (1 - new**2),
                    to_hidden * shown * show * (1 - show),
                ]
            )
            grads["gates"] += np.outer(to_gates, step.inputs)
            grads["embed"][step.row], to_hidden = np.split(
                to_gates @ self.weights["gates"][:, :-1], 2
            )
            to_cell = to_cell * keep
        return grads

    def tell(self, picks: Picks, score: float) -> None:
        """One Adam step up the policy gradient. The advantage is the score's rank among recent
        ones, from -1 to 1, so that no ruined architecture drowns the differences that matter."""
        if self._rewards:
            advantage = float(np.sign(score - np.array(self._rewards)).mean())
            self._updates += 1
            for name, grad in self.gradient(picks, advantage).items():
                mean, square = self._moments[name]
                mean += 0.1 * (grad - mean)
                square += 0.001 * (grad**2 - square)
                rate = self._rate * (1 - 0.999**self._updates) ** 0.5 / (1 - 0.9**self._updates)
                self.weights[name] += rate * mean / (np.sqrt(square) + 1e-8)
        self._rewards.append(score)
