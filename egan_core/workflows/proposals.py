"""The search itself, one-shot or by trial: it proposes architectures for training to judge."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from egan_core.data.profile import profile
from egan_core.data.proxy import proxy_dataset, proxy_nodes, sealed
from egan_core.data.splits import split_roles
from egan_core.searchers import SEARCHERS
from egan_core.searchers.base import Picks, Random
from egan_core.spec.models import Model, Searchable, parse_model
from egan_core.spec.names import ONE_SHOT
from egan_core.spec.options import Hyperparameters, SearchOptions
from egan_core.spec.trials import Outcome
from egan_core.workflows.study import IN_FLIGHT, Candidate, Study

# Of a budget, the share that a search may take. The rest is for retraining and tuning.
_ONE_SHOT_SHARE, _TRIAL_SHARE = 0.5, 0.7


@dataclass(frozen=True)
class Proposal:
    """`found` holds the outcomes of the architectures proposed, and `seconds` the search's cost.

    `incumbents` are its answers as it went, each with the cost until then. `trained` holds the
    proposals' trainings, if the search has already trained them on the whole graph.
    """

    found: list[Outcome]
    seconds: float
    incumbents: list[tuple[float, str]]
    trained: list[Candidate] = field(default_factory=list)

    @property
    def models(self) -> list[Model]:
        return list(dict.fromkeys(parse_model(each.architecture) for each in self.found))


def propose(study: Study, options: SearchOptions, share: float) -> Proposal:
    search = _one_shot if options.strategy in ONE_SHOT else _by_trial
    if options.proxy == 1:
        return search(study, options, share)
    start = time.perf_counter()
    proxy = on_proxy(study, options)
    sampling = time.perf_counter() - start
    proposal = search(proxy, options, share)
    return replace(proposal, seconds=sampling + proposal.seconds, trained=[])


def on_proxy(study: Study, options: SearchOptions) -> Study:
    study.runner.record(activity="Sampling the proxy graph")
    whole = sealed(study.dataset, split_roles(study.dataset, options.split))
    proxy = proxy_dataset(whole, proxy_nodes(whole.adjacency, options.proxy, options.seed))
    if not study.lane.name:
        study.record(profiles={"original": profile(whole), "proxy": profile(proxy)})
    return study.on(proxy)


def _one_shot(study: Study, options: SearchOptions, share: float) -> Proposal:
    turns = -(-options.searches // study.allowance.slots)
    seconds = _ONE_SHOT_SHARE * options.budget / turns
    jobs = [study.search(options, number, seconds=seconds) for number in range(options.searches)]
    found = study.run("search", jobs, share)
    steps = study.runner.steps(jobs[0].trial.key)
    # While α is even its most likely architecture means nothing.
    moved = [step for step in steps if step.alpha != steps[0].alpha] or steps[-1:]
    incumbents = [(step.seconds or 0, str(step.architecture)) for step in moved]
    return Proposal(found, sum(outcome.seconds for outcome in found), incumbents)


def _by_trial(study: Study, options: SearchOptions, share: float) -> Proposal:
    proposer = _Proposer(options.search_space, options.strategy, options.seed)
    given, seconds = options.part(Hyperparameters), 0.0
    models = islice(proposer, None if options.budget else options.trials)
    jobs = (study.training(model, given, **options.schedule) for model in models)
    # Random draws wait for no result, so they can fill a large machine.
    window = IN_FLIGHT * (study.allowance.slots if options.strategy == "random" else 1)
    until = _TRIAL_SHARE if options.tune and options.repeats else 1
    tried, incumbents = list[Candidate](), []
    for result in study.stream("try", jobs, share / options.trials, window, until):
        proposer.tell(result.trial.architecture, result.outcome.validation)
        seconds += result.outcome.seconds
        if all(result.merit > other.merit for other in tried[:1]):
            incumbents.append((seconds, result.outcome.architecture))
        tried = sorted([*tried, result], key=lambda each: each.merit, reverse=True)
        del tried[max(options.searches, options.finalists) :]
    return Proposal([each.outcome for each in tried], seconds, incumbents, tried)


def random_models(options: SearchOptions, count: int) -> list[Model]:
    """The first architectures that a random search with these options tries."""
    return list(islice(_Proposer(options.search_space, "random", options.seed), count))


class _Proposer:
    """A searcher's architectures, each once. A repeat is answered from memory, for free.

    When the searcher has nothing new to offer it gets a random one, until the space is used up.
    """

    def __init__(self, space: Searchable, strategy: str, seed: int) -> None:
        sizes = [len(slot.choices) for slot in space.slots]
        self._space, self._searcher = space, SEARCHERS[strategy](sizes, seed)
        self._spare = Random(sizes, seed + 1)
        self._scores: dict[Model, float] = {}
        self._waiting: dict[Model, list[Picks]] = {}

    def __iter__(self) -> Iterator[Model]:
        return iter(self._fresh, None)

    def _fresh(self) -> Model | None:
        for _ in range(10):
            model = self._space.architecture(picks := self._searcher.ask())
            if model in self._scores:
                self._searcher.tell(picks, self._scores[model])
            elif model in self._waiting:
                self._waiting[model].append(picks)
            else:
                self._waiting[model] = [picks]
                return model
        for _ in range(1000):
            model = self._space.architecture(self._spare.ask())
            if model not in self._scores and model not in self._waiting:
                self._waiting[model] = []
                return model
        return None

    def tell(self, model: Model, score: float) -> None:
        self._scores[model] = score
        for picks in self._waiting.pop(model):
            self._searcher.tell(picks, score)
