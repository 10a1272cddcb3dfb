"""The steps between message passing: numba kernels on the CPU, and torch's own elsewhere."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn import functional as F

from egan_core.engine.primitives import dense_numba
from egan_core.engine.primitives.compiled import runs_compiled
from egan_core.spec.names import Activation

_EPSILON = 1e-5
_ACTIVATIONS: dict[Activation, Any] = {"elu": F.elu, "relu": F.relu, "tanh": torch.tanh}


def activate(x: Tensor, activation: Activation) -> Tensor:
    if activation != "relu" and runs_compiled(x):
        return _Activate.apply(x, activation == "elu")
    return _ACTIVATIONS[activation](x)


def dropout(x: Tensor, rate: float) -> Tensor:
    if rate == 0:
        return x
    if runs_compiled(x):
        return _Dropout.apply(x, rate, int(torch.randint(2**32, ())))
    return F.dropout(x, rate)


def batch_norm(x: Tensor, gain: Tensor, shift: Tensor) -> tuple[Tensor, Tensor]:
    """On the CPU only: x with each channel's mean set to `shift` and its spread to `gain`, and
    the [2, width] means and variances that it had."""
    return _BatchNorm.apply(x, gain, shift)


def standardise(x: Tensor) -> Tensor:
    """Batch normalisation without weights or memory: each channel gets mean 0 and variance 1."""
    if runs_compiled(x):
        return batch_norm(x, x.new_ones(x.shape[1]), x.new_zeros(x.shape[1]))[0]
    return F.batch_norm(x, None, None, training=True, eps=_EPSILON) if len(x) > 1 else 0 * x


def prelu(x: Tensor, slope: Tensor) -> Tensor:
    return _Prelu.apply(x, slope) if runs_compiled(x) else F.prelu(x, slope)


def maximum(a: Tensor, b: Tensor) -> Tensor:
    """`torch.maximum`, whose own gradient takes ten times as long on a CPU."""
    return b + (a - b).relu_()


def gate(x: Tensor, value: Tensor, is_open: bool) -> Tensor:
    """x * value, for a scalar that is known to be 1 (open) or 0, so that nothing is multiplied."""
    return _Gate.apply(x, value, is_open)


def lstm(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The new hidden and cell states, from [rows, 4 * width] gates in `nn.LSTMCell`'s order."""
    if runs_compiled(gates):
        return _Lstm.apply(gates, cell)
    write, keep, candidate, show = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * cell.tanh(), cell


class _Activate(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, is_elu: bool) -> Tensor:
        y = x.new_empty(x.shape)
        dense_numba.activate(x.reshape(1, -1), is_elu, y.view(1, -1))
        ctx.is_elu = is_elu
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        y, out = ctx.saved_tensors[0].view(1, -1), grad.new_empty(grad.shape)
        dense_numba.activate_gradient(y, grad.reshape(1, -1), ctx.is_elu, out.view(1, -1))
        return out, None


def _drop(x: Tensor, rate: float, seed: int) -> Tensor:
    out = x.new_empty(x.shape)
    dense_numba.dropout(x.reshape(-1), rate, seed, out.view(-1))
    return out


class _Dropout(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rate: float, seed: int) -> Tensor:
        ctx.mask = rate, seed
        return _drop(x, rate, seed)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return _drop(grad, *ctx.mask), None, None


class _Lstm(Function):
    @staticmethod
    def forward(ctx: Any, gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        out = cell.new_empty(cell.shape), cell.new_empty(cell.shape)
        dense_numba.lstm(gates, cell, *out)
        ctx.save_for_backward(gates, cell)
        return out

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, ...]:
        gates, cell = ctx.saved_tensors
        out = gates.new_empty(gates.shape), cell.new_empty(cell.shape)
        dense_numba.lstm_gradient(gates, cell, *grads, *out)
        return out


class _BatchNorm(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, gain: Tensor, shift: Tensor) -> tuple[Tensor, Tensor]:
        affine = torch.stack([gain, shift])
        y, moments = x.new_empty(x.shape), torch.empty_like(affine)
        dense_numba.batch_norm(x, affine, _EPSILON, y, moments)
        ctx.save_for_backward(x, affine, moments)
        ctx.mark_non_differentiable(moments)
        return y, moments

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, ...]:
        x, affine, moments = ctx.saved_tensors
        to_x, to_affine = x.new_empty(x.shape), torch.empty_like(affine)
        dense_numba.batch_norm_gradient(x, affine, moments, _EPSILON, grads[0], to_x, to_affine)
        return to_x, *to_affine


class _Prelu(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, slope: Tensor) -> Tensor:
        y, ctx.slope = x.new_empty(x.shape), slope.item()
        dense_numba.prelu(x.reshape(1, -1), ctx.slope, y.view(1, -1))
        ctx.save_for_backward(x)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
        x, to_x, to_slope = ctx.saved_tensors[0], grad.new_empty(grad.shape), grad.new_empty(1)
        flat = x.reshape(1, -1), ctx.slope, grad.reshape(1, -1), to_x.view(1, -1)
        dense_numba.prelu_gradient(*flat, to_slope)
        return to_x, to_slope


class _Gate(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, value: Tensor, is_open: bool) -> Tensor:
        ctx.is_open = is_open
        ctx.save_for_backward(x)
        return x.view_as(x) if is_open else torch.zeros_like(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        grad, (x,) = grad.contiguous(), ctx.saved_tensors
        return grad if ctx.is_open else None, grad.view(-1).dot(x.reshape(-1)), None
