"""Carries out one run: calls its workflow, gives the trials to the pool and records everything."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from egan_core.data.dataset import Dataset
from egan_core.data.library import Library
from egan_core.spec import machine
from egan_core.spec.errors import CancelledError, UserError, describe
from egan_core.spec.machine import Device
from egan_core.spec.runs import OPTIONS, STAGES, Kind, Run, Stage
from egan_core.spec.trials import Outcome
from egan_core.store.store import Store
from egan_core.workers.pool import Order, Pool
from egan_core.workflows.runner import Job, Study
from egan_core.workflows.search import search
from egan_core.workflows.train import train

WORKFLOWS: dict[Kind, Callable[[Study, Any], None]] = {"search": search, "train": train}

_TICK_SECONDS = 0.2
_VALUES_PER_THREAD = 100_000  # With fewer hidden values each, more threads only add overhead.
_WAITING = {
    "starting": "Starting the workers",
    "compiling": "Compiling the kernels, which happens only once",
}


def choose_devices(wanted: str, accelerators: Sequence[Device]) -> list[Device]:
    """The devices to spread trials over. `auto` takes every GPU, or else the CPU."""
    present = [*accelerators, machine.cpu()]
    wanted = present[0].kind if wanted == "auto" else wanted
    if chosen := [device for device in present if wanted in (device.name, device.kind)]:
        return chosen
    names = ", ".join(device.name for device in present)
    raise UserError(f"torch finds no device {wanted} here. Choose auto or one of: {names}.")


class Execution:
    """The `Runner` that workflows are handed."""

    def __init__(self, store: Store, pool: Pool, run: Run) -> None:
        self._store, self._pool, self._run = store, pool, run
        self._library = Library(Path(run.data_folder), store.home / "datasets")
        self._options = OPTIONS[run.kind](**run.options)
        self._notes: list[str] = []
        self._position, self._progress, self._ticked = 0, 0.0, 0.0
        self._first_result: tuple[float, float] | None = None  # When, and at what progress.

    def carry_out(self) -> None:
        end: dict[str, Any] = {"state": "done", "progress": 1}
        try:
            WORKFLOWS[self._run.kind](self._study(), self._options)
        except CancelledError:
            return
        except Exception as error:
            end = {"state": "failed", "error": describe(error)}
        finally:
            self._pool.abandon()
        self._store.end_run(self._run.id, ["running"], **end)

    def _study(self) -> Study:
        def downloading(text: str, share: float | None) -> None:
            self._tick(activity=text if share is None else f"{text}: {share:.0%}")

        fingerprint = self._run.fingerprint or self._library.prepare(self._run.dataset, downloading)
        while self._pool.accelerators is None:
            self._pool.grow(1)
            self._tick(activity=self._waiting())
            list(self._pool.receive(_TICK_SECONDS))
        self._devices = choose_devices(self._options.device, self._pool.accelerators)
        self._memory = self._options.memory * 1e9 or min(each.memory for each in self._devices)
        self.record(fingerprint=fingerprint, device=" + ".join(d.label for d in self._devices))
        dataset = self._library.load(fingerprint)
        return Study(self, dataset, fingerprint, self._options, self._devices[0].kind, self._memory)

    def record(self, **fields: Any) -> None:
        if not self._store.update_run(self._run.id, ["running"], updated=time.time(), **fields):
            raise CancelledError

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.append(text)
            self.record(notes=self._notes)

    def keep(self, dataset: Dataset) -> str:
        return dataset.save(self._library.converted)

    def run(self, stage: Stage, jobs: Sequence[Job], share: float) -> list[Outcome]:
        self._store.add_trials(self._run.id, self._position, stage, [job.trial for job in jobs])
        self._position += len(jobs)
        unique = {job.trial.key: job for job in jobs}
        outcomes = {key: outcome for key in unique if (outcome := self._store.outcome(key))}
        if outcomes:
            self.note("Trials that this workspace had already finished were reused.")
        cost = {key: job.work.epoch_seconds() for key, job in unique.items()}
        done = dict.fromkeys(outcomes, 1.0)
        # The longest go first, so that no core waits for one at the end.
        waiting = sorted(
            (key for key in reversed(unique) if key not in outcomes), key=cost.__getitem__
        )
        slots, threads = self._share_out(jobs)
        while len(outcomes) < len(unique):
            self._pool.grow(slots)
            for slot, worker in enumerate(self._pool.workers[:slots]):
                if waiting and worker.state == "ready" and not worker.order:
                    worker.send(self._order(unique[waiting.pop()], slot, threads))
            for order, kind, value in self._pool.receive(_TICK_SECONDS):
                key = order.trial.key
                if kind == "done":
                    self._store.finish_trial(key, value)
                    outcomes[key], done[key] = value, 1
                elif value:
                    self._store.add_steps(key, value)
                    done[key] = value[-1].epoch / order.trial.epochs
            fraction = sum(cost[key] * done[key] for key in done) / sum(cost.values())
            busy = any(worker.order for worker in self._pool.workers) or bool(done)
            self._advance(
                STAGES[stage] if busy else self._waiting(), self._progress + share * fraction
            )
        self._progress += share
        return [outcomes[job.trial.key] for job in jobs]

    def _share_out(self, jobs: Sequence[Job]) -> tuple[int, int]:
        """How many trials run at a time, and the threads of each.

        Both follow from the jobs and the machine, never from timing, so results can be repeated.
        """
        cores, on_cpu = machine.cores(), self._devices[0].kind == "cpu"
        usual = min(cores, machine.MAX_WORKERS) if on_cpu else len(self._devices)
        room = int(self._memory // max(job.work.peak_bytes() for job in jobs)) * len(self._devices)
        slots = max(1, min(self._options.workers or usual, len(jobs), room))
        values = max(job.work.batch[0] * job.work.hidden for job in jobs)
        return slots, max(1, min(cores // slots, int(1 + values // _VALUES_PER_THREAD)))

    def _order(self, job: Job, slot: int, threads: int) -> Order:
        trial = job.trial
        self._store.restart_trial(trial.key)
        folder = self._library.converted / trial.data.fingerprint
        device = self._devices[slot % len(self._devices)].name
        return Order(trial, folder, self._store.weights_path(trial.key), device, threads)

    def _waiting(self) -> str:
        compiling = any(worker.state == "compiling" for worker in self._pool.workers)
        return _WAITING["compiling" if compiling else "starting"]

    def _advance(self, activity: str, progress: float) -> None:
        now, left = time.monotonic(), None
        if self._first_result is None and progress > self._progress:
            self._first_result = now, progress
        if (
            self._first_result
            and progress > self._first_result[1]
            and now > self._first_result[0] + 1
        ):
            left = (
                (1 - progress) * (now - self._first_result[0]) / (progress - self._first_result[1])
            )
        self._tick(activity=activity, progress=progress, seconds_left=left)

    def _tick(self, **fields: Any) -> None:
        """Record the run's progress now and then, which is also when a cancellation is noticed."""
        if time.monotonic() - self._ticked > _TICK_SECONDS / 2:
            self._ticked = time.monotonic()
            self.record(**fields)
