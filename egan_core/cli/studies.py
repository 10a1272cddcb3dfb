"""`egan study`: the studies of the design space."""

from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import DatasetName
from egan_core.cli.starting import starts
from egan_core.spec.runs import Kind, Run
from egan_core.spec.studies import DesignsOptions, RecommendOptions, SimilarityOptions

commands = typer.Typer(help="Study the design space of You et al. 2020.", no_args_is_help=True)

Tasks = Annotated[list[str], typer.Argument(help="Names from: egan datasets")]
_NO_FLAG = ("datasets", "fingerprints", "metric")


def _study(
    workspace: Workspace, kind: Kind, datasets: list[str], name: str = "", **options: Any
) -> Run:
    display.announce_cost(workspace.estimate(datasets[0], kind, datasets=datasets, **options))
    return workspace.study(kind, datasets, name=name, **options)


@commands.command()
@starts(DesignsOptions, without=_NO_FLAG)
def designs(workspace: Workspace, datasets: Tasks, **options: Any) -> Run:
    """Which design choices matter? A controlled random search."""
    return _study(workspace, "designs", datasets, **options)


@commands.command()
@starts(SimilarityOptions, without=_NO_FLAG)
def similarity(workspace: Workspace, datasets: Tasks, **options: Any) -> Run:
    """Which known tasks are these like? They join the library."""
    return _study(workspace, "similarity", datasets, **options)


@commands.command()
@starts(RecommendOptions, without=_NO_FLAG)
def recommend(workspace: Workspace, dataset: DatasetName, **options: Any) -> Run:
    """Train the best designs of the known tasks that are most like this one."""
    return _study(workspace, "recommend", [dataset], **options)
