"""A worker process: the only kind that loads the engine. It runs one trial at a time."""

import time
from functools import lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch
from numba.core import event

from egan_core.data.dataset import Dataset
from egan_core.engine import devices
from egan_core.engine.trials import Bench
from egan_core.spec.errors import UserError, describe
from egan_core.spec.trials import DataSpec, Outcome, Step
from egan_core.workers.pool import Order

_REPORT_SECONDS = 0.1


class _TellCompiling(event.Listener):
    """numba raises this event only when its cache cannot serve."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.told = connection, False

    def on_start(self, _: Any) -> None:
        if not self.told:
            self.connection.send(("compiling", None))
            self.told = True

    def on_end(self, _: Any) -> None:
        pass


def serve(connection: Connection) -> None:
    """Take orders until the service closes the connection, or dies."""
    with event.install_listener("numba:compile", _TellCompiling(connection)):
        devices.warm_up()
    connection.send(("ready", devices.accelerators()))
    while True:
        order = connection.recv()
        try:
            connection.send(("done", _run(order, connection)))
        except ConnectionError:
            raise
        except Exception as error:
            connection.send(("failed", describe(error)))
        torch.cuda.empty_cache()  # Another worker may be given this GPU next.


@lru_cache(maxsize=1)
def _bench(folder: Path, spec: DataSpec, layers: int, device: str) -> Bench:
    _bench.cache_clear()  # Frees the last dataset before the next one is built.
    return Bench.build(Dataset.load(folder), spec, layers, device)


def _run(order: Order, connection: Connection) -> Outcome:
    trial, steps, sent = order.trial, [], 0.0

    def report(step: Step) -> None:
        nonlocal sent
        steps.append(step)
        if time.monotonic() - sent > _REPORT_SECONDS:
            connection.send(("steps", steps))
            steps.clear()
            sent = time.monotonic()

    devices.use_threads(order.threads)
    try:
        bench = _bench(order.dataset, trial.data, trial.space.layers, order.device)
        outcome = bench.run(trial, report, order.artifacts)
    except torch.OutOfMemoryError:
        raise UserError(
            f"{order.device} ran out of memory. Set a lower memory limit to have large graphs "
            "sampled in batches, or lower the width, the layers or the batch size."
        ) from None
    connection.send(("steps", steps))
    return outcome
