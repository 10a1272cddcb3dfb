"""Batches: a whole graph, a few graphs of a collection, or sampled neighbourhoods."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from egan_core.data.dataset import Array, Dataset, Features
from egan_core.data.sampling import sample_neighbours
from egan_core.engine.primitives import sparse
from egan_core.engine.primitives.graph import Graph, Matrix
from egan_core.spec.datasets import FANOUT

_DENSE_ON_GPU = 0.1  # Above this fill, a GPU takes the dense product.
_EVALUATION_NODES = 16_384  # Graphs are scored in batches of about this many nodes.


@dataclass(frozen=True)
class Shape:
    """What a network must know of its data."""

    features: int
    classes: int
    mean_graph_size: float = 1.0


@dataclass(frozen=True, eq=False)
class Batch:
    """A graph to run on. `items` are the dataset's nodes or graphs that its logits belong to."""

    features: Tensor | Matrix
    graph: Graph
    items: Tensor
    rows: Tensor | None = None  # The nodes to classify, if not all.
    members: Graph | None = None  # Edges from nodes to their graphs, if graphs are classified.
    is_sampled: bool = False

    def select(self, x: Tensor) -> Tensor:
        return x if self.rows is None else sparse.gather(x, self.rows)


class Batcher(Protocol):
    def __call__(self, role: int, random: np.random.Generator | None = None) -> Iterator[Batch]:
        """Every item of a role once: shuffled by `random`, or always the same without it."""


def _on_device(features: Features, device: torch.device) -> Tensor | Matrix:
    if isinstance(features, csr_array):
        if device.type != "cpu" and features.nnz > _DENSE_ON_GPU * np.prod(features.shape):
            return torch.as_tensor(features.toarray(), device=device)
        values = torch.as_tensor(features.data, device=device)
        return Matrix(Graph.from_csr(features, device), values[None])
    return torch.as_tensor(features, device=device)


def whole_graph(dataset: Dataset, roles: Array, device: torch.device) -> Batcher:
    features = _on_device(dataset.features, device)
    graph = Graph.neighbourhoods(dataset.adjacency, device)

    @cache
    def batch(role: int) -> Batch:
        nodes = torch.as_tensor(np.flatnonzero(roles == role), device=device)
        return Batch(features, graph, nodes, rows=nodes)

    return lambda role, random=None: iter([batch(role)])


def sampled_neighbourhoods(
    dataset: Dataset, roles: Array, device: torch.device, size: int, hops: int
) -> Batcher:
    """The graph stays on the host, and only each batch goes to the device."""
    degree = np.minimum(np.diff(dataset.adjacency.indptr), FANOUT).astype(np.float32) + 1

    def batches(role: int, random: np.random.Generator | None = None) -> Iterator[Batch]:
        items = np.flatnonzero(roles == role)
        items = random.permutation(items) if random else items
        random = random or np.random.default_rng(0)
        for seeds in np.array_split(items, -(-len(items) // size)):
            nodes, edges = sample_neighbours(dataset.adjacency, seeds, hops, FANOUT, random)
            graph = Graph.neighbourhoods(edges, device)
            degrees = torch.as_tensor(degree[nodes], device=device)
            yield Batch(
                _on_device(dataset.features[nodes], device),
                Graph(graph.offsets, graph.source, graph.sources, degrees),
                torch.as_tensor(seeds, device=device),
                rows=torch.arange(len(seeds), device=device),
                is_sampled=True,
            )

    return batches


class _Blocks:
    """A CSR structure on a device, from which blocks of rows are cut without reading it back."""

    def __init__(self, graph: Graph, starts: Array) -> None:
        self.graph, self.sizes = graph, graph.offsets.diff()
        self.edge_starts = graph.offsets.cpu().numpy()[starts]

    def cut(self, blocks: Array, rows: Tensor) -> tuple[Tensor, Tensor, Array]:
        """The new offsets, the old positions of the edges, and each block's number of edges."""
        first, last = self.edge_starts[blocks], self.edge_starts[blocks + 1]
        sizes = self.sizes.index_select(0, rows).cumsum(0, dtype=torch.int32)
        return (
            torch.nn.functional.pad(sizes, (1, 0)),
            _ranges(first, last, rows.device),
            last - first,
        )


def _repeat(values: Array, counts: Array, device: torch.device) -> Tensor:
    return torch.as_tensor(values.astype(np.int32).repeat(counts), device=device)


def _ranges(first: Array, last: Array, device: torch.device) -> Tensor:
    """The ranges first[i]:last[i], joined."""
    shift = _repeat(last - np.cumsum(last - first), last - first, device)
    return shift + torch.arange(len(shift), dtype=torch.int32, device=device)


def graph_collection(dataset: Dataset, roles: Array, device: torch.device, size: int) -> Batcher:
    """The collection stays on the device, where each batch is cut from it."""
    starts, by_graph = dataset.graph_offsets, dataset.task == "graph"
    assert starts is not None
    roles = roles if by_graph else roles[starts[:-1]]
    features = _on_device(dataset.features, device)
    links = _Blocks(Graph.neighbourhoods(dataset.adjacency, device), starts)
    words = _Blocks(features.graph, starts) if isinstance(features, Matrix) else None

    def features_of(graphs: Array, nodes: Tensor) -> Tensor | Matrix:
        if isinstance(features, Tensor):
            return features.index_select(0, nodes)
        assert words is not None
        offsets, entries, _ = words.cut(graphs, nodes)
        graph = Graph.of(offsets, words.graph.source.index_select(0, entries), words.graph.sources)
        return Matrix(graph, features.weights[0].index_select(0, entries)[None])

    def batch(graphs: Array) -> Batch:
        first, last = starts[graphs], starts[graphs + 1]
        nodes, ends = _ranges(first, last, device), np.cumsum(last - first)
        offsets, edges, counts = links.cut(graphs, nodes)
        source = links.graph.source.index_select(0, edges) + _repeat(ends - last, counts, device)
        graph = Graph.of(offsets, source, len(nodes))
        if not by_graph:
            return Batch(features_of(graphs, nodes), graph, nodes)
        members = Graph.of(
            torch.tensor([0, *ends], dtype=torch.int32, device=device),
            torch.arange(len(nodes), dtype=torch.int32, device=device),
            len(nodes),
        )
        items = torch.as_tensor(graphs, device=device)
        return Batch(features_of(graphs, nodes), graph, items, members=members)

    def cut(graphs: Array, size: int) -> Iterator[Batch]:
        return map(batch, np.array_split(graphs, -(-len(graphs) // size)))

    @cache
    def fixed(role: int) -> list[Batch]:
        roomy = max(size, _EVALUATION_NODES * len(roles) // starts[-1])
        return list(cut(np.flatnonzero(roles == role), roomy))

    def batches(role: int, random: np.random.Generator | None = None) -> Iterator[Batch]:
        if random is None:
            return iter(fixed(role))
        return cut(random.permutation(np.flatnonzero(roles == role)), size)

    return batches
