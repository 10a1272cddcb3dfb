"""`egan study`: the studies of the design space."""

from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import AsJson, DatasetName, Detach, with_flags
from egan_core.spec.runs import Kind
from egan_core.spec.studies import DesignsOptions, RecommendOptions, SimilarityOptions

commands = typer.Typer(help="Study the design space of You et al. 2020.", no_args_is_help=True)

Tasks = Annotated[list[str], typer.Argument(help="Names from: egan datasets")]
_NO_FLAG = ("datasets", "fingerprints", "metric")


def _study(kind: Kind, datasets: list[str], detach: bool, as_json: bool, options: Any) -> None:
    workspace = Workspace()
    display.announce_cost(workspace.estimate(datasets[0], kind, datasets=datasets, **options))
    display.attend(workspace, workspace.study(kind, datasets, **options), detach, as_json)


@commands.command()
@with_flags(DesignsOptions, without=_NO_FLAG)
def designs(
    datasets: Tasks, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Which design choices matter? A controlled random search."""
    _study("designs", datasets, detach, as_json, options)


@commands.command()
@with_flags(SimilarityOptions, without=_NO_FLAG)
def similarity(
    datasets: Tasks, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Which known tasks are these like? They join the library."""
    _study("similarity", datasets, detach, as_json, options)


@commands.command()
@with_flags(RecommendOptions, without=_NO_FLAG)
def recommend(
    dataset: DatasetName, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Train the best designs of the known tasks that are most like this one."""
    _study("recommend", [dataset], detach, as_json, options)
