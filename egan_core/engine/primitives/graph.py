"""Immutable sparse structure, built once and shared by every layer."""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from egan_core.engine.primitives import sparse_numba, sparse_torch
from egan_core.engine.primitives.compiled import runs_compiled


def kernels(values: Tensor) -> ModuleType:
    """The set of sparse kernels that serves these values."""
    return sparse_numba if runs_compiled(values) else sparse_torch


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges u -> v in CSR form: those into v are `source[offsets[v]:offsets[v + 1]]`, as int32.

    Sources and targets may be different sets, such as nodes and the graphs that they make up.
    `degree` is what GCN divides by, which in a sampled graph is not the count of edges present.
    A graph that `is_symmetric` has v -> u for each u -> v, which spares it most transposing.
    """

    offsets: Tensor
    source: Tensor
    sources: int
    degree: Tensor
    is_symmetric: bool = False

    @classmethod
    def of(cls, offsets: Tensor, source: Tensor, sources: int) -> Self:
        return cls(offsets, source, sources, offsets.diff().float())

    @classmethod
    def from_csr(cls, matrix: sparse.csr_array, device: torch.device) -> Self:
        """An edge column -> row for each stored entry."""
        offsets = torch.tensor(matrix.indptr, dtype=torch.int32, device=device)
        source = torch.tensor(matrix.indices, dtype=torch.int32, device=device)
        return cls.of(offsets, source, matrix.shape[1])

    @classmethod
    def neighbourhoods(cls, adjacency: sparse.csr_array, device: torch.device) -> Self:
        """The edges from N+(v) into each v: its neighbours and itself, each exactly once."""
        loops = sparse.eye_array(adjacency.shape[0], dtype=np.bool_, format="csr")
        return cls.from_csr(adjacency.astype(np.bool_, copy=False) + loops, device)

    @cached_property
    def _reversal(self) -> tuple["Graph", Tensor]:
        offsets, source, order = kernels(self.degree).transpose(
            self.offsets, self.source, self.sources
        )
        return Graph.of(offsets, source, len(self.degree)), order

    @property
    def reversed(self) -> "Graph":
        """The same edges, from v to u."""
        return self._reversal[0]

    def reverse(self, weights: Tensor) -> Tensor:
        """[heads, edges] values, put in the edge order of `reversed`."""
        return kernels(weights).reorder(weights, self._reversal[1])

    @cached_property
    def summing(self) -> "Matrix":
        ones = self.degree.new_ones(1, self.source.shape[0])
        return Matrix(self, ones, ones if self.is_symmetric else None)

    @cached_property
    def averaging(self) -> "Matrix":
        ones, shares = self.degree.new_ones(self.sources), 1 / self.offsets.diff()
        mirrored = self._products(shares, ones) if self.is_symmetric else None
        return Matrix(self, self._products(ones, shares), mirrored)

    @cached_property
    def normalised(self) -> "Matrix":
        """GCN's weights, 1 / sqrt(deg u * deg v)."""
        weights = self._products(roots := self.degree.rsqrt(), roots)
        return Matrix(self, weights, weights if self.is_symmetric else None)

    def _products(self, at_source: Tensor, at_target: Tensor) -> Tensor:
        return kernels(at_source).edge_dot(
            self.offsets, self.source, at_source[:, None], at_target[:, None], 1
        )

    @cached_property
    def by_size(self) -> tuple[Tensor, Tensor, list[int]]:
        """The targets from most edges to fewest, each one's rank, and how many have over i."""
        sizes = self.offsets.diff()
        order = sizes.argsort(descending=True, stable=True)
        larger = len(sizes) - sizes.clamp(max=64).bincount().cumsum(0)[:-1]
        return order, order.argsort(), larger.tolist()


@dataclass(frozen=True, eq=False)
class Matrix:
    """A graph with [heads, edges] weights. A constant one keeps its transpose between steps."""

    graph: Graph
    weights: Tensor
    mirrored: Tensor | None = None  # The transpose's weights on the same edges, if they are known.

    @cached_property
    def transposed(self) -> "Matrix":
        if self.mirrored is not None:
            return Matrix(self.graph, self.mirrored)
        return Matrix(self.graph.reversed, self.graph.reverse(self.weights))

    def times(self, x: Tensor) -> Tensor:
        """The product with x, outside autograd."""
        return kernels(x).weighted_sum(self.graph.offsets, self.graph.source, self.weights, x)
