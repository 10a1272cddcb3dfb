"""A pool of warm worker processes."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING, Any

from egan_core.spec import machine
from egan_core.spec.machine import Allowance, Device
from egan_core.spec.options import RunOptions
from egan_core.spec.paths import Artifacts
from egan_core.spec.trials import Trial

if TYPE_CHECKING:
    from egan_core.data.dataset import Dataset

_MOST_STILLBORN = 5

ENVIRONMENT = {
    # Keep freed arrays in glibc's heap: faulting in new pages would cost as much as using them.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    # Small blocks that glibc holds back would keep those arrays from merging and being reused.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
    # Idle threads stop spinning soon. On a busy machine they would keep the working ones waiting.
    "GOMP_SPINCOUNT": "3000",
    "OPENBLAS_NUM_THREADS": "1",  # numpy's own pool would compete with torch's.
}


@dataclass(frozen=True)
class Order:
    """A trial, and where and how a worker is to run it."""

    trial: Trial
    dataset: "Path | Dataset"
    artifacts: Artifacts
    device: str
    threads: int


def _serve(connection: Connection) -> None:
    from egan_core.workers import worker  # Only the child process may import torch.

    if hasattr(os, "nice"):
        os.nice(10)  # The pages and the browser go first.
    with suppress(OSError):  # Out of memory, Linux is to end a worker and not the service.
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(EOFError, ConnectionError):
        worker.serve(connection)


def spawn(target: Callable[..., None], *arguments: Any) -> tuple[Connection, BaseProcess]:
    """Call `target` in a new process, with the other end of the connection first."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        process = context.Process(target=target, args=(theirs, *arguments), daemon=True)
        process.start()
    return ours, process


@dataclass(eq=False)
class Worker:
    """One with no `process` here ends when its connection is closed."""

    connection: Connection
    process: BaseProcess | None = None
    state: str = "starting"  # Then perhaps "compiling", then "ready" and "busy" in turn.

    def send(self, order: Order) -> None:
        self.state = "busy"
        with suppress(ConnectionError):  # `Pool.receive` reports its death.
            self.connection.send(order)

    def end(self) -> None:
        """At once, however long its epoch."""
        if self.process:
            self.process.kill()
            self.process.join()
        self.connection.close()


class Pool:
    """This machine's workers. Only `wake` and `allowance` may be called from other threads.

    `failure` says why the pool can do no more.
    """

    def __init__(self) -> None:
        self._alarm, self._bell = multiprocessing.Pipe(duplex=False)
        self._rung, self._stillborn = False, 0
        self._accelerators: list[Device] | None = None
        self.workers: list[Worker] = []
        self.failure: str | None = None

    def allowance(self, options: RunOptions) -> Allowance | None:
        """None until the first worker is ready, and has looked for GPUs."""
        if self._accelerators is None:
            return None
        devices = machine.choose(options.device, [*self._accelerators, machine.cpu()])
        return Allowance.of(devices, options.workers, options.memory)

    def hire(self) -> Worker:
        return Worker(*spawn(_serve))

    def grow(self, count: int) -> None:
        """Have `count` workers at least."""
        while len(self.workers) < count and not self.failure:
            self.workers.append(self.hire())

    @property
    def connections(self) -> list[Connection]:
        """When one of these has something to read, `receive` should be called."""
        return [self._alarm, *(worker.connection for worker in self.workers)]

    def wake(self) -> None:
        if not self._rung:
            self._rung = True
            self._bell.send_bytes(b"!")

    def receive(self) -> Iterator[tuple[Worker, str, Any]]:
        """The news so far: a trial's `steps`, then `done` with its outcome, `failed` with a
        `UserError`, or `died`. A worker that fails is ended, since its GPU may stay unusable."""
        while self._alarm.poll():
            self._alarm.recv_bytes()
        self._rung = False
        ready = wait(self.connections, 0)
        for worker in [each for each in self.workers if each.connection in ready]:
            try:
                kind, value = worker.connection.recv()
            except (EOFError, OSError):
                kind, value = "died", None
                self._stillborn += worker.state in ("starting", "compiling")
            if kind in ("failed", "died"):
                self.remove(worker)
            elif kind == "ready":
                worker.state, self._accelerators, self._stillborn = kind, value, 0
            elif kind != "steps":
                worker.state = "ready" if kind == "done" else kind
            if self._stillborn >= _MOST_STILLBORN:
                self.failure = "The workers cannot start. The workspace's service.log says why."
            yield worker, kind, value

    def remove(self, worker: Worker) -> None:
        worker.end()
        self.workers.remove(worker)

    def close(self) -> None:
        for worker in list(self.workers):
            self.remove(worker)
