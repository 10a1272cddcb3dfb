"""What is known about a dataset without loading it."""

from dataclasses import dataclass

from egan_core.spec.names import Metric, Task

LARGE_GRAPH = 100_000  # From this many nodes on, a search takes a proxy graph by default.
PROXY_FRACTION = 0.15  # The share that keeps a graph's properties, after section 3.3.
FOLDS = 10
COUNTS = ("graphs", "nodes", "edges", "features", "classes")  # Of a `Size`, as tables list them.
FANOUT = 10  # The most neighbours that a node draws when a graph is too large to be one batch.


def kept_sparse(features: int, density: float) -> bool:
    """Whether a sparse product with such features is the quicker one."""
    return features > 32 and density < 0.4


@dataclass(frozen=True, kw_only=True)
class Size:
    """`edges` counts undirected pairs without self-loops. `density` is the share of the
    features that is stored."""

    nodes: int
    edges: int
    features: int
    classes: int
    graphs: int = 1
    density: float = 1.0


@dataclass(frozen=True, kw_only=True)
class DatasetInfo:
    """A catalog entry. `size` is None until the files have been read, if none is published."""

    name: str
    task: Task
    metric: Metric = "accuracy"
    size: Size | None = None
    about: str
    credit: str
    splits: int | None = None  # How many numbered splits there are; None for any number.
    public_split: bool = False
    fingerprint: str | None = None  # Of an import, whose name may be given to other data later.

    @property
    def is_large(self) -> bool:
        return self.task == "node" and self.size is not None and self.size.nodes >= LARGE_GRAPH
