"""EGAN: graph neural architecture search. `Workspace` is the way in."""

from egan_core.api import Workspace
from egan_core.spec.errors import UserError
from egan_core.spec.runs import Run
from egan_core.spec.space import Architecture

__all__ = ["Architecture", "Run", "UserError", "Workspace"]
