"""What a run may use of the machine."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import psutil

MAX_WORKERS = 8  # Unless a run asks for more: each worker holds a copy of torch in memory.


@dataclass(frozen=True)
class Device:
    """`name` is torch's, as in cuda:0, and `memory` is the bytes that a run may plan on."""

    name: str
    label: str
    memory: float

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]


@dataclass(frozen=True)
class Allowance:
    """A run's `devices`, the trials that it may run at a time, and each device's bytes."""

    devices: tuple[Device, ...]
    slots: int
    memory: float

    @classmethod
    def of(cls, devices: Sequence[Device], workers: int = 0, gigabytes: float = 0) -> Self:
        """`workers` and `gigabytes` are the user's limits, or 0."""
        slots = workers or (min(cores(), MAX_WORKERS) if devices[0].kind == "cpu" else len(devices))
        memory = gigabytes * 1e9 or min(device.memory for device in devices)
        return cls(tuple(devices), slots, memory)

    @property
    def kind(self) -> str:
        return self.devices[0].kind

    def side_by_side(self, peak_bytes: float) -> int:
        """How many trials of this size run at a time."""
        return max(1, min(self.slots, int(self.memory // peak_bytes) * len(self.devices)))


@cache
def cores() -> int:
    """The physical cores that this process may use, within any container's quota."""
    from joblib import cpu_count  # Slow to import.

    return cpu_count(only_physical_cores=True)


def cpu() -> Device:
    """The CPU, with half of the machine's memory, or of its container's."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # No container, or one without a limit.
        memory = min(memory, int(Path(os.sep, "sys/fs/cgroup/memory.max").read_text()))
    return Device("cpu", "CPU", memory / 2)
