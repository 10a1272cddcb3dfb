"""What the benchmarks share: a fresh workspace, so that no trial is recalled, and tables."""

import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from egan_core import Run, Workspace
from egan_core.workers import service


@contextmanager
def fresh_workspace(data: Path | None = None) -> Iterator[Workspace]:
    """A temporary workspace on the usual raw data. Its service is gone when the block ends."""
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(home, data or Workspace().library.raw)
        try:
            yield workspace
        finally:
            for run in workspace.runs():
                workspace.cancel(run)
            workspace.close()
            while service.is_running(workspace.store):
                time.sleep(0.1)


def finish(workspace: Workspace, run: Run) -> Run:
    if (run := workspace.wait(run)).state != "done":
        raise SystemExit(f"{run.dataset}: {run.error}")
    return run


def warm(workspace: Workspace) -> None:
    finish(workspace, workspace.train("Counting", "gcn", epochs=2))


class PeakMemory:
    """The peak memory of this process's descendants, in all and in the largest one.

    It is Linux's proportional set size, which counts a shared page once.
    """

    def __enter__(self) -> "PeakMemory":
        self.total, self.largest, self._stop = 0, 0, threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._stop.wait(0.1):
            with suppress(psutil.Error):
                sizes = [each.memory_full_info().pss for each in psutil.Process().children(True)]
                self.total, self.largest = max(self.total, sum(sizes)), max([self.largest, *sizes])


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time as `rows` yields them."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
