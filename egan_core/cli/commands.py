"""The commands. Outside scripts rely on their names, flags, JSON fields and exit codes."""

import sys
from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import datasets, exports, launch, reproduce, runs, studies
from egan_core.cli.flags import DatasetName, Ray
from egan_core.cli.starting import starts
from egan_core.spec.comparisons import ABLATIONS, AblateOptions, CompareOptions
from egan_core.spec.errors import UserError
from egan_core.spec.options import AutoOptions, SearchOptions, TrainOptions
from egan_core.spec.runs import Run

cli = typer.Typer(
    help="Graph neural architecture search.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
cli.add_typer(datasets.commands)
cli.add_typer(runs.commands)
cli.add_typer(exports.commands)
cli.add_typer(reproduce.commands)
cli.add_typer(studies.commands, name="study")


def main() -> None:
    try:
        cli()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


@cli.command()
def app(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8501,
    browser: Annotated[bool, typer.Option(help="Open the page once it is up.")] = True,
    ray: Ray = None,
) -> None:
    """Start the web app."""
    (workspace := Workspace(ray=ray)).warm_up()
    raise typer.Exit(launch.serve(workspace, host, port, browser))


@cli.command()
@starts(SearchOptions)
def search(workspace: Workspace, dataset: DatasetName, **options: Any) -> Run:
    """Search for an architecture, tune it and test it.

    The defaults shown are the quick preset's on one medium-sized graph. The preset and the dataset
    change some of them.
    """
    return workspace.search(dataset, **options)


@cli.command()
@starts(TrainOptions)
def train(workspace: Workspace, dataset: DatasetName, **options: Any) -> Run:
    """Train one architecture from scratch and test it."""
    return workspace.train(dataset, **options)


@cli.command()
@starts(AutoOptions)
def auto(workspace: Workspace, dataset: DatasetName, **options: Any) -> Run:
    """Find the best model, single or ensemble, within a time budget."""
    return workspace.auto(dataset, **options)


@cli.command()
@starts(CompareOptions, without=("strategy",))
def compare(workspace: Workspace, dataset: DatasetName, **options: Any) -> Run:
    """Set searchers against baselines over several splits, and give a verdict.

    The search's flags apply to every method. A budget is for each method on each split.
    """
    return workspace.compare(dataset, **options)


@cli.command()
@starts(AblateOptions)
def ablate(
    workspace: Workspace,
    dataset: DatasetName,
    ablation: Annotated[str, typer.Argument(help=f"One of: {', '.join(ABLATIONS)}.")],
    **options: Any,
) -> Run:
    """Repeat a search with one thing changed, over several splits."""
    return workspace.ablate(dataset, ablation, **options)
