"""Where the app's own files are, and a workspace's."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# The checkout, or else the copy inside a wheel. An editable install has both.
APP_FOLDER = _PACKAGE.parent if (_PACKAGE.parent / "pages/run.py").exists() else _PACKAGE / "_app"
ASSETS = APP_FOLDER / "assets"


@dataclass(frozen=True)
class Artifacts:
    """The files that trials leave, by their keys."""

    folder: Path

    def weights(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"

    def outputs(self, key: str) -> Path:
        return self.folder / f"{key}.outputs.safetensors"

    def files(self, key: str) -> tuple[Path, Path]:
        return self.weights(key), self.outputs(key)
