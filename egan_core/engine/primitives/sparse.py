"""The differentiable sparse primitives. Each gradient is written once, for both sets of kernels.

Node values are [nodes, width], with the heads side by side; edge values are [heads, edges].
"""

from typing import Any

from torch import Tensor
from torch.autograd import Function
from torch.nn import functional as F

from egan_core.engine.primitives.graph import Graph, Matrix, kernels


def weighted_sum(matrix: Matrix, x: Tensor) -> Tensor:
    """For each v and head, the sum of weight(u -> v) * x[u]."""
    return _WeightedSum.apply(matrix, matrix.weights, x)


def maximum(graph: Graph, x: Tensor) -> Tensor:
    """For each v and channel, the largest x[u]. On a tie, the first u gets the gradient."""
    return _Maximum.apply(graph, x)


def largest(graph: Graph, x: Tensor, count: int) -> Tensor:
    """For each v and channel, the `count` largest x[u] with u != v, falling, then zeros.

    The result is [nodes, count, width].
    """
    winners = kernels(x).largest(graph.offsets, graph.source, x.detach(), count)
    return F.pad(x, (0, 0, 0, 1)).gather(0, winners.long()).view(len(x), count, -1)


def gather(x: Tensor, rows: Tensor) -> Tensor:
    """x[rows]."""
    return _Gather.apply(x, rows)


def edge_add(graph: Graph, a: Tensor, b: Tensor) -> Tensor:
    """a[:, u] + b[:, v] for each edge, from [heads, nodes] scores."""
    return _EdgeAdd.apply(graph, a, b)


def edge_dot(graph: Graph, a: Tensor, b: Tensor, heads: int) -> Tensor:
    """a[u] . b[v] for each edge and head."""
    return _EdgeDot.apply(graph, a, b, heads)


def edge_tanh(graph: Graph, a: Tensor, b: Tensor, g: Tensor) -> Tensor:
    """g . tanh(a[u] + b[v]) for each edge and head, where g is [heads, channels]."""
    return _EdgeTanh.apply(graph, a, b, g)


def edge_softmax(graph: Graph, scores: Tensor) -> Tensor:
    """The softmax over the edges into each v."""
    return _EdgeSoftmax.apply(graph, scores)


class _WeightedSum(Function):
    @staticmethod
    def forward(ctx: Any, matrix: Matrix, weights: Tensor, x: Tensor) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(x if weights.requires_grad else None)
        return matrix.times(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        # Letting go of the matrix frees an attention layer's weights as the backward pass leaves.
        matrix, (x,) = vars(ctx).pop("matrix"), ctx.saved_tensors
        graph, heads, to_weights = matrix.graph, len(matrix.weights), None
        if x is not None:
            to_weights = kernels(x).edge_dot(graph.offsets, graph.source, x, grad, heads)
        return None, to_weights, matrix.transposed.times(grad)


class _Maximum(Function):
    @staticmethod
    def forward(ctx: Any, graph: Graph, x: Tensor) -> Tensor:
        out, winner = kernels(x).maximum(graph.offsets, graph.source, x)
        ctx.sources = len(x)
        ctx.save_for_backward(winner)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, kernels(grad).credit_winners(grad, *ctx.saved_tensors, ctx.sources)


class _Gather(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rows: Tensor) -> Tensor:
        ctx.rows, ctx.sources = rows.long(), len(x)
        return x.index_select(0, rows)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return kernels(grad).add_rows(grad, ctx.rows, ctx.sources), None


class _EdgeAdd(Function):
    @staticmethod
    def forward(ctx: Any, graph: Graph, a: Tensor, b: Tensor) -> Tensor:
        ctx.graph = graph
        return kernels(a).edge_add(graph.offsets, graph.source, a, b)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        graph, total = ctx.graph, kernels(grad).edge_total
        return None, total(graph.reversed.offsets, graph.reverse(grad)), total(graph.offsets, grad)


class _EdgeDot(Function):
    @staticmethod
    def forward(ctx: Any, graph: Graph, a: Tensor, b: Tensor, heads: int) -> Tensor:
        ctx.graph = graph
        ctx.save_for_backward(a, b)
        return kernels(a).edge_dot(graph.offsets, graph.source, a, b, heads)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (a, b), matrix = ctx.saved_tensors, Matrix(ctx.graph, grad)
        return None, matrix.transposed.times(b), matrix.times(a), None


class _EdgeTanh(Function):
    @staticmethod
    def forward(ctx: Any, graph: Graph, a: Tensor, b: Tensor, g: Tensor) -> Tensor:
        ctx.graph = graph
        ctx.save_for_backward(a, b, g)
        return kernels(a).edge_tanh(graph.offsets, graph.source, a, b, g)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (a, b, g), graph, sums = ctx.saved_tensors, ctx.graph, kernels(grad).edge_tanh_sums
        values, to_b = sums(graph.offsets, graph.source, a, b, grad)
        _, to_a = sums(graph.reversed.offsets, graph.reversed.source, b, a, graph.reverse(grad))
        return None, to_a.mul_(g.flatten()), to_b.mul_(g.flatten()), values.sum(0).view_as(g)


class _EdgeSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, graph: Graph, scores: Tensor) -> Tensor:
        weights = kernels(scores).edge_softmax(graph.offsets, scores)
        ctx.save_for_backward(graph.offsets, weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return None, kernels(grad).edge_softmax_gradient(*ctx.saved_tensors, grad)
