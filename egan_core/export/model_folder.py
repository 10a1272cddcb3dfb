"""Writes a trained model as a folder that works without EGAN."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save
from scipy import sparse

from egan_core.data.dataset import Array
from egan_core.export import code, templates, weights
from egan_core.export.result import Result
from egan_core.spec.errors import UserError
from egan_core.spec.versions import installed

_REQUIRED = ("torch", "torch-geometric", "safetensors", "pandas", "pyarrow", "scikit-learn")


def write_model(result: Result, folder: Path) -> None:
    if reason := result.why_no_code:
        raise UserError(reason)
    models = {name: result.trainings(name) for name in result.models}
    (folder / "weights").mkdir()
    for networks in models.values():
        for name, (key, _) in networks.items():
            converted = weights.standalone(load_file(result.weights(key)))
            (folder / "weights" / f"{name}.safetensors").write_bytes(save(converted))
    # `save_file` would make files that only their owner may read.
    (folder / "graph.safetensors").write_bytes(save(_graph(result)))

    trials = {model: {n: t for n, (_, t) in each.items()} for model, each in models.items()}
    texts, encoding = code.sources(result.run, result.dataset.size, trials), result.encoding
    texts["names.json"] = json.dumps(vars(result.names))
    if encoding:
        texts["encoding.json"] = json.dumps(encoding, indent=1)
    found = {name: (installed(name) or "0").partition("+")[0] for name in _REQUIRED}
    texts["requirements.txt"] = "".join(f"{name}>={number}\n" for name, number in found.items())
    batches = (trial.data.batch_size for each in trials.values() for trial in each.values())
    texts["README.md"] = templates.render(
        "README.md",
        run=result.run,
        models=models,
        has_encoding=bool(encoding),
        reads_tables=encoding and "matrix" not in encoding,
        is_sampled=result.run.task == "node" and any(batches),
    )
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def _graph(result: Result) -> dict[str, Array]:
    """PyG's names for the arrays. Each edge is listed once."""
    dataset, x = result.dataset, result.dataset.features
    edges = np.stack(sparse.triu(dataset.adjacency).coords)
    arrays = {"edge_index": edges, "y": dataset.labels, "role": result.roles}
    if isinstance(x, sparse.csr_array):
        arrays |= {f"x.{part}": getattr(x, part) for part in ("data", "indices", "indptr", "shape")}
    else:
        arrays["x"] = x
    if dataset.graph_offsets is not None:
        sizes = np.diff(dataset.graph_offsets)
        arrays["batch"] = np.repeat(np.arange(len(sizes)), sizes)
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}
