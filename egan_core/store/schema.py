"""The database's layout, and how a connection to it is opened."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from egan_core.spec.errors import UserError

# Entry i takes a database from version i to i + 1. A released entry never changes.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        document TEXT NOT NULL,  -- a Run, as JSON
        state TEXT GENERATED ALWAYS AS (json_extract(document, '$.state'))
    );
    CREATE INDEX runs_by_state ON runs (state);
    CREATE TABLE trials (key TEXT PRIMARY KEY, spec TEXT NOT NULL, outcome TEXT);
    CREATE TABLE run_trials (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        position INTEGER NOT NULL,
        stage TEXT NOT NULL,
        trial TEXT NOT NULL REFERENCES trials (key),
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
    CREATE TABLE steps (
        trial TEXT NOT NULL REFERENCES trials (key) ON DELETE CASCADE,
        epoch INTEGER NOT NULL,
        loss REAL NOT NULL,
        validation REAL NOT NULL,
        validation_loss REAL NOT NULL,
        architecture TEXT,
        alpha BLOB,  -- little-endian float32
        PRIMARY KEY (trial, epoch)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE steps ADD COLUMN seconds REAL;
    ALTER TABLE steps ADD COLUMN sampled TEXT;
    ALTER TABLE steps ADD COLUMN temperature REAL;
    ALTER TABLE run_trials ADD COLUMN lane TEXT NOT NULL DEFAULT '';
    CREATE INDEX run_trials_by_trial ON run_trials (trial);
    CREATE TABLE entries (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        method TEXT NOT NULL,
        document TEXT NOT NULL,  -- an Entry, as JSON
        PRIMARY KEY (run, turn, method)
    ) WITHOUT ROWID;
    """,
)


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
    return connection


def migrate(path: Path) -> None:
    """Create the database or bring it up to date. One from a newer EGAN is left untouched."""
    with FileLock(path.with_suffix(".lock")), closing(connect(path)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise UserError(
                f"The workspace {path.parent} was written by a newer EGAN. Upgrade EGAN, or set "
                "EGAN_HOME to another folder."
            )
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            connection.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {script} PRAGMA user_version = {number}; COMMIT"
            )
