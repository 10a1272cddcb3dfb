"""Gives a trained network's weights the names and shapes of the standalone layers'."""

import re
from collections.abc import Iterator

import numpy as np

from egan_core.data.dataset import Array

_RENAMES = (
    (r"(sage_(?:sum|mean|max))\.pooled", r"\1.lin_l"),
    (r"(sage_(?:sum|mean|max))\.own", r"\1.lin_r"),
    (r"\.pool\.cell", ".cell"),
    (r"gcn\.project\.bias", "gcn.bias"),
    (r"(gcn|gat|geniepath\.breadth)\.project", r"\1.lin"),
    (r"gin\.eps", "gin.conv.eps"),
    (r"gin\.inner", "gin.conv.nn.lins.0"),
    (r"gin\.outer", "gin.conv.nn.lins.1"),
    (r"onward\.(\w+)", r"lstm.\1_l0"),
    (r"backward\.(\w+)", r"lstm.\1_l0_reverse"),
    (r"readouts\.attention\.score", "readout.gate_nn"),
    # The supernet names the candidate in each slot, and a derived network has only one.
    (r"^((?:layers|norms)\.\d+)\.\w+", r"\1"),
    (r"^heads\.\w+\.", ""),
)


def standalone(weights: dict[str, Array]) -> dict[str, Array]:
    converted = {}
    for name, values in _reshaped(weights):
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        converted[name] = values.copy(order="C")
    return converted


def _reshaped(weights: dict[str, Array]) -> Iterator[tuple[str, Array]]:
    for name, values in weights.items():
        if re.fullmatch(r"(embed|(pre|mp|post)\.\d+\.own)\.weight", name):
            yield name, values.T
        elif re.search(r"\.(gat|breadth)\.attend$", name):
            yield name.replace("attend", "att_src"), values[:1]
            yield name.replace("attend", "att_dst"), values[1:]
        elif re.search(r"\.(cell|depth|onward|backward)\.(weight|bias)$", name):
            # torch's LSTMs keep the input's part and the state's apart.
            is_bias, width = values.ndim == 1, len(values) // 4
            yield f"{name}_ih", values if is_bias else values[:, :-width]
            yield f"{name}_hh", np.zeros_like(values) if is_bias else values[:, -width:]
        else:
            yield name, values
