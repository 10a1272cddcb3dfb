"""What the service does: admit runs, keep their workers busy, and return when idle."""

import os
import time
from multiprocessing.connection import wait

from egan_core.spec import machine
from egan_core.spec.errors import StorageError
from egan_core.spec.runs import Run
from egan_core.store.store import Store
from egan_core.workers import lines
from egan_core.workers.cluster import Cluster
from egan_core.workers.execution import Execution
from egan_core.workers.pool import Pool
from egan_core.workers.scheduler import Scheduler

IDLE_SECONDS = 300
_TICK_SECONDS = 0.1


class Loop:
    """It has a scheduler for this machine, and one for each cluster that a run is using."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self._executions = store, list[Execution]()
        self._schedulers: dict[tuple[str, str] | None, Scheduler] = {None: Scheduler(store, pool)}

    def serve(self) -> None:
        home, idle_seconds = self._store.home, os.environ.get("EGAN_IDLE_SECONDS", IDLE_SECONDS)
        patience, idle_since, ticked = float(idle_seconds), time.monotonic(), 0.0
        while (home / "egan.db").exists():
            self._step()
            if (now := time.monotonic()) - ticked < _TICK_SECONDS and self._executions:
                continue
            ticked = now
            if self._tick():
                idle_since = now
            elif (home / "service.stop").exists() or now - idle_since > patience:
                return

    def close(self) -> None:
        for scheduler in self._schedulers.values():
            scheduler.pool.close()

    def _step(self) -> None:
        schedulers = self._schedulers.values()
        for each in schedulers:
            each.dispatch()
        wait([end for each in schedulers for end in each.pool.connections], _TICK_SECONDS / 2)
        for each in schedulers:
            each.collect()

    def _tick(self) -> bool:
        """Says whether there is any work."""
        self._executions = [each for each in self._executions if each.tick()]
        for place, scheduler in list(self._schedulers.items()):
            is_used = any(each.scheduler is scheduler for each in self._executions)
            if not is_used and (place or scheduler.pool.failure):
                self._schedulers.pop(place).pool.close()
        queued = self._store.runs("queued")
        running, leaving = (
            [e.run for e in self._executions if e.is_over == over] for over in (False, True)
        )
        if run := lines.admissible(queued, running, leaving):
            self._admit(run)
        if local := self._schedulers.get(None):
            local.pool.grow(min(2, machine.cores()))
        return bool(self._executions or queued)

    def _admit(self, run: Run) -> None:
        try:
            self._store.reserve()
            clock = {"started": time.time() - run.seconds, "updated": None, "finished": None}
            if not self._store.update_run(run.id, ["queued"], state="running", **clock):
                return None
        except StorageError as error:
            return self._store.end_run(run.id, ["queued"], "failed", error=str(error))
        place = (run.cluster, run.options["device"].partition(":")[0]) if run.cluster else None
        if place not in self._schedulers:
            self._schedulers[place] = Scheduler(self._store, Cluster(*place) if place else Pool())
        self._executions.append(Execution(self._store, self._schedulers[place], run))
