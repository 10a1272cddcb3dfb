"""Checked downloads. A file reaches the data folder only once it is known to be whole."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from egan_core.spec.errors import UserError

Progress = Callable[[str, float | None], None]  # A message, and the share done if it is known.

MAX_UNPACKED_BYTES = 32 * 2**30


@dataclass(frozen=True)
class Remote:
    """A file to fetch. `checksum` is a SHA-256, a git blob id, or None if none is published."""

    url: str
    checksum: str | None = None

    @property
    def name(self) -> str:
        return self.url.rsplit("/", 1)[1]

    def matches(self, path: Path) -> bool:
        if self.checksum is None:
            return True
        content = path.read_bytes()
        return self.checksum in (
            hashlib.sha256(content).hexdigest(),
            hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest(),
        )


class _Bar:
    """The part of tqdm's interface that pooch reports to."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.name, self.progress, self.total, self.done = name, progress, 0, 0

    def update(self, size: int) -> None:
        self.done += size
        share = min(1, self.done / self.total) if self.total else None
        self.progress(f"Downloading {self.name}", share)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def fetch(remote: Remote, scratch: Path, folder: Path, progress: Progress) -> Path:
    """Download `remote` into `scratch`. Errors tell the user to put it in `folder` by hand."""
    import pooch  # With requests, it would slow down every command's start.
    import requests

    path = scratch / remote.name
    progress(f"Downloading {remote.name}", None)
    bar = _Bar(remote.name, progress)
    try:
        pooch.HTTPDownloader(bar, chunk_size=2**18, timeout=30)(remote.url, str(path), None)
    except requests.HTTPError as error:
        problem = f"the server answered {str(error).partition(':')[0]}"
    except requests.exceptions.SSLError:
        problem = "the server's certificate could not be verified"
    except requests.RequestException:
        problem = "the connection failed or was cut off"
    else:
        if remote.matches(path):
            return path
        problem = "it does not match its published checksum"
    raise UserError(
        f"Could not download {remote.name}: {problem}. "
        f"Try again, or get it from {remote.url} and put it in {folder}."
    )


def unpack(archive: Path, into: Path) -> None:
    """Extract a zip file's members by their base names, so that none can land outside `into`."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [member for member in zipped.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise UserError(f"{archive.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB.")
            for member in members:
                name = PurePosixPath(member.filename.replace("\\", "/").replace(":", "/")).name
                if name and not name.startswith("."):
                    with zipped.open(member) as source, (into / name).open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UserError(f"{archive.name} is damaged ({error}). Download it again.") from None
