"""The names that people gave their imports. A name may be moved to other data."""

import hashlib
import json
import re
import unicodedata
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from egan_core.spec.datasets import DatasetInfo, Size
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportReport


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not re.fullmatch(r"[^\W_][\w .-]{0,63}", name):
        raise UserError(
            f"A dataset cannot be named {name!r}. Start with a letter or a digit, and use up to 64 "
            "letters, digits, spaces, dots, hyphens and underscores."
        )
    return name


def find(folder: Path, name: str) -> ImportReport | None:
    path = _path(folder, name)
    return _read(path) if path.exists() else None


def every(folder: Path) -> list[ImportReport]:
    return sorted(map(_read, folder.glob("*.json")), key=lambda each: each.info.name.casefold())


def record(folder: Path, report: ImportReport) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = _path(folder, report.info.name)
    with FileLock(folder / "lock"):
        path.with_suffix(".draft").write_text(json.dumps(asdict(report)))
        path.with_suffix(".draft").replace(path)


def _path(folder: Path, name: str) -> Path:
    """A hash, since file systems differ in the names that they allow and tell apart."""
    folded = unicodedata.normalize("NFC", name.strip()).casefold().encode(errors="replace")
    return folder / f"{hashlib.sha256(folded).hexdigest()[:24]}.json"


def _read(path: Path) -> ImportReport:
    stored = json.loads(path.read_text())
    info = DatasetInfo(**stored["info"] | {"size": Size(**stored["info"]["size"])})
    return ImportReport(**stored | {"info": info})
