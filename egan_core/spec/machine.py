"""What a run may use of the machine."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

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
