"""Complete options for a dataset: a preset's values, overridden by the user's, then checked."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, get_args

from egan_core.spec import names
from egan_core.spec.comparisons import AblateOptions, CompareOptions, PairedOptions
from egan_core.spec.datasets import PROXY_FRACTION, DatasetInfo
from egan_core.spec.design import MOST_EPOCHS, Design
from egan_core.spec.errors import UserError
from egan_core.spec.models import misfit, parse_model
from egan_core.spec.options import AutoOptions, RunOptions, SearchOptions, TrainOptions
from egan_core.spec.runs import OPTIONS, Kind
from egan_core.spec.studies import DesignsOptions, RecommendOptions, SimilarityOptions, StudyOptions

FIXED = {"datasets", "fingerprints"}  # The options that a clone cannot change.
_SMALL_GRAPH = 5000
_DESIGN_SPACES = ("design", "condensed")
_S = TypeVar("_S", bound=SearchOptions)
_P = TypeVar("_P", bound=PairedOptions)


def _for_runs(info: DatasetInfo) -> dict[str, Any]:
    # In a multi-label task each graph is a large batch.
    return {"metric": info.metric} | ({"batch_size": 1} if info.task == "multilabel" else {})


def for_training(task: names.Task) -> dict[str, Any]:
    if task == "graph":
        return {"learning_rate": 0.01, "patience": 15}
    # A hundred labels underfit at the rates that suit one.
    return {"dropout": 0.1, "weight_decay": 0.0} if task == "multilabel" else {}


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
        "trials": 200,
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


def _wide(info: DatasetInfo) -> dict[str, Any]:
    return {
        "layers": names.MAX_LAYERS,
        "aggregators": names.AGGREGATORS,
        "layer_aggregators": names.LAYER_AGGREGATORS,
        "readouts": names.READOUTS if info.task == "graph" else ("sum",),
    }


def _searching(kind: type[_S], info: DatasetInfo, given: dict[str, Any]) -> _S:
    values = _for_runs(info) | for_training(info.task)
    is_quick = given.get("preset") != "paper"
    values |= (_quick if is_quick else _paper)(info)
    values |= {"tune": 4} if issubclass(kind, PairedOptions) and is_quick else {}
    values |= {"proxy": PROXY_FRACTION} if info.is_large else {}
    values |= _wide(info) if given.get("space") == "wide" else {}
    if given.get("budget"):  # The cap on width only saves time, and the budget now sees to that.
        values["tune_hidden"] = _paper(info)["tune_hidden"]
    options = kind.checked(**values | given)
    _check_split(info, options)
    if options.readouts != ("sum",) and info.task != "graph":
        raise UserError(
            f"A readout pools whole graphs, and {info.name} labels nodes. Leave it out."
        )
    if options.proxy < 1 and info.task != "node":
        raise UserError(f"A proxy samples one graph, and {info.name} has many. Set proxy to 1.")
    return options


def _check_strategy(options: SearchOptions) -> None:
    if options.space in _DESIGN_SPACES and options.strategy in names.ONE_SHOT:
        raise UserError(
            f"The {options.strategy} strategy shares weights, which designs that train differently "
            f"cannot. Choose a strategy from {', '.join(get_args(names.TrialBased))}."
        )
    if options.space == "graphnas" and options.strategy in ("egan", *names.MIXING):
        raise UserError(
            f"The {options.strategy} strategy needs candidates of one width, which the graphnas "
            "space lacks. Choose another strategy, such as graphnas, or another space."
        )


def search_options(info: DatasetInfo, **given: Any) -> SearchOptions:
    _check_strategy(options := _searching(SearchOptions, info, given))
    return options


def train_options(info: DatasetInfo, **given: Any) -> TrainOptions:
    values = _for_runs(info) | for_training(info.task) | {"epochs": _train_epochs(info)}
    if isinstance(parse_model(str(given.get("arch", "gcn"))), Design):
        values |= {"epochs": MOST_EPOCHS, "hidden": 64, "weight_decay": 5e-4}
    _check_split(info, options := TrainOptions.checked(**values | given))
    if reason := misfit(parse_model(options.arch), info.task):
        raise UserError(f"{options.arch} does not suit {info.name}: {reason}.")
    return options


def auto_options(info: DatasetInfo, **given: Any) -> AutoOptions:
    _check_split(info, options := AutoOptions.checked(**_for_runs(info) | given))
    return options


def _paired(kind: type[_P], info: DatasetInfo, given: dict[str, Any]) -> _P:
    options = _searching(kind, info, given)
    if options.split != "public" and 1 < (info.splits or 0) < options.split + options.splits:
        raise UserError(
            f"{info.name} has {info.splits} splits, so {options.splits} from split "
            f"{options.split} on are too many."
        )
    for row in options.rows(info.task):
        if row.kind == "search":
            _check_strategy(options.model_copy(update=row.changes))
    return options


def compare_options(info: DatasetInfo, **given: Any) -> CompareOptions:
    options = _paired(CompareOptions, info, given)
    if "auto" in options.methods and not options.budget:  # Its rivals get the same time.
        return compare_options(info, **given | {"budget": AutoOptions().budget})
    if "auto" in options.methods:
        AutoOptions.checked(budget=options.budget)
    if all(row.misfit for row in options.rows(info.task)):
        row = options.rows(info.task)[0]
        raise UserError(f"{row.title} does not suit {info.name}: {row.misfit}.")
    return options


def ablate_options(info: DatasetInfo, **given: Any) -> AblateOptions:
    options = _paired(AblateOptions, info, given)
    if options.ablation == "gradient" and options.strategy != "egan":
        raise UserError("Only the egan strategy has a plain gradient to try. Leave the strategy.")
    if options.ablation != "depth" and options.space == "graphnas":
        raise UserError("Only depth can be ablated in the graphnas space. Choose another space.")
    if options.space in _DESIGN_SPACES:
        raise UserError("To vary one thing in the design space, use: egan study designs")
    return options


def study_options(kind: type[StudyOptions], info: DatasetInfo, **given: Any) -> StudyOptions:
    """`info` is that of any one of the study's datasets."""
    options = kind.checked(**{"metric": info.metric} | given)
    _check_split(info, options)
    if kind is RecommendOptions and len(options.datasets) > 1:
        raise UserError("A recommendation is for one dataset. Name only one.")
    return options


def _check_split(info: DatasetInfo, options: RunOptions) -> None:
    if options.split == "public":
        if not info.public_split:
            raise UserError(f"{info.name} has no public split. Give a split number, such as 0.")
    elif info.splits is not None and options.split >= info.splits:
        known = "only split 0" if info.splits == 1 else f"splits 0 to {info.splits - 1}"
        raise UserError(f"{info.name} has {known}, not {options.split}.")


COMPLETE: dict[str, Callable[..., RunOptions]] = {
    "search": search_options,
    "train": train_options,
    "auto": auto_options,
    "compare": compare_options,
    "ablate": ablate_options,
    "designs": partial(study_options, DesignsOptions),
    "similarity": partial(study_options, SimilarityOptions),
    "recommend": partial(study_options, RecommendOptions),
}


def changed(
    kind: Kind, info: DatasetInfo, options: dict[str, Any], changes: dict[str, Any]
) -> RunOptions:
    """A run's `options` with `changes`. What a preset or a space set follows a change of that."""
    if fixed := FIXED & set(changes):
        raise UserError(f"A clone has the same data, so {fixed.pop()} cannot change.")
    if unknown := set(changes) - set(known := OPTIONS[kind].model_fields):
        raise UserError(f"Unknown option {unknown.pop()!r}. The options are {', '.join(known)}.")
    if {"preset", "space"} & set(changes):
        needed = (
            "preset",
            "space",
            "strategy",
            "methods",
            "ablation",
            "splits",
            "arch",
            "datasets",
        )
        deciding = {name: options[name] for name in needed if name in options}
        usual = COMPLETE[kind](info, **deciding).model_dump(mode="json")
        options = deciding | {n: value for n, value in options.items() if value != usual[n]}
    return COMPLETE[kind](info, **options | changes)
