"""One-shot strategies: each trains a supernet and learns α. `searchers/` has the trial-based."""

import time
from collections.abc import Iterator
from functools import partial

from egan_core.engine.networks.routes import SinglePath
from egan_core.engine.strategies.asng import Asng
from egan_core.engine.strategies.base import Strategy
from egan_core.engine.strategies.egan import Egan
from egan_core.engine.strategies.graphnas_ws import GraphNasWs
from egan_core.engine.strategies.mixing import Darts, Snas
from egan_core.engine.training import Learner
from egan_core.spec.options import StrategyOptions
from egan_core.spec.trials import Step

STRATEGIES: dict[str, type[Strategy]] = {
    "egan": Egan,
    "asng": Asng,
    "snas": Snas,
    "darts": Darts,
    "graphnas_ws": GraphNasWs,
}


def one_shot(learner: Learner, options: StrategyOptions, seconds: float = 0) -> Iterator[Step]:
    """One step an epoch. If `seconds` run out before the epochs, the schedule follows them."""
    strategy, start = STRATEGIES[options.strategy](learner, options), time.perf_counter()

    def time_used() -> float:
        return (time.perf_counter() - start) / seconds if seconds else 0

    for epoch in range(1, options.epochs + 1):
        done = min(1, max((epoch - 1) / max(options.epochs - 1, 1), time_used()))
        temperature = options.temperature ** (1 - done) * options.final_temperature**done
        is_early = epoch <= options.warmup_epochs and time_used() <= options.warmup
        update = strategy.warm_up if is_early else strategy.explore
        loss = learner.train_epoch(partial(update, temperature=temperature))
        if is_last := epoch == options.epochs or time_used() >= 1:
            strategy.settle()
        theta = strategy.theta
        best = strategy.space.architecture(theta.argmax(1).tolist())
        alpha = tuple(theta[strategy.valid].tolist())
        route = learner.last_route
        yield learner.report(epoch, loss, best)._replace(
            architecture=str(best),
            alpha=alpha,
            sampled=str(route.architecture) if isinstance(route, SinglePath) else None,
            temperature=temperature if strategy.is_annealed else None,
        )
        if is_last:
            return
