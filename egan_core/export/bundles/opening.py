"""Opens a bundle in a workspace. Nothing is kept until all of it has been checked."""

import hashlib
import json
import re
import secrets
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from egan_core.data import imports
from egan_core.data.dataset import Dataset
from egan_core.data.importing.pipeline import Draft
from egan_core.data.library import Library
from egan_core.data.outputs import Outputs
from egan_core.data.splits import split_roles
from egan_core.export.bundles import checks, layout
from egan_core.export.bundles.layout import MANIFEST, STEPS, Manifest
from egan_core.export.result import models
from egan_core.spec.errors import UserError
from egan_core.spec.importing import Names
from egan_core.spec.paths import Artifacts
from egan_core.spec.runs import OPTIONS, Run
from egan_core.spec.trials import Step, TrainTrial
from egan_core.store.adoption import adopt
from egan_core.store.store import Store

_DAMAGED = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
    *(EOFError, BadZipFile, zlib.error, SafetensorError, UserError),
)
# EGAN's own sentences have none of these. Without them no text is a link, an image or a tag.
_MARKUP = re.compile(r"[\[\]<>`$@\\\x00-\x1f\x7f-\x9f]|://|www\.|&#?\w+;", re.IGNORECASE)


class _Contents:
    """A bundle that is unpacked in `folder`, read and checked."""

    def __init__(self, folder: Path) -> None:
        text = (folder / MANIFEST).read_bytes()
        self.id = hashlib.sha256(text).hexdigest()[:8]
        document = json.loads(text)
        checks.require(document["format"] == 1, "a newer EGAN wrote it")
        self.manifest = Manifest.model_validate(_without_markup(document))
        self.steps = TypeAdapter(dict[str, list[Step]]).validate_json((folder / STEPS).read_bytes())
        checks.record(self.manifest, self.steps)
        run = self.manifest.run
        run.options = OPTIONS[run.kind](**run.options).model_dump(mode="json")
        run.dataset = document["run"]["dataset"]
        imports.checked_name(run.dataset.removeprefix("TU:"))

        checks.dataset(dataset := Dataset.load(folder / "data"))
        checks.require(dataset.task == run.task, "its data does not fit its run")
        split_roles(dataset, run.options["split"])
        self.dataset, self.draft = dataset, _draft(folder / "data", dataset)

        self.artifacts = Artifacts(folder / "weights")
        networks = [each for model in models(run, self.manifest.trials).values() for each in model]
        self.kept = {each.key for each in networks}
        for each in networks:
            is_trained = isinstance(each.trial, TrainTrial) and re.fullmatch(r"[\w-]+", each.key)
            checks.require(is_trained and run.architecture, "a model is not a training")
            load_file(self.artifacts.weights(each.key))
            if self.artifacts.outputs(each.key).exists():
                checks.outputs(dataset, Outputs.load(self.artifacts.outputs(each.key)))


def open_bundle(bundle: str | Path | BinaryIO, store: Store, library: Library) -> Run:
    """The run gets an id of its own. To open a bundle again gives the same run."""
    name = Path(bundle if isinstance(bundle, str | Path) else getattr(bundle, "name", "it")).name
    try:
        with tempfile.TemporaryDirectory(prefix=".bundle-", dir=store.home) as scratch:
            try:
                _unpack(bundle, Path(scratch))
                contents = _Contents(Path(scratch))
            except _DAMAGED as error:
                raise UserError(
                    f"Cannot open {name}: {_reason(error)}. Give a bundle as egan export or the "
                    "Run page wrote it."
                ) from None
            with suppress(UserError):
                return store.run(contents.id)
            return _keep(contents, store, library)
    except OSError as error:
        reason = error.strerror or "a file is missing"
        raise UserError(f"Cannot open {name}: {reason}. Check the file and the disk.") from None


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"{'.'.join(map(str, error.errors()[0]['loc']))[:80]!r} is not valid"
    is_plain = type(error) in (ValueError, UserError) and str(error).isprintable()
    return str(error)[:300].rstrip(".") if is_plain else "it is damaged, or is not a bundle"


def _unpack(bundle: str | Path | BinaryIO, folder: Path) -> None:
    """A zip reader gives no more bytes of a file than its entry states."""
    with ZipFile(bundle) as archive:
        members = [each for each in archive.infolist() if not each.is_dir()]
        checks.require(MANIFEST in archive.namelist(), f"it has no {MANIFEST}")
        checks.require(len(members) <= layout.MAX_FILES, f"it has over {layout.MAX_FILES:,} files")
        documents = [each for each in members if each.filename.endswith(".json")]
        for some, limit in [(members, layout.MAX_BYTES), (documents, layout.MAX_DOCUMENT_BYTES)]:
            size = sum(each.file_size for each in some)
            checks.require(size <= limit, f"it unpacks to more than the limit of {limit:,} bytes")
        for each in members:
            is_known = layout.MEMBER.fullmatch(each.filename)
            checks.require(is_known, f"{each.filename[:80]!r} does not belong in a bundle")
        archive.extractall(folder, members)


def _without_markup(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_markup(name): _without_markup(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_markup(each) for each in value]
    return _MARKUP.sub(" ", value) if isinstance(value, str) else value


def _draft(folder: Path, dataset: Dataset) -> Draft | None:
    """The import that the data was, unless it is of the catalog."""
    if not (folder / "names.json").exists():
        return None
    names = TypeAdapter(Names).validate_json((folder / "names.json").read_bytes())
    encoding = json.loads((folder / "encoding.json").read_bytes())
    checks.documents(dataset, names, encoding)
    return Draft(
        dataset=dataset,
        names=names,
        encoding=encoding,
        sources=["a run's bundle"],
        roles={},
        columns={},
        warnings=[],
    )


def _keep(contents: _Contents, store: Store, library: Library) -> Run:
    """Trials get keys that no specification hashes to, so that none is ever recalled."""
    manifest, run = contents.manifest, contents.manifest.run
    keys = {each.key: f"opened-{secrets.token_hex(12)}" for each in manifest.trials}
    for found in (
        each for held in (run, *manifest.entries) for each in (held.single, held.ensemble)
    ):
        if found:
            found.trials = [keys[key] for key in found.trials if key in keys]
    versions = ", ".join(f"{name} {number}" for name, number in manifest.versions.items())
    run.notes.append(
        f"This is run {run.id} of another workspace, from a bundle written with {versions}. Its "
        "scores were not computed here."
    )
    run.id, run.data_folder, run.cluster = contents.id, str(library.raw), None
    run.dataset, run.fingerprint = _keep_data(contents, library)
    for key in contents.kept:
        contents.artifacts.weights(key).replace(store.artifacts.weights(keys[key]))
        with suppress(FileNotFoundError):
            contents.artifacts.outputs(key).replace(store.artifacts.outputs(keys[key]))
    records = [each.model_copy(update={"key": keys[each.key]}) for each in manifest.trials]
    steps = {keys[key]: each for key, each in contents.steps.items()}
    adopt(store, run, records, steps, manifest.entries)
    return store.run(run.id)


def _keep_data(contents: _Contents, library: Library) -> tuple[str, str | None]:
    """The data's name and fingerprint. That is computed anew, and a name in use is left alone."""
    name, draft = contents.manifest.run.dataset, contents.draft
    if draft is None:
        return name, contents.dataset.save(library.converted)
    fingerprint = draft.save(library.converted)
    try:
        taken = library.info(name := name.removeprefix("TU:"))
    except UserError:
        return library.add(name, draft).info.name, fingerprint
    if taken.fingerprint == fingerprint:
        return taken.name, fingerprint
    return library.add(f"{name[:55]}-{fingerprint[:8]}", draft).info.name, fingerprint
