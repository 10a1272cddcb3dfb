"""Runs, as the store keeps them and users see them."""

import time
from typing import Any, Literal

from pydantic import BaseModel

from egan_core.spec.names import Task
from egan_core.spec.options import Hyperparameters, RunOptions, SearchOptions, TrainOptions

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
Kind = Literal["search", "train"]
Stage = Literal["search", "retrain", "tune", "final"]

OPTIONS: dict[Kind, type[RunOptions]] = {"search": SearchOptions, "train": TrainOptions}
STAGES: dict[Stage, str] = {
    "search": "Searching",
    "retrain": "Retraining the candidates",
    "tune": "Tuning",
    "final": "Final training",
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


class Run(BaseModel):
    """A snapshot of one workflow call. Scores run from 0 to 1, and times are in seconds.

    `validation` and `test` are means over the final trainings, and `test_std` is the spread
    over their seeds on this one split. A search without repeats has the supernet's `validation`.
    """

    id: str
    kind: Kind
    dataset: str
    task: Task
    options: dict[str, Any]
    data_folder: str
    created: float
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
    profiles: dict[str, Profile] = {}
    architecture: str | None = None
    hyperparameters: Hyperparameters | None = None
    parameters: int | None = None
    validation: float | None = None
    test: float | None = None
    test_std: float | None = None
    search_seconds: float | None = None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def metric(self) -> str:
        return self.options["metric"]

    @property
    def seconds(self) -> float:
        """The time on the clock, without the wait in the queue."""
        return 0 if self.started is None else (self.finished or time.time()) - self.started

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        fields = self.model_dump(mode="json", exclude={"id"})
        return {"run": self.id, "metric": self.metric, "seconds": round(self.seconds, 3)} | fields
