"""The background service: one per workspace, which runs what is queued and exits when idle.

It holds a file lock for life. Unlike a process id, that cannot outlive it.
"""

import os
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from egan_core.spec import machine
from egan_core.spec.errors import UserError, describe, writing
from egan_core.store.store import Store
from egan_core.workers.pool import ENVIRONMENT, Pool


def _lock(store: Store) -> FileLock:
    return FileLock(store.home / "service.lock")


def is_running(store: Store) -> bool:
    """Whether a service is alive. If none is, the runs that it left are marked as interrupted."""
    with writing(store.home), suppress(Timeout), _lock(store).acquire(timeout=0):
        store.interrupt_running()
        return False
    return True


def start(store: Store) -> None:
    """Start the service unless it runs. It outlives its caller."""
    with writing(store.home), FileLock(store.home / "service-start.lock"):
        if is_running(store):
            return
        with (store.home / "service.log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "egan_core.workers", str(store.home)],
                cwd=Path(__file__).parents[2],  # Finds egan_core even if it is not installed.
                env=ENVIRONMENT | dict(os.environ),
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


def _serve(store: Store) -> None:
    # An open connection saves the short-lived ones from checkpointing the log as they close.
    with closing(Pool()) as pool, store.transaction() as connection:
        connection.execute("SELECT count(*) FROM runs").fetchall()
        pool.grow(min(2, machine.cores()))
        from egan_core.workers.loop import Loop  # Loads while the workers start.

        with closing(Loop(store, pool)) as loop:
            loop.serve()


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
