"""A pool of workers on a Ray cluster, reached through a process of its own.

Ray ends a process that loses its cluster, and connects each to one cluster only. So the service
leaves it to `bridge.py`, to which it hands one connection for each worker that it wants.
"""

import math
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from egan_core.spec.machine import Allowance, Device
from egan_core.spec.options import RunOptions
from egan_core.workers.pool import Pool, Worker, spawn

_PATIENCE_SECONDS = 30


def _serve(control: Connection, address: str, kind: str) -> None:
    from egan_core.workers import bridge  # Only the child process may import Ray.

    bridge.serve(control, address, kind)


class Cluster(Pool):
    """Each worker has one CPU or one GPU, as the `kind` of device says."""

    def __init__(self, address: str, kind: str) -> None:
        super().__init__()
        self._address, self._deadline = address, time.monotonic() + _PATIENCE_SECONDS
        self._bridge = Worker(*spawn(_serve, address, kind))
        self._offer: tuple[list[Device], int] | None = None

    def allowance(self, options: RunOptions) -> Allowance | None:
        if self._offer is None:
            return None
        devices, slots = self._offer
        memory = options.memory * 1e9 or min(device.memory for device in devices)
        return Allowance(tuple(devices), min(options.workers or slots, slots), memory, cores=1)

    def hire(self) -> Worker:
        ours, theirs = multiprocessing.Pipe()
        with theirs, suppress(ConnectionError):  # `receive` reports the bridge's death.
            self._bridge.connection.send(theirs)
        return Worker(ours)

    @property
    def connections(self) -> list[Connection]:
        return [*super().connections, self._bridge.connection]

    def receive(self) -> Iterator[tuple[Worker, str, Any]]:
        cure = "Check it with `ray status`, then resume the run, there or on this machine."
        try:
            if self._bridge.connection.poll():
                kind, value = self._bridge.connection.recv()
                self._deadline = math.inf
                if kind == "ready":
                    self._offer = value
                elif kind == "failed":
                    self.failure = self.failure or value
        except (EOFError, OSError):
            self.failure = self.failure or f"Lost the Ray cluster at {self._address}. {cure}"
        if time.monotonic() > self._deadline:
            self.failure = self.failure or f"No Ray cluster answers at {self._address}. {cure}"
        return super().receive()

    def close(self) -> None:
        super().close()
        self._bridge.end()  # Ray ends the actors of a driver that is gone.
