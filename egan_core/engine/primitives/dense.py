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


def standardise(x: Tensor) -> Tensor:
    """Batch normalisation without weights or memory: each channel gets mean 0 and variance 1."""
    if runs_compiled(x):
        return _Standardise.apply(x)
    return F.batch_norm(x, None, None, training=True, eps=_EPSILON) if len(x) > 1 else 0 * x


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


class _Standardise(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        y, scale = x.new_empty(x.shape), x.new_empty(1, x.shape[1])
        dense_numba.standardise(x, _EPSILON, y, scale)
        ctx.save_for_backward(y, scale)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        out = grad.new_empty(grad.shape)
        dense_numba.standardise_gradient(*ctx.saved_tensors, grad, out)
        return out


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
