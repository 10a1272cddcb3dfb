"""A finished run, with its data and its trained networks."""

import secrets
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import Any

from safetensors import safe_open

from egan_core.data.dataset import Array, Dataset
from egan_core.data.library import Library
from egan_core.data.outputs import EMBEDDED, Outputs
from egan_core.data.splits import split_roles
from egan_core.export.predictions import Predictions
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.design import Design
from egan_core.spec.errors import UserError, reading
from egan_core.spec.importing import Names
from egan_core.spec.models import Model, parse_model
from egan_core.spec.options import PredictOptions
from egan_core.spec.runs import Run
from egan_core.spec.space import Architecture
from egan_core.spec.studies import STUDIES
from egan_core.spec.trials import TrainTrial, TrialRecord
from egan_core.store.store import Store


def models(run: Run, records: list[TrialRecord]) -> dict[str, list[TrialRecord]]:
    """The networks of the `single` model and of any `ensemble`, the headline first."""
    by_key = {record.key: record for record in records}
    if run.kind == "predict":
        return {"ensemble" if len(records) > 1 else "single": records}
    if run.kind in ("compare", "ablate"):
        return {}
    if run.single and run.ensemble:
        keys = {"single": run.single.trials[:1], "ensemble": run.ensemble.trials}
        order = sorted(keys, key=lambda name: name != run.headline)
        return {name: [by_key[key] for key in keys[name]] for name in order}
    finals = [(r.outcome.merit, r) for r in records if r.stage == "final" and r.outcome]
    return {"single": [max(finals, key=lambda each: each[0])[1]]} if finals else {}


@dataclass(frozen=True, eq=False)
class Result:
    """`carry_out` has a worker do a predict run, and returns that run once it has ended."""

    run: Run
    store: Store
    library: Library
    carry_out: Callable[[DatasetInfo, PredictOptions], Run]

    def __post_init__(self) -> None:
        run = self.run
        if run.kind in STUDIES:
            raise UserError(
                f"Run {run.id} is a study, which has no one model. Train a design to export it, "
                f"or save the study's table with: egan show {run.id} --to FILE.csv"
            )
        if run.state != "done":
            cure = f"Wait for it: egan show {run.id} --wait" if run.active else "Resume it first."
            raise UserError(f"Run {run.id} is {run.state}, so it has no result yet. {cure}")

    @property
    def fingerprint(self) -> str:
        found = self.run.fingerprint
        if not found or not (self.library.converted / found).is_dir():
            raise UserError(
                f"The data of run {self.run.id} is gone from the workspace. Import or load "
                f"{self.run.dataset} again."
            )
        return found

    @cached_property
    def dataset(self) -> Dataset:
        return self.library.load(self.fingerprint)

    @cached_property
    def names(self) -> Names:
        return self.library.names(self.fingerprint)

    @cached_property
    def encoding(self) -> dict[str, Any] | None:
        return self.library.encoding(self.fingerprint)

    @cached_property
    def roles(self) -> Array | None:
        """Each item's part of the split. Data that was only predicted has no split."""
        is_split = self.run.kind != "predict"
        return split_roles(self.dataset, self.run.options["split"]) if is_split else None

    @cached_property
    def records(self) -> list[TrialRecord]:
        return self.store.trials(self.run.id)

    @cached_property
    def models(self) -> dict[str, list[TrialRecord]]:
        return models(self.run, self.records)

    @property
    def items(self) -> str:
        """What it classifies."""
        return "graphs" if self.run.task == "graph" else "nodes"

    def title(self, model: str) -> str:
        size = len(self.networks(model))
        name = f"Ensemble of {size}" if model == "ensemble" else "Best single network"
        return name + " (the headline)" * (model == self.run.headline)

    def about_map(self, model: str) -> str:
        whose = "the ensemble's first network" if model == "ensemble" else "the network"
        which = f"A sample of {EMBEDDED:,}" if len(self.dataset.labels) > EMBEDDED else "All"
        return (
            f"{which} {self.items}, as the last layer of {whose} sees them, flattened to two "
            "dimensions. Classes that overlap here may lie apart in the others."
        )

    @property
    def architecture(self) -> Model | None:
        """The run's one architecture, or that of its single model."""
        run = self.run
        return parse_model(run.architecture) if run.architecture and not run.results else None

    @property
    def why_no_model(self) -> str | None:
        if self.models:
            return None
        if self.run.kind == "search":
            return (
                "This search stopped before the final training, so it has no model. Train its "
                f"architecture, {self.run.architecture}, or search again with a final repeat."
            )
        return (
            "A comparison or an ablation has no one model. To get one, search or train with the "
            "method or the architecture that you prefer."
        )

    @property
    def why_no_code(self) -> str | None:
        if self.models and not isinstance(self.architecture, Architecture | Design):
            return (
                f"{self.run.architecture} is a baseline's or GraphNAS's network, so it "
                "has no model.py. EGAN itself still predicts with it."
            )
        return self.why_no_model

    def networks(self, model: str | None = None) -> list[TrialRecord]:
        """Those of one of the `models`: by default, of the headline."""
        if reason := self.why_no_model:
            raise UserError(reason)
        if (model := model or next(iter(self.models))) not in self.models:
            known = " or ".join(self.models)
            raise UserError(f"Run {self.run.id} has no model {model!r}. Choose {known}.")
        return self.models[model]

    def trainings(self, model: str) -> dict[str, tuple[str, TrainTrial]]:
        """The key and the trial of each of a model's networks, by a name for its file."""
        return {
            f"{model}-{number}" if model == "ensemble" else model: (record.key, record.trial)
            for number, record in enumerate(self.networks(model), 1)
            if isinstance(record.trial, TrainTrial)
        }

    def has_outputs(self, model: str | None = None) -> bool:
        """Whether `predictions` needs no worker. Early releases stored the weights alone."""
        return all(self.store.artifacts.outputs(r.key).exists() for r in self.networks(model))

    def predictions(self, model: str | None = None) -> Predictions:
        """For the run's own data."""
        networks, path = self.networks(model), self.store.artifacts.outputs
        if not self.has_outputs(model):
            for own, made in zip(
                networks, self._apply(model, self.fingerprint).records, strict=True
            ):
                draft = path(secrets.token_hex(8))  # Another process may be reading.
                shutil.copyfile(path(made.key), draft).replace(path(own.key))
        outputs = [Outputs.load(path(record.key)) for record in networks]
        chances = reduce(add, (each.probabilities(self.run.task) for each in outputs)) / len(
            outputs
        )
        return Predictions(self.names, chances, self.dataset.labels, self.roles, outputs[0])

    def predictions_for(
        self,
        sources: Sequence[Any],
        model: str | None,
        warn: Callable[[str], object],
        **options: Any,
    ) -> Predictions:
        """For new files, with any `ImportOptions`, or without sources for the run's own data."""
        if not sources:
            return self.predictions(model)
        self.networks(model)  # A run without one is refused before the files are read.
        fingerprint = self.library.encode_like(self.fingerprint, sources, warn, **options)
        return self._apply(model, fingerprint).predictions()

    def _apply(self, model: str | None, fingerprint: str) -> "Result":
        run, keys = self.run, tuple(record.key for record in self.networks(model))
        if run.kind == "predict":
            raise UserError(f"Run {run.id} only predicted. Use run {run.options['source']}.")
        for key in keys:
            self.weights(key)
        size, taken = self.dataset.size, ("metric", "batch_size", "memory")
        options = PredictOptions(
            **{name: run.options[name] for name in taken if name in run.options},
            source=run.id,
            weights=keys,
            mean_graph_size=size.nodes / size.graphs,
        )
        info = DatasetInfo(
            name=run.dataset,
            task=run.task,
            size=self.library.load(fingerprint).size,
            about="",
            credit="",
            fingerprint=fingerprint,
        )
        ended = self.carry_out(info, options)
        if ended.state != "done":
            raise UserError(ended.error or f"The prediction was {ended.state}. Ask for it again.")
        return replace(self, run=ended)

    def weights(self, key: str) -> Path:
        with reading(path := self.store.artifacts.weights(key)), safe_open(path, "numpy"):
            return path
