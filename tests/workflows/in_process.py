"""A runner that trains in this process, one trial at a time, and logs everything."""

import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path

from egan_core import UserError
from egan_core.data.outputs import Outputs
from egan_core.engine.devices import use_threads
from egan_core.engine.trials import Bench
from egan_core.spec.machine import Allowance, Device
from egan_core.spec.paths import Artifacts
from egan_core.spec.runs import OPTIONS
from egan_core.spec.trials import TrialRecord
from egan_core.workers.execution import WORKFLOWS
from egan_core.workflows.clock import Clock
from egan_core.workflows.study import Study


class InProcess:
    def __init__(self, dataset, options, memory=1e10):
        self.datasets, self.fields, self.notes, self.log, self.progress = [], {}, [], [], 0
        self.entries, self._lock, self._folder = {}, threading.Lock(), tempfile.TemporaryDirectory()
        self.records, self.artifacts = [], Artifacts(Path(self._folder.name))
        allowance = Allowance((Device("cpu", "CPU", memory),), 1, memory)
        clock = Clock(getattr(options, "budget", 0))
        self.study = Study(self, dataset, self.keep(dataset), options, allowance, clock)
        kind = next(kind for kind, model in OPTIONS.items() if type(options) is model)
        WORKFLOWS[kind](self.study, options)

    def train(self, trial, steps):
        use_threads(1)
        dataset = self.datasets[int(trial.data.fingerprint)]
        bench = Bench.build(dataset, trial.data, trial.space.layers, "cpu")
        return bench.run(
            trial, lambda step: steps.append(step._replace(seconds=None)), self.artifacts
        )

    def submit(self, job):
        future, steps = Future(), []
        with self._lock:
            self.progress += job.share
            try:
                future.set_result(self.train(job.trial, steps))
                facts = {"key": job.trial.key, "stage": job.stage, "lane": job.lane, "epoch": 0}
                self.records.append(TrialRecord(**facts, trial=job.trial, outcome=future.result()))
                self.log.append((job.stage, job.trial, future.result(), steps))
            except UserError as error:
                future.set_exception(error)
        return future

    def keep(self, dataset):
        self.datasets.append(dataset)
        return str(len(self.datasets) - 1)

    def record(self, **fields):
        self.fields |= fields

    def enter(self, entry):
        self.entries[entry.method, entry.turn] = entry

    def note(self, text):
        self.notes.append(text)

    def advance(self, share):
        self.progress += share

    def trials(self):
        return self.records

    def steps(self, key):
        return next(steps for _, trial, _, steps in self.log if trial.key == key)

    def outputs(self, key):
        return Outputs.load(self.artifacts.outputs(key))

    def discard(self, key):
        self.artifacts.weights(key).unlink()

    def stage(self, *names):
        return [(trial, outcome) for stage, trial, outcome, _ in self.log if stage in names]
