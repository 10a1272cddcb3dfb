"""Writes the source of an exported model. No text of a user's goes into it."""

import ast
import re
from importlib.resources import files
from typing import Any

from egan_core.spec.datasets import Size
from egan_core.spec.design import Design
from egan_core.spec.runs import Run
from egan_core.spec.space import Architecture
from egan_core.spec.trials import TrainTrial

_COPIED = {
    "encoding.py": "data/importing",
    "graphs.py": "export/standalone",
    "predict.py": "export/standalone",
    "retrain.py": "export/standalone",
    "spreadsheet.py": "export/standalone",
}
_PLACEHOLDERS = "# An export puts its layers here"
# The layers that are classes. The others are functions of the aggregator's own name.
_CLASSES = {
    "sage_lstm": "SageLstm",
    "gat_sym": "GatSym",
    "gat_cos": "GatCos",
    "gat_linear": "GatLinear",
    "gat_gen_linear": "GatGenLinear",
    "gin": "Gin",
    "geniepath": "GeniePath",
    "dense": "Dense",
    "ppr": "PageRank",
}
# For a name that the chosen code may use, its import and the line that it goes before.
_IMPORTS = {
    "math": ("import math", "from pathlib"),
    "Callable": ("from collections.abc import Callable", "from pathlib"),
    "dataclass": ("from dataclasses import dataclass", "from pathlib"),
    "F": ("from torch.nn import functional as F", "from torch_geometric import utils"),
    "gnn": ("from torch_geometric import nn as gnn", "from torch_geometric import utils"),
}
_ACTIVATIONS = {"relu": "nn.ReLU", "prelu": "nn.PReLU", "swish": "nn.SiLU"}
_COMBINERS = {"concat": "concat_layers", "max": "max_layers", "lstm": "LstmLayers"}
_NORMS = {"layer": "nn.LayerNorm", "batch": "nn.BatchNorm1d"}


def sources(run: Run, size: Size, models: dict[str, dict[str, TrainTrial]]) -> dict[str, str]:
    """The files by name. `models` has each model's networks by name, the headline first."""
    copies = {name: _beside(_source(folder, name)) for name, folder in _COPIED.items()}
    return {"model.py": _model(_settings(run, size, models))} | copies


def _source(folder: str, name: str) -> str:
    return (files("egan_core") / folder / name).read_text(encoding="utf-8")


def _beside(source: str) -> str:
    """In an export the files lie side by side, in no package."""
    source = source.replace("from egan_core.export.standalone import", "import")
    return re.sub(r"^from egan_core\.[\w.]+\.(\w+)", r"from \1", source, flags=re.MULTILINE)


def _model(settings: str) -> str:
    """The network's file, with the layers that `settings` needs and then `settings` at its end."""
    network = _source("export/standalone", "model.py").partition(_PLACEHOLDERS)[0]
    library = "".join(_source("export/standalone", name) for name in ("layers.py", "networks.py"))
    lines, defined = library.splitlines(keepends=True), {}
    for node in ast.parse(library).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
            name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
            first = node.lineno - 1 - len(getattr(node, "decorator_list", ()))
            defined[name] = "".join(lines[first : node.end_lineno])
    needed, pending = set[str](), [settings]
    while pending:
        used = {n.id for n in ast.walk(ast.parse(pending.pop())) if isinstance(n, ast.Name)}
        pending += [defined[name] for name in used - needed if name in defined]
        needed |= used
    for name, (line, before) in _IMPORTS.items():
        if name in needed:
            network = network.replace(before, f"{line}\n{before}", 1)
    network = network.replace("from typing import Any\n", "")  # Only the placeholders use it.
    return network + "\n\n".join([*(defined[n] for n in defined if n in needed), settings])


def _settings(run: Run, size: Size, models: dict[str, dict[str, TrainTrial]]) -> str:
    constants = {
        "TASK": f'"{run.task}"',
        "FEATURES": size.features,
        "CLASSES": size.classes,
        "METRIC": f'"{run.metric}"',
        "CLASS_WEIGHTS": run.options["class_weights"],
        "HEADLINE": f'"{next(iter(models))}"',
    }
    lines = [*(f"{name} = {value}" for name, value in constants.items()), "MODELS = {"]
    for model, networks in models.items():
        lines.append(f'    "{model}": [')
        for name, trial in networks.items():
            is_design = isinstance(trial.architecture, Design)
            fields = (_space_design if is_design else _design)(trial, size, run.task == "graph")
            fields = {"name": f'"{name}"'} | {k: v for k, v in fields.items() if v is not None}
            fields |= trial.model_dump(include={"epochs", "patience", "seed"})
            fields["batch_size"] = trial.data.batch_size or size.nodes
            arguments = (f"            {field}={value}," for field, value in fields.items())
            lines += [f"        {'Space' * is_design}Design(", *arguments, "        ),"]
        lines.append("    ],")
    return "\n".join([*lines, "}", ""])


def _design(trial: TrainTrial, size: Size, pools_graphs: bool) -> dict[str, Any]:
    """The source of each field of a `Design`; None keeps its default."""
    architecture, chosen = trial.architecture, trial.hyperparameters
    assert isinstance(architecture, Architecture)
    layers = ", ".join(_CLASSES.get(name, name) for name in architecture.aggregators)
    kept = [i for i, feeds in enumerate([architecture.input_skip, *architecture.skips, 1]) if feeds]
    is_summed = pools_graphs and architecture.readout == "sum"
    return {
        "layers": f"[{layers}]",
        "kept": kept,
        "combine": _COMBINERS.get(architecture.layer_aggregator),
        "readout": f"{architecture.readout}_readout" if pools_graphs else None,
        "readout_divisor": size.nodes / size.graphs if is_summed else None,
        "residual": None if architecture.residual == "none" else f'"{architecture.residual}"',
        "norm": _NORMS.get(architecture.norm),
        "activation": f"F.{chosen.activation}",
        "width": chosen.hidden,
        "combined_width": chosen.hidden
        * (len(kept) if architecture.layer_aggregator == "concat" else 1),
        **chosen.model_dump(exclude={"hidden", "activation"}),
    }


def _space_design(trial: TrainTrial, size: Size, pools_graphs: bool) -> dict[str, Any]:
    design, chosen = trial.architecture, trial.hyperparameters
    assert isinstance(design, Design)
    widths = design.widths(size.features, size.classes, chosen.hidden)
    *layers, (_, last, _) = design.shapes(size.features, widths)
    return {
        **{
            part: [each[1:] for each in layers if each[0] == part] for part in ("pre", "mp", "post")
        },
        "embedding_width": last,
        **{name: f'"{design[name]}"' for name in ("connectivity", "aggregation")},
        "batch_norm": design["batch_norm"] == "on",
        "dropout": float(design["dropout"]),
        "activation": _ACTIVATIONS[design["activation"]],
        "readout_divisor": size.nodes / size.graphs if pools_graphs else None,
        "uses_sgd": design["optimiser"] == "sgd",
        "learning_rate": float(design["learning_rate"]),
        "weight_decay": chosen.weight_decay,
    }
