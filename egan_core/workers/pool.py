"""A pool of warm worker processes."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from egan_core.spec.errors import UserError
from egan_core.spec.machine import Device
from egan_core.spec.trials import Trial

_DIED = "A worker process died, most likely for lack of memory. Lower the memory limit or workers."


@dataclass(frozen=True)
class Order:
    """A trial, and where and how a worker is to run it."""

    trial: Trial
    dataset: Path
    weights: Path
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
        self.state = "starting"  # Then perhaps "compiling", then "ready".
        self.order: Order | None = None

    def send(self, order: Order) -> None:
        self.order = order
        self.connection.send(order)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class Pool:
    """`accelerators` is None until the first worker is ready and has looked for them."""

    def __init__(self, target: Callable[[Connection], None] = serve) -> None:
        self._target = target
        self.workers: list[Worker] = []
        self.accelerators: list[Device] | None = None

    def grow(self, count: int) -> None:
        """Have `count` live workers at least."""
        for worker in [
            each for each in self.workers if not each.order and not each.process.is_alive()
        ]:
            self._remove(worker)
        self.workers += [Worker(self._target) for _ in range(count - len(self.workers))]

    def receive(self, timeout: float) -> Iterator[tuple[Order, str, Any]]:
        """Wait for news of trials: their `steps`, then `done` with the outcome. Failures raise."""
        ready = wait([worker.connection for worker in self.workers], timeout)
        for worker in [each for each in self.workers if each.connection in ready]:
            order = worker.order
            try:
                kind, value = worker.connection.recv()
            except (EOFError, ConnectionError):
                self._remove(worker)
                cause = _DIED if worker.state == "ready" else "A worker process could not start."
                raise UserError(f"{cause} The workspace's service.log may say more.") from None
            if kind == "failed":
                self._remove(worker)  # A GPU may stay unusable for the process that hit an error.
                raise UserError(value)
            if kind == "done":
                worker.order = None
            if order is not None:
                yield order, kind, value
            else:
                worker.state = kind
                self.accelerators = value if kind == "ready" else self.accelerators

    def abandon(self) -> None:
        """Stop the trials in hand at once, however long their epochs, by ending their workers."""
        for worker in [each for each in self.workers if each.order]:
            self._remove(worker)

    def close(self) -> None:
        for worker in list(self.workers):
            self._remove(worker)

    def _remove(self, worker: Worker) -> None:
        worker.stop()
        self.workers.remove(worker)
