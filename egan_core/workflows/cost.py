"""Forecasts of a trial's time and memory on a CPU, and the batches that make it fit."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple, Self

from egan_core.spec.datasets import FANOUT, Size
from egan_core.spec.design import DesignSpace
from egan_core.spec.errors import UserError
from egan_core.spec.macro import MacroSpace
from egan_core.spec.models import Published, Space
from egan_core.spec.names import Task
from egan_core.spec.space import Architecture, SearchSpace

_WORKER_BYTES = 0.45e9  # Python, torch and numba.
_SEED_BATCHES = (8192, 4096, 2048, 1024, 512, 256, 128, 64)


class _Load(NamedTuple):
    """What one layer does, in proportion to a GCN layer or in counts of arrays kept."""

    products: float  # Of [nodes, width] by [width, width].
    passes: float  # Over [nodes, width].
    sweeps: float  # Over the edges.
    node_arrays: float
    edge_arrays: float


_USUAL = _Load(2, 1.3, 1, 4, 0)
_LOADS = {
    "sage_lstm": _Load(26, 8, 0, 32, 0),
    "gcn": _Load(1, 1, 1, 3, 0),
    "gat": _Load(1, 2, 3.5, 4, 4),
    "gat_sym": _Load(1, 2, 4.5, 4, 6),
    "gat_cos": _Load(3, 2, 5, 6, 2),
    "gat_linear": _Load(1, 2, 3.5, 4, 4),
    "gat_gen_linear": _Load(3, 2, 9, 6, 2),
    "geniepath": _Load(9, 4, 3.5, 12, 4),
    "dense": _Load(1, 0.8, 0, 3, 0),
    "ppr": _Load(1, 5, 10, 4, 0),
    "lgcn": _Load(15, 16, 3, 70, 0),
    "geom_gcn": _Load(6, 3, 2, 12, 4),
    "sagpool": _Load(2, 12, 10, 12, 4),
    "asap": _Load(6, 40, 80, 30, 20),
    "diffpool": _Load(4, 30, 10, 100, 0),
}


@dataclass(frozen=True)
class Work:
    """One trial's network on one dataset. `batch_size` is as in `DataSpec`.

    It `mixes` if it runs every candidate, and has `messages` if it writes out one for each edge.
    """

    size: Size
    task: Task
    space: SearchSpace
    hidden: int
    batch_size: int | None
    mixes: bool = False
    messages: bool = False

    @classmethod
    def of(cls, size: Size, task: Task, space: Space, hidden: int, batch_size: int | None) -> Self:
        """Networks outside the paper's space are forecast as the most like them within it."""
        messages = False
        if isinstance(space, Published):
            messages = space.name in ("sagpool", "asap")
            space = Architecture.stack(space.name, space.layers).space
        elif isinstance(space, MacroSpace):
            attentions, aggregations, _, _, widths = zip(*space.candidates, strict=True)
            messages = any("max" in choices for choices in aggregations)
            hidden = round(fmean(int(width) for choices in widths for width in choices))
            space = SearchSpace(attentions, (), ("none",))
        elif isinstance(space, DesignSpace):
            design = space.architecture([len(values) // 2 for values in space.open])
            hidden = design.widths(size.features, size.classes, hidden)[0]
            batch_size = batch_size and int(design["batch_size"])
            layers = [("sage_mean",)] * int(design["mp"]) + [("dense",)] * int(design["pre"])
            space = SearchSpace(tuple(layers), (), ("none",), norms=("batch",))
        return cls(size, task, space, hidden, batch_size, messages=messages)

    @property
    def is_sampled(self) -> bool:
        return self.task == "node" and self.batch_size is not None

    @property
    def batch(self) -> tuple[float, float]:
        """The nodes and the directed edges, self-loops included, of a typical batch."""
        nodes, degree = float(self.size.nodes), 2 * self.size.edges / self.size.nodes
        if self.batch_size is None:
            return nodes, nodes * (degree + 1)
        if self.task != "node":
            nodes = nodes * min(1, self.batch_size / self.size.graphs)
            return nodes, nodes * (degree + 1)
        degree = min(degree, FANOUT)
        inner = min(nodes, self.batch_size * (degree + 1) ** (len(self.space.aggregators) - 1))
        reached = min(nodes, inner * (degree + 1))
        return reached, reached + inner * degree

    @property
    def _feature_values(self) -> float:
        """The numbers stored for each node."""
        return self.size.features * self.size.density

    def epoch_seconds(self) -> float:
        """One core's time for an epoch with its validation, if all choices are as likely.

        The rates were fitted to one 2024 server core. Expect errors of a factor of two.
        """
        (nodes, edges), width = self.batch, self.hidden
        items = self.size.nodes if self.task == "node" else self.size.graphs
        steps = max(1, 0.8 * items / (self.batch_size or items))
        step = 2e-4 + 8e-11 * nodes * width * (self._feature_values + self.size.classes)
        space, together = self.space, sum if self.mixes else fmean
        reached = 1 if self.mixes else fmean((*space.shallower, space.layers)) / space.layers
        extras = (space.norms != ("none",)) + (space.residuals != ("none",)) / 2
        for choices in space.aggregators:
            step += reached * together(
                (load.passes + extras) * (1.5e-4 + 3e-9 * nodes * width)
                + load.products * 5e-11 * nodes * width**2
                + (load.sweeps + 3 * self.messages) * 1.5e-10 * edges * width
                for load in (_LOADS.get(name, _USUAL) for name in choices)
            )
        if self.is_sampled:
            step += 4e-8 * edges + 1e-9 * nodes * self._feature_values
        return steps * step

    def peak_bytes(self) -> float:
        """A worker's memory when every layer takes its hungriest choice."""
        (nodes, edges), size = self.batch, self.size
        loads = [[_LOADS.get(name, _USUAL) for name in names] for names in self.space.aggregators]
        together = sum if self.mixes else max
        extras = 2 + 2 * (self.space.norms != ("none",))
        node_arrays = 6 + sum(together([x.node_arrays + extras for x in layer]) for layer in loads)
        if "lstm" in self.space.layer_aggregators:
            node_arrays += 6 * len(loads)
        edge_arrays = 7 + sum(together([load.edge_arrays for load in layer]) for layer in loads)
        edge_arrays += (2 + len(loads)) * self.hidden * self.messages
        if any(load.edge_arrays for layer in loads for load in layer):
            edge_arrays += 6
        copies = 5 if size.density < 1 else 1  # Indices, and the transpose.
        data = 10 * size.edges + 4 * copies * self._feature_values * (
            size.nodes + self.is_sampled * nodes
        )
        weights = self.hidden * (
            size.features + self.hidden * sum(x.products for each in loads for x in each)
        )
        return (
            _WORKER_BYTES
            + data
            + 4 * (nodes * self.hidden * node_arrays + edges * edge_arrays + 4 * weights)
        )

    def fitted(self, memory: float) -> "Work":
        """This work, with neighbour sampling if it needs that to fit in `memory` bytes."""
        sampled = [replace(self, batch_size=size) for size in _SEED_BATCHES if self.task == "node"]
        for work in (self, *sampled):
            if work.peak_bytes() <= memory:
                return work
        batch = "" if self.task == "node" else " or the batch size"
        raise UserError(
            f"This needs about {min(self.peak_bytes(), work.peak_bytes()) / 1e9:.1f} GB of memory, "
            f"and the limit is {memory / 1e9:.3g} GB. Lower the width ({self.hidden}), the "
            f"layers ({len(self.space.aggregators)}){batch}, raise the memory limit, or "
            "name a GPU as the device."
        )
