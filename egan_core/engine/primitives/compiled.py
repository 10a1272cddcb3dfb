"""Turns a loop over arrays into a cached numba kernel that is called with tensors."""

import os
from collections.abc import Callable
from typing import Any

import numba
import torch
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[Any]


def runs_compiled(tensor: Tensor) -> bool:
    """Whether numba kernels serve this tensor. `EGAN_KERNELS=torch` selects torch's on the CPU."""
    return (
        tensor.is_cpu
        and tensor.dtype == torch.float32
        and os.environ.get("EGAN_KERNELS") != "torch"
    )


def kernel(loop: Callable[..., None]) -> Callable[..., None]:
    """Compile `loop`, which writes its results into its last arguments.

    Each `prange` iteration owns the rows that it writes, so no result depends on thread timing.
    Kernels run outside autograd: in a `Function`, or on constants.
    """
    parallel = "prange" in loop.__code__.co_names
    compiled = numba.njit(loop, parallel=parallel, cache=True, error_model="numpy")

    def call(*arguments: Any) -> None:
        compiled(*[a.contiguous().numpy() if isinstance(a, Tensor) else a for a in arguments])

    return call
