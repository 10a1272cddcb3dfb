"""Runs, trials and steps as DataFrames."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from egan_core.spec.datasets import COUNTS, DatasetInfo
from egan_core.spec.design import Design
from egan_core.spec.models import Searchable
from egan_core.spec.names import label
from egan_core.spec.runs import Profile, Run
from egan_core.spec.text import settings
from egan_core.spec.trials import Step, TrialRecord

_SHOWN = {"Validation": 3, "Test": 3}  # Streamlit would cut their digits off instead of rounding.


def curves(steps: Sequence[Step]) -> pd.DataFrame:
    """Losses and the validation score, by epoch."""
    columns = Step._fields[:4]
    return pd.DataFrame([step[:4] for step in steps], columns=columns).set_index("epoch")


def alphas(space: Searchable, steps: Sequence[Step]) -> dict[str, pd.DataFrame]:
    """For each slot that has a choice, its probabilities by epoch and choice."""
    ends = np.cumsum([len(slot.choices) for slot in space.slots])
    parts = np.split(np.array([step.alpha for step in steps]).reshape(-1, ends[-1]), ends[:-1], 1)
    epochs = pd.Index([step.epoch for step in steps], name="epoch")
    return {
        slot.name: pd.DataFrame(part, epochs, list(slot.choices))
        for slot, part in zip(space.slots, parts, strict=True)
        if len(slot.choices) > 1
    }


def trials(records: Iterable[TrialRecord]) -> pd.DataFrame:
    rows = []
    for record in records:
        outcome, chosen = record.outcome, record.trial.hyperparameters
        planned = getattr(record.trial, "architecture", None)
        if isinstance(planned, Design):  # It sets these itself.
            own = {name: float(planned[name]) for name in ("learning_rate", "dropout")}
            chosen = chosen.model_copy(update=own | {"activation": planned["activation"]})
        rows.append(
            {
                "Stage": record.stage,
                "Architecture": outcome.architecture if outcome else planned and str(planned),
                "Validation": outcome and outcome.validation,
                "Test": outcome and outcome.test,
                "Epochs": record.epoch,
                "Width": chosen.hidden,
                "Learning rate": chosen.learning_rate,
                "L2": chosen.weight_decay,
                "Dropout": chosen.dropout,
                "Feature dropout": chosen.feature_dropout,
                "Activation": chosen.activation,
                "Seconds": outcome and outcome.seconds,
                "Dropped out": bool(outcome and outcome.dropped),
                "Overflowed": bool(outcome and outcome.diverged),
            }
        )
    return pd.DataFrame(rows).round(_SHOWN)


def race(records: Iterable[TrialRecord]) -> pd.DataFrame:
    """The finished trainings of a selection, each with the trials' seconds up to its end."""
    rows, seconds = [], 0.0
    for each in records:
        seconds += each.outcome.seconds if each.outcome else 0
        if each.outcome and each.outcome.epoch and each.stage not in ("search", "final"):
            kind = {"confirm": "Repeated", "tune": "Tuned"}.get(each.stage, "Finished")
            kind = "Dropped out" if each.outcome.dropped else kind
            described = (
                each.outcome.architecture,
                settings(each.trial.hyperparameters, each.outcome.architecture),
            )
            rows.append((seconds, each.outcome.validation, kind, *described))
    return pd.DataFrame(rows, columns=["Seconds", "Validation", "Kind", "Architecture", "Settings"])


def runs(found: Iterable[Run]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Run": run.id,
            "Name": run.name,
            "Created": pd.Timestamp(run.created, unit="s", tz="UTC"),
            "Kind": run.kind,
            "Dataset": run.dataset,
            "State": run.placed_state,
            "Progress": run.progress,
            "Metric": label(run.metric),
            "Validation": run.validation,
            "Test": run.test,
            "Architecture": run.architecture,
            "Seconds": run.seconds,
        }
        for run in found
    ).round(_SHOWN)


def datasets(infos: Iterable[DatasetInfo], states: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Dataset": info.name, "State": state, "Task": label(info.task)}
        | {name.capitalize(): getattr(info.size, name, None) for name in COUNTS}
        | {"Metric": label(info.metric), "Credit": info.credit}
        for info, state in zip(infos, states, strict=True)
    )


def profiles(graphs: dict[str, Profile]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Graph": name.capitalize(),
            "Nodes": graph.nodes,
            "Edges": graph.edges,
            "Mean degree": graph.mean_degree,
            "Clustering": graph.clustering,
            "Homophily": graph.homophily,
        }
        for name, graph in graphs.items()
    )
