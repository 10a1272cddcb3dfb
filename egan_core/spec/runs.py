"""Runs, as the store keeps them and users see them."""

import time
from typing import Any, Literal

from pydantic import BaseModel

from egan_core.spec.comparisons import AblateOptions, CompareOptions
from egan_core.spec.findings import Findings, Standing
from egan_core.spec.names import Metric, Task
from egan_core.spec.options import (
    AutoOptions,
    PredictOptions,
    RunOptions,
    SearchOptions,
    TrainOptions,
)
from egan_core.spec.studies import DesignsOptions, RecommendOptions, SimilarityOptions

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
Kind = Literal[
    "search", "train", "auto", "compare", "ablate", "predict", "designs", "similarity", "recommend"
]
Stage = Literal[
    "search", "try", "retrain", "tune", "race", "confirm", "final", "check", "predict", "study"
]

MAX_QUEUED = 100  # Runs from the class link may take half of these places.
MAX_NAME = 80
SHORT_SECONDS = 120  # Of one core, by the forecast.
GUEST_SECONDS = 300  # On the clock.

OPTIONS: dict[Kind, type[RunOptions]] = {
    "search": SearchOptions,
    "train": TrainOptions,
    "auto": AutoOptions,
    "compare": CompareOptions,
    "ablate": AblateOptions,
    "predict": PredictOptions,
    "designs": DesignsOptions,
    "similarity": SimilarityOptions,
    "recommend": RecommendOptions,
}
STAGES: dict[Stage, str] = {
    "search": "Searching",
    "try": "Trying architectures",
    "retrain": "Retraining the candidates",
    "tune": "Tuning",
    "race": "Racing",
    "confirm": "Repeating the leaders",
    "final": "Final training",
    "check": "Checking the search",
    "predict": "Predicting",
    "study": "Training designs",
}


class Profile(BaseModel):
    """A graph's vital statistics.

    `degree_shares[i]` is the share of nodes whose degree is 0 (i = 0), or 2^(i-1) to 2^i - 1.
    """

    nodes: int
    edges: int
    mean_degree: float
    degree_shares: list[float]
    clustering: float
    class_shares: list[float]
    homophily: float | None = None


class Run(Findings):
    """A snapshot of one workflow call.

    A comparison or an ablation has `results` and a `verdict`, and its other findings are those
    of its first searcher, as means over the splits. `forecast` is the seconds expected on one core.
    """

    id: str
    kind: Kind
    dataset: str
    task: Task
    options: dict[str, Any]
    data_folder: str
    created: float
    name: str = ""
    cluster: str | None = None  # The address of a Ray cluster.
    is_guest: bool = False  # Whether it was started from the class link.
    place: int | None = None  # In its line of the queue, from 1.
    state: State = "queued"
    activity: str = "Waiting in the queue"
    progress: float = 0
    seconds_left: float | None = None
    started: float | None = None
    updated: float | None = None
    finished: float | None = None
    error: str | None = None
    notes: list[str] = []
    device: str | None = None
    fingerprint: str | None = None
    versions: dict[str, str] = {}
    profiles: dict[str, Profile] = {}
    forecast: float | None = None
    results: list[Standing] = []
    verdict: str | None = None
    over_seeds: bool = False  # Whether it repeats over seeds, for want of a second split.

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def is_short(self) -> bool:
        return self.forecast is not None and self.forecast <= SHORT_SECONDS

    @property
    def placed_state(self) -> str:
        return f"{self.state}, place {self.place}" if self.place else self.state

    @property
    def title(self) -> str:
        return f"{self.name or f'{self.kind.capitalize()} on {self.dataset}'} ({self.id})"

    def matches(self, words: str) -> bool:
        """Whether each word is part of its id, name, kind, dataset, state or architecture."""
        parts = self.id, self.name, self.kind, self.dataset, self.state, self.architecture or ""
        return all(word in " ".join(parts).casefold() for word in words.casefold().split())

    @property
    def splits(self) -> str:
        """The split or splits that it runs on, in words."""
        first, count = self.options["split"], self.options.get("splits", 1)
        if count == 1:
            return f"split {first}"
        if self.over_seeds or first == "public":
            return f"{count} seeds on split {first}"
        return f"splits {first} to {first + count - 1}"

    @property
    def metric(self) -> Metric:
        return self.options["metric"]

    @property
    def seconds(self) -> float:
        """The time on the clock, without the wait in the queue."""
        return 0 if self.started is None else (self.finished or time.time()) - self.started

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        fields = self.model_dump(mode="json", exclude={"id"})
        return {"run": self.id, "metric": self.metric, "seconds": round(self.seconds, 3)} | fields
