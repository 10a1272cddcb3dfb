"""Gumbel-softmax samples (Eq. 5), and the gradient through them (Eq. 7)."""

import numpy as np

from egan_core.data.dataset import Array


def gumbel_softmax(theta: Array, temperature: float, random: np.random.Generator) -> Array:
    """Eq. 5, for each row of probabilities. A row's largest entry is an exact draw from it."""
    with np.errstate(divide="ignore"):
        scores = (np.log(theta) + random.gumbel(size=theta.shape)) / temperature
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def through_softmax(to_z: Array, z: Array, theta: Array, temperature: float) -> Array:
    """Eq. 7: the gradient with respect to θ, from that with respect to a sample z of Eq. 5."""
    centred = to_z - (z * to_z).sum(1, keepdims=True)
    return z * centred / (temperature * np.where(theta > 0, theta, 1))
