"""Complete options for a dataset: a preset's values, overridden by the user's, then checked."""

from typing import Any

from egan_core.spec.datasets import PROXY_FRACTION, DatasetInfo
from egan_core.spec.errors import UserError
from egan_core.spec.options import RunOptions, SearchOptions, TrainOptions
from egan_core.spec.space import Architecture

_SMALL_GRAPH = 5000


def _for_task(info: DatasetInfo) -> dict[str, Any]:
    values: dict[str, Any] = {"metric": info.metric}
    if info.task == "graph":
        values |= {"learning_rate": 0.01, "patience": 15}
    if info.task == "multilabel":
        # A hundred labels underfit at the rates that suit one, and each graph is a large batch.
        values |= {"batch_size": 1, "dropout": 0.1, "weight_decay": 0.0}
    return values


def _train_epochs(info: DatasetInfo) -> int:
    return 60 if info.task == "graph" else 300


def _quick(info: DatasetInfo) -> dict[str, Any]:
    # An epoch of mini-batches takes many steps, so fewer epochs do.
    epochs = {"node": 200, "multilabel": 60, "graph": 15}[info.task]
    # A small graph's trials take a second each, which leaves time for more of them.
    small = info.task == "node" and info.size is not None and info.size.nodes < _SMALL_GRAPH
    tuning = {"tune": 8, "finalists": 2} if small else {}
    return {"epochs": epochs, "train_epochs": _train_epochs(info)} | tuning


def _paper(info: DatasetInfo) -> dict[str, Any]:
    """Sections A.4.3 and A.5.2, with the widths of Table 15."""
    return {
        "searches": 5,
        "epochs": 600 if info.task == "node" else 150,
        "train_epochs": 100 if info.task == "graph" else 600,
        "dropout": 0.5,
        "weight_decay": 5e-4,
        "patience": 0,
        "finalists": 5,
        "tune": 12,
        "tune_hidden": 1024 if info.task == "multilabel" else 256,
        "repeats": 5,
    }


def search_options(info: DatasetInfo, **given: Any) -> SearchOptions:
    preset = _paper if given.get("preset") == "paper" else _quick
    proxy = {"proxy": PROXY_FRACTION} if info.is_large else {}
    options = SearchOptions.checked(**_for_task(info) | preset(info) | proxy | given)
    _check(info, options, options.readouts)
    if options.proxy < 1 and info.task != "node":
        raise UserError(f"A proxy samples one graph, and {info.name} has many. Set proxy to 1.")
    return options


def train_options(info: DatasetInfo, **given: Any) -> TrainOptions:
    options = TrainOptions.checked(**_for_task(info) | {"epochs": _train_epochs(info)} | given)
    _check(info, options, (Architecture.parse(options.arch).readout,))
    return options


def _check(info: DatasetInfo, options: RunOptions, readouts: tuple[str, ...]) -> None:
    if options.split == "public":
        if not info.public_split:
            raise UserError(f"{info.name} has no public split. Give a split number, such as 0.")
    elif info.splits is not None and options.split >= info.splits:
        known = "only split 0" if info.splits == 1 else f"splits 0 to {info.splits - 1}"
        raise UserError(f"{info.name} has {known}, not {options.split}.")
    if readouts != ("sum",) and info.task != "graph":
        raise UserError(
            f"A readout pools whole graphs, and {info.name} labels nodes. Leave it out."
        )
