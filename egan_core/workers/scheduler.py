"""Shares the workers among the trials of every active run."""

import threading
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from egan_core.spec.errors import CancelledError, StorageError, UserError
from egan_core.spec.machine import Allowance, Device
from egan_core.spec.trials import Outcome
from egan_core.store.store import Store
from egan_core.workers.pool import Order, Pool, Worker
from egan_core.workflows.runner import Job

_VALUES_PER_THREAD = 100_000  # With fewer hidden values each, more threads only add overhead.
_MOST_DEATHS = 3
_DIED = (
    f"A worker process died {_MOST_DEATHS} times on one trial, most likely for lack of memory. "
    "Lower the memory limit or the workers. The workspace's service.log may say more."
)


@dataclass(eq=False)
class Claim:
    """A run's wish for one trial. `done` is the share of its epochs that have been run."""

    run: str
    job: Job
    allowance: Allowance
    dataset: Path
    is_short: bool = False
    future: Future[Outcome] = field(default_factory=Future)
    done: float = 0
    deaths: int = 0
    device: str | None = None

    def __post_init__(self) -> None:
        work = self.job.work
        self.key, self.bytes = self.job.trial.key, work.peak_bytes()
        self.side_by_side = self.allowance.side_by_side(self.bytes)
        # The threads follow from the job and the machine, never from timing, so results repeat.
        useful = int(1 + work.batch[0] * work.hidden // _VALUES_PER_THREAD)
        spare = self.allowance.cores // min(self.side_by_side, self.job.crowd)
        self.threads = max(1, min(spare, useful))


class Scheduler:
    """Runs' threads `add` claims. Everything else belongs to the service's own thread."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self.pool = store, pool
        self._lock = threading.Lock()
        self._waiting: list[Claim] = []
        self._running: dict[Worker, Claim] = {}
        self._turns = Counter[str]()  # The trials that each run has had.

    def add(self, claim: Claim) -> None:
        with self._lock:
            self._waiting.append(claim)
        self.pool.wake()

    def running(self, run: str) -> list[Claim]:
        return [claim for claim in self._running.values() if claim.run == run]

    def withdraw(self, run: str) -> None:
        """Cancel a run's claims, and end the workers that have them in hand."""
        with self._lock:
            claims = [claim for claim in self._waiting if claim.run == run]
            self._waiting = [claim for claim in self._waiting if claim.run != run]
        for worker in [each for each, claim in self._running.items() if claim.run == run]:
            self.pool.remove(worker)
            claims.append(self._running.pop(worker))
        for claim in claims:
            claim.future.set_exception(CancelledError())
        del self._turns[run]

    def collect(self) -> None:
        """Take the workers' news."""
        for worker, kind, value in self.pool.receive():
            if worker in self._running:
                self._take(worker, kind, value)

    def _take(self, worker: Worker, kind: str, value: Any) -> None:
        claim = self._running[worker]
        try:
            if kind == "begun":
                self._store.restart_trial(claim.key)
            elif kind == "steps" and value:
                self._store.add_steps(claim.key, value)
                claim.done = value[-1].epoch / claim.job.trial.epochs
            elif kind == "done":
                self._store.finish_trial(claim.key, value)
                self._running.pop(worker).future.set_result(value)
                self._share(claim.key, value)
        except StorageError as error:
            self.pool.remove(worker)
            kind, value = "failed", error
        if kind == "died" and claim.deaths + 1 < _MOST_DEATHS:
            claim.deaths, claim.done = claim.deaths + 1, 0
            self.add(self._running.pop(worker))
        elif kind in ("died", "failed"):
            self._running.pop(worker).future.set_exception(value or UserError(_DIED))

    def _share(self, key: str, outcome: Outcome) -> None:
        with self._lock:
            twins = [claim for claim in self._waiting if claim.key == key]
            self._waiting = [claim for claim in self._waiting if claim.key != key]
        for claim in twins:
            claim.future.set_result(outcome)

    def dispatch(self) -> None:
        """Start what can start."""
        while placed := self._placed(self._next()) or self._placed(self._next(only_short=True)):
            claim, device = placed
            if outcome := self._store.outcome(claim.key):  # Finished just as it was claimed.
                self._share(claim.key, outcome)
                continue
            worker = next((each for each in self.pool.workers if each.state == "ready"), None)
            if worker is None:
                wanted = len(self._running) + len(self._waiting)
                return self.pool.grow(max(len(self._running) + 1, min(wanted, claim.side_by_side)))
            with self._lock:
                self._waiting.remove(claim)
            self._running[worker], claim.device = claim, device.name
            self._turns[claim.run] += 1
            artifacts = self._store.artifacts
            worker.send(
                Order(claim.job.trial, claim.dataset, artifacts, device.name, claim.threads)
            )
            self._take(worker, "begun", None)

    def _next(self, only_short: bool = False) -> Claim | None:
        """The run with the fewest trials in hand goes first, then the one that has had fewest."""
        busy = Counter(claim.run for claim in self._running.values())
        keys = {claim.key for claim in self._running.values()}
        with self._lock:
            ready = [
                claim
                for claim in self._waiting
                if claim.key not in keys and busy[claim.run] < claim.allowance.slots
                if claim.is_short or not only_short
            ]
        return min(ready, key=lambda c: (busy[c.run], self._turns[c.run], c.job.rank), default=None)

    def _placed(self, claim: Claim | None) -> tuple[Claim, Device] | None:
        """With the least busy of its devices, if that has a core or a slot, and the memory."""
        if claim is None:
            return None

        def present(device: Device) -> list[Claim]:
            return [each for each in self._running.values() if each.device == device.name]

        allowance = claim.allowance
        device = min(allowance.devices, key=lambda each: len(present(each)))
        others, slots = present(device), -(-allowance.slots // len(allowance.devices))
        if device.kind == "cpu":
            is_free = sum(each.threads for each in others) < max(allowance.cores, slots)
        else:
            is_free = len(others) < slots
        # A long run's trials may last for hours, so short runs have one slot beyond the others.
        is_free |= claim.is_short and not any(each.is_short for each in others)
        fits = sum(each.bytes for each in others) + claim.bytes <= allowance.memory
        return (claim, device) if not others or (is_free and fits) else None
