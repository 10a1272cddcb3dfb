"""`auto`: the best model that a time budget allows."""

from egan_core.workflows.auto.race import auto

__all__ = ["auto"]
