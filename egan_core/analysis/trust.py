"""How far a search can be believed."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from egan_core.analysis.tables import alphas
from egan_core.spec.findings import Trust
from egan_core.spec.trials import Step


def picks(space: Any, last_steps: Sequence[Step]) -> pd.DataFrame:
    """A row for each search and a column for each open slot: its likeliest choice, and its α."""
    return pd.DataFrame(
        {
            slot: list(zip(table.idxmax(axis=1), table.max(axis=1), strict=True))
            for slot, table in alphas(space, last_steps).items()
        }
    )


def agreement(space: Any, chosen: pd.DataFrame) -> tuple[float, float]:
    """How often two searches agree on a slot, and how often uniform draws would."""
    seen = (a[0] == b[0] for slot in chosen for a, b in combinations(chosen[slot], 2))
    return fmean(seen), fmean(1 / len(slot.choices) for slot in space.slots if slot.name in chosen)


def percentile(trust: Trust) -> float:
    """The share of the sample that the result beats, from 0 to 100. A tie counts half."""
    return float(50 + 50 * np.sign(trust.result - np.array(trust.sample)).mean())


def kendall_tau(trust: Trust) -> float | None:
    """Tau-b between the supernet's scores and those from scratch, if neither is constant."""
    from scipy.stats import kendalltau  # Slow to import.

    if len(set(trust.supernet)) < 2 or len(set(trust.sample)) < 2:
        return None
    return float(kendalltau(trust.supernet, trust.sample).statistic)
