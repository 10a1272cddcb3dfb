"""Scores from logits. scikit-learn's take longer than a whole epoch on a small graph."""

import numpy as np

from egan_core.data.dataset import Array
from egan_core.spec.names import Metric


def score(metric: Metric, logits: Array, labels: Array) -> float:
    """`labels` holds a class for each row of `logits`, or a 0 or 1 for each entry."""
    multilabel = labels.ndim == 2
    if not multilabel and metric in ("accuracy", "micro_f1"):  # Equal with one class per row.
        return float((logits.argmax(1) == labels).mean())
    classes = np.arange(logits.shape[1])
    truth = labels > 0 if multilabel else labels[:, None] == classes
    if metric == "roc_auc":
        if not multilabel:
            logits = logits - np.logaddexp.reduce(logits.astype(float), 1, keepdims=True)
        return _mean_auc(logits, truth)
    predicted = logits > 0 if multilabel else logits.argmax(1)[:, None] == classes
    if metric == "accuracy":
        return float((predicted == truth).mean())
    axis = None if metric == "micro_f1" else 0
    hits = np.atleast_1d(np.count_nonzero(predicted & truth, axis))
    claims = np.atleast_1d(np.count_nonzero(predicted, axis) + np.count_nonzero(truth, axis))
    return float(np.mean(2 * hits[claims > 0] / claims[claims > 0])) if claims.any() else 0.0


def score_probabilities(metric: Metric, probabilities: Array, labels: Array) -> float:
    logs = np.log(probabilities + 1e-300)
    return score(metric, probabilities - 0.5 if labels.ndim == 2 else logs, labels)


def _mean_auc(scores: Array, truth: Array) -> float:
    """The chance that a member outranks a non-member, averaged over the classes that have both."""
    areas = []
    for column, member in zip(scores.T, truth.T, strict=True):
        if member.any() and not member.all():
            others, members = np.sort(column[~member]), np.sort(column[member])
            below = others.searchsorted(members, "left") + others.searchsorted(members, "right")
            areas.append(below.mean() / (2 * len(others)))
    return float(np.mean(areas)) if areas else 0.5
