"""Comparisons and ablations: each method makes its whole selection afresh on each split."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from egan_core.analysis import comparison
from egan_core.data.dataset import TEST, UNUSED
from egan_core.data.splits import split_roles
from egan_core.spec.comparisons import CompareOptions, Method, PairedOptions
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Entry
from egan_core.spec.options import AutoOptions
from egan_core.spec.trials import lane_name
from egan_core.workflows import checks
from egan_core.workflows.auto import auto
from egan_core.workflows.clock import Clock
from egan_core.workflows.search import search, select
from egan_core.workflows.study import Lane, Study


def compare(study: Study, options: PairedOptions) -> None:
    """Lanes start in order of split, so that the first split is whole early."""
    board = _Board(study, options)
    rows = [row for row in board.rows if not row.misfit]
    costs = {row.name: study.planner.method(row, options).seconds(1) for row in rows}
    total = sum(costs.values()) * options.splits
    turns = [(turn, row) for turn in range(options.splits) for row in rows]
    with ThreadPoolExecutor(2 * study.allowance.slots + 1) as threads:
        lanes = [
            threads.submit(board.run, row, turn, rank, costs[row.name] / total)
            for rank, (turn, row) in enumerate(turns)
        ]
        try:
            for lane in lanes:
                lane.result()
        finally:
            threads.shutdown(cancel_futures=True)
    if all(entry.error for entry in board.entries.values()):
        raise UserError(str(next(iter(board.entries.values())).error))


class _Board:
    """Runs lanes, and keeps the run's results up to date as they end."""

    def __init__(self, study: Study, options: PairedOptions) -> None:
        self.study, self.options, self.rows = study, options, options.rows(study.dataset.task)
        self.entries: dict[tuple[int, str], Entry] = {}
        own = study.dataset.roles
        self._over_seeds = options.split == "public" or (own is not None and len(own) == 1)
        roles = split_roles(study.dataset, options.split)
        self._tested = tested = int((roles == TEST).sum())
        self._test_ratio = float(tested / ((roles != UNUSED).sum() - tested))
        self._lock = threading.Lock()
        study.record(over_seeds=self._over_seeds)
        self._publish()

    def run(self, row: Method, turn: int, rank: int, weight: float) -> None:
        varied = "seed" if self._over_seeds else "split"
        changes = row.changes | {varied: getattr(self.options, varied) + turn}
        options = self.options.model_copy(update=changes)
        lane, clock = Lane(lane_name(row.name, turn), rank, weight), Clock(options.budget)
        study = replace(self.study, options=options, lane=lane, clock=clock)
        entry = Entry(method=row.name, turn=turn, split=options.split, seed=options.seed)
        proposal = None
        try:
            if row.kind == "search":
                proposal = search(study, options)
            elif row.kind == "auto":
                auto(study, options.part(AutoOptions))
            else:
                select(study, row.variants, options)
        except UserError as error:
            return self._enter(entry.model_copy(update={"error": str(error)}))
        seconds = sum(clock.trial_seconds.values())
        entry = entry.model_copy(update=lane.findings | {"seconds": seconds})
        if self._over_seeds:
            entry.jackknife = checks.jackknife(study, entry)
        self._enter(entry)
        if proposal and turn == 0 and isinstance(options, CompareOptions):
            # These are about the search and no part of it, so they are not on its clock.
            study, winner = replace(study, clock=Clock()), str(entry.architecture)
            try:
                entry.incumbents = checks.incumbents(study, options, proposal, winner)
                if row is comparison.contender(self.rows):
                    entry.trust = checks.trust(study, options, winner)
            except UserError as error:
                study.runner.note(f"The checks of {row.title} failed: {error}")
            self._enter(entry)

    def _enter(self, entry: Entry) -> None:
        with self._lock:
            self.entries[entry.turn, entry.method] = entry
            self.study.runner.enter(entry)
            self._publish()

    def _publish(self) -> None:
        entries = [self.entries[key] for key in sorted(self.entries)]
        results = comparison.standings(self.rows, entries, self._test_ratio, self._tested)
        verdict = comparison.verdict(
            results, self.options, "seeds" if self._over_seeds else "splits"
        )
        first = comparison.contender(results) or results[0]
        shared = {"architecture", "parameters", "validation", "test", "test_std", "search_seconds"}
        self.study.record(results=results, verdict=verdict, **first.model_dump(include=shared))
