"""The name of every choice, with the label that people see."""

from typing import Literal, get_args

Aggregator = Literal[
    "sage_sum",
    "sage_mean",
    "sage_max",
    "sage_lstm",
    "gcn",
    "gat",
    "gat_sym",
    "gat_cos",
    "gat_linear",
    "gat_gen_linear",
    "gin",
    "geniepath",
    "dense",
    "ppr",
]
Skip = Literal["identity", "zero"]
LayerAggregator = Literal["concat", "max", "lstm", "none"]
Readout = Literal["sum", "mean", "max", "attention"]
Residual = Literal["none", "add", "linear"]
Norm = Literal["none", "layer", "batch"]
Activation = Literal["elu", "relu", "tanh"]
Metric = Literal["accuracy", "micro_f1", "macro_f1", "roc_auc"]
OneShot = Literal["egan", "asng", "snas", "darts", "graphnas_ws"]
TrialBased = Literal["random", "bayesian", "evolution", "graphnas"]
Strategy = Literal[OneShot, TrialBased]
Preset = Literal["quick", "paper"]
Task = Literal["node", "multilabel", "graph"]

AGGREGATORS: tuple[Aggregator, ...] = get_args(Aggregator)
PAPER_AGGREGATORS = AGGREGATORS[:12]  # Those of Table 8, so any other is named after them.
SKIPS: tuple[Skip, ...] = get_args(Skip)
LAYER_AGGREGATORS: tuple[LayerAggregator, ...] = get_args(LayerAggregator)
READOUTS: tuple[Readout, ...] = get_args(Readout)
PAPER_LAYER_AGGREGATORS = LAYER_AGGREGATORS[:3]
RESIDUALS: tuple[Residual, ...] = get_args(Residual)
NORMS: tuple[Norm, ...] = get_args(Norm)
ONE_SHOT: tuple[OneShot, ...] = get_args(OneShot)
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
MIXING = ("snas", "darts")  # These run every candidate in every step.

MAX_LAYERS = 16

_LABELS = {
    "geniepath": "GeniePath",
    "none": "None",
    "random": "Random",
    "bayesian": "Bayesian",
    "evolution": "Evolution",
    "graphnas": "GraphNAS",
    "graphnas_ws": "GraphNAS-WS",
    "graphnas_own": "GraphNAS, own space",
    "graphnas_ws_own": "GraphNAS-WS, own space",
    "auto": "Auto",
    "sage": "GraphSAGE",
    "sage_jk": "GraphSAGE-JK",
    "geniepath_jk": "GeniePath-JK",
    "geom_gcn": "Geom-GCN",
    "diffpool": "DiffPool",
    "sagpool": "SAGPool",
    "accuracy": "Accuracy",
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "node": "Node classification",
    "multilabel": "Multi-label, unseen graphs",
    "graph": "Graph classification",
}


def label(name: str) -> str:
    """The paper's spelling of a name: `gat_gen_linear` is GAT-GEN-LINEAR."""
    return _LABELS.get(name, name.upper().replace("_", "-"))
