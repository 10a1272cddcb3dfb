"""The background service: one per workspace, which runs what is queued and exits when idle.

It holds a file lock for life. Unlike a process id, that cannot outlive it.
"""

import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from egan_core.spec import machine
from egan_core.spec.errors import UserError, describe
from egan_core.spec.runs import Run
from egan_core.store.store import Store

IDLE_SECONDS = 300
_TICK_SECONDS = 0.1

_ENVIRONMENT = {
    # Keep freed arrays in glibc's heap: faulting in new pages would cost as much as using them.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    # Small blocks that glibc holds back would keep those arrays from merging and being reused.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
    # Idle threads stop spinning soon. On a busy machine they would keep the working ones waiting.
    "GOMP_SPINCOUNT": "3000",
    "OPENBLAS_NUM_THREADS": "1",  # numpy's own pool would compete with torch's.
}


def _lock(store: Store) -> FileLock:
    return FileLock(store.home / "service.lock")


def is_running(store: Store) -> bool:
    """Whether a service is alive. If none is, the runs that it left are marked as interrupted."""
    try:
        with _lock(store).acquire(timeout=0):
            store.interrupt_running()
            return False
    except Timeout:
        return True


def start(store: Store) -> None:
    """Start the service unless it runs. It outlives its caller."""
    with FileLock(store.home / "service-start.lock"):
        if is_running(store):
            return
        with (store.home / "service.log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "egan_core.workers", str(store.home)],
                cwd=Path(__file__).parents[2],  # Finds egan_core even if it is not installed.
                env=_ENVIRONMENT | dict(os.environ),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert process.stdout is not None
        with process.stdout:
            started = process.stdout.readline()
        threading.Thread(target=process.wait, daemon=True).start()
        if not started and not is_running(store):
            raise UserError(f"The background service did not start. See {log.name}.")


def stop(store: Store) -> None:
    """Ask the service to exit once no run is queued or running."""
    if is_running(store):
        (store.home / "service.stop").touch()


def _admissible(queued: Sequence[Run], running: Sequence[Run]) -> Run | None:
    """The oldest queued run whose line has room. Short runs have a line of their own."""
    room = max(1, min(machine.cores(), machine.MAX_WORKERS) // 2)
    taken, busy = Counter(run.is_short for run in running), {run.id for run in running}
    return next(
        (r for r in reversed(queued) if taken[r.is_short] < room and r.id not in busy), None
    )


def _serve(store: Store) -> None:
    from egan_core.workers.pool import Pool

    stop_file = store.home / "service.stop"
    idle_seconds = float(os.environ.get("EGAN_IDLE_SECONDS", IDLE_SECONDS))
    # An open connection saves the short-lived ones from checkpointing the log as they close.
    with closing(Pool()) as pool, store.transaction() as connection:
        connection.execute("SELECT count(*) FROM runs").fetchall()
        pool.grow(min(2, machine.cores()))
        from egan_core.workers.execution import Execution  # Loads while the workers start.
        from egan_core.workers.scheduler import Scheduler

        scheduler, executions = Scheduler(store, pool), list[Execution]()
        idle_since = ticked = time.monotonic()
        while (store.home / "egan.db").exists():
            scheduler.step(_TICK_SECONDS / 2)
            if scheduler.failure:
                raise UserError(scheduler.failure)
            if (now := time.monotonic()) - ticked < _TICK_SECONDS and executions:
                continue
            ticked, alive = now, [each for each in executions if each.thread.is_alive()]
            for execution in executions:
                execution.tick()
            executions, queued = alive, store.runs("queued")
            if run := _admissible(queued, [each.run for each in executions]):
                clock = {"started": time.time() - run.seconds, "updated": None, "finished": None}
                if store.update_run(run.id, ["queued"], state="running", **clock):
                    executions.append(Execution(store, scheduler, run))
            pool.grow(min(2, machine.cores()))
            if executions or queued:
                idle_since = now
            elif stop_file.exists() or now - idle_since > idle_seconds:
                return


def main(home: Path) -> None:
    store = Store(home)
    with suppress(Timeout), _lock(store).acquire(timeout=2):
        store.interrupt_running()
        (home / "service.stop").unlink(missing_ok=True)
        print(os.getpid(), flush=True)  # Tells `start` that the lock is held.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            _serve(store)
        except Exception as error:  # Or the next service would meet the same runs, and fail alike.
            message = describe(error)
            for run in store.runs("queued", "running"):
                store.end_run(run.id, ["queued", "running"], "failed", error=message)
    if (home / "egan.db").exists() and store.runs("queued"):  # Queued as this one was leaving.
        start(store)
