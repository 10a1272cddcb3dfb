"""The sparse kernels for CUDA and every other device, from torch's own operations.

The edges into target v are `offsets[v]:offsets[v + 1]`, and `source` holds their other ends u.
Node values are [nodes, width], with the heads side by side; edge values are [heads, edges].
No kernel reads a value back to the host.
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary

_SUM, _MAX = 0, 2  # The modes of embedding_bag, a fused gather and reduce that every device has.
_CHUNK = 2**24  # The most floats that a kernel without a sparse product gathers at a time.
_DOT_EDGES = 2**25  # The dot kernel on CUDA numbers its threads, 32 an edge, with an int32.
_TARGETS = WeakTensorKeyDictionary()  # Each edge's target, kept for as long as the offsets are.


def _targets(offsets: Tensor, edges: int) -> Tensor:
    if offsets not in _TARGETS:
        _TARGETS[offsets] = torch.repeat_interleave(offsets.diff(), output_size=edges)
    return _TARGETS[offsets]


def _by_head(x: Tensor, heads: int) -> Tensor:
    return x.unflatten(1, (heads, -1)).transpose(0, 1).contiguous()


def transpose(offsets: Tensor, source: Tensor, sources: int) -> tuple[Tensor, Tensor, Tensor]:
    """The offsets and sources of the reversed edges, and where each of them was before."""
    ordered, order = source.sort(stable=True)
    nodes = torch.arange(sources + 1, dtype=source.dtype, device=source.device)
    starts = torch.searchsorted(ordered, nodes, out_int32=True)
    return starts, _targets(offsets, len(source))[order], order.int()


def reorder(weights: Tensor, order: Tensor) -> Tensor:
    return weights.index_select(1, order)


def weighted_sum(offsets: Tensor, source: Tensor, weights: Tensor, x: Tensor) -> Tensor:
    """For each target and head, the sum of weight * x[u]."""
    sums = [
        torch.embedding_bag(part, source, offsets, False, _SUM, False, weight, True)[0]
        for part, weight in zip(_by_head(x, len(weights)), weights.contiguous(), strict=True)
    ]
    return sums[0] if len(sums) == 1 else torch.cat(sums, 1)


def maximum(offsets: Tensor, source: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
    """For each target and channel, the largest x[u] and that u. Every target needs an edge."""
    out, _, _, winner = torch.embedding_bag(x, source, offsets, False, _MAX, False, None, True)
    return out, winner


def largest(offsets: Tensor, source: Tensor, x: Tensor, count: int) -> Tensor:
    """The u != v with the `count` largest x[u], as [targets * count, width]; len(x) for none."""
    nodes, target = len(x), _targets(offsets, len(source)).long()
    order = x.argsort(dim=0, descending=True, stable=True)
    rank = order.argsort(0)[source].masked_fill_((source == target)[:, None], nodes)
    ranked = (rank + (nodes + 1) * target[:, None]).sort(0).values % (nodes + 1)
    places = offsets[:-1, None] + torch.arange(count, device=x.device)
    present = (places < offsets[1:, None]).view(-1, 1)
    ranks = ranked[places.view(-1).clamp(max=len(source) - 1)].where(present, nodes)
    return torch.nn.functional.pad(order, (0, 0, 0, 1), value=nodes).gather(0, ranks)


def credit_winners(grad: Tensor, winner: Tensor, sources: int) -> Tensor:
    """The gradient of `maximum`."""
    return grad.new_zeros(sources, grad.shape[1]).scatter_add_(0, winner.long(), grad)


def add_rows(grad: Tensor, rows: Tensor, sources: int) -> Tensor:
    """The gradient of `x[rows]`."""
    return grad.new_zeros(sources, grad.shape[1]).index_add_(0, rows, grad)


def edge_add(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """a[:, u] + b[:, v] for each edge, from [heads, nodes] scores."""
    return a.index_select(1, source) + b.index_select(1, _targets(offsets, len(source)))


def _total(target: Tensor, scores: Tensor, targets: int) -> Tensor:
    return scores.new_zeros(len(scores), targets).index_add_(1, target, scores)


def edge_total(offsets: Tensor, scores: Tensor) -> Tensor:
    """The sum of the scores into each target, as [heads, targets]."""
    return _total(_targets(offsets, scores.shape[1]), scores, len(offsets) - 1)


def edge_softmax(offsets: Tensor, scores: Tensor) -> Tensor:
    """The softmax over the edges into each target."""
    target, targets = _targets(offsets, scores.shape[1]).long(), len(offsets) - 1
    peak = scores.new_full((len(scores), targets), -torch.inf)
    peak.scatter_reduce_(1, target.expand_as(scores), scores, "amax")
    powers = (scores - peak[:, target]).exp()
    return powers / _total(target, powers, targets)[:, target]


def edge_softmax_gradient(offsets: Tensor, weights: Tensor, grad: Tensor) -> Tensor:
    target = _targets(offsets, grad.shape[1])
    return weights * (grad - _total(target, weights * grad, len(offsets) - 1)[:, target])


def edge_dot(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, heads: int) -> Tensor:
    """a[u] . b[v] for each edge and head."""
    target = _targets(offsets, len(source))
    # This is the gradient of embedding_bag's weights: a fused kernel with no [edges, width] step.
    dot = torch.ops.aten._embedding_bag_per_sample_weights_backward
    pieces = list(zip(source.split(_DOT_EDGES), target.split(_DOT_EDGES), strict=True))
    pairs = zip(_by_head(a, heads), _by_head(b, heads), strict=True)
    dots = [dot(b, a, u, offsets[:-1], v, _SUM) for a, b in pairs for u, v in pieces]
    return torch.cat(dots).view(heads, -1)


def _tanh_chunks(
    offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, heads: int
) -> Iterator[tuple[slice, Tensor, Tensor]]:
    target, size = _targets(offsets, len(source)), _CHUNK // a.shape[1]
    for start in range(0, len(source), size):
        edges = slice(start, start + size)
        t = (a[source[edges]] + b[target[edges]]).tanh_()
        yield edges, target[edges], t.unflatten(1, (heads, -1))


def edge_tanh(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, g: Tensor) -> Tensor:
    """g . tanh(a[u] + b[v]) for each edge and head, where g is [heads, channels]."""
    chunks = _tanh_chunks(offsets, source, a, b, len(g))
    return torch.cat([(t * g).sum(2).T for _, _, t in chunks], 1)


def edge_tanh_sums(
    offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    """For each target, the sums of grad * t and of grad * (1 - t^2), with t = tanh(a[u] + b[v])."""
    values, slopes = torch.zeros_like(b), torch.zeros_like(b)
    for edges, target, t in _tanh_chunks(offsets, source, a, b, len(grad)):
        weight = grad[:, edges].T.unsqueeze(2)
        values.index_add_(0, target, (weight * t).flatten(1))
        slopes.index_add_(0, target, (weight * (1 - t * t)).flatten(1))
    return values, slopes
