"""What a model says of each node or graph, by the user's own ids and class names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from egan_core.analysis import classes
from egan_core.data.dataset import TEST, TRAIN, VALIDATION, Array
from egan_core.data.metrics import score_probabilities
from egan_core.data.outputs import Outputs
from egan_core.export.standalone import spreadsheet
from egan_core.spec.importing import Names
from egan_core.spec.names import Metric

_PARTS = {"test": TEST, "validation": VALIDATION, "train": TRAIN}


@dataclass(frozen=True, eq=False)
class Predictions:
    """`outputs` are those of the model's first network, whose embeddings the map shows."""

    names: Names
    probabilities: Array
    labels: Array
    roles: Array | None
    outputs: Outputs

    @property
    def is_multilabel(self) -> bool:
        return self.labels.ndim == 2

    @cached_property
    def parts(self) -> dict[str, Array]:
        """The rows that can be scored: each part of the split, or in new data the labelled ones."""
        if self.roles is not None:
            return {name: np.flatnonzero(self.roles == role) for name, role in _PARTS.items()}
        known = np.flatnonzero((self.labels >= 0).reshape(len(self.labels), -1).all(1))
        return {"labelled": known} if len(known) else {}

    def table(self, rows: Array | None = None) -> pd.DataFrame:
        """`known` is the class that the data gave, and `split` the part that the row was in."""
        chosen: Any = slice(None) if rows is None else rows
        ids = self.names.ids if rows is None else [self.names.ids[row] for row in rows]
        labels, names = self.labels[chosen], self.names.classes
        more = {"known": spreadsheet.named(names, labels > 0 if self.is_multilabel else labels)}
        if self.roles is not None:
            parts = sorted(_PARTS, key=_PARTS.__getitem__)
            more["split"] = spreadsheet.named(parts, self.roles[chosen] - TRAIN)
        return spreadsheet.table(ids, names, self.probabilities[chosen], self.is_multilabel, **more)

    def preview(self, most: int) -> pd.DataFrame:
        """The table's first rows, with those of no known class before the others."""
        is_known = (self.labels >= 0).reshape(len(self.labels), -1).all(1)
        return self.table(np.argsort(is_known, kind="stable")[:most])

    def csv(self) -> bytes:
        return spreadsheet.as_csv(self.table())

    def score(self, metric: Metric, part: str) -> float:
        return score_probabilities(metric, *self._of(part))

    def class_scores(self, part: str) -> pd.DataFrame:
        return classes.scores(*self._of(part), self.names.classes)

    def confusion(self, part: str) -> pd.DataFrame:
        return classes.confusion(*self._of(part), self.names.classes)

    def embedding_map(self) -> pd.DataFrame:
        """A sample of the table's rows, without probabilities and with an `x` and a `y`."""
        x, y = classes.flattened(self.outputs.embeddings).T
        return self.table(self.outputs.embedded)[["id", "predicted", "known"]].assign(x=x, y=y)

    def _of(self, part: str) -> tuple[Array, Array]:
        return self.probabilities[self.parts[part]], self.labels[self.parts[part]]
