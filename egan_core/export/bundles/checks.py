"""Checks a bundle's contents, which anyone may have written. Each check raises ValueError."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from egan_core.data.dataset import TEST, UNUSED, Array, Dataset
from egan_core.data.importing.encoding import encode
from egan_core.data.outputs import Outputs
from egan_core.export.bundles.layout import Manifest
from egan_core.spec.importing import MAX_CLASSES, Names
from egan_core.spec.models import parse_model
from egan_core.spec.options import MAX_EPOCHS
from egan_core.spec.runs import OPTIONS
from egan_core.spec.studies import STUDIES
from egan_core.spec.trials import SearchTrial, Step, TrainTrial


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def record(manifest: Manifest, steps: dict[str, list[Step]]) -> None:
    """Names of layers end up in generated code, so each must be one of EGAN's own."""
    run, trials = manifest.run, {each.key: each.trial for each in manifest.trials}
    require(
        run.state == "done" and run.kind not in ("predict", *STUDIES),
        "its run is not a finished one",
    )
    OPTIONS[run.kind].checked(**run.options)
    Manifest.model_validate_json(manifest.model_dump_json())  # It must read back from the store.
    times = filter(None, (run.created, run.started, run.updated, run.finished))
    require(all(0 < each < 2**33 for each in times), "its run has an impossible date")
    require(0 <= run.progress <= 1, "its run has an impossible progress")
    require(all(_is_possible(step) for each in steps.values() for step in each), "a step is wrong")
    require(bool(run.results) == (run.kind in ("compare", "ablate")), "its results do not fit")
    texts = {each.architecture for each in (run, *manifest.entries)}
    texts |= {each.outcome.architecture for each in manifest.trials if each.outcome}
    texts |= {t for each in steps.values() for s in each for t in (s.architecture, s.sampled)}
    for text in filter(None, texts):
        parse_model(text)
    require(set(steps) <= set(trials), "it has steps of an unknown trial")
    for key, trial in trials.items():
        if isinstance(trial, SearchTrial):
            width = sum(len(slot.choices) for slot in trial.space.slots)
            require(all(len(s.alpha or ()) == width for s in steps.get(key, [])), "α does not fit")
        else:
            require(isinstance(trial, TrainTrial), "it has a trial of another kind")
            model = trial.architecture
            require(parse_model(str(model)) == model, "it has an unknown architecture")
    for found in filter(None, (run.single, run.ensemble)):
        require(found.trials and set(found.trials) <= set(trials), "a model's trials are missing")


def _is_possible(step: Step) -> bool:
    is_finite = math.isfinite(step.loss + step.validation + step.validation_loss)
    return is_finite and 0 < step.epoch <= MAX_EPOCHS and all(0 <= p < 2 for p in step.alpha or ())


def _within(values: Array, low: int, high: int) -> bool:
    return values.dtype.kind in "iu" and bool(((low <= values) & (values <= high)).all())


def dataset(data: Dataset) -> None:
    """The engine's kernels trust every index."""
    x, links, labels, starts = data.features, data.adjacency, data.labels, data.graph_offsets
    for matrix in (links, x) if isinstance(x, sparse.csr_array) else (links,):
        matrix.check_format(full_check=True)
    nodes, _ = x.shape
    require(x.dtype == np.float32 and min(x.shape), "its features are not 32-bit numbers")
    require(links.shape == (nodes, nodes), "its edges do not fit its nodes")
    require((starts is None) == (data.task == "node"), "its graphs do not fit its task")
    if starts is not None:
        is_cover = _within(starts, 0, nodes) and (starts[0], starts[-1]) == (0, nodes)
        require(is_cover and (np.diff(starts) > 0).all(), "its graphs do not fit its nodes")
        owner = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        is_inside = owner[links.indices] == np.repeat(owner, np.diff(links.indptr))
        require(is_inside.all(), "an edge joins two graphs")
    require(type(data.classes) is int and 0 < data.classes <= MAX_CLASSES, "its classes are wrong")
    items, multilabel = (
        data.size.graphs if data.task == "graph" else nodes,
        data.task == "multilabel",
    )
    require(
        labels.shape == ((items, data.classes) if multilabel else (items,)), "labels are missing"
    )
    require(_within(labels, -1, 1 if multilabel else data.classes - 1), "it has an unknown class")
    for roles, axes in [(data.roles, 2), (data.public_roles, 1)]:
        if roles is not None:
            is_shaped = (roles.ndim, roles.shape[-1]) == (axes, items)
            require(is_shaped and _within(roles, UNUSED, TEST), "its splits do not fit")
            is_used = (roles.reshape(-1, items) != UNUSED).any(0)
            require((labels[is_used] >= 0).all(), "a split uses an item without a class")


def documents(data: Dataset, names: Names, encoding: dict[str, Any]) -> None:
    """The encoding is tried on a node of which nothing is known."""
    counts = len(names.ids), len(names.classes), len(set(names.classes))
    require(counts == (len(data.labels), data.classes, data.classes), "its names do not fit")
    roles = [*encoding["roles"], *encoding["roles"].values()]
    require(all(isinstance(name, str) for name in roles), "its encoding is wrong")
    blank = pd.DataFrame(
        {column["name"]: [None] for column in encoding["columns"]}, [0], dtype="str"
    )
    matrix = np.zeros((1, len(encoding.get("matrix", {}).get("mean", ()))))
    tried = encode(encoding, blank, sparse.csr_array((1, 1), dtype=bool), matrix)
    require(tried.shape[1] == data.features.shape[1], "its encoding does not fit its features")


def outputs(data: Dataset, found: Outputs) -> None:
    items = len(data.labels)
    require(found.logits.shape == (items, data.classes), "its predictions do not fit its data")
    count, width = found.embeddings.shape
    is_shaped = found.embedded.shape == (count,) and count > 0 and width > 1
    require(is_shaped and _within(found.embedded, 0, items - 1), "its embeddings do not fit")
