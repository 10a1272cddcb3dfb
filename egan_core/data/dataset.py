"""A dataset in memory, and on disk as a folder of arrays that workers map without copying."""

import hashlib
import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from egan_core.spec.datasets import Size, kept_sparse
from egan_core.spec.errors import UserError
from egan_core.spec.names import Task

Array = NDArray[Any]
Features: TypeAlias = Array | sparse.csr_array

UNUSED, TRAIN, VALIDATION, TEST = range(4)  # The roles in a split.


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """One graph, or several side by side whose nodes start at `graph_offsets`.

    `adjacency` is symmetric, without self-loops. `labels` holds a class per node or per graph
    (-1 if unknown), or a row of 0s and 1s per node. `roles` has its own splits, one a row.
    """

    task: Task
    features: Features
    adjacency: sparse.csr_array
    labels: Array
    classes: int
    graph_offsets: Array | None = None
    roles: Array | None = None
    public_roles: Array | None = None

    @classmethod
    def build(
        cls, features: Any, edges: Any, labels: Array, task: Task = "node", **rest: Any
    ) -> Self:
        """Tidy raw arrays. `edges` is [2, count], in any order and direction, repeats allowed."""
        multilabel = task == "multilabel"
        return cls(
            task=task,
            features=tidy_features(features),
            adjacency=undirected(edges, features.shape[0]),
            labels=labels.astype(np.int8 if multilabel else np.int64),
            classes=labels.shape[1] if multilabel else int(labels.max()) + 1,
            **rest,
        )

    @property
    def size(self) -> Size:
        nodes, features = self.features.shape
        return Size(
            nodes=nodes,
            edges=self.adjacency.nnz // 2,
            features=features,
            classes=self.classes,
            graphs=1 if self.graph_offsets is None else len(self.graph_offsets) - 1,
            density=round(self.features.size / (nodes * features), 4),
        )

    def subgraph(self, nodes: Array) -> Self:
        """Some nodes of one graph, with their roles and the edges between them."""
        return replace(
            self,
            features=self.features[nodes],
            adjacency=self.adjacency[nodes][:, nodes],
            labels=self.labels[nodes],
            roles=None if self.roles is None else self.roles[:, nodes],
            public_roles=None,
        )

    def save(self, parent: Path, **documents: Any) -> str:
        """Write the dataset into a folder of `parent` named by its fingerprint, and return that.

        Each of the `documents` goes beside it as JSON, and counts towards the fingerprint.
        """
        arrays: dict[str, Array] = {}
        facts: dict[str, Any] = {}
        for name, value in vars(self).items():
            if isinstance(value, sparse.csr_array):
                facts[name] = value.shape
                arrays |= {f"{name}.{part}": getattr(value, part) for part in _CSR_PARTS}
            elif isinstance(value, np.ndarray):
                arrays[name] = value
            elif value is not None:
                facts[name] = value
        digest = hashlib.sha256(json.dumps(facts).encode())
        for name, array in arrays.items():
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
        texts = {name: json.dumps(document) for name, document in documents.items()}
        for name, text in texts.items():
            digest.update(f"{name} {text}".encode())
        folder = parent / digest.hexdigest()[:24]
        parent.mkdir(parents=True, exist_ok=True)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=parent) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                for name, text in (texts | {"facts": json.dumps(facts)}).items():
                    (draft / f"{name}.json").write_text(text)
                for name, array in arrays.items():
                    np.save(draft / f"{name}.npy", array)
                try:
                    draft.rename(folder)
                except OSError:
                    if not folder.exists():  # Else another process has just saved the same.
                        raise
        return folder.name

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            values = json.loads((folder / "facts.json").read_text())
            arrays = {path.stem: np.asarray(np.load(path, "c")) for path in folder.glob("*.npy")}
            for name in ("features", "adjacency"):
                if name in values:
                    parts = tuple(arrays.pop(f"{name}.{part}") for part in _CSR_PARTS)
                    values[name] = sparse.csr_array(parts, shape=values[name])
            return cls(**values | arrays)
        except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"The dataset in {folder} is damaged or gone ({error}). Delete that folder. A "
                "dataset of the catalog then comes back by itself; import one of your own again."
            ) from None


_CSR_PARTS = ("data", "indices", "indptr")


def undirected(edges: Any, nodes: int) -> sparse.csr_array:
    """The symmetric adjacency matrix of an edge list, without repeats or self-loops."""
    source, target = (np.asarray(ends, np.int32) for ends in edges)
    one_way = sparse.csr_array((source != target, (target, source)), shape=(nodes, nodes))
    return one_way + one_way.T  # The sum also drops the self-loops, which were stored as False.


def tidy_features(features: Any) -> Features:
    is_sparse = sparse.issparse(features)
    filled = features.count_nonzero() if is_sparse else np.count_nonzero(features)
    if kept_sparse(features.shape[1], filled / np.prod(features.shape)):
        return sparse.csr_array(features, dtype=np.float32)
    return np.ascontiguousarray(features.toarray() if is_sparse else features, np.float32)
