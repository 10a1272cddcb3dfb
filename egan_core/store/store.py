"""Reads and writes runs, trials and steps. Any thread or process may use a workspace's store."""

import json
import os
import sqlite3
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from egan_core.spec.errors import StorageError, UserError, writing
from egan_core.spec.findings import Entry
from egan_core.spec.paths import Artifacts
from egan_core.spec.runs import MAX_QUEUED, Kind, Run, Stage, State
from egan_core.spec.trials import Outcome, Step, Trial, TrialRecord
from egan_core.store import schema

_ALPHA = Step._fields.index("alpha")
_RESERVE_BYTES = 4 << 20
_UNWRITABLE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)


def _packed(alpha: Sequence[float] | None) -> bytes | None:
    return struct.pack(f"<{len(alpha)}f", *alpha) if alpha else None


def _unpacked(blob: bytes | None) -> tuple[float, ...] | None:
    return struct.unpack(f"<{len(blob) // 4}f", blob) if blob else None


@dataclass(frozen=True)
class Store:
    home: Path

    def __post_init__(self) -> None:
        try:
            self.home.mkdir(parents=True, exist_ok=True)
            schema.migrate(self.home / "egan.db")
            self.artifacts.folder.mkdir(exist_ok=True)
        except (OSError, sqlite3.DatabaseError) as error:
            raise UserError(
                f"Cannot open the workspace {self.home}: {error}. Free some space, or set "
                "EGAN_HOME to a folder that you can write to."
            ) from None

    @property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.home / "weights")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(schema.connect(self.home / "egan.db")) as connection, connection:
                yield connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _UNWRITABLE:
                raise
            with suppress(OSError):
                (self.home / "reserve").unlink()
            raise StorageError.at(self.home, error) from None

    def reserve(self) -> None:
        """Hold back some space. A write that finds the disk full frees it, which leaves room to
        record that runs have failed, and to delete some."""
        if not (path := self.home / "reserve").exists():
            with writing(self.home):
                try:
                    path.write_bytes(os.urandom(_RESERVE_BYTES))  # Zeros might be compressed.
                except OSError:
                    path.unlink(missing_ok=True)
                    raise

    def bytes_used(self) -> int:
        total = 0
        for path in self.home.rglob("*"):
            with suppress(OSError):  # It may have just been deleted.
                total += path.stat().st_size
        return total

    def _execute(self, query: str, *values: Any) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(query, values).fetchall()

    def add_run(self, run: Run) -> None:
        """Refuses a run that would make the queue too long."""
        query = """INSERT INTO runs (id, document) SELECT ?, ?
            WHERE ? != 'queued' OR (SELECT count(*) FROM runs WHERE state = 'queued') < ?
            RETURNING id"""
        most = MAX_QUEUED // 2 if run.is_guest else MAX_QUEUED
        if not self._execute(query, run.id, run.model_dump_json(), run.state, most):
            raise UserError(
                f"The queue is full: {most} runs are waiting. Try again when some have started."
            )

    def run(self, run_id: str) -> Run:
        if not (rows := self._execute("SELECT document FROM runs WHERE id = ?", run_id)):
            raise UserError(f"There is no run {run_id!r}. See the Runs page, or run: egan runs")
        return Run.model_validate_json(rows[0][0])

    def runs(
        self, *states: State, limit: int | None = None, kinds: Sequence[Kind] = ()
    ) -> list[Run]:
        """The newest runs first: all of them, or those in one of `states` and of one of `kinds`."""
        filters = {"state": states, "json_extract(document, '$.kind')": kinds}
        where = [f"{name} IN ({','.join('?' * len(v))})" for name, v in filters.items() if v]
        query = f"""SELECT document FROM runs WHERE {" AND ".join(where) or "true"}
            ORDER BY number DESC LIMIT ?"""
        rows = self._execute(query, *states, *kinds, -1 if limit is None else limit)
        return [Run.model_validate_json(document) for (document,) in rows]

    def update_run(self, run_id: str, states: Sequence[State], **fields: Any) -> bool:
        """Change fields of a run if it is in one of `states`, and say whether it was.

        A JSON patch drops nulls at any depth, so every field that may be None needs that default.
        """
        query = """UPDATE runs SET document = json_patch(document, ?)
            WHERE id = ? AND state IN (SELECT value FROM json_each(?)) RETURNING id"""
        return bool(self._execute(query, to_json(fields).decode(), run_id, json.dumps(states)))

    def end_run(self, run_id: str, states: Sequence[State], state: State, **fields: Any) -> None:
        ending = {"activity": state.capitalize(), "seconds_left": None, "finished": time.time()}
        end = partial(self.update_run, run_id, states, state=state, **ending | fields)
        try:
            end()
        except StorageError:  # That has freed the reserve.
            end()

    def interrupt_running(self) -> None:
        """Mark the runs that a dead service left behind. Call it holding the service's lock."""
        for run in self.runs("running"):
            self.end_run(run.id, ["running"], "interrupted", finished=run.updated or run.started)

    def delete_run(self, run_id: str) -> bool:
        """Delete a run unless it is active, with the trials that only it has. Says if it did."""
        own = """SELECT DISTINCT trial FROM run_trials AS own WHERE run = ?
            AND NOT EXISTS (SELECT 1 FROM run_trials WHERE trial = own.trial AND run != own.run)"""
        ended = "DELETE FROM runs WHERE id = ? AND state NOT IN ('queued', 'running')"
        with self.transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            keys = connection.execute(own, (run_id,)).fetchall()
            if not connection.execute(ended, (run_id,)).rowcount:
                return False
            connection.executemany("DELETE FROM trials WHERE key = ?", keys)
        for (key,) in keys:
            self.discard(run_id, key)
        return True

    def enter(self, run_id: str, entry: Entry) -> None:
        query = "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)"
        self._execute(query, run_id, entry.turn, entry.method, entry.model_dump_json())

    def entries(self, run_id: str) -> list[Entry]:
        rows = self._execute("SELECT document FROM entries WHERE run = ? ORDER BY turn", run_id)
        return [Entry.model_validate_json(document) for (document,) in rows]

    def add_trial(self, run_id: str, stage: Stage, lane: str, trial: Trial) -> None:
        """List a trial at the end of a run, unless that stage of that lane already has it."""
        listing = """INSERT INTO run_trials
            SELECT :run, (SELECT coalesce(max(position) + 1, 0) FROM run_trials WHERE run = :run),
                :stage, :key, :lane
            WHERE NOT EXISTS (SELECT 1 FROM run_trials INDEXED BY run_trials_by_trial
                WHERE trial = :key AND run = :run AND stage = :stage AND lane = :lane)"""
        key = trial.key
        with self.transaction() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO trials (key, spec) VALUES (?, ?)",
                (key, trial.model_dump_json()),
            )
            connection.execute(listing, {"run": run_id, "stage": stage, "key": key, "lane": lane})

    def drop_unfinished(self, run_id: str) -> None:
        query = """DELETE FROM run_trials
            WHERE run = ? AND (SELECT outcome FROM trials WHERE key = trial) IS NULL"""
        self._execute(query, run_id)

    def trials(self, run_id: str, lane: str | None = None) -> list[TrialRecord]:
        """A run's trials: all of them, or those of a lane."""
        query = """SELECT json_object(
                'key', key, 'stage', stage, 'lane', lane, 'trial', json(spec),
                'outcome', json(outcome),
                'epoch', coalesce((SELECT max(epoch) FROM steps WHERE trial = key), 0))
            FROM run_trials JOIN trials ON key = trial
            WHERE run = ? AND lane = coalesce(?, lane)
            ORDER BY position"""
        rows = self._execute(query, run_id, lane)
        return [TrialRecord.model_validate_json(row) for (row,) in rows]

    def outcome(self, key: str) -> Outcome | None:
        rows = self._execute("SELECT outcome FROM trials WHERE key = ? AND outcome NOT NULL", key)
        return Outcome.model_validate_json(rows[0][0]) if rows else None

    def restart_trial(self, key: str) -> None:
        self._execute("DELETE FROM steps WHERE trial = ?", key)

    def finish_trial(self, key: str, outcome: Outcome) -> None:
        self._execute("UPDATE trials SET outcome = ? WHERE key = ?", outcome.model_dump_json(), key)

    def discard(self, run_id: str, key: str) -> None:
        """Delete a trial's files, unless a run other than this one lists it."""
        if not self._execute("SELECT 1 FROM run_trials WHERE trial = ? AND run != ?", key, run_id):
            for path in self.artifacts.files(key):
                with writing(path):
                    path.unlink(missing_ok=True)

    def add_steps(self, key: str, steps: Sequence[Step]) -> None:
        rows = [(key, *step[:_ALPHA], _packed(step.alpha), *step[_ALPHA + 1 :]) for step in steps]
        with self.transaction() as connection:
            connection.executemany(
                """INSERT OR REPLACE INTO steps SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
                WHERE ?1 IN (SELECT key FROM trials)""",  # Its run may have just been deleted.
                rows,
            )

    def steps(self, key: str, most: int | None = None) -> list[Step]:
        """A trial's steps. With `most`, about that many, evenly spaced, at a constant cost."""
        query = f"""SELECT {", ".join(Step._fields)} FROM steps
            WHERE trial = ? AND epoch IN (SELECT value FROM json_each(?)) ORDER BY epoch"""
        with self.transaction() as connection:
            (last,) = connection.execute(
                "SELECT coalesce(max(epoch), 0) FROM steps WHERE trial = ?", (key,)
            ).fetchone()
            stride = 1 if most is None else 1 << (max(last - 1, 0) // most).bit_length()
            rows = connection.execute(query, (key, json.dumps([*range(1, last, stride), last])))
            return [Step._make(row)._replace(alpha=_unpacked(row[_ALPHA])) for row in rows]
