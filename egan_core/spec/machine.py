"""What a run may use of the machine."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import psutil

from egan_core.spec.errors import UserError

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
    """A run's `devices`, the trials that it may run at a time, each device's bytes, and the
    `cores` that one trial could use as threads."""

    devices: tuple[Device, ...]
    slots: int
    memory: float
    cores: int = 1

    @classmethod
    def of(cls, devices: Sequence[Device], workers: int = 0, gigabytes: float = 0) -> Self:
        """`workers` and `gigabytes` are the user's limits, or 0."""
        usual = min(cores(), MAX_WORKERS) if devices[0].kind == "cpu" else len(devices)
        slots = min(workers or usual, max(cores(), len(devices)))
        memory = gigabytes * 1e9 or min(device.memory for device in devices)
        return cls(tuple(devices), slots, memory, cores())

    @property
    def kind(self) -> str:
        return self.devices[0].kind

    @property
    def label(self) -> str:
        counts = Counter(device.label for device in self.devices)
        return " + ".join(f"{n} × {label}" if n > 1 else label for label, n in counts.items())

    def side_by_side(self, peak_bytes: float) -> int:
        """How many trials of this size run at a time."""
        return max(1, min(self.slots, int(self.memory // peak_bytes) * len(self.devices)))


def choose(wanted: str, present: Sequence[Device]) -> list[Device]:
    """The devices to spread trials over. `auto` takes all of the first one's kind."""
    wanted = present[0].kind if wanted == "auto" else wanted
    if chosen := [device for device in present if wanted in (device.name, device.kind)]:
        return chosen
    names = ", ".join(device.name for device in present)
    raise UserError(f"torch finds no device {wanted} here. Choose auto or one of: {names}.")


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
