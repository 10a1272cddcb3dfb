"""The order in which queued runs start. Short runs, and each cluster's, have their own line."""

from collections import Counter
from collections.abc import Sequence

from egan_core.spec import machine
from egan_core.spec.runs import Run


def _line(run: Run) -> tuple[str | None, bool]:
    return run.cluster, run.is_short


def places(queued: Sequence[Run]) -> dict[str, int]:
    """Each run's place in its line, from 1. Runs are given as the store lists them."""
    lengths, found = Counter[object](), {}
    for run in reversed(queued):
        lengths[_line(run)] += 1
        found[run.id] = lengths[_line(run)]
    return found


def admissible(queued: Sequence[Run], running: Sequence[Run], leaving: Sequence[Run]) -> Run | None:
    """The oldest queued run whose line has room. A resumed one waits until it has left."""
    room = max(1, min(machine.cores(), machine.MAX_WORKERS) // 2)
    taken, busy = Counter(map(_line, running)), {run.id for run in (*running, *leaving)}
    return next((r for r in reversed(queued) if taken[_line(r)] < room and r.id not in busy), None)
