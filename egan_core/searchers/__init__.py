"""Trial-based strategies. Each proposes a choice for every slot, and is told what that scored.

They know only the slots' sizes, so they search any space, or a table of published scores. The
mathematics of α is here too, where the lessons can use it without torch.
"""

from collections.abc import Callable, Sequence

from egan_core.searchers.base import Random, Searcher
from egan_core.searchers.bayesian import Bayesian
from egan_core.searchers.evolution import Evolution
from egan_core.searchers.graphnas import Controller

SEARCHERS: dict[str, Callable[[Sequence[int], int], Searcher]] = {
    "random": Random,
    "bayesian": Bayesian,
    "evolution": Evolution,
    "graphnas": Controller,
}
