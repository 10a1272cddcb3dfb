import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from torch.nn import functional as F

from egan_core.engine.networks.base import BatchNorm
from egan_core.engine.primitives import dense, linear, sparse
from egan_core.engine.primitives.graph import Graph, Matrix

# The device fixture only selects the kernels, so examples may share it.
shared_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def assert_agree(ours, reference, inputs, device):
    """Compare output and gradients with a float64 reference."""
    mine = [each.to(device, copy=True).requires_grad_() for each in inputs]
    theirs = [each.double().requires_grad_() for each in inputs]
    out, expected = ours(*mine), reference(*theirs)
    probe = torch.randn(out.shape)
    found = [out, *torch.autograd.grad(out, mine, probe.to(device))]
    wanted = [expected, *torch.autograd.grad(expected, theirs, probe.double())]
    torch.testing.assert_close(
        found, wanted, rtol=1e-4, atol=1e-4, check_dtype=False, check_device=False
    )


@shared_fixture
@given(
    targets=st.integers(1, 12),
    sources=st.integers(1, 50),
    heads=st.integers(1, 3),
    channels=st.integers(1, 70),
    seed=st.integers(0, 1000),
)
def test_sparse_primitives_match_plain_indexing(device, targets, sources, heads, channels, seed):
    torch.manual_seed(seed)
    links = torch.rand(targets, sources) < torch.rand(targets, 1)
    links[:, seed % sources] = True
    graph, (v, u) = Graph.from_csr(csr_array(links.numpy()), device), links.nonzero().T
    a, b = torch.randn(sources, heads * channels), torch.randn(targets, heads * channels)
    scores, gain = torch.randn(heads, len(u)), torch.randn(heads, channels)

    def split(x):
        return x.view(len(x), heads, channels)

    def spread(scores, fill):
        out = scores.new_full((heads, targets, sources), fill)
        out[:, v, u] = scores
        return out

    cases = [
        (
            lambda w, a: sparse.weighted_sum(Matrix(graph, w), a),
            lambda w, a: torch.einsum("hvu,uhc->vhc", spread(w, 0), split(a)).flatten(1),
            [scores, a],
        ),
        (
            lambda a: sparse.maximum(graph, a),
            lambda a: torch.stack([a[row].amax(0) for row in links]),
            [a],
        ),
        (lambda a: sparse.gather(a, u.to(device)), lambda a: a[u], [a]),
        (
            lambda a, b: sparse.edge_add(graph, a, b),
            lambda a, b: a[:, u] + b[:, v],
            [a.T[:heads], b.T[:heads]],
        ),
        (
            lambda a, b: sparse.edge_dot(graph, a, b, heads),
            lambda a, b: split(a[u] * b[v]).sum(2).T,
            [a, b],
        ),
        (
            lambda a, b, g: sparse.edge_tanh(graph, a, b, g),
            lambda a, b, g: (split(a[u] + b[v]).tanh() * g).sum(2).T,
            [a, b, gain],
        ),
        (
            lambda s: sparse.edge_softmax(graph, s),
            lambda s: spread(s, -torch.inf).softmax(2)[:, v, u],
            [scores * 10 ** (seed % 4)],
        ),
    ]
    for ours, reference, inputs in cases:
        assert_agree(ours, reference, inputs, device)


def test_a_row_without_entries_sums_to_zero(device):
    features = csr_array(np.array([[0, 0], [2, 3], [0, 0]], np.float32))
    matrix = Matrix(
        Graph.from_csr(features, device), torch.tensor(features.data, device=device)[None]
    )
    reference = torch.tensor(features.toarray()).double().matmul
    assert_agree(lambda x: sparse.weighted_sum(matrix, x), reference, [torch.randn(2, 5)], device)


@shared_fixture
@given(rows=st.integers(1, 300), width=st.integers(1, 70), outputs=st.integers(1, 70))
def test_dense_primitives_match_torch(device, monkeypatch, rows, width, outputs):
    monkeypatch.setattr(linear, "BEATS_BLAS", True)
    monkeypatch.setattr(linear, "_FEWEST_ROWS", 0)
    torch.manual_seed(rows)
    x, y = torch.randn(2, rows, width)
    wide = x * 10.0 ** torch.randint(-3, 4, x.shape)
    for name, reference in {"elu": F.elu, "relu": F.relu, "tanh": torch.tanh}.items():
        assert_agree(lambda x, name=name: dense.activate(x, name), reference, [wide], device)
    weight, bias = torch.randn(outputs, width), torch.randn(outputs)
    assert_agree(linear.linear, F.linear, [x, weight, bias], device)
    assert_agree(linear.linear, F.linear, [x, weight], device)
    assert_agree(dense.standardise, lambda x: F.layer_norm(x.T, [rows]).T, [x + 3], device)
    assert_agree(lambda x, one: dense.gate(x, one, True), torch.mul, [x, torch.tensor(1.0)], device)
    assert_agree(
        lambda x, zero: dense.gate(x, zero, False) + x,
        lambda x, zero: x * zero + x,
        [x, torch.tensor(0.0)],
        device,
    )
    assert_agree(dense.prelu, F.prelu, [x, torch.tensor([0.3])], device)
    assert_agree(dense.maximum, torch.maximum, [x, y], device)


@pytest.mark.parametrize("width", [5, 40])
def test_batch_norm_matches_torchs_with_its_running_statistics(width, device):
    found, x, probe = [], *torch.randn(2, 30, width, device=device)
    for norm in (BatchNorm(width).to(device), torch.nn.BatchNorm1d(width).to(device)):
        norm.weight.data, norm.bias.data = x[0].clone(), x[1].clone()
        y = norm(inputs := (3 * x + 2).requires_grad_())
        grads = torch.autograd.grad(y, [inputs, norm.weight, norm.bias], probe)
        found.append([y, *grads, norm.eval()(x)])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("activation", ["elu", "tanh"])
def test_an_overflow_stays_visible(activation, device):
    assert dense.activate(torch.tensor([[torch.nan]], device=device), activation).isnan().all()


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_is_unbiased_and_independent_and_its_gradient_shares_the_mask(rate, device):
    x = torch.ones(4000, 32, device=device, requires_grad=True)
    first, second = dense.dropout(x, rate), dense.dropout(x, rate)
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert ((first == 0).float().mean(0) - rate).abs().max() < 0.035
    for a, b in [(first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])]:
        assert torch.stack([a.flatten(), b.flatten()]).corrcoef()[0, 1].abs() < 0.015
    torch.testing.assert_close(torch.autograd.grad(first.sum(), x)[0], first)
