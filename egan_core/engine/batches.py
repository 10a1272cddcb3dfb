"""Batches: a whole graph, a few graphs of a collection, or sampled neighbourhoods."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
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
_CUT_NODES = 2**16  # Training batches are cut from a collection this many nodes at a time.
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
    graph = replace(Graph.neighbourhoods(dataset.adjacency, device), is_symmetric=True)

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


def _rows(graph: Graph, rows: Tensor, first: Array, last: Array) -> tuple[Tensor, Tensor]:
    """The offsets of some rows, whose edges are the ranges first[i]:last[i], and those edges."""
    sizes = graph.offsets.index_select(0, rows + 1) - graph.offsets.index_select(0, rows)
    offsets = torch.nn.functional.pad(sizes.cumsum(0, dtype=torch.int32), (1, 0))
    return offsets, _ranges(first, last, rows.device)


def _repeat(values: Array, counts: Array, device: torch.device) -> Tensor:
    return torch.as_tensor(values.astype(np.int32).repeat(counts), device=device)


def _ranges(first: Array, last: Array, device: torch.device) -> Tensor:
    """The ranges first[i]:last[i], joined."""
    shift = _repeat(last - np.cumsum(last - first), last - first, device)
    return shift + torch.arange(len(shift), dtype=torch.int32, device=device)


class _Collection:
    """Graphs on a device, from which batches are cut without reading anything back."""

    def __init__(self, dataset: Dataset, device: torch.device) -> None:
        assert dataset.graph_offsets is not None
        self.starts, self.by_graph = dataset.graph_offsets, dataset.task == "graph"
        self.features = _on_device(dataset.features, device)
        self.graph, self.device = Graph.neighbourhoods(dataset.adjacency, device), device
        self.edge_starts = self.graph.offsets.cpu().numpy()[self.starts]
        if isinstance(self.features, Matrix):
            self.word_starts = self.features.graph.offsets.cpu().numpy()[self.starts]

    def batches(self, graphs: Array, bounds: Array) -> Iterator[Batch]:
        """Batch i holds graphs[bounds[i]:bounds[i + 1]]. They are laid out together, so that each
        is only a few slices: on small graphs, cutting them one by one costs a sixth of an epoch."""
        device, (first, last) = self.device, self.starts[[graphs, graphs + 1]]
        nodes, ends = _ranges(first, last, device), np.cumsum([0, *(last - first)])
        begins = np.repeat(ends[bounds[:-1]], np.diff(bounds))  # Of each graph's batch.
        low, high = self.edge_starts[[graphs, graphs + 1]]
        offsets, edges = _rows(self.graph, nodes, low, high)
        shift = _repeat(ends[1:] - last - begins, high - low, device)
        source, degree = self.graph.source.index_select(0, edges) + shift, offsets.diff().float()
        edge_ends = np.cumsum([0, *(high - low)]).tolist()
        features = self._features(graphs, nodes)
        items = torch.as_tensor(graphs, device=device)
        graph_ends = torch.tensor(ends, dtype=torch.int32, device=device)
        counting = torch.arange(len(nodes), dtype=torch.int32, device=device)
        for i, j in pairwise(bounds.tolist()):
            a, b, c, d = int(ends[i]), int(ends[j]), edge_ends[i], edge_ends[j]
            graph = Graph(offsets[a : b + 1] - c, source[c:d], b - a, degree[a:b], True)
            if self.by_graph:
                members = Graph.of(graph_ends[i : j + 1] - a, counting[: b - a], b - a)
                yield Batch(features(i, j, a, b), graph, items[i:j], members=members)
            else:
                yield Batch(features(i, j, a, b), graph, nodes[a:b])

    def _features(self, graphs: Array, nodes: Tensor) -> Callable[..., Tensor | Matrix]:
        """Gives the features of graphs i to j, whose nodes are a to b."""
        if isinstance(self.features, Tensor):
            values = self.features.index_select(0, nodes)
            return lambda i, j, a, b: values[a:b]
        whole, (low, high) = self.features.graph, self.word_starts[[graphs, graphs + 1]]
        offsets, entries = _rows(whole, nodes, low, high)
        words, ends = whole.source.index_select(0, entries), np.cumsum([0, *(high - low)]).tolist()
        weights = self.features.weights[0].index_select(0, entries)[None]

        def cut(i: int, j: int, a: int, b: int) -> Matrix:
            graph = Graph.of(offsets[a : b + 1] - ends[i], words[ends[i] : ends[j]], whole.sources)
            return Matrix(graph, weights[:, ends[i] : ends[j]])

        return cut


def graph_collection(dataset: Dataset, roles: Array, device: torch.device, size: int) -> Batcher:
    collection = _Collection(dataset, device)
    roles = roles if collection.by_graph else roles[collection.starts[:-1]]
    mean_size = collection.starts[-1] / len(roles)

    def cut(graphs: Array, size: int) -> Iterator[Batch]:
        parts = np.array_split(graphs, -(-len(graphs) // size))
        together = max(1, int(_CUT_NODES / mean_size / size))
        for group in (parts[i : i + together] for i in range(0, len(parts), together)):
            yield from collection.batches(np.concatenate(group), np.cumsum([0, *map(len, group)]))

    @cache
    def fixed(role: int) -> list[Batch]:
        return list(
            cut(np.flatnonzero(roles == role), max(size, int(_EVALUATION_NODES / mean_size)))
        )

    def batches(role: int, random: np.random.Generator | None = None) -> Iterator[Batch]:
        if random is None:
            return iter(fixed(role))
        return cut(random.permutation(np.flatnonzero(roles == role)), size)

    return batches
