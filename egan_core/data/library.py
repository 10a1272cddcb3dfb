"""Finds datasets by name, in the catalog or among the imports, and keeps them converted."""

import difflib
import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from egan_core.data import catalog, imports, raw_files
from egan_core.data.catalog import Source
from egan_core.data.download import Progress
from egan_core.spec.datasets import FOLDS, DatasetInfo, Size
from egan_core.spec.errors import UserError, writing
from egan_core.spec.importing import ImportOptions, ImportReport, Names
from egan_core.spec.playground import Playground

if TYPE_CHECKING:
    from egan_core.data.dataset import Dataset
    from egan_core.data.importing.pipeline import Draft

READER_VERSION = 1  # Raise it with any change to what a reader or generator returns.


@dataclass(frozen=True)
class Library:
    """`raw` holds `<Name>/raw/` folders, as PyG lays them out. `converted` is EGAN's own."""

    raw: Path
    converted: Path

    def datasets(self) -> list[DatasetInfo]:
        """The catalog, any other TU or PPI-format sets in the data folder, then the imports."""
        listed = {key: self._described(source) for key, source in self._sources().items()}
        own = {each.info.name.lower(): each.info for each in imports.every(self._imports)}
        return list((listed | own).values())

    def info(self, name: str) -> DatasetInfo:
        report = self.report(name)
        return report.info if report else self._described(self._source(name))

    def report(self, name: str) -> ImportReport | None:
        """What was found when a dataset was imported, or None if it is not an import."""
        return imports.find(self._imports, name)

    def state(self, name: str) -> str:
        if self.report(name):
            return "imported"
        source = self._source(name)
        if not source.files:
            return "built in"
        return "not downloaded" if self._missing(source) else "downloaded"

    def prepare(self, name: str, progress: Progress = lambda *_: None) -> str:
        """Download and convert the dataset unless that is done, and return its fingerprint."""
        if (report := self.report(name)) and report.info.fingerprint:
            return report.info.fingerprint
        source = self._source(name)
        try:
            self.converted.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.converted / f"{source.folder}.lock", timeout=0.5)
            while True:
                with suppress(Timeout), lock:
                    return (self._record(source) or self._convert(source, progress))["fingerprint"]
                progress(f"Waiting for another download of {source.info.name}", None)
        except OSError as error:
            raise UserError(
                f"Cannot store {source.info.name}: {error}. Free some space, or set EGAN_DATA and "
                "EGAN_HOME to folders that you can write to."
            ) from None

    def load(self, fingerprint: str) -> "Dataset":
        from egan_core.data.dataset import Dataset  # Listing datasets should not wait for scipy.

        return Dataset.load(self.converted / fingerprint)

    def names(self, fingerprint: str) -> Names:
        """The ids and the class names. Those of a catalog set are its numbers, from 0."""
        if stored := self._document(fingerprint, "names"):
            return Names(**stored)
        dataset = self.load(fingerprint)
        return Names(*([*map(str, range(n))] for n in (len(dataset.labels), dataset.classes)))

    def encoding(self, fingerprint: str) -> dict[str, Any] | None:
        """What `importing.encoding.encode` needs to make an import's features again."""
        return self._document(fingerprint, "encoding")

    def free_name(self, name: str) -> str:
        """`name`, tidied, if an import may take it."""
        name = imports.checked_name(name)
        is_taken = name.lower() in {*self._sources(), *catalog.ALIASES}
        if (is_taken or Playground.named(name.lower())) and not self.report(name):
            raise UserError(f"{name} is a dataset of the catalog. Choose a name like my-{name}.")
        return name

    def import_dataset(self, name: str, sources: Iterable[Any], **options: Any) -> ImportReport:
        """Read a graph with any `ImportOptions`, and keep it under `name`."""
        name, checked = self.free_name(name), ImportOptions.checked(**options)
        from egan_core.data.importing.pipeline import draft
        from egan_core.data.importing.sources import read

        return self.add(name, draft(read(sources, checked), checked))

    def add(self, name: str, draft: "Draft") -> ImportReport:
        """Keep a draft. Data that had the name before stays, for the runs that used it."""
        name, dataset, warnings = self.free_name(name), draft.dataset, list(draft.warnings)
        fingerprint = self._keep(draft)
        if (earlier := self.report(name)) and earlier.info.fingerprint != fingerprint:
            warnings.append(f"{name} named other data before. Earlier runs keep that data.")
        folds = FOLDS if dataset.task == "graph" else None
        info = DatasetInfo(
            name=name,
            task=dataset.task,
            metric=draft.metric,
            size=dataset.size,
            about=f"Imported from {', '.join(draft.sources[:4])}.",
            credit="",
            splits=folds if dataset.roles is None else len(dataset.roles),
            fingerprint=fingerprint,
        )
        report = ImportReport(
            info=info,
            labelled=int((dataset.labels >= 0).sum()),
            roles=draft.roles,
            columns=draft.columns,
            warnings=warnings,
        )
        imports.record(self._imports, report)
        return report

    def encode_like(
        self,
        fingerprint: str,
        sources: Iterable[Any],
        warn: Callable[[str], object] = lambda _: None,
        **options: Any,
    ) -> str:
        """Store a new graph with the features and classes of an import, and return its fingerprint.

        It needs the same columns, except for the class. `warn` is told each line of its data check.
        """
        if (encoding := self.encoding(fingerprint)) is None:
            raise UserError(
                "This model was trained on a dataset of the catalog, whose columns EGAN does not "
                "know. To predict for new files, import the training data and train on that."
            )
        checked = ImportOptions.checked(**options)
        from egan_core.data.importing.pipeline import draft_like
        from egan_core.data.importing.sources import read

        classes = self.names(fingerprint).classes
        draft = draft_like(read([sources], checked), encoding, classes, checked)
        for warning in draft.warnings:
            warn(warning)
        return self._keep(draft)

    @property
    def _imports(self) -> Path:
        return self.converted / "imports"

    def _keep(self, draft: "Draft") -> str:
        with writing(self.converted):
            return draft.save(self.converted)

    def _document(self, fingerprint: str, name: str) -> Any:
        path = self.converted / fingerprint / f"{name}.json"
        return json.loads(path.read_text()) if path.exists() else None

    def _sources(self) -> dict[str, Source]:
        sources = dict(catalog.CATALOG)
        for folder in sorted(self.raw.glob("*/raw")):
            name = folder.parent.name
            for source in (catalog.tu_source(name), catalog.ppi_source(name)):
                if name.lower() not in sources and not self._missing(source):
                    sources[name.lower()] = source
        return sources

    def _source(self, name: str) -> Source:
        sources, key = self._sources(), name.strip().lower().removeprefix("tu:")
        if source := sources.get(catalog.ALIASES.get(key, key)):
            return source
        if settings := Playground.named(key):
            return catalog.playground_source(settings)
        if match := re.fullmatch(r"tu:(\w[\w-]{0,63})", name.strip(), re.IGNORECASE | re.ASCII):
            source = catalog.tu_source(match[1])
            return replace(source, info=replace(source.info, name=f"TU:{match[1]}"))
        names = {info.name.lower(): info.name for info in self.datasets()}
        close = [names[each] for each in difflib.get_close_matches(key, names, 1)]
        hint = f"Did you mean {close[0]}? " if close else ""
        known = ", ".join(names.values())
        raise UserError(
            f"Unknown dataset {name!r}. {hint}Choose from {known}, or name a TU set as in TU:NCI1."
        )

    def _described(self, source: Source) -> DatasetInfo:
        record = self._record(source)
        return replace(source.info, size=Size(**record["size"])) if record else source.info

    def _folder(self, source: Source) -> Path:
        return self.raw / source.folder / "raw"

    def _missing(self, source: Source) -> list[str]:
        return raw_files.missing(source, self._folder(source))

    def _record_path(self, source: Source) -> Path:
        """Named by the state of the raw files, so that a changed file is read again."""
        files = sorted(self._folder(source).glob("*")) if source.files else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        digest = hashlib.sha256(repr((READER_VERSION, stamps)).encode()).hexdigest()
        return self.converted / f"{source.folder}-{digest[:12]}.json"

    def _record(self, source: Source) -> dict[str, Any] | None:
        if not (path := self._record_path(source)).exists():
            return None
        record = json.loads(path.read_text())
        return record if (self.converted / record["fingerprint"]).exists() else None

    def _convert(self, source: Source, progress: Progress) -> dict[str, Any]:
        dataset = raw_files.obtain(source, self._folder(source), progress)
        record = {"fingerprint": dataset.save(self.converted), "size": asdict(dataset.size)}
        draft = self._record_path(source).with_suffix(".draft")
        draft.write_text(json.dumps(record))
        draft.replace(self._record_path(source))
        return record
