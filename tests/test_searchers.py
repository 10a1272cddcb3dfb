from statistics import fmean

import numpy as np
import pytest
import torch

from benchmarks.tabular import best_scores
from egan_core.searchers import SEARCHERS, graphnas


def test_the_controllers_gradient_agrees_with_autograd():
    sizes, picks, controller = [3, 1, 4], (2, 0, 1), graphnas.Controller([3, 1, 4], 0)
    controller.weights["decode"] += np.random.default_rng(0).normal(size=(8, 33))
    leaves = {name: torch.tensor(w, requires_grad=True) for name, w in controller.weights.items()}
    w_input, w_hidden, bias = leaves["gates"].split(32, 1)
    state, row, objective = (torch.zeros(1, 32).double(),) * 2, -1, 0
    for slot, decode in enumerate(leaves["decode"].split(sizes)):
        x = leaves["embed"][row][None]
        state = torch.lstm_cell(x, state, w_input, w_hidden, bias[:, 0], 0 * bias[:, 0])
        choice = torch.distributions.Categorical(
            logits=decode[:, :-1] @ state[0][0] + decode[:, -1]
        )
        objective += 0.7 * choice.logits[picks[slot]] + graphnas._ENTROPY * choice.entropy()
        row = sum(sizes[:slot]) + picks[slot]
    objective.backward()
    for name, gradient in controller.gradient(picks, 0.7).items():
        np.testing.assert_allclose(gradient, leaves[name].grad, atol=1e-10)


@pytest.mark.parametrize("name", SEARCHERS)
def test_all_but_random_learn_from_their_scores(name):
    """The score counts the slots that are right. Uniform draws get one of six."""
    searcher, scores = SEARCHERS[name]([6] * 6, 0), []
    for _ in range(150):
        picks = searcher.ask()
        scores.append(sum(pick == slot for slot, pick in enumerate(picks)))
        searcher.tell(picks, scores[-1])
    assert (fmean(scores[-30:]) > 2.5) == (name != "random")


@pytest.mark.parametrize(("table", "reference"), [("cora", 0.8093), ("computers", 0.9082)])
def test_on_published_tables_random_matches_its_reference_and_the_others_beat_it(
    table, reference, real_data
):
    path = real_data("Cora").parent / "tables" / f"nas_bench_graph_{table}.csv"
    if not path.exists():
        pytest.skip("needs NAS-Bench-Graph's tables beside EGAN_DATA")
    assert fmean(best_scores(path, "random")) == pytest.approx(reference, abs=0.0015)
    assert fmean(best_scores(path, "evolution")) > reference
    assert fmean(best_scores(path, "graphnas", seeds=10)) > reference
