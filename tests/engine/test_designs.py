import numpy as np
import pytest

from egan_core.engine.training import Learner, train
from egan_core.spec.design import DIMENSIONS, Design, DesignSpace
from egan_core.spec.models import parse_model
from egan_core.spec.options import Hyperparameters
from egan_core.spec.studies import DimensionName
from tests import samples
from tests.engine.problems import problem_of

BUDGET = Hyperparameters(hidden=64)


def weights(learner):
    return sum(weight.numel() for weight in learner.network.parameters())


def test_the_spaces_have_their_sizes():
    assert (DesignSpace.general().size, len(set(DesignSpace.condensed()))) == (314_928, 96)
    assert tuple(DIMENSIONS) == DimensionName.__args__


@pytest.mark.parametrize("task", ["node", "graph"])
def test_a_sample_of_designs_trains_within_the_budget_of_parameters(task, device):
    problem, random = problem_of(samples.dataset(task), device), np.random.default_rng(0)
    space, budget = DesignSpace.general(), weights(Learner(problem, Design().space, BUDGET, 0))
    for _ in range(20):
        design = space.architecture(random.integers([len(values) for values in space.open]))
        learner = Learner(problem, design.space, BUDGET, 0)
        before = [weight.clone() for weight in learner.network.parameters()]
        assert np.isfinite(next(train(learner, design, 1)).loss)
        assert not any(
            a.equal(b) for a, b in zip(before, learner.network.parameters(), strict=True)
        )
        assert weights(learner) == pytest.approx(budget, rel=0.05)
        assert parse_model(str(design)) == design


@pytest.mark.parametrize("task", ["node", "graph", "multilabel"])
@pytest.mark.parametrize("optimiser", ["adam", "sgd/learning_rate=0.1"])
def test_a_design_learns_on_its_cosine_schedule(task, optimiser):
    design = Design.parse(f"design/post=2/connectivity=skip_cat/optimiser={optimiser}")
    learner = Learner(problem_of(samples.dataset(task)), design.space, BUDGET, 0)
    rates, scores = zip(
        *((learner.optimiser.rate, s.validation) for s in train(learner, design, 60)), strict=True
    )
    assert max(scores) > 0.9
    assert (rates[30] / rates[0], rates[0]) == pytest.approx((0.5, float(design["learning_rate"])))
