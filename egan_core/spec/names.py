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
]
Skip = Literal["identity", "zero"]
LayerAggregator = Literal["concat", "max", "lstm", "none"]
Readout = Literal["sum", "mean", "max", "attention"]
Activation = Literal["elu", "relu", "tanh"]
Metric = Literal["accuracy", "micro_f1", "macro_f1", "roc_auc"]
Strategy = Literal["egan"]
Preset = Literal["quick", "paper"]
Task = Literal["node", "multilabel", "graph"]

AGGREGATORS: tuple[Aggregator, ...] = get_args(Aggregator)
SKIPS: tuple[Skip, ...] = get_args(Skip)
LAYER_AGGREGATORS: tuple[LayerAggregator, ...] = get_args(LayerAggregator)
READOUTS: tuple[Readout, ...] = get_args(Readout)
PAPER_LAYER_AGGREGATORS = LAYER_AGGREGATORS[:3]

MAX_LAYERS = 16

_LABELS = {
    "geniepath": "GeniePath",
    "none": "None",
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
