"""Enters a finished run that another workspace carried out."""

from collections.abc import Mapping, Sequence

from egan_core.spec.findings import Entry
from egan_core.spec.runs import Run
from egan_core.spec.trials import Step, TrialRecord
from egan_core.store.store import Store


def adopt(
    store: Store,
    run: Run,
    records: Sequence[TrialRecord],
    steps: Mapping[str, Sequence[Step]],
    entries: Sequence[Entry],
) -> None:
    """The records' keys must be new to the store. The run comes last, and so is only seen whole."""
    trials = {
        r.key: (r.key, r.trial.model_dump_json(), r.outcome and r.outcome.model_dump_json())
        for r in records
    }
    with store.transaction() as connection:
        connection.executemany("INSERT INTO trials VALUES (?, ?, ?)", trials.values())
    for key, each in steps.items():
        store.add_steps(key, each)
    with store.transaction() as connection:
        connection.execute(
            "INSERT OR IGNORE INTO runs (id, document) VALUES (?, ?)",
            (run.id, run.model_dump_json()),
        )
        connection.executemany(
            "INSERT OR IGNORE INTO run_trials VALUES (?, ?, ?, ?, ?)",
            ((run.id, i, r.stage, r.key, r.lane) for i, r in enumerate(records)),
        )
        connection.executemany(
            "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)",
            ((run.id, each.turn, each.method, each.model_dump_json()) for each in entries),
        )
