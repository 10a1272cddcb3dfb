"""What a workflow needs from whoever runs it."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from egan_core.data.dataset import Dataset
from egan_core.data.outputs import Outputs
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.findings import Entry
from egan_core.spec.runs import Kind, Run, Stage
from egan_core.spec.trials import Outcome, Step, Trial, TrialRecord
from egan_core.workflows.cost import Work


@dataclass(frozen=True)
class Job:
    """A trial on its way to a worker.

    It makes up `share` of the run's time, and is one of `crowd` that are ready at once. Jobs of
    a lower `rank` go first.
    """

    trial: Trial
    work: Work
    stage: Stage = "final"
    share: float = 0
    crowd: int = 1
    lane: str = ""
    rank: int = 0


class Runner(Protocol):
    """Any thread may call these. Once the run is cancelled, they raise `CancelledError`."""

    def submit(self, job: Job) -> Future[Outcome]:
        """Run or recall a trial. A failed one raises `UserError` from its future."""

    def record(self, **fields: Any) -> None:
        """Set fields of the run."""

    def enter(self, entry: Entry) -> None:
        """Store a comparison's entry."""

    def note(self, text: str) -> None:
        """Tell the user something about the run, once."""

    def advance(self, share: float) -> None:
        """Count a share of the run as done that no job stood for."""

    def keep(self, dataset: Dataset) -> str:
        """Make a derived dataset available to trials, and return its fingerprint."""

    def open(self, name: str, fingerprint: str | None) -> tuple[DatasetInfo, str, Dataset]:
        """Another dataset with its fingerprint: the one that is pinned, or else by its name."""

    def runs(self, *kinds: Kind) -> list[Run]:
        """The workspace's runs of some kinds, the newest first."""

    def trials(self, run: str | None = None) -> list[TrialRecord]:
        """The trials of a run: by default this one's, with any from before it was resumed."""

    def steps(self, key: str) -> list[Step]:
        """A trial's steps."""

    def outputs(self, key: str) -> Outputs | None:
        """A kept trial's outputs, unless they were discarded."""

    def discard(self, key: str) -> None:
        """Delete a trial's weights and outputs, unless another run has that trial too."""
