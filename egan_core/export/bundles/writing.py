"""Writes a bundle."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic_core import to_json

from egan_core.export import provenance
from egan_core.export.bundles.layout import MANIFEST, MEMBER, STEPS, Manifest
from egan_core.export.result import Result


def write_bundle(result: Result, file: Path | BytesIO) -> None:
    """Only the models' weights go in. Arrays are stored as they are, since they hardly shrink."""
    run, store = result.run, result.store
    manifest = Manifest(
        format=1,
        versions=provenance.versions(run),
        command=provenance.command(run),
        run=run.model_copy(update={"data_folder": "", "cluster": None}),
        trials=result.records,
        entries=store.entries(run.id),
    )
    steps = {record.key: store.steps(record.key) for record in result.records}
    data = (result.library.converted / result.fingerprint).iterdir()
    files = {name: path for path in data if MEMBER.fullmatch(name := f"data/{path.name}")}
    for record in (record for networks in result.models.values() for record in networks):
        paths = result.weights(record.key), store.artifacts.outputs(record.key)
        files |= {f"weights/{path.name}": path for path in paths if path.exists()}
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1), ZIP_DEFLATED)
        archive.writestr(STEPS, to_json(steps), ZIP_DEFLATED)
        for name, path in sorted(files.items()):
            archive.write(path, name)


def bundled(result: Result) -> bytes:
    write_bundle(result, buffer := BytesIO())
    return buffer.getvalue()
