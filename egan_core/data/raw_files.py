"""A catalog dataset's raw files: fetched if they are missing, checked, and read."""

import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from egan_core.data.catalog import Source
from egan_core.data.download import Progress, fetch, unpack
from egan_core.spec.errors import UserError

if TYPE_CHECKING:
    from egan_core.data.dataset import Dataset

_UNREADABLE = (ValueError, LookupError, OSError, EOFError, zipfile.BadZipFile, zlib.error)


def missing(source: Source, folder: Path) -> list[str]:
    return [name for name in source.files if not (folder / name).is_file()]


def obtain(source: Source, folder: Path, progress: Progress) -> "Dataset":
    """Read the dataset from `folder`, after downloading whatever that lacks."""
    if lacking := missing(source, folder):
        folder.mkdir(parents=True, exist_ok=True)
        if source.remotes[0].name not in source.files:
            return _obtain_archive(source, folder, progress)
    for remote in source.remotes:
        if remote.name in lacking:
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                fetch(remote, Path(scratch), folder, progress).replace(folder / remote.name)
        elif not remote.matches(folder / remote.name):
            raise UserError(
                f"{folder / remote.name} does not match its published checksum. "
                f"Delete it to have it downloaded again, or replace it from {remote.url}."
            )
    return _read(source, folder, progress, f"Replace or delete the files in {folder}.")


def _obtain_archive(source: Source, folder: Path, progress: Progress) -> "Dataset":
    """No checksum is published for the zip files, so they are read before they are kept."""
    (remote,) = source.remotes
    cure = f"Get a whole copy of {remote.url} and put it in {folder}."
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        by_hand = (folder / remote.name).exists()
        archive = (
            folder / remote.name if by_hand else fetch(remote, Path(scratch), folder, progress)
        )
        (unpacked := Path(scratch, "unpacked")).mkdir()
        progress(f"Unpacking {remote.name}", None)
        unpack(archive, unpacked)
        dataset = _read(source, unpacked, progress, cure)
        found, published = dataset.size, source.info.size
        if published and (found.nodes, found.graphs) != (published.nodes, published.graphs):
            raise UserError(
                f"{remote.name} holds {found.nodes:,} nodes in {found.graphs:,} graphs, not "
                f"the published {published.nodes:,} in {published.graphs:,}. {cure}"
            )
        for file in unpacked.iterdir():
            file.replace(folder / file.name)
    return dataset


def _read(source: Source, folder: Path, progress: Progress, cure: str) -> "Dataset":
    progress(f"Reading {source.info.name}", None)
    try:
        return source.read(folder)
    except _UNREADABLE as error:
        raise UserError(f"Cannot read {source.info.name}: {error}. {cure}") from None
