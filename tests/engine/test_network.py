import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from egan_core.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from egan_core.data.splits import split_roles
from egan_core.engine.networks.routes import Mixture, SinglePath
from egan_core.engine.strategies import STRATEGIES, one_shot
from egan_core.engine.training import Learner, train
from egan_core.spec.models import PUBLISHED, parse_model
from egan_core.spec.names import AGGREGATORS, LAYER_AGGREGATORS, READOUTS
from egan_core.spec.options import Hyperparameters, StrategyOptions
from egan_core.spec.space import Architecture, SearchSpace
from tests import samples
from tests.engine.problems import problem_of

EVERY_AGGREGATOR = Architecture(AGGREGATORS, (True,) * (len(AGGREGATORS) - 1), "lstm")


def learner_of(problem, architecture, **options):
    return Learner(problem, architecture.space, Hyperparameters(**options), seed=0)


@pytest.mark.parametrize("layers", [1, 2, 16])
@pytest.mark.parametrize("layer_aggregators", [("none",), LAYER_AGGREGATORS])
def test_any_depth_can_be_searched(layers, layer_aggregators, device):
    space = SearchSpace.uniform(layers, layer_aggregators=layer_aggregators)
    learner = Learner(
        problem_of(samples.dataset("node"), device), space, Hyperparameters(hidden=8), 0
    )
    *_, last = one_shot(learner, StrategyOptions(epochs=8))
    found = Architecture.parse(last.architecture)
    assert all(found.choices[slot.name] in slot.choices for slot in space.slots)
    assert np.isfinite(last.loss)


def test_zero_leaves_a_layer_out_of_max_and_does_not_clamp_it():
    problem, architecture = problem_of(samples.dataset("node")), Architecture.parse("gcn,gat/0/max")
    network = Learner(problem, SearchSpace.uniform(2), Hyperparameters(), 0).network.eval()
    seen = []
    network.heads["max"].combine.register_forward_hook(
        lambda _, inputs, out: seen.extend([*inputs, out])
    )
    network(next(problem.batches(TRAIN)), SinglePath(architecture, {"Skip 1": torch.tensor(0.0)}))
    (last_layer,), combined = seen
    assert torch.equal(combined, last_layer)
    assert combined.min() < 0


@pytest.mark.parametrize("seed", range(12))
def test_a_mixture_that_is_sure_of_one_architecture_computes_that_one(seed):
    problem, random = problem_of(samples.dataset("graph")), np.random.default_rng(seed)
    space = SearchSpace.uniform(
        3, ("gcn", "gat", "ppr"), layer_aggregators=("concat", "none"), readouts=READOUTS
    ).widened()
    picks = [int(random.integers(len(slot.choices))) for slot in space.slots]
    network, batch = (
        Learner(problem, space, Hyperparameters(), 0).network,
        next(problem.batches(TRAIN)),
    )
    with network.evaluating():
        mixed = network(batch, Mixture(space, torch.eye(4)[picks]))
        torch.testing.assert_close(mixed, network(batch, SinglePath(space.architecture(picks))))


@pytest.mark.parametrize(
    ("text", "task"),
    [
        *((name, task) for name, tasks in PUBLISHED.items() for task in tasks),
        ("gat:sum:elu:2:32,const:mlp:relu:1:16", "node"),
        ("gat_cos:max:elu:2:32,const:sum:relu:1:16", "graph"),
        ("gcn,ppr,dense/1,0/concat/residual=linear/norm=batch/input=1", "node"),
        (",".join(["gcn"] * 16) + "/residual=add/norm=layer", "node"),
    ],
)
def test_every_kind_of_model_learns(text, task, device):
    problem, model = problem_of(samples.dataset(task), device), parse_model(text)
    steps = list(train(learner_of(problem, model, dropout=0.1, learning_rate=0.01), model, 60))
    assert max(step.validation for step in steps) >= (0.85 if task == "node" else 0.75)
    assert min(step.loss for step in steps) < 0.7 * steps[0].loss


def test_diffpool_by_size_agrees_with_one_padded_batch():
    from torch_geometric.nn import dense_diff_pool
    from torch_geometric.utils import to_dense_adj, to_dense_batch

    from egan_core.engine.networks.pooling import _pool_by_size

    _, edges, _, offsets = samples.collection()
    graphs = torch.repeat_interleave(torch.tensor(np.diff(offsets)))
    x, s, edges = torch.randn(len(graphs), 5), torch.randn(len(graphs), 3), torch.tensor(edges)
    (values, mask), (scores, _) = to_dense_batch(x, graphs), to_dense_batch(s, graphs)
    expected = dense_diff_pool(values, to_dense_adj(edges, graphs), scores, mask)
    torch.testing.assert_close(_pool_by_size(x, s, edges, graphs)[:2], expected[:2])


def test_only_the_sampled_path_runs_and_learns():
    problem = problem_of(samples.dataset("node"))
    learner = Learner(problem, SearchSpace.uniform(2), Hyperparameters(), 0)
    before = {name: weight.clone() for name, weight in learner.network.named_parameters()}
    learner.update(next(problem.batches(TRAIN)), SinglePath(Architecture.parse("gin,gcn/1/max")))
    moved = [name for name, w in learner.network.named_parameters() if not w.equal(before[name])]
    path = ("embed", "layers.0.gin.", "layers.1.gcn.", "heads.max.")
    assert moved == [name for name in before if name.startswith(path)]


@pytest.mark.parametrize(
    ("task", "batch_size", "readout"),
    [
        ("node", None, "sum"),
        ("node", 32, "sum"),
        ("multilabel", 2, "sum"),
        *(("graph", 8, r) for r in READOUTS),
    ],
)
def test_every_task_is_learnt(task, batch_size, readout, device):
    problem = problem_of(samples.dataset(task), device, batch_size=batch_size)
    architecture = Architecture(("sage_sum", "sage_sum"), (True,), "concat", readout)
    steps = list(train(learner_of(problem, architecture, dropout=0.1), architecture, 40))
    assert max(step.validation for step in steps) >= 0.95
    assert steps[-1].loss < steps[0].loss / 2


@pytest.mark.parametrize("task", ["graph", "multilabel"])
def test_a_graph_gets_the_same_logits_in_any_batch(task, device):
    dataset = samples.dataset(task)
    problem = problem_of(dataset, device, batch_size=5)
    network = learner_of(problem, EVERY_AGGREGATOR).network.eval()
    batches = list(problem.batches(TRAIN, np.random.default_rng(0)))
    items = torch.cat([batch.items for batch in batches]).tolist()
    assert sorted(items) == np.flatnonzero(split_roles(dataset, 0) == TRAIN).tolist() != items
    shuffled = torch.cat([network(batch, SinglePath(EVERY_AGGREGATOR)) for batch in batches])
    (whole,) = problem.batches(TRAIN)
    torch.testing.assert_close(
        shuffled[np.argsort(items)],
        network(whole, SinglePath(EVERY_AGGREGATOR)),
        atol=1e-4,
        rtol=1e-3,
    )


def test_a_batch_of_graphs_holds_their_own_edges_and_features(device):
    dataset = samples.dataset("graph")
    batch = next(problem_of(dataset, device, batch_size=5).batches(TRAIN, np.random.default_rng(0)))
    nodes = np.concatenate(
        [np.arange(*dataset.graph_offsets[i : i + 2]) for i in batch.items.tolist()]
    )
    links = dataset.adjacency.toarray()[nodes][:, nodes] + np.eye(len(nodes))
    assert (
        batch.graph.summing.times(torch.eye(len(nodes), device=device)).tolist() == links.tolist()
    )
    features = batch.features.times(torch.eye(40, device=device))
    assert features.tolist() == dataset.features.toarray()[nodes].tolist()


@pytest.mark.parametrize("name", [name for name in AGGREGATORS if name not in ("sage_lstm", "ppr")])
def test_sampling_is_exact_where_no_node_exceeds_the_fanout(name, device):
    x, edges, labels = samples.communities()
    dataset, architecture = (
        Dataset.build(x, edges[:, :200], labels),
        Architecture.parse(f"{name},{name}"),
    )
    assert np.diff(dataset.adjacency.indptr).max() <= 10
    whole, sampled = (
        learner_of(problem_of(dataset, device, 2, batch_size=size), architecture).predict(
            architecture, TEST
        )
        for size in (None, 7)
    )
    torch.testing.assert_close(sampled, whole, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("task", ["node", "graph", "multilabel"])
def test_a_problem_holds_no_test_label(task):
    dataset = samples.dataset(task)
    roles, labels = split_roles(dataset, 0), problem_of(dataset).labels.numpy()
    assert (labels[roles == TEST] == -1).all()
    assert (labels[roles == VALIDATION] == dataset.labels[roles == VALIDATION]).all()


@pytest.mark.parametrize("task", ["node", "graph"])  # Dense features, and sparse ones.
def test_feature_dropout_acts_in_training_only(task, device):
    problem, architecture = problem_of(samples.dataset(task), device), Architecture.parse("gcn")
    plain, dropping = (
        learner_of(problem, architecture, dropout=0, feature_dropout=rate) for rate in (0, 0.5)
    )
    torch.testing.assert_close(
        plain.predict(architecture, TEST), dropping.predict(architecture, TEST)
    )
    batch = next(problem.batches(TRAIN))
    assert plain.update(batch, SinglePath(architecture)) != dropping.update(
        batch, SinglePath(architecture)
    )


def test_class_weights_agree_with_scikit_learn():
    from sklearn.utils.class_weight import compute_class_weight

    x, edges, _ = samples.communities()
    dataset = Dataset.build(x, edges, np.minimum(np.arange(len(x)) // 10, 2))
    problem = problem_of(dataset, class_weights=True)
    items, logits = next(problem.batches(TRAIN)).items, torch.randn(90, 3)
    labels = dataset.labels[items]
    weights = torch.tensor(compute_class_weight("balanced", classes=np.arange(3), y=labels)).float()
    torch.testing.assert_close(
        problem.loss(logits, items), F.cross_entropy(logits, torch.tensor(labels), weights)
    )


class Strays(TorchFunctionMode):
    """Collects the calls that touch a tensor on the meta device."""

    def __init__(self):
        self.calls = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if any(getattr(each, "is_meta", False) for each in tree_leaves(result)):
            self.calls.append(function)
        return result


@pytest.mark.parametrize(
    ("task", "batch_size"), [("node", None), ("node", 32), ("graph", 8), ("multilabel", 2)]
)
@pytest.mark.parametrize(
    "options", [{"signal": "validation"}, *({"strategy": name} for name in STRATEGIES)], ids=str
)
def test_no_tensor_is_left_on_the_default_device(task, batch_size, options, monkeypatch):
    """A tensor made without a device lands on the CPU while a GPU trains. Here it lands on meta."""
    monkeypatch.setenv("EGAN_KERNELS", "torch")
    dataset, readouts = samples.dataset(task), READOUTS if task == "graph" else ("sum",)
    with Strays() as strays, torch.device("meta"):
        problem = problem_of(dataset, batch_size=batch_size, class_weights=True)
    space = SearchSpace(
        tuple((name,) for name in AGGREGATORS),
        (("identity", "zero"),) * (len(AGGREGATORS) - 1),
        LAYER_AGGREGATORS,
        readouts,
    ).widened()
    learner = Learner(problem, space, Hyperparameters(hidden=4), 0)
    with strays, torch.device("meta"):
        list(one_shot(learner, StrategyOptions(epochs=8 if "signal" in options else 1, **options)))
        assert not strays.calls
        torch.ones(1)
    assert strays.calls
