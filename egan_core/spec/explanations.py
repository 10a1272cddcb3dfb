"""An architecture in plain words."""

from itertools import groupby

from egan_core.spec.comparisons import FAMILIES
from egan_core.spec.names import label
from egan_core.spec.space import Architecture

_ATTENDS = "learns how much each neighbour matters"
_DOES = {
    "sage_sum": "adds the neighbours up, so it can count them",
    "sage_mean": "averages the neighbours and keeps the node's own features apart",
    "sage_max": "takes the largest value among the neighbours",
    "sage_lstm": "reads a few neighbours in turn",
    "gcn": "averages a node with its neighbours, trusting busy ones less",
    **dict.fromkeys(FAMILIES["gat"], _ATTENDS),
    "gin": "adds the neighbours up and passes the sum through a small network",
    "geniepath": f"{_ATTENDS}, and gates what gets through",
    "dense": "ignores the edges",
    "ppr": "spreads each node's features far through the graph",
}
_COMBINES = {
    "concat": "side by side",
    "max": "by their largest values",
    "lstm": "with weights that it learns for each node",
}


def in_words(architecture: Architecture) -> str:
    sentences, layers = [], enumerate(architecture.aggregators, 1)
    for name, run in groupby(layers, key=lambda layer: layer[1]):
        first, *rest = (number for number, _ in run)
        where = f"In layers {first} to {rest[-1]}" if rest else f"In layer {first}"
        sentences.append(f"{where}, {label(name)} {_DOES[name]}.")
    if kept := sum((architecture.input_skip, *architecture.skips)):
        how = _COMBINES[architecture.layer_aggregator]
        sentences.append(f"The classifier sees the last layer and {kept} before it, {how}.")
    return " ".join(sentences)
