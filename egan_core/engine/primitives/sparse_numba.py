"""The sparse kernels for the CPU. `sparse_torch` has the same functions, and describes them."""

import numpy as np
import torch
from numba import prange
from torch import Tensor

from egan_core.engine.primitives import lanes
from egan_core.engine.primitives.compiled import Array, kernel
from egan_core.engine.primitives.lanes import (
    LANES,
    exp,
    fill,
    fill_bits,
    if_greater,
    load,
    store,
    tanh,
    total,
)


@kernel
def _transpose(offsets: Array, source: Array, starts: Array, target: Array, order: Array) -> None:
    for u in source:  # A counting sort by source; starts[u + 1] ends up at the end of u's edges.
        starts[u + 2] += 1
    for u in range(2, len(starts)):
        starts[u] += starts[u - 1]
    for v in range(len(offsets) - 1):
        for edge in range(offsets[v], offsets[v + 1]):
            place = starts[source[edge] + 1]
            starts[source[edge] + 1] += 1
            target[place], order[place] = v, edge


def transpose(offsets: Tensor, source: Tensor, sources: int) -> tuple[Tensor, Tensor, Tensor]:
    starts = offsets.new_zeros(sources + 2)
    target, order = torch.empty_like(source), torch.empty_like(source)
    _transpose(offsets, source, starts, target, order)
    return starts[:-1], target, order


@kernel
def _reorder(weights: Array, order: Array, out: Array) -> None:
    for head in range(len(weights)):
        for edge in prange(len(order)):
            out[head, edge] = weights[head, np.uint32(order[edge])]


def reorder(weights: Tensor, order: Tensor) -> Tensor:
    _reorder(weights, order, out := weights.new_empty(weights.shape))
    return out


@kernel
def _weighted_sum(offsets: Array, source: Array, weights: Array, x: Array, out: Array) -> None:
    channels = x.shape[1] // len(weights)
    for v in prange(len(out)):
        first, last = np.uint64(offsets[v]), np.uint64(offsets[v + 1])
        for head in range(len(weights)):
            stop = (head + 1) * channels
            # Two sums at a time hide the latency of each addition and halve the index reads.
            for c in range(head * channels, stop - LANES, 2 * LANES):
                low, high = fill(0), fill(0)
                for edge in range(first, last):
                    u, weight = source[edge], weights[head, edge]
                    low += weight * load(x, u, c, c + LANES, 0)
                    high += weight * load(x, u, c + LANES, stop, 0)
                store(out, v, c, stop, low)
                store(out, v, c + LANES, stop, high)
            if 0 < channels % (2 * LANES) <= LANES:
                c, low = stop - channels % (2 * LANES), fill(0)
                for edge in range(first, last):
                    low += weights[head, edge] * load(x, source[edge], c, stop, 0)
                store(out, v, c, stop, low)


def weighted_sum(offsets: Tensor, source: Tensor, weights: Tensor, x: Tensor) -> Tensor:
    _weighted_sum(offsets, source, weights, x, out := x.new_empty(len(offsets) - 1, x.shape[1]))
    return out


@kernel
def _maximum(offsets: Array, source: Array, x: Array, out: Array, winner: Array) -> None:
    width = x.shape[1]
    for v in prange(len(out)):
        for c in range(0, width, LANES):
            u = source[offsets[v]]
            best, who = load(x, u, c, width, 0), fill_bits(u)
            for edge in range(np.uint64(offsets[v] + 1), np.uint64(offsets[v + 1])):
                value = load(x, source[edge], c, width, 0)
                who = if_greater(value, best, fill_bits(source[edge]), who)
                best = if_greater(value, best, value, best)
            store(out, v, c, width, best)
            store(winner, v, c, width, who)


def maximum(offsets: Tensor, source: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
    out = x.new_empty(len(offsets) - 1, x.shape[1])
    _maximum(offsets, source, x, out, winner := torch.empty_like(out, dtype=torch.int32))
    return out, winner


@kernel
def _largest(offsets: Array, source: Array, x: Array, best: Array, winner: Array) -> None:
    width, count = x.shape[1], len(best) // len(x)
    for v in prange(len(x)):
        for edge in range(offsets[v], offsets[v + 1]):
            for c in range(0, width if source[edge] != v else 0, LANES):
                value, who = load(x, source[edge], c, width, 0), fill_bits(source[edge])
                # An insertion sort in each lane: the smaller of each pair is carried down.
                for row in range(v * count, v * count + min(count, edge - offsets[v] + 1)):
                    held, holder = load(best, row, c, width, 0), load(winner, row, c, width, 0)
                    store(best, row, c, width, if_greater(value, held, value, held))
                    store(winner, row, c, width, if_greater(value, held, who, holder))
                    who = if_greater(value, held, holder, who)
                    value = if_greater(value, held, held, value)


def largest(offsets: Tensor, source: Tensor, x: Tensor, count: int) -> Tensor:
    best = x.new_full((len(x) * count, x.shape[1]), -torch.inf)
    _largest(offsets, source, x, best, winner := torch.full_like(best, len(x), dtype=torch.int32))
    return winner


@kernel
def _credit_winners(grad: Array, winner: Array, out: Array) -> None:
    for v in range(len(grad)):
        for c in range(grad.shape[1]):
            out[np.uint32(winner[v, c]), c] += grad[v, c]


def credit_winners(grad: Tensor, winner: Tensor, sources: int) -> Tensor:
    _credit_winners(grad, winner, out := grad.new_zeros(sources, grad.shape[1]))
    return out


@kernel
def _add_rows(grad: Array, rows: Array, out: Array) -> None:
    width = grad.shape[1]
    for i, row in enumerate(rows):
        for c in range(0, width, LANES):
            store(out, row, c, width, load(out, row, c, width, 0) + load(grad, i, c, width, 0))


def add_rows(grad: Tensor, rows: Tensor, sources: int) -> Tensor:
    _add_rows(grad, rows, out := grad.new_zeros(sources, grad.shape[1]))
    return out


@kernel
def _edge_add(offsets: Array, source: Array, a: Array, b: Array, out: Array) -> None:
    for v in prange(len(offsets) - 1):
        for head in range(len(a)):
            own = b[head, v]
            for edge in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                out[head, edge] = a[head, np.uint32(source[edge])] + own


def edge_add(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor) -> Tensor:
    _edge_add(offsets, source, a, b, out := a.new_empty(len(a), len(source)))
    return out


@kernel
def _edge_total(offsets: Array, scores: Array, out: Array) -> None:
    for v in prange(len(offsets) - 1):
        for head in range(len(scores)):
            running = fill(0)
            for edge in range(offsets[v], offsets[v + 1], LANES):
                running += load(scores, head, edge, offsets[v + 1], 0)
            out[head, v] = total(running)


def edge_total(offsets: Tensor, scores: Tensor) -> Tensor:
    _edge_total(offsets, scores, out := scores.new_empty(len(scores), len(offsets) - 1))
    return out


@kernel
def _edge_softmax(offsets: Array, scores: Array, out: Array) -> None:
    for v in prange(len(offsets) - 1):
        first, last = offsets[v], offsets[v + 1]
        for head in range(len(scores)):
            best, running, power = fill(-np.inf), fill(0), fill(0)
            for edge in range(first, last, LANES):
                score = load(scores, head, edge, last, -np.inf)
                best = if_greater(score, best, score, best)
            peak = lanes.largest(best)
            for edge in range(first, last, LANES):
                power = exp(load(scores, head, edge, last, -np.inf) - peak)
                running += power
            scale = 1 / total(running)
            for edge in range(first, last, LANES):
                if last - first > LANES:  # Otherwise the only powers are still at hand.
                    power = exp(load(scores, head, edge, last, 0) - peak)
                store(out, head, edge, last, power * scale)


def edge_softmax(offsets: Tensor, scores: Tensor) -> Tensor:
    _edge_softmax(offsets, scores, out := scores.new_empty(scores.shape))
    return out


@kernel
def _edge_softmax_gradient(offsets: Array, weights: Array, grad: Array, out: Array) -> None:
    for v in prange(len(offsets) - 1):
        first, last = offsets[v], offsets[v + 1]
        for head in range(len(weights)):
            running = fill(0)
            for edge in range(first, last, LANES):
                running += load(weights, head, edge, last, 0) * load(grad, head, edge, last, 0)
            mean = total(running)
            for edge in range(first, last, LANES):
                centred = load(grad, head, edge, last, 0) - mean
                store(out, head, edge, last, load(weights, head, edge, last, 0) * centred)


def edge_softmax_gradient(offsets: Tensor, weights: Tensor, grad: Tensor) -> Tensor:
    _edge_softmax_gradient(offsets, weights, grad, out := grad.new_empty(grad.shape))
    return out


@kernel
def _edge_dot(offsets: Array, source: Array, a: Array, b: Array, out: Array) -> None:
    channels = a.shape[1] // len(out)
    for v in prange(len(b)):
        for head in range(len(out)):
            start, stop = head * channels, (head + 1) * channels
            own = load(b, v, start, stop, 0)
            for edge in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                u = source[edge]
                running = load(a, u, start, stop, 0) * own
                for c in range(start + LANES, stop, LANES):
                    running += load(a, u, c, stop, 0) * load(b, v, c, stop, 0)
                out[head, edge] = total(running)


def edge_dot(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, heads: int) -> Tensor:
    _edge_dot(offsets, source, a, b, out := a.new_empty(heads, len(source)))
    return out


@kernel
def _edge_tanh(offsets: Array, source: Array, a: Array, b: Array, g: Array, out: Array) -> None:
    heads, channels = g.shape
    for v in prange(len(b)):
        for head in range(heads):
            start, stop = head * channels, (head + 1) * channels
            for c in range(start, stop, LANES):
                own, gain = load(b, v, c, stop, 0), load(g, head, c - start, channels, 0)
                for edge in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                    out[head, edge] += total(gain * tanh(load(a, source[edge], c, stop, 0) + own))


def edge_tanh(offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, g: Tensor) -> Tensor:
    _edge_tanh(offsets, source, a, b, g, out := a.new_zeros(len(g), len(source)))
    return out


@kernel
def _edge_tanh_sums(
    offsets: Array, source: Array, a: Array, b: Array, grad: Array, values: Array, slopes: Array
) -> None:
    channels = a.shape[1] // len(grad)
    for v in prange(len(b)):
        for head in range(len(grad)):
            stop = (head + 1) * channels
            for c in range(head * channels, stop, LANES):
                own, value, slope = load(b, v, c, stop, 0), fill(0), fill(0)
                for edge in range(np.uint64(offsets[v]), np.uint64(offsets[v + 1])):
                    t = tanh(load(a, source[edge], c, stop, 0) + own)
                    value += grad[head, edge] * t
                    slope += grad[head, edge] * (1 - t * t)
                store(values, v, c, stop, value)
                store(slopes, v, c, stop, slope)


def edge_tanh_sums(
    offsets: Tensor, source: Tensor, a: Tensor, b: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    values, slopes = b.new_empty(b.shape), b.new_empty(b.shape)
    _edge_tanh_sums(offsets, source, a, b, grad, values, slopes)
    return values, slopes
