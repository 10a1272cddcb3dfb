import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from egan_core.data.dataset import Dataset, undirected
from egan_core.engine.strategies import one_shot
from egan_core.engine.training import Learner
from egan_core.searchers.gumbel import gumbel_softmax, through_softmax
from egan_core.searchers.natural_gradient import Distribution
from egan_core.spec.options import Hyperparameters, StrategyOptions
from egan_core.spec.space import SearchSpace
from tests import samples
from tests.engine.problems import problem_of


@given(size=st.integers(2, 12), seed=st.integers(0, 1000))
def test_natural_gradient_solves_the_explicit_fisher_matrix(size, seed):
    random = np.random.default_rng(seed)
    alpha, gradient = Distribution([size], 0.3), random.normal(size=size)
    alpha.theta = random.dirichlet(np.full(size, 3.0), 1)
    # The free parameters are all probabilities but the last.
    free = torch.tensor(alpha.theta[0, :-1])

    def probabilities(free):
        return torch.cat([free, 1 - free.sum(0, keepdim=True)])

    scores = torch.autograd.functional.jacobian(
        lambda free: probabilities(free).log(), free
    ).numpy()
    fisher = sum(
        p * np.outer(score, score) for p, score in zip(alpha.theta[0], scores, strict=True)
    )
    step = -np.linalg.solve(fisher, gradient[:-1] - gradient[-1])
    np.testing.assert_allclose(alpha.natural(gradient[None])[0], [*step, -step.sum()], atol=1e-10)


def test_the_first_step_has_the_given_length_in_the_fisher_metric():
    alpha = Distribution([4, 1, 2], 0.1)
    before = alpha.theta.copy()
    alpha.move(alpha.natural(np.random.default_rng(0).normal(size=before.shape)))
    moved = (alpha.theta - before)[alpha.valid]
    assert np.sqrt((moved**2 / before[alpha.valid]).sum()) == pytest.approx(0.1)


@given(sizes=st.lists(st.integers(1, 12), min_size=1, max_size=8), seed=st.integers(0, 1000))
def test_probabilities_stay_valid_and_reach_a_steady_optimum(sizes, seed):
    random, alpha = np.random.default_rng(seed), Distribution(sizes, 0.3)
    best = [int(random.integers(size)) for size in sizes]
    for _ in range(100):
        noise = 0.3 * random.normal(size=alpha.theta.shape)
        alpha.move(alpha.natural(noise - np.eye(max(sizes))[best]))
        np.testing.assert_allclose(alpha.theta.sum(1), 1)
        assert ((alpha.theta > 0) == alpha.valid).all()
    assert alpha.theta.argmax(1).tolist() == best


def test_gumbel_samples_follow_theta_and_harden_as_they_cool():
    theta = np.tile([0.6, 0.3, 0.1, 0], (20_000, 1))
    warm, cold = (gumbel_softmax(theta, t, np.random.default_rng(0)) for t in (5, 0.01))
    np.testing.assert_allclose(
        np.bincount(warm.argmax(1), minlength=4) / 20_000, theta[0], atol=0.01
    )
    assert warm.max(1).mean() < 0.5 < 0.99 < cold.max(1).mean()


def test_equation_7_agrees_with_autograd():
    theta, to_z = np.array([[0.5, 0.2, 0.3]]), np.array([[1.0, -2.0, 0.5]])
    z = gumbel_softmax(theta, 0.7, np.random.default_rng(1))
    leaf, noise = torch.tensor(theta, requires_grad=True), np.random.default_rng(1).gumbel(size=3)
    ((leaf.log() + torch.tensor(noise)) / 0.7).softmax(1).backward(torch.tensor(to_z))
    np.testing.assert_allclose(through_softmax(to_z, z, theta, 0.7), leaf.grad)


def planted(first, second, nodes=1200):
    """Classes are quartiles of one feature pooled twice over N+(v), in the given ways."""
    random = np.random.default_rng(0)
    edges = random.integers(nodes, size=(2, 2 * nodes))
    links = undirected(edges, nodes) + sparse.eye_array(nodes, dtype=bool)
    value = feature = random.normal(size=nodes) if first == "max" else random.random(nodes)
    for pool in (first, second):
        reduce = {"sum": np.add, "max": np.maximum}[pool].reduceat
        value = reduce(value[links.indices], links.indptr[:-1])
        value -= value.mean()  # Or the next sum would mostly measure the degree.
    labels = np.searchsorted(np.quantile(value, [0.25, 0.5, 0.75]), value)
    return Dataset.build(feature[:, None], edges, labels)


@pytest.mark.parametrize("signal", ["train", "validation"])
@pytest.mark.parametrize("pools", [("max", "sum"), ("sum", "max")])
def test_search_finds_a_planted_optimum_that_differs_by_layer(pools, signal):
    space = SearchSpace.uniform(
        2, ("sage_sum", "sage_mean", "sage_max"), layer_aggregators=("none",)
    )
    problem, found = problem_of(planted(*pools)), []
    options = Hyperparameters(dropout=0)  # Dropout would hide the one feature from a maximum.
    for seed in range(15):
        *_, last = one_shot(
            Learner(problem, space, options, seed), StrategyOptions(epochs=300, signal=signal)
        )
        found.append(last.architecture)
    assert found.count("sage_{},sage_{}/0/none".format(*pools)) >= 12, found


@pytest.mark.parametrize("task", ["node", "graph"])
def test_a_seed_fixes_every_step_and_alpha_waits_for_the_warm_up(task):
    problem = problem_of(samples.dataset(task), batch_size=8 if task == "graph" else None)
    options = StrategyOptions(epochs=12, warmup=0.5)
    first, again, other = (
        list(one_shot(Learner(problem, SearchSpace.uniform(3), Hyperparameters(), seed), options))
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert first[0].alpha == first[5].alpha != first[11].alpha
