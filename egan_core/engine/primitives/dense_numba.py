"""CPU kernels for the dense steps that would otherwise cost more than the message passing."""

from typing import Any

import numpy as np
from numba import njit, prange

from egan_core.engine.primitives.compiled import Array, kernel
from egan_core.engine.primitives.lanes import (
    LANES,
    exp,
    fill,
    if_greater,
    load,
    sigmoid,
    sqrt,
    store,
    tanh,
    total,
)


@kernel
def activate(x: Array, is_elu: bool, out: Array) -> None:
    """ELU or tanh of a [1, size] array."""
    size = x.shape[1]
    for block in prange((size + LANES - 1) // LANES):
        value = load(x, 0, block * LANES, size, 0)
        value = if_greater(value, 0, value, exp(value) - 1) if is_elu else tanh(value)
        store(out, 0, block * LANES, size, value)


@kernel
def activate_gradient(y: Array, grad: Array, is_elu: bool, out: Array) -> None:
    """The gradient of `activate`, from its output y."""
    size = y.shape[1]
    for block in prange((size + LANES - 1) // LANES):
        value = load(y, 0, block * LANES, size, 0)
        slope = if_greater(value, 0, 1, value + 1) if is_elu else 1 - value * value
        store(out, 0, block * LANES, size, slope * load(grad, 0, block * LANES, size, 0))


@kernel
def dropout(x: Array, rate: float, seed: int, out: Array) -> None:
    """Dropout of a flat array. The mask is a hash of seed and position, so it is never stored."""
    threshold, scale = np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    for i in prange(len(x)):
        # A Weyl sequence, mixed by the two multiplications of MurmurHash3's finaliser.
        bits = np.uint32(np.uint32(i) * np.uint32(0x9E3779B9) + np.uint32(seed))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        out[i] = x[i] * (scale if bits >= threshold else np.float32(0))


@kernel
def prelu(x: Array, slope: float, out: Array) -> None:
    """Of a [1, size] array."""
    size = x.shape[1]
    for block in prange((size + LANES - 1) // LANES):
        value = load(x, 0, block * LANES, size, 0)
        store(out, 0, block * LANES, size, if_greater(value, 0, value, value * slope))


@kernel
def prelu_gradient(x: Array, slope: float, grad: Array, out: Array, to_slope: Array) -> None:
    size, running = x.shape[1], fill(0)
    for start in range(0, size, LANES):
        value, given = load(x, 0, start, size, 0), load(grad, 0, start, size, 0)
        running += if_greater(value, 0, 0, value * given)
        store(out, 0, start, size, if_greater(value, 0, given, given * slope))
    to_slope[0] = total(running)


@kernel
def batch_norm(x: Array, affine: Array, epsilon: float, y: Array, moments: Array) -> None:
    """`affine` has a row of gains and one of shifts, and `moments` gets the means and variances."""
    rows, width = x.shape
    for c in range(0, width, LANES):
        mean, squares = fill(0), fill(0)
        for v in range(rows):
            mean += load(x, v, c, width, 0)
        mean = mean / rows
        for v in range(rows):
            centred = load(x, v, c, width, 0) - mean
            squares += centred * centred
        store(moments, 0, c, width, mean)
        store(moments, 1, c, width, squares / rows)
        scale = load(affine, 0, c, width, 0) / sqrt(squares / rows + epsilon)
        shift = load(affine, 1, c, width, 0)
        for v in range(rows):
            store(y, v, c, width, (load(x, v, c, width, 0) - mean) * scale + shift)


@kernel
def batch_norm_gradient(
    x: Array,
    affine: Array,
    moments: Array,
    epsilon: float,
    grad: Array,
    to_x: Array,
    to_affine: Array,
) -> None:
    rows, width = x.shape
    for c in range(0, width, LANES):
        mean, scale = (
            load(moments, 0, c, width, 0),
            1 / sqrt(load(moments, 1, c, width, 0) + epsilon),
        )
        to_gain, to_shift = fill(0), fill(0)
        for v in range(rows):
            to_shift += load(grad, v, c, width, 0)
            to_gain += load(grad, v, c, width, 0) * (load(x, v, c, width, 0) - mean) * scale
        store(to_affine, 0, c, width, to_gain)
        store(to_affine, 1, c, width, to_shift)
        along, level = to_gain * scale / rows, to_shift / rows
        gain = load(affine, 0, c, width, 0) * scale
        for v in range(rows):
            rest = load(grad, v, c, width, 0) - level - along * (load(x, v, c, width, 0) - mean)
            store(to_x, v, c, width, rest * gain)


@njit(forceinline=True)
def _gates(gates: Array, v: int, c: int, w: int) -> tuple[Any, Any, Any, Any]:
    return (
        sigmoid(load(gates, v, c, w, 0)),
        sigmoid(load(gates, v, w + c, 2 * w, 0)),
        tanh(load(gates, v, 2 * w + c, 3 * w, 0)),
        sigmoid(load(gates, v, 3 * w + c, 4 * w, 0)),
    )


@kernel
def lstm(gates: Array, cell: Array, new_hidden: Array, new_cell: Array) -> None:
    """An LSTM's update from its input, forget, candidate and output gates, side by side."""
    w = cell.shape[1]
    for v in prange(len(cell)):
        for c in range(0, w, LANES):
            write, keep, candidate, show = _gates(gates, v, c, w)
            state = keep * load(cell, v, c, w, 0) + write * candidate
            store(new_cell, v, c, w, state)
            store(new_hidden, v, c, w, show * tanh(state))


@kernel
def lstm_gradient(
    gates: Array, cell: Array, from_hidden: Array, from_cell: Array, to_gates: Array, to_cell: Array
) -> None:
    w = cell.shape[1]
    for v in prange(len(cell)):
        for c in range(0, w, LANES):
            write, keep, candidate, show = _gates(gates, v, c, w)
            old, grad = load(cell, v, c, w, 0), load(from_hidden, v, c, w, 0)
            shown = tanh(keep * old + write * candidate)
            to_state = load(from_cell, v, c, w, 0) + grad * show * (1 - shown * shown)
            store(to_gates, v, c, w, to_state * candidate * write * (1 - write))
            store(to_gates, v, w + c, 2 * w, to_state * old * keep * (1 - keep))
            store(to_gates, v, 2 * w + c, 3 * w, to_state * write * (1 - candidate * candidate))
            store(to_gates, v, 3 * w + c, 4 * w, grad * shown * show * (1 - show))
            store(to_cell, v, c, w, to_state * keep)
