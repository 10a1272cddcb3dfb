"""The analyses of "Design Space for Graph Neural Networks": ranks, similarity and transfer.

A table of `scores` has a row for each task and a column for each design.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from egan_core.spec.design import DIMENSIONS
from egan_core.spec.studies import ANCHORS

DIVERGED = -1.0  # The score of a training that overflowed, so that it ranks last.
_SHUFFLES = 4999


def ranks(setups: pd.DataFrame, tie: float) -> pd.DataFrame:
    """From a row of scores for each setup: 1 plus the values that are better by more than `tie`.

    Setups that lack a value are left out. Scores are compared in units of 0.0001.
    """
    whole = setups.dropna()
    units = np.rint(whole.to_numpy(float) * 1e4)
    better = units[:, None, :] - units[:, :, None] > round(tie * 1e4)
    return pd.DataFrame(1 + better.sum(2), whole.index, whole.columns)


def p_value(ranked: pd.DataFrame) -> float:
    """The chance of mean ranks this far apart if the dimension did nothing.

    It is a permutation test within each setup: Friedman's idea, exact for ties of any kind.
    """
    values = ranked.to_numpy(float)
    random, totals = np.random.default_rng(0), np.zeros((_SHUFFLES, values.shape[1]))
    orders = np.array(list(permutations(range(values.shape[1]))))
    for setup in values:
        totals += setup[orders][random.integers(len(orders), size=_SHUFFLES)]
    as_far = totals.var(1) >= values.sum(0).var() - 1e-9
    return float((1 + as_far.sum()) / (1 + _SHUFFLES))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for testing several dimensions at once."""
    order, count = np.argsort(p_values), len(p_values)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(count, 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()


class Finding(NamedTuple):
    dimension: str
    ranks: pd.DataFrame
    p_value: float

    @property
    def sentence(self) -> str:
        means, count = self.ranks.mean(), len(self.ranks)
        best, worst = means.idxmin(), means.idxmax()
        title = DIMENSIONS[self.dimension].title
        if best == worst:
            return f"{title}: every value ranked alike over {count} setups."
        lead = self.ranks[worst] - self.ranks[best]
        clear = "a clear effect" if self.p_value < 0.05 else "which could be chance"
        p = "< 0.001" if self.p_value < 0.001 else f"= {self.p_value:.2g}"
        return (
            f"{title}: {best} ranked better than {worst} in {(lead > 0).sum()} of {count} setups "
            f"and worse in {(lead < 0).sum()}, {clear} (corrected p {p})."
        )


def findings(setups: dict[str, pd.DataFrame], tie: float) -> list[Finding]:
    """One for each dimension that has a whole setup. All of them count in the correction."""
    ranked = {name: ranks(each, tie) for name, each in setups.items()}
    corrected = holm([p_value(each) if len(each) else 1 for each in ranked.values()])
    found = (Finding(*each, p) for each, p in zip(ranked.items(), corrected, strict=True))
    return [each for each in found if len(each.ranks)]


def anchors(scores: pd.DataFrame) -> list[str]:
    """Designs spread evenly over the ranking by mean score: the middle one of each twelfth."""
    ranking = scores.dropna(axis=1).mean().sort_values(kind="stable").index
    return list(ranking[(2 * np.arange(ANCHORS) + 1) * len(ranking) // (2 * ANCHORS)])


def similarity(scores: pd.DataFrame) -> pd.DataFrame:
    """Kendall's tau-b between each two tasks. A task on which all designs tie is like no other."""
    values = scores.to_numpy(float)
    first, second = np.triu_indices(values.shape[1], 1)
    signs = np.sign(values[:, first] - values[:, second])
    lengths = np.sqrt(np.maximum(np.abs(signs).sum(1), 1))
    taus = signs @ signs.T / np.outer(lengths, lengths)
    np.fill_diagonal(taus, 1)
    return pd.DataFrame(taus, scores.index, scores.index)


def clustered(taus: pd.DataFrame) -> pd.DataFrame:
    """In an order that puts like tasks side by side."""
    from scipy.cluster import hierarchy  # Slow to import.

    distances = 1 - taus.to_numpy()[np.triu_indices(len(taus), 1)].clip(max=1)
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    return taus.iloc[order, order]


def task_map(taus: pd.DataFrame) -> pd.DataFrame:
    """Points in the plane whose distances follow the tasks' unlikeness: classical scaling."""
    centring = np.eye(len(taus)) - 1 / len(taus)
    values, vectors = np.linalg.eigh(centring @ taus.to_numpy() @ centring)
    points = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    return pd.DataFrame(points, taus.index, ["x", "y"])


class Advice(NamedTuple):
    task: str
    tau: float
    design: str


def advice(known: pd.DataFrame, own: pd.Series) -> list[Advice]:
    """Each known task's best design, the task most like `own`, the anchors' scores, first."""
    rivals = known.dropna(subset=own.index)
    together = pd.concat([own.to_frame().T, rivals[own.index]], ignore_index=True)
    taus = similarity(together).iloc[0, 1:].tolist()
    found = map(Advice, rivals.index, taus, rivals.idxmax(axis=1))
    return sorted(found, key=lambda each: -each.tau)
