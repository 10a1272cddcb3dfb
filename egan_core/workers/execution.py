"""Carries out one run: calls its workflow in a thread, and records everything that it does."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from egan_core.data.dataset import Dataset
from egan_core.data.library import Library
from egan_core.data.outputs import Outputs
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.errors import CancelledError, StorageError, describe, writing
from egan_core.spec.findings import Entry
from egan_core.spec.options import RunOptions
from egan_core.spec.runs import GUEST_SECONDS, OPTIONS, STAGES, Kind, Run
from egan_core.spec.trials import Outcome, Step, TrialRecord, lane_turn
from egan_core.spec.versions import versions
from egan_core.store.store import Store
from egan_core.workers.scheduler import Claim, Scheduler
from egan_core.workflows import design_space
from egan_core.workflows.auto import auto
from egan_core.workflows.clock import Clock
from egan_core.workflows.compare import compare
from egan_core.workflows.predict import predict
from egan_core.workflows.runner import Job
from egan_core.workflows.search import search
from egan_core.workflows.study import Study
from egan_core.workflows.train import train

WORKFLOWS: dict[Kind, Callable[[Study, Any], object]] = {
    "search": search,
    "train": train,
    "auto": auto,
    "compare": compare,
    "ablate": compare,
    "predict": predict,
    "designs": design_space.designs,
    "similarity": design_space.similarity,
    "recommend": design_space.recommend,
}
_VERSIONS = versions()
_WAITING = {
    "starting": "Starting the workers",
    "compiling": "Compiling the kernels, which happens only once",
}
_OVER_THE_CAP = (
    f"A run from the class link may take {GUEST_SECONDS} s. Lower the epochs, the layers or the "
    "width, and start it again."
)


class Execution:
    """The `Runner` that workflows are handed. The service's own thread calls `tick`."""

    def __init__(self, store: Store, scheduler: Scheduler, run: Run) -> None:
        self._store, self.scheduler, self.run = store, scheduler, run
        self._library = Library(Path(run.data_folder), store.home / "datasets")
        self._lock, self._notes, self._claimed = threading.Lock(), list[str](), set[str]()
        self._start, self._progress, self.is_over = time.monotonic(), 0.0, False
        self._first_result: tuple[float, float] | None = None  # When, and at what progress.
        self._ending: dict[str, Any] | None = None
        self._thread = threading.Thread(target=self._carry_out, daemon=True)
        self._thread.start()

    def _carry_out(self) -> None:
        try:
            options = OPTIONS[self.run.kind](**self.run.options)
            WORKFLOWS[self.run.kind](self._study(options), options)
            with self._storing():
                self._store.drop_unfinished(self.run.id)
            self._end("done", progress=1)
        except CancelledError:
            pass
        except Exception as error:
            self._end("failed", error=describe(error))
        self.scheduler.pool.wake()

    def _end(self, state: str, **fields: Any) -> None:
        """The first ending counts. If it cannot be stored now, `tick` tries again."""
        self._ending = self._ending or {"state": state, **fields}
        with suppress(StorageError):
            self._store.end_run(self.run.id, ["running"], **self._ending)

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """A workflow may forgive a failed trial, but a run that cannot be recorded ends."""
        if self.is_over or self._ending:
            raise CancelledError
        try:
            yield
        except StorageError as error:
            self._end("failed", error=str(error))
            raise CancelledError from None

    def open(self, name: str, fingerprint: str | None) -> tuple[DatasetInfo, str, Dataset]:
        def downloading(text: str, share: float | None) -> None:
            self.record(activity=text if share is None else f"{text}: {share:.0%}")

        fingerprint = fingerprint or self._library.prepare(name, downloading)
        return self._library.info(name), fingerprint, self._library.load(fingerprint)

    def _study(self, options: RunOptions) -> Study:
        _, fingerprint, dataset = self.open(self.run.dataset, self.run.fingerprint)
        while (allowance := self.scheduler.pool.allowance(options)) is None:
            self.record(activity=self._waiting())
            time.sleep(0.05)
        self._allowance = allowance
        self.record(fingerprint=fingerprint, device=allowance.label, versions=_VERSIONS)
        budget = getattr(options, "budget", 0)
        # A short wait to get going counts against a budget. A download or a compilation does not.
        clock = Clock(budget, max(self._start, time.monotonic() - 0.2 * budget))
        return Study(self, dataset, fingerprint, options, self._allowance, clock)

    def submit(self, job: Job) -> Future[Outcome]:
        with self._storing():
            self._store.add_trial(self.run.id, job.stage, job.lane, job.trial)
        folder = self._library.converted / job.trial.data.fingerprint
        claim = Claim(self.run.id, job, self._allowance, folder, self.run.is_short)
        claim.future.add_done_callback(lambda future: self._settle(future, job.share))
        if (outcome := self._store.outcome(claim.key)) is None:
            self._claimed.add(claim.key)
            self.scheduler.add(claim)
        else:
            if claim.key not in self._claimed:
                self.note("Trials that this workspace had already finished were reused.")
            claim.future.set_result(outcome)
        return claim.future

    def _settle(self, future: Future[Outcome], share: float) -> None:
        self.advance(share)
        if isinstance(error := future.exception(), StorageError):
            self._end("failed", error=str(error))

    def record(self, **fields: Any) -> None:
        with self._storing():
            if not self._store.update_run(self.run.id, ["running"], updated=time.time(), **fields):
                raise CancelledError

    def enter(self, entry: Entry) -> None:
        with self._storing():
            self._store.enter(self.run.id, entry)

    def note(self, text: str) -> None:
        with self._lock:
            if text not in self._notes:
                self._notes.append(text)
                self.record(notes=self._notes)

    def advance(self, share: float) -> None:
        with self._lock:
            self._progress += share

    def keep(self, dataset: Dataset) -> str:
        folder = self._library.converted
        with self._lock, self._storing(), writing(folder):  # Two lanes may derive the same one.
            return dataset.save(folder)

    def runs(self, *kinds: Kind) -> list[Run]:
        return self._store.runs(kinds=kinds)

    def trials(self, run: str | None = None) -> list[TrialRecord]:
        return self._store.trials(run or self.run.id)

    def steps(self, key: str) -> list[Step]:
        return self._store.steps(key)

    def outputs(self, key: str) -> Outputs | None:
        path = self._store.artifacts.outputs(key)
        return Outputs.load(path) if path.exists() else None

    def discard(self, key: str) -> None:
        self._store.discard(self.run.id, key)

    def tick(self) -> bool:
        """Record the run's progress, which is also when its cancellation or its end is noticed.

        Says whether it needs another tick.
        """
        is_alive = self._thread.is_alive()
        if failure := self.scheduler.pool.failure:
            self._end("failed", error=failure)
        if self.run.is_guest and time.monotonic() - self._start > GUEST_SECONDS:
            self._end("failed", error=_OVER_THE_CAP)
        try:
            self.record(**self._standing())
        except CancelledError:
            self.is_over = True
            self.scheduler.withdraw(self.run.id)
        if self._ending and not is_alive:
            self._store.end_run(self.run.id, ["running"], **self._ending)
        return is_alive

    def _standing(self) -> dict[str, Any]:
        claims, fields = self.scheduler.running(self.run.id), dict[str, Any]()
        progress = min(1, self._progress + sum(claim.job.share * claim.done for claim in claims))
        if claims:
            job = min(claims, key=lambda claim: claim.job.rank).job
            activity = STAGES[job.stage]
            if job.lane and "splits" in self.run.options:
                turn, turns = lane_turn(job.lane) + 1, self.run.options["splits"]
                activity = f"Round {turn} of {turns}: {activity.lower()}"
            fields = {"activity": activity, "seconds_left": self._seconds_left(progress)}
        elif self._claimed and not progress:
            fields = {"activity": self._waiting()}
        return fields | {"progress": progress}

    def _waiting(self) -> str:
        states = {worker.state for worker in self.scheduler.pool.workers}
        if "busy" in states:
            return "Waiting for a free worker"
        return _WAITING["compiling" if "compiling" in states else "starting"]

    def _seconds_left(self, progress: float) -> float | None:
        now = time.monotonic()
        if self.run.kind == "auto":
            return max(0, self._start + self.run.options["budget"] - now)
        since, before = self._first_result = self._first_result or (now, progress)
        if progress > before and now > since + 1:
            return (1 - progress) * (now - since) / (progress - before)
        return None
