"""What a trained network says of a dataset's items, as it is stored beside its weights."""

from pathlib import Path
from typing import NamedTuple, Self

from safetensors.numpy import load_file, save_file
from scipy.special import expit, softmax

from egan_core.data.dataset import Array
from egan_core.spec.errors import reading, writing
from egan_core.spec.names import Task

EMBEDDED = 1500  # Items whose embeddings are kept: enough for a map.


class Outputs(NamedTuple):
    """The logits of every node or graph, and the `embeddings` of the items in `embedded`."""

    logits: Array
    embedded: Array
    embeddings: Array

    def probabilities(self, task: Task) -> Array:
        logits = self.logits.astype(float)
        return expit(logits) if task == "multilabel" else softmax(logits, 1)

    def save(self, path: Path) -> None:
        with writing(path):
            save_file(self._asdict(), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading(path):
            return cls(**load_file(path))
