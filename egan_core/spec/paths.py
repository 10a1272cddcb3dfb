"""Where the app's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# The checkout, or else the copy inside a wheel. An editable install has both.
APP_FOLDER = _PACKAGE.parent if (_PACKAGE.parent / "pages/run.py").exists() else _PACKAGE / "_app"
ASSETS = APP_FOLDER / "assets"
