"""Counts the time of a selection against its budget."""

import math
import time
from dataclasses import dataclass, field


@dataclass
class Clock:
    """A `budget` is in seconds with the machine to oneself, and 0 for none.

    A trial is charged its recorded seconds, even if it was recalled, divided by the number of
    such trials that fit side by side. A run that must end on time also follows the wall clock,
    from `start` on. The methods of a comparison share the machine, so they do not.
    """

    budget: float = 0
    start: float | None = None
    charged: float = 0
    trial_seconds: dict[str, float] = field(default_factory=dict)

    def charge(self, key: str, seconds: float, side_by_side: int) -> None:
        if key not in self.trial_seconds:
            self.trial_seconds[key] = seconds
            self.charged += seconds / side_by_side

    @property
    def elapsed(self) -> float:
        return max(self.charged, 0 if self.start is None else time.monotonic() - self.start)

    def left(self, share: float = 1) -> float:
        """The seconds until `share` of the budget is spent."""
        return share * self.budget - self.elapsed if self.budget else math.inf

    def cap(self, seconds: float) -> float:
        """A trial's time limit, within `seconds`. It is rounded down to one of eight steps in
        each doubling, so that a repeated run can recall its trials."""
        if not self.budget:
            return 0
        return round(2 ** (math.floor(8 * math.log2(max(seconds, self.budget / 100))) / 8), 3)
