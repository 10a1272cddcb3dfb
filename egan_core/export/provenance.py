"""What it takes to repeat a run."""

import platform
import shlex
from importlib.metadata import PackageNotFoundError, version

from egan_core.spec.runs import Run

_PACKAGES = ("egan", "torch", "torch-geometric", "numba", "numpy", "scipy", "optuna")
_OF_THE_MACHINE = ("device", "workers")


def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:  # A checkout runs without being installed.
        return None


def versions() -> dict[str, str]:
    """Those installed now."""
    found = {name: number for name in _PACKAGES if (number := installed(name))}
    return found | {"python": platform.python_version()}


def command(run: Run) -> str:
    """It spells out every option, since another release may have other defaults."""
    options = {name: value for name, value in run.options.items() if name not in _OF_THE_MACHINE}
    words = ["egan", run.kind, run.dataset, *filter(None, [options.pop("ablation", None)])]
    if run.kind == "compare":  # Its methods name the strategies.
        del options["strategy"]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, list):
            value = (";" if name == "architectures" else ",").join(value) or False
        if value is not False:
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join(words)
