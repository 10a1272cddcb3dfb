"""The Python API. The pages and the command line are built on it."""

import os
import re
import secrets
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import platformdirs

from egan_core.data.library import Library
from egan_core.spec import machine, presets
from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Entry
from egan_core.spec.importing import ImportReport
from egan_core.spec.options import RunOptions
from egan_core.spec.runs import MAX_NAME, Kind, Run, State
from egan_core.spec.studies import STUDIES, StudyOptions
from egan_core.spec.trials import Step, TrialRecord, lane_name
from egan_core.spec.versions import installed
from egan_core.store.store import Store
from egan_core.workers import lines, service
from egan_core.workflows.planner import Estimate, Planner

if TYPE_CHECKING:
    from pandas import DataFrame

    from egan_core.data.dataset import Dataset
    from egan_core.data.download import Progress
    from egan_core.export.result import Result

_POLL_SECONDS = 0.1


def _folder(given: str | Path | None, variable: str, default: Path) -> Path:
    return Path(given or os.environ.get(variable) or default).expanduser().resolve()


def _id(run: Run | str) -> str:
    return run if isinstance(run, str) else run.id


def _cluster(address: str | None) -> str | None:
    if not address:
        return None
    # Ray would take some other texts as a wish to start a cluster of its own.
    if not re.fullmatch(r"auto|(ray://)?[\w.\[\]:-]+:\d+", address):
        raise UserError(f"Give Ray's address as HOST:PORT, ray://HOST:PORT or auto, not {address}.")
    if not installed("ray"):
        raise UserError("Ray is not installed. In EGAN's folder, run: pip install '.[ray]'")
    return address


def _tidy(name: str) -> str:
    if len(name := " ".join(name.split())) > MAX_NAME or not name.isprintable():
        raise UserError(f"A run's name is up to {MAX_NAME} printable characters.")
    return name


class Workspace:
    """A folder of runs and their results.

    `home` defaults to `EGAN_HOME`, then to the user's data folder. `data`, which holds the raw
    benchmark files, defaults to `EGAN_DATA`, then to a folder in the workspace. `ray`, by
    default `EGAN_RAY`, is the address of a cluster for the runs that this object starts or resumes.
    Methods raise `UserError` for anything that the caller can put right.
    """

    def __init__(
        self, home: str | Path | None = None, data: str | Path | None = None, ray: str | None = None
    ) -> None:
        self.cluster = _cluster(os.environ.get("EGAN_RAY") if ray is None else ray)
        self.home = _folder(home, "EGAN_HOME", platformdirs.user_data_path("egan", appauthor=False))
        self.store = Store(self.home)
        self.library = Library(
            _folder(data, "EGAN_DATA", self.home / "data"), self.home / "datasets"
        )

    def datasets(self) -> list[DatasetInfo]:
        return self.library.datasets()

    def load(self, dataset: str, progress: "Progress" = lambda *_: None) -> "Dataset":
        """A dataset's arrays. The first use downloads it, and reports that to `progress`."""
        return self.library.load(self.library.prepare(dataset, progress))

    def import_dataset(self, name: str, *sources: Any, **options: Any) -> ImportReport:
        """Keep a graph of your own under `name`, and return its data check.

        The sources are paths, DataFrames, a networkx graph or PyG data, and the options any
        `ImportOptions`.
        """
        return self.library.import_dataset(name, sources, **options)

    def search(self, dataset: str, **options: Any) -> Run:
        """Queue a search with any `SearchOptions`, and return at once."""
        return self._start("search", dataset, options)

    def train(self, dataset: str, arch: str, **options: Any) -> Run:
        """Queue the training of one architecture with any `TrainOptions`, and return at once."""
        return self._start("train", dataset, options | {"arch": arch})

    def auto(self, dataset: str, **options: Any) -> Run:
        """Queue a race for the best model within a `budget` of seconds, with any `AutoOptions`."""
        return self._start("auto", dataset, options)

    def compare(self, dataset: str, **options: Any) -> Run:
        """Queue a comparison of `methods` with any `CompareOptions`, and return at once."""
        return self._start("compare", dataset, options)

    def ablate(self, dataset: str, ablation: str, **options: Any) -> Run:
        """Queue one of the `ABLATIONS` with any `AblateOptions`, and return at once."""
        return self._start("ablate", dataset, options | {"ablation": ablation})

    def study(self, kind: Kind, datasets: str | Sequence[str], **options: Any) -> Run:
        """Queue one of the `STUDIES` of the design space, with any of its `StudyOptions`."""
        if kind not in STUDIES:
            raise UserError(f"Unknown study {kind!r}. Choose from {', '.join(STUDIES)}.")
        names = [datasets] if isinstance(datasets, str) else datasets
        if not (infos := {info.name: info for info in map(self.library.info, names)}):
            raise UserError("A study needs at least one dataset.")
        pinned = {name: info.fingerprint for name, info in infos.items() if info.fingerprint}
        name = options.pop("name", "")
        given = options | {"datasets": list(infos), "fingerprints": pinned}
        checked = [presets.COMPLETE[kind](info, **given) for info in infos.values()]
        return self._submit(kind, next(iter(infos.values())), checked[0], name)

    def clone(self, run: Run | str, name: str = "", **changes: Any) -> Run:
        """Queue a run like another, on the same data, with `changes` to its options."""
        run = self.run(run)
        if run.kind == "predict":
            raise UserError(f"Run {run.id} only predicted. Clone run {run.options['source']}.")
        info = self.library.info(run.dataset)
        if info.fingerprint:  # The name may stand for other data by now.
            info = replace(info, task=run.task, fingerprint=run.fingerprint)
        options = presets.changed(run.kind, info, run.options, changes)
        return self._submit(run.kind, info, options, name)

    def rename(self, run: Run | str, name: str) -> Run:
        self.store.update_run(_id(run), get_args(State), name=_tidy(name))
        return self.run(run)

    def known_tasks(self, hidden: int | None = None, epochs: int | None = None) -> "DataFrame":
        """The library: each known task's validation score with each design, at one budget."""
        from egan_core.analysis import studies

        usual, runs = studies.LIBRARY_BUDGET, self.runs(kinds=["similarity", "recommend"])
        return studies.library((hidden or usual[0], epochs or usual[1]), runs, self.store.trials)

    def estimate(self, dataset: str, kind: Kind = "search", **options: Any) -> Estimate | None:
        """What such a run would cost on the CPU, or None if the dataset's size is not yet known."""
        info = self.library.info(dataset)
        return self._estimate(info, presets.COMPLETE[kind](info, **options))

    def run(self, run: Run | str) -> Run:
        """A fresh snapshot of a run."""
        self._revive()
        return self._placed([self.store.run(_id(run))])[0]

    def runs(self, limit: int | None = None, kinds: Sequence[Kind] = ()) -> list[Run]:
        """The newest runs first: all of them, or those of some `kinds`."""
        self._revive()
        return self._placed(self.store.runs(limit=limit, kinds=kinds))

    def watch(self, run: Run | str) -> Iterator[Run]:
        """Snapshots of a run until it ends. The last one is the ended run."""
        while (snapshot := self.run(run)).active:
            yield snapshot
            time.sleep(_POLL_SECONDS)
        yield snapshot

    def wait(self, run: Run | str) -> Run:
        """The run, once it has ended in any way: check its `state`."""
        return next(snapshot for snapshot in self.watch(run) if not snapshot.active)

    def cancel(self, run: Run | str) -> Run:
        """Stop a run, and keep its finished trials. A run that has ended stays as it is."""
        self.store.end_run(_id(run), ["queued", "running"], "cancelled")
        return self.run(run)

    def result(self, run: Run | str) -> "Result":
        """A finished run's models, and their predictions with scores for each class."""
        from egan_core.export.result import Result  # Listing runs should not wait for pandas.

        return Result(self.run(run), self.store, self.library, self._predict)

    def predict(
        self,
        run: Run | str,
        *sources: Any,
        model: str | None = None,
        warn: Callable[[str], object] = warnings.warn,
        **options: Any,
    ) -> "DataFrame":
        """A row for each id of the run's own graph, or of `sources` with the same columns.

        `model` is `single` or `ensemble`, by default the headline. The sources and options are
        those of `import_dataset`, and `warn` is told each line of their data check.
        """
        return self.result(run).predictions_for(sources, model, warn, **options).table()

    def export(self, run: Run | str, to: str | Path, force: bool = False) -> list[Path]:
        """Write the predictions, the model, the report, the DAG and the bundle into a folder."""
        from egan_core.export.files import export

        return export(self.result(run), Path(to).expanduser(), force)

    def open_bundle(self, bundle: str | Path | BinaryIO) -> Run:
        """Add the run that another workspace exported, with its model and its data."""
        from egan_core.export.bundles.opening import open_bundle

        return open_bundle(bundle, self.store, self.library)

    def _predict(self, info: DatasetInfo, options: RunOptions) -> Run:
        run = self._submit("predict", info, options)
        try:
            return self.wait(run)
        finally:
            self.cancel(run)  # Ctrl-C leaves nothing running.

    def resume(self, run: Run | str) -> Run:
        """Queue a cancelled, interrupted or failed run again. Finished trials are not repeated."""
        run = self.run(run)
        fresh: dict[str, Any] = {
            "activity": "Waiting in the queue",
            "error": None,
            "progress": 0,
            "notes": [],
            "cluster": self.cluster,
            "is_guest": False,
        }
        if not self.store.update_run(
            run.id, ["cancelled", "interrupted", "failed"], state="queued", **fresh
        ):
            raise UserError(f"Run {run.id} is {run.state}, so there is nothing to resume.")
        return self.run(run)

    def delete(self, run: Run | str) -> None:
        """Delete a run that has ended, with the trials and weights that no other run has."""
        if not self.store.delete_run((run := self.run(run)).id):
            raise UserError(f"Run {run.id} is {run.state}. Cancel it first: egan cancel {run.id}")

    def trials(self, run: Run | str, entry: Entry | None = None) -> list[TrialRecord]:
        """A run's searches and trainings so far, in order: all, or those behind one entry."""
        return self.store.trials(_id(run), lane_name(entry.method, entry.turn) if entry else None)

    def steps(self, trial: TrialRecord, most: int | None = None) -> list[Step]:
        """A trial's epochs: all of them, or about `most` at even intervals."""
        return self.store.steps(trial.key, most)

    def entries(self, run: Run | str) -> list[Entry]:
        """Each method's result on each split of a comparison or an ablation."""
        return self.store.entries(_id(run))

    def bytes_used(self) -> int:
        """The size of the workspace on disk."""
        return self.store.bytes_used()

    def warm_up(self) -> None:
        """Start the background workers now, so that the next run need not wait for them."""
        service.start(self.store)

    def close(self) -> None:
        """Let the background service exit as soon as it has no work, rather than stay warm."""
        service.stop(self.store)

    def _start(self, kind: Kind, dataset: str, given: dict[str, Any]) -> Run:
        info, name = self.library.info(dataset), given.pop("name", "")
        return self._submit(kind, info, presets.COMPLETE[kind](info, **given), name)

    def _submit(self, kind: Kind, info: DatasetInfo, options: RunOptions, name: str = "") -> Run:
        # This refuses a job that cannot fit. For a named GPU or a cluster, the service does that.
        is_here = options.device in ("auto", "cpu") and not self.cluster
        estimate = self._estimate(info, options) if is_here else None
        run = Run(
            id=secrets.token_hex(4),
            kind=kind,
            dataset=info.name,
            task=info.task,
            options=options.model_dump(mode="json"),
            fingerprint=info.fingerprint,
            data_folder=str(self.library.raw),
            created=time.time(),
            name=_tidy(name),
            cluster=self.cluster,
            forecast=estimate.seconds(cores=1) if estimate else None,
        )
        return self.run(self._queue(run, estimate))

    def _queue(self, run: Run, estimate: Estimate | None) -> Run:
        self.store.add_run(run)
        return run

    def _placed(self, runs: list[Run]) -> list[Run]:
        if queued := [run for run in runs if run.state == "queued"]:
            places = lines.places(self.store.runs("queued"))
            for run in queued:
                if place := places.get(run.id):
                    run.place, run.activity = place, f"Waiting in the queue: place {place}"
        return runs

    def _revive(self) -> None:
        if not service.is_running(self.store) and self.store.runs("queued", limit=1):
            service.start(self.store)

    def _estimate(self, info: DatasetInfo, options: RunOptions) -> Estimate | None:
        memory = machine.Allowance.of([machine.cpu()], 1, options.memory).memory
        if not isinstance(options, StudyOptions):
            return Planner(info.size, info.task, options, memory).estimate() if info.size else None
        tasks = [(name, self.library.info(name)) for name in options.datasets]
        parts = [
            Planner(each.size, each.task, options, memory).designs(name, options)
            for name, each in tasks
            if each.size
        ]
        return Estimate.total(parts) if len(parts) == len(tasks) else None
