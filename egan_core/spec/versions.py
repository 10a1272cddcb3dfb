"""The versions that a result depends on."""

import platform
from importlib.metadata import PackageNotFoundError, version

_PACKAGES = ("egan", "torch", "torch-geometric", "numba", "numpy", "scipy", "optuna")


def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:  # A checkout runs without being installed.
        return None


def versions() -> dict[str, str]:
    found = {name: number for name in _PACKAGES if (number := installed(name))}
    return found | {"python": platform.python_version()}
