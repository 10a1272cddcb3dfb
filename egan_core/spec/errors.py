"""The errors that people see."""

import logging


class UserError(Exception):
    """A mistake or an obstacle that the user can cure. The message names both cause and cure."""


class CancelledError(Exception):
    """Unwinds a workflow whose run was cancelled."""


def describe(error: Exception) -> str:
    """One line for the user. The traceback of an unexpected error goes to the log."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Set a lower memory limit, or lower the width."
    logging.getLogger("egan").error("Unexpected error", exc_info=error)
    reason = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {reason}. The workspace's service.log has the details."
