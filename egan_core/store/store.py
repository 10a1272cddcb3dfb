"""Reads and writes runs, trials and steps. Any thread or process may use a workspace's store."""

import json
import sqlite3
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from egan_core.spec.errors import UserError
from egan_core.spec.runs import Run, Stage, State
from egan_core.spec.trials import Outcome, Step, Trial, TrialRecord
from egan_core.store import schema


@dataclass(frozen=True)
class Store:
    home: Path

    def __post_init__(self) -> None:
        try:
            (self.home / "weights").mkdir(parents=True, exist_ok=True)
            schema.migrate(self.home / "egan.db")
        except (OSError, sqlite3.DatabaseError) as error:
            raise UserError(
                f"Cannot open the workspace {self.home}: {error}. Set EGAN_HOME to a folder that "
                "you can write to."
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(schema.connect(self.home / "egan.db")) as connection, connection:
            yield connection

    def _execute(self, query: str, *values: Any) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(query, values).fetchall()

    def add_run(self, run: Run) -> None:
        self._execute(
            "INSERT INTO runs (id, document) VALUES (?, ?)", run.id, run.model_dump_json()
        )

    def run(self, run_id: str) -> Run:
        if not (rows := self._execute("SELECT document FROM runs WHERE id = ?", run_id)):
            raise UserError(f"There is no run {run_id!r}. See the Runs page, or run: egan runs")
        return Run.model_validate_json(rows[0][0])

    def runs(self, *states: State, limit: int | None = None) -> list[Run]:
        """The newest runs first: all of them, or those in one of `states`."""
        where = f"WHERE state IN ({','.join('?' * len(states))})" if states else ""
        query = f"SELECT document FROM runs {where} ORDER BY number DESC LIMIT ?"
        rows = self._execute(query, *states, -1 if limit is None else limit)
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
        self.update_run(run_id, states, state=state, **ending | fields)

    def interrupt_running(self) -> None:
        """Mark the runs that a dead service left behind. Call it holding the service's lock."""
        for run in self.runs("running"):
            self.end_run(run.id, ["running"], "interrupted", finished=run.updated or run.started)

    def add_trials(self, run_id: str, first: int, stage: Stage, trials: Sequence[Trial]) -> None:
        """List `trials` in a run from position `first` on."""
        with self.transaction() as connection:
            for position, trial in enumerate(trials, first):
                connection.execute(
                    "INSERT OR IGNORE INTO trials (key, spec) VALUES (?, ?)",
                    (trial.key, trial.model_dump_json()),
                )
                connection.execute(
                    "INSERT OR REPLACE INTO run_trials VALUES (?, ?, ?, ?)",
                    (run_id, position, stage, trial.key),
                )

    def trials(self, run_id: str) -> list[TrialRecord]:
        query = """SELECT json_object(
                'key', key, 'stage', stage, 'trial', json(spec), 'outcome', json(outcome),
                'epoch', coalesce((SELECT max(epoch) FROM steps WHERE trial = key), 0))
            FROM run_trials JOIN trials ON key = trial WHERE run = ? ORDER BY position"""
        return [TrialRecord.model_validate_json(row) for (row,) in self._execute(query, run_id)]

    def outcome(self, key: str) -> Outcome | None:
        rows = self._execute("SELECT outcome FROM trials WHERE key = ? AND outcome NOT NULL", key)
        return Outcome.model_validate_json(rows[0][0]) if rows else None

    def restart_trial(self, key: str) -> None:
        self._execute("DELETE FROM steps WHERE trial = ?", key)

    def finish_trial(self, key: str, outcome: Outcome) -> None:
        self._execute("UPDATE trials SET outcome = ? WHERE key = ?", outcome.model_dump_json(), key)

    def weights_path(self, key: str) -> Path:
        return self.home / "weights" / f"{key}.safetensors"

    def add_steps(self, key: str, steps: Sequence[Step]) -> None:
        rows = [
            (key, *step[:-1], step.alpha and struct.pack(f"<{len(step.alpha)}f", *step.alpha))
            for step in steps
        ]
        with self.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", rows
            )

    def steps(self, record: TrialRecord, most: int | None = None) -> list[Step]:
        """A trial's steps. With `most`, about that many, evenly spaced, at a constant cost."""
        stride = 1 if most is None else 1 << (max(record.epoch - 1, 0) // most).bit_length()
        epochs = json.dumps([*range(1, record.epoch, stride), record.epoch])
        query = """SELECT epoch, loss, validation, validation_loss, architecture, alpha FROM steps
            WHERE trial = ? AND epoch IN (SELECT value FROM json_each(?)) ORDER BY epoch"""
        return [
            Step._make((*row, alpha and struct.unpack(f"<{len(alpha) // 4}f", alpha)))
            for *row, alpha in self._execute(query, record.key, epochs)
        ]
