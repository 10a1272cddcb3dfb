"""A pool of warm worker processes."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from egan_core.spec.machine import Device
from egan_core.spec.paths import Artifacts
from egan_core.spec.trials import Trial

_DIED = "A worker process died, most likely for lack of memory. Lower the memory limit or workers."
_STILLBORN = "A worker process could not start."


@dataclass(frozen=True)
class Order:
    """A trial, and where and how a worker is to run it."""

    trial: Trial
    dataset: Path
    artifacts: Artifacts
    device: str
    threads: int


def serve(connection: Connection) -> None:
    from egan_core.workers import worker  # Only the child process may import torch.

    if hasattr(os, "nice"):
        os.nice(10)  # The pages and the browser go first.
    with suppress(EOFError, ConnectionError):
        worker.serve(connection)


class Worker:
    def __init__(self, target: Callable[[Connection], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=target, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.state = "starting"  # Then perhaps "compiling", then "ready" and "busy" in turn.

    def send(self, order: Order) -> None:
        self.state = "busy"
        with suppress(ConnectionError):  # `Pool.receive` reports its death.
            self.connection.send(order)


class Pool:
    """Only `wake` may be called from other threads.

    `accelerators` is None until the first worker is ready and has looked for them.
    """

    def __init__(self, target: Callable[[Connection], None] = serve) -> None:
        self._target = target
        self._alarm, self._bell = multiprocessing.Pipe(duplex=False)
        self._rung = False
        self.workers: list[Worker] = []
        self.accelerators: list[Device] | None = None

    def grow(self, count: int) -> None:
        """Have `count` workers at least."""
        self.workers += [Worker(self._target) for _ in range(count - len(self.workers))]

    def wake(self) -> None:
        """End the wait in `receive`."""
        if not self._rung:
            self._rung = True
            self._bell.send_bytes(b"!")

    def receive(self, timeout: float) -> Iterator[tuple[Worker, str, Any]]:
        """Wait for news: a trial's `steps`, then `done` with its outcome, or `failed` with why.

        A worker that fails is ended, since a GPU may stay unusable for it.
        """
        ready = wait([self._alarm, *(worker.connection for worker in self.workers)], timeout)
        while self._alarm.poll():
            self._alarm.recv_bytes()
        self._rung = False
        for worker in [each for each in self.workers if each.connection in ready]:
            try:
                kind, value = worker.connection.recv()
            except (EOFError, ConnectionError):
                cause = _DIED if worker.state in ("ready", "busy") else _STILLBORN
                kind, value = "failed", f"{cause} The workspace's service.log may say more."
            if kind == "failed":
                self.remove(worker)
            elif kind != "steps":
                worker.state = "ready" if kind == "done" else kind
                self.accelerators = value if kind == "ready" else self.accelerators
            yield worker, kind, value

    def remove(self, worker: Worker) -> None:
        """End a worker at once, however long its epoch."""
        worker.process.kill()
        worker.process.join()
        worker.connection.close()
        self.workers.remove(worker)

    def close(self) -> None:
        for worker in list(self.workers):
            self.remove(worker)
