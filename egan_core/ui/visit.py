"""The workspace as one browser tab may use it. Every limit of the class link is enforced here."""

import threading
import time
from typing import Any, NoReturn

from egan_core.api import Workspace
from egan_core.spec.errors import UserError
from egan_core.spec.runs import SHORT_SECONDS, Run
from egan_core.spec.text import duration
from egan_core.workflows.planner import Estimate

_DOUBLE_CLICK_SECONDS = 2
_GUEST_BYTES = 1e9
_STARTING = threading.Lock()  # A second click runs the page in a second thread.


def _asked(run: Run, *ignored: str) -> tuple[Any, ...]:
    options = {name: value for name, value in run.options.items() if name not in ignored}
    return run.kind, run.dataset, run.name, options


def _methods(run: Run) -> list[str]:
    return run.options.get("methods", [run.kind])


class Visit(Workspace):
    is_guest = False
    _last: Run | None = None

    def _queue(self, run: Run, estimate: Estimate | None) -> Run:
        """A double click starts one run, even on a button that draws a new seed each time."""
        if run.kind == "predict":  # Its options do not say what data it is for.
            return super()._queue(run, estimate)
        with _STARTING:
            if (last := self._last) and _asked(last, "seed") == _asked(run, "seed"):
                is_recent = time.time() - last.created < _DOUBLE_CLICK_SECONDS
                is_going = any(r.id == last.id for r in self.store.runs("queued", "running"))
                if is_recent or (is_going and _asked(last) == _asked(run)):
                    return last
            self._last = super()._queue(run, estimate)
            return run


class GuestVisit(Visit):
    """Its runs stay on this machine, where small ones start soonest."""

    is_guest = True

    def __init__(self) -> None:
        super().__init__(ray="")

    def _queue(self, run: Run, estimate: Estimate | None) -> Run:
        for name in run.options.get("datasets", [run.dataset]):
            if self.library.state(name) == "not downloaded":
                raise UserError(f"The class link cannot download {name}. Ask whoever gave it.")
        if not (estimate and run.is_short and estimate.peak_bytes <= _GUEST_BYTES):
            raise UserError(
                f"The class link starts runs of up to {duration(SHORT_SECONDS)} of one core and "
                f"{_GUEST_BYTES / 1e9:.0f} GB, on the device auto. Choose a smaller dataset, or "
                "less budget, epochs, searches, splits or tuning."
            )
        # A race has no forecast of its memory, but sizes its trials by this limit.
        limit = {"memory": _GUEST_BYTES / 1e9} if "auto" in _methods(run) else {}
        capped = {"is_guest": True, "options": run.options | limit}
        return super()._queue(run.model_copy(update=capped), estimate)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise UserError("The class link can watch and start small runs, but cannot do this.")

    cancel = resume = rename = delete = import_dataset = open_bundle = result = _refuse
