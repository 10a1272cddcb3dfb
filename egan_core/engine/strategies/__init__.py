"""Search strategies. Each drives a supernet's learner and yields one step an epoch."""

from collections.abc import Callable, Iterator

from egan_core.engine.strategies.egan import egan
from egan_core.engine.training import Learner
from egan_core.spec.options import StrategyOptions
from egan_core.spec.trials import Step

STRATEGIES: dict[str, Callable[[Learner, StrategyOptions], Iterator[Step]]] = {"egan": egan}
