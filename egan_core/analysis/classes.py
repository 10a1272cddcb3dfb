"""How a model does class by class, and where it puts each item."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from egan_core.data.dataset import Array


def confusion(probabilities: Array, labels: Array, classes: Sequence[str]) -> pd.DataFrame:
    """Counts by known class (rows) and predicted class (columns)."""
    count = len(classes)
    cells = np.bincount(labels * count + probabilities.argmax(1), minlength=count**2)
    return pd.DataFrame(cells.reshape(count, count), classes, classes)


def scores(probabilities: Array, labels: Array, classes: Sequence[str]) -> pd.DataFrame:
    """A score is missing where it would divide by zero. scikit-learn takes a second to import."""
    if labels.ndim == 2:
        said, known = probabilities > 0.5, labels > 0
        hits, claims, members = (each.sum(0) for each in (said & known, said, known))
    else:
        counts = confusion(probabilities, labels, classes).to_numpy()
        hits, claims, members = counts.diagonal(), counts.sum(0), counts.sum(1)
    right = pd.Series(hits)
    return pd.DataFrame(
        {
            "Class": classes,
            "Precision": right / claims,
            "Recall": right / members,
            "F1": 2 * right / (claims + members),
            "Count": members,
        }
    )


def flattened(vectors: Array) -> Array:
    """The first two principal components."""
    centred = np.nan_to_num(vectors.astype(float))
    centred -= centred.mean(0)
    return centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, [-1, -2]]
