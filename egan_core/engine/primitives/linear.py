"""The linear layer, with a kernel of its own for AMD CPUs that have AVX-512.

torch's BLAS, which is Intel's, leaves AVX-512 unused there and takes twice as long.
"""

from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_name
from numba import njit, prange
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn import functional as F

from egan_core.engine.primitives.compiled import Array, kernel, runs_compiled
from egan_core.engine.primitives.lanes import LANES, fill, load, store

BEATS_BLAS = torch.backends.cpu.get_cpu_capability() == "AVX512" and "znver" in get_host_cpu_name()
_MOST_WEIGHTS = 2**18  # A larger matrix leaves the L2 cache, and BLAS blocks it better.
_FEWEST_ROWS = 400  # For fewer, calling a kernel from Python costs more than it saves.
_ROWS_IN_CACHE = 64
_NO_BIAS = np.empty((1, 0), "f")


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_worthwhile = x.shape[0] >= _FEWEST_ROWS and weight.numel() <= _MOST_WEIGHTS
    if BEATS_BLAS and is_worthwhile and runs_compiled(x):
        return _Linear.apply(x, weight, bias)
    return F.linear(x, weight, bias)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


@njit(forceinline=True)
def _add_tile(a: Array, b: Array, row: int, c: int, inner: range, out: Array) -> None:
    """Add four rows by two lanes of a @ b to `out`. The eight sums stay in registers."""
    width, d = b.shape[1], c + LANES
    # Past the end, the last row is simply computed again.
    r0, r1 = np.uint64(row), np.uint64(min(row + 1, len(a) - 1))
    r2, r3 = np.uint64(min(row + 2, len(a) - 1)), np.uint64(min(row + 3, len(a) - 1))
    c0, d0 = load(out, r0, c, width, 0), load(out, r0, d, width, 0)
    c1, d1 = load(out, r1, c, width, 0), load(out, r1, d, width, 0)
    c2, d2 = load(out, r2, c, width, 0), load(out, r2, d, width, 0)
    c3, d3 = load(out, r3, c, width, 0), load(out, r3, d, width, 0)
    for i in inner:
        k, left, right = np.uint64(i), load(b, i, c, width, 0), load(b, i, d, width, 0)
        c0, d0 = c0 + a[r0, k] * left, d0 + a[r0, k] * right
        c1, d1 = c1 + a[r1, k] * left, d1 + a[r1, k] * right
        c2, d2 = c2 + a[r2, k] * left, d2 + a[r2, k] * right
        c3, d3 = c3 + a[r3, k] * left, d3 + a[r3, k] * right
    for r, low, high in ((r0, c0, d0), (r1, c1, d1), (r2, c2, d2), (r3, c3, d3)):
        store(out, r, c, width, low)
        store(out, r, d, width, high)


@kernel
def _product(x: Array, weight: Array, bias: Array, out: Array) -> None:
    """x @ weight, plus a [1, width] bias unless that is empty."""
    width = weight.shape[1]
    for block in prange((len(x) + 3) // 4):
        for row in range(4 * block, min(4 * block + 4, len(x))):
            for c in range(0, width, LANES):
                store(out, row, c, width, load(bias, 0, c, width, 0) if bias.size else fill(0))
        for c in range(0, width, 2 * LANES):
            _add_tile(x, weight, 4 * block, c, range(len(weight)), out)


@kernel
def _weight_gradients(grad: Array, x: Array, parts: Array, sums: Array) -> None:
    """grad.T @ x and the sum of grad's rows, as a part from each thread's share of the rows."""
    share, width = (len(x) + len(parts) - 1) // len(parts), grad.shape[1]
    for part in prange(len(parts)):
        stop = min((part + 1) * share, len(x))
        for first in range(part * share, stop, _ROWS_IN_CACHE):
            rows = range(first, min(first + _ROWS_IN_CACHE, stop))
            for c in range(0, x.shape[1], 2 * LANES):
                for row in range(0, width, 4):
                    _add_tile(grad.T, x, row, c, rows, parts[part])
            for c in range(0, width, LANES):
                running = load(sums, part, c, width, 0)
                for row in rows:
                    running += load(grad, row, c, width, 0)
                store(sums, part, c, width, running)


def _times(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    out = x.new_empty(x.shape[0], weight.shape[1])
    _product(x, weight, _NO_BIAS if bias is None else bias.contiguous().numpy()[None], out)
    return out


class _Linear(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _times(x, weight.T, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), (for_x, _, for_bias) = ctx.saved_tensors, ctx.needs_input_grad
        grad, threads = grad.contiguous(), torch.get_num_threads()
        parts, sums = x.new_zeros(threads, *weight.shape), x.new_zeros(threads, weight.shape[0])
        _weight_gradients(grad, x, parts, sums)
        to_weight, to_bias = (parts.sum(0), sums.sum(0)) if threads > 1 else (parts[0], sums[0])
        return _times(grad, weight) if for_x else None, to_weight, to_bias if for_bias else None
