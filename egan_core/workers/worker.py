"""A worker process: the only kind that loads the engine. It runs one trial at a time."""

import time
from collections.abc import Callable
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

Send = Callable[[tuple[str, Any]], None]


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
        connection.send(carry_out(connection.recv(), connection.send))


def carry_out(order: Order, send: Send) -> tuple[str, Outcome | UserError]:
    """Run a trial, `send` its steps as it goes, and return the message that ends it."""
    try:
        return "done", _run(order, send)
    except ConnectionError:
        raise
    except Exception as error:
        return "failed", error if isinstance(error, UserError) else UserError(describe(error))
    finally:
        torch.cuda.empty_cache()  # Another worker may be given this GPU next.


@lru_cache(maxsize=1)
def _bench(data: Path | Dataset, spec: DataSpec, layers: int, device: str) -> Bench:
    _bench.cache_clear()  # Frees the last dataset before the next one is built.
    return Bench.build(Dataset.load(data) if isinstance(data, Path) else data, spec, layers, device)


def _run(order: Order, send: Send) -> Outcome:
    trial, steps, sent = order.trial, [], 0.0

    def report(step: Step) -> None:
        nonlocal sent
        steps.append(step)
        if time.monotonic() - sent > _REPORT_SECONDS:
            send(("steps", steps.copy()))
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
    except RuntimeError as error:  # On the CPU, torch has no class for it.
        raise MemoryError if "DefaultCPUAllocator" in str(error) else error from None
    send(("steps", steps))
    return outcome
