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
from egan_core.engine.primitives.lanes import LANES, load, store

BEATS_BLAS = torch.backends.cpu.get_cpu_capability() == "AVX512" and "znver" in get_host_cpu_name()
_MOST_WEIGHTS = 2**18  # A larger matrix leaves the L2 cache, and BLAS blocks it better.
_ROWS_IN_CACHE = 64


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if BEATS_BLAS and runs_compiled(x) and weight.numel() <= _MOST_WEIGHTS:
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
    width = weight.shape[1]
    for block in prange((len(x) + 3) // 4):
        for row in range(4 * block, min(4 * block + 4, len(x))):
            for c in range(0, width, LANES):
                store(out, row, c, width, load(bias, 0, c, width, 0))
        for c in range(0, width, 2 * LANES):
            _add_tile(x, weight, 4 * block, c, range(len(weight)), out)


@kernel
def _weight_gradient(grad: Array, x: Array, parts: Array) -> None:
    """grad.T @ x, as a part from each thread's share of the rows."""
    share = (len(x) + len(parts) - 1) // len(parts)
    for part in prange(len(parts)):
        stop = min((part + 1) * share, len(x))
        for first in range(part * share, stop, _ROWS_IN_CACHE):
            rows = range(first, min(first + _ROWS_IN_CACHE, stop))
            for c in range(0, x.shape[1], 2 * LANES):
                for row in range(0, grad.shape[1], 4):
                    _add_tile(grad.T, x, row, c, rows, parts[part])


def _times(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    bias = x.new_zeros(1, weight.shape[1]) if bias is None else bias[None]
    _product(x, weight, bias, out := x.new_empty(len(x), weight.shape[1]))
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
        _weight_gradient(grad, x, parts := x.new_zeros(threads, *weight.shape))
        to_weight = parts.sum(0) if threads > 1 else parts[0]
        return _times(grad, weight) if for_x else None, to_weight, grad.sum(0) if for_bias else None
