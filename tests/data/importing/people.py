"""A small graph as a user would have it, and an import in the user's own terms."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse


def tables(count=40):
    random = np.random.default_rng(0)
    ids = ["José", "NA", "Zoë B", "#tag", *(f"{3 * number:03}" for number in range(count - 4))]
    nodes = pd.DataFrame(
        {
            "id": ids,
            "age": random.integers(18, 80, count),
            "score": random.normal(size=count).round(2),
            "member": random.integers(2, size=count),
            "city": random.choice(["Zürich", "São Paulo", "Bay, North"], count),
            "label": np.resize(["red", "green", "blue"], count),
        }
    )
    ring = np.arange(count)
    pairs = np.concatenate([[ring, (ring + 1) % count], [ring, (ring + 7) % count]], 1)
    return nodes, pd.DataFrame(np.array(ids)[pairs.T], columns=["source", "target"])


def pairs(edges):
    return {frozenset(map(str, ends)) for ends in edges.to_numpy()[:, :2] if ends[0] != ends[1]}


class Imported(NamedTuple):
    report: object
    dataset: object
    names: object

    @property
    def pairs(self):
        ends = zip(*self.dataset.adjacency.nonzero(), strict=True)
        return {frozenset((self.names.ids[u], self.names.ids[v])) for u, v in ends}

    @property
    def classes(self):
        named = zip(self.names.ids, self.dataset.labels, strict=True)
        return {id_: self.names.classes[label] for id_, label in named if label >= 0}

    @property
    def features(self):
        return pd.DataFrame(sparse.csr_array(self.dataset.features).toarray(), self.names.ids)

    @property
    def check(self):
        return "\n".join(self.report.warnings)
