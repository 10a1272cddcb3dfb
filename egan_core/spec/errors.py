"""The errors that people see."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError


class UserError(Exception):
    """A mistake or an obstacle that the user can cure. The message names both cause and cure."""


class StorageError(UserError):
    """The workspace cannot be written."""

    @classmethod
    def at(cls, path: Path, cause: Exception) -> "StorageError":
        return cls(
            f"Cannot write to {path}: {getattr(cause, 'strerror', None) or cause}. Free some "
            "space, as by deleting runs, or make that folder writable. Then try again, or resume."
        )


class CancelledError(Exception):
    """Unwinds a workflow whose run was cancelled."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        raise StorageError.at(path, error) from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """For a file that a trial left."""
    try:
        yield
    except (OSError, SafetensorError) as error:
        raise UserError(
            f"{path} is damaged or gone ({error}). Restore it from a backup, or delete the runs "
            "that share it and start this one again."
        ) from None


def describe(error: Exception) -> str:
    """One line for the user. The traceback of an unexpected error goes to the log."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Set a lower memory limit, or lower the width."
    logging.getLogger("egan").error("Unexpected error", exc_info=error)
    reason = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {reason}. The workspace's service.log has the details."
