"""What it takes to repeat a run."""

import shlex

from egan_core.spec.runs import Run
from egan_core.spec.versions import versions as installed_versions

_OF_THE_MACHINE = ("device", "workers")


def versions(run: Run) -> dict[str, str]:
    """Those that it ran with. For a run that kept none, those installed now stand in."""
    return run.versions or installed_versions()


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
