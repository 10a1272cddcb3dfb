"""Paths, uploads and archives as a flat list of files in memory. Nothing is unpacked to disk."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from egan_core.spec.errors import UserError
from egan_core.spec.importing import MAX_BYTES, MAX_FILES, MAX_UNPACKED_BYTES, within

_COMPRESSIONS: dict[bytes, Callable[[BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY&SY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_PICKLES = (".pkl", ".pickle", ".gpickle", ".pt", ".pth", ".joblib")
_CLUTTER = re.compile(
    r"^(\.|~\$|readme|licen[cs]e(\.txt)?$|thumbs\.db|desktop\.ini)|\.(md|pdf)$", re.I
)
_MOST_NESTING = 3
_UNPACKED = "unpacked bytes for its size"
# Tables of zeros and ones pack a few hundred times smaller. Only a bomb packs better.
_MOST_PACKING, _ALWAYS_UNPACKED = 600, 200_000_000


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a parser raises about a damaged file into a message."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise UserError(f"Cannot read {name}: {reason}. Check it, or save it again.") from None


def gather(sources: Iterable[Any]) -> list[File]:
    """The data files among paths, folders and open files, with archives unpacked."""
    packed = list(_opened(sources))
    unpacker = _Unpacker(_allowance(sum(len(file.data) for file in packed)))
    files = [each for file in packed for each in unpacker.unpack(file)]
    within(len(files), MAX_FILES, "files", "The input")
    return sorted(files, key=lambda file: file.name)


def _allowance(packed: int) -> int:
    return min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED, _MOST_PACKING * packed))


def _opened(sources: Iterable[Any]) -> Iterator[File]:
    size = 0
    for source in sources:
        if hasattr(source, "read"):
            name, data = Path(str(getattr(source, "name", "upload"))).name, source.read(MAX_BYTES)
            within(size := size + len(data) + len(source.read(1)), MAX_BYTES, "bytes", name)
            yield File(name, data.encode() if isinstance(data, str) else data)
            continue
        with reading(str(source)):
            for path in _paths(Path(source).expanduser()):
                within(size := size + path.stat().st_size, MAX_BYTES, "bytes", path.name)
                yield File(path.name, path.read_bytes())


def _paths(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UserError(f"There is no file or folder {path}. Check the path.")
    # PyG keeps a dataset's files in raw/, beside pickles of its own.
    folder = path / "raw" if (path / "raw").is_dir() else path
    paths = [each for each in folder.iterdir() if each.is_file() and not _CLUTTER.search(each.name)]
    within(len(paths), MAX_FILES, "files", str(path))
    return paths


class _Unpacker:
    """Counts the unpacked bytes of all the files against one limit."""

    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        if _CLUTTER.search(file.name):
            return
        if file.suffix in _PICKLES or re.match(rb"\x80[\x02-\x05]", file.data):
            raise UserError(
                f"{file.name} is a pickle, and opening one can run any code. Save the graph as "
                "CSV, GraphML or NPZ, or load it yourself and import it from Python."
            )
        within(depth, _MOST_NESTING, "archives inside each other", file.name)
        with reading(file.name):
            members = self._members(file)
        if members is None:
            yield file
        for member in members or ():
            yield from self.unpack(member, depth + 1)

    def _members(self, file: File) -> list[File] | None:
        for magic, opener in _COMPRESSIONS.items():
            if file.data.startswith(magic):
                data = b"".join(self._chunks(file, opener))
                return [File(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), data)]
        if file.data[257:262] == b"ustar":
            with tarfile.open(fileobj=BytesIO(file.data)) as tar:
                entries = [entry for entry in tar if entry.isfile()]
                self._count(file, [entry.size for entry in entries])
                streams = ((entry.name, tar.extractfile(entry)) for entry in entries)
                return [_member(name, stream.read()) for name, stream in streams if stream]
        if not file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        with zipfile.ZipFile(BytesIO(file.data)) as archive:
            listed = [entry for entry in archive.infolist() if not entry.is_dir()]
            self._count(file, [entry.file_size for entry in listed])
            if file.suffix in (".npz", ".xlsx", ".xlsm", ".ods"):
                return None
            # Asking for no more than the listed size keeps a false listing harmless.
            return [_member(e.filename, archive.open(e).read(e.file_size + 1)) for e in listed]

    def _chunks(self, file: File, opener: Callable[[BytesIO], Any]) -> Iterator[bytes]:
        """A stream does not list its size, so a bomb is known by how it starts."""
        with opener(packed := BytesIO(file.data)) as stream:
            while chunk := stream.read(1 << 24):
                self._count(file, [len(chunk)])
                within(stream.tell(), _allowance(packed.tell()), _UNPACKED, file.name)
                yield chunk

    def _count(self, file: File, sizes: list[int]) -> None:
        self.size += sum(sizes)
        within(len(sizes), MAX_FILES, "files", file.name)
        within(self.size, self.limit, _UNPACKED, file.name)


def _member(path: str, data: bytes) -> File:
    return File(PurePosixPath(path.replace("\\", "/")).name, data)
