"""The commands. Outside scripts rely on their names, flags, JSON fields and exit codes."""

import sys
from typing import Annotated, Any

import typer

from egan_core.api import Workspace
from egan_core.cli import datasets, display, exports, launch, studies
from egan_core.cli.flags import AsJson, DatasetName, Detach, RunId, TableFile, with_flags
from egan_core.spec.comparisons import ABLATIONS, AblateOptions, CompareOptions
from egan_core.spec.errors import UserError
from egan_core.spec.options import AutoOptions, SearchOptions, TrainOptions
from egan_core.spec.text import duration, percent

cli = typer.Typer(
    help="Graph neural architecture search.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
cli.add_typer(datasets.commands)
cli.add_typer(exports.commands)
cli.add_typer(studies.commands, name="study")


def main() -> None:
    try:
        cli()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


@cli.command()
def app(
    host: Annotated[str, typer.Option(help="A loopback address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8501,
    browser: Annotated[bool, typer.Option(help="Open the page once it is up.")] = True,
) -> None:
    """Start the web app."""
    Workspace().warm_up()
    raise typer.Exit(launch.serve(host, port, browser))


@cli.command()
@with_flags(SearchOptions)
def search(
    dataset: DatasetName, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Search for an architecture, tune it and test it.

    The defaults shown are the quick preset's on one medium-sized graph. The preset and the dataset
    change some of them.
    """
    workspace = Workspace()
    display.attend(workspace, workspace.search(dataset, **options), detach, as_json)


@cli.command()
@with_flags(TrainOptions)
def train(
    dataset: DatasetName, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Train one architecture from scratch and test it."""
    workspace = Workspace()
    display.attend(workspace, workspace.train(dataset, **options), detach, as_json)


@cli.command()
@with_flags(AutoOptions)
def auto(
    dataset: DatasetName, detach: Detach = False, as_json: AsJson = False, **options: Any
) -> None:
    """Find the best model, single or ensemble, within a time budget."""
    workspace = Workspace()
    display.attend(workspace, workspace.auto(dataset, **options), detach, as_json)


@cli.command()
@with_flags(CompareOptions, without=("strategy",))
def compare(
    dataset: DatasetName,
    to: TableFile = None,
    detach: Detach = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Set searchers against baselines over several splits, and give a verdict.

    The search's flags apply to every method. A budget is for each method on each split.
    """
    workspace = Workspace()
    display.attend(workspace, workspace.compare(dataset, **options), detach, as_json, to)


@cli.command()
@with_flags(AblateOptions)
def ablate(
    dataset: DatasetName,
    ablation: Annotated[str, typer.Argument(help=f"One of: {', '.join(ABLATIONS)}.")],
    to: TableFile = None,
    detach: Detach = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Repeat a search with one thing changed, over several splits."""
    workspace = Workspace()
    display.attend(workspace, workspace.ablate(dataset, ablation, **options), detach, as_json, to)


@cli.command()
def runs(as_json: AsJson = False) -> None:
    """List the runs, newest first."""
    found = Workspace().runs()
    if as_json:
        return display.print_json([run.summary() for run in found])
    rows = [
        (
            r.id,
            r.kind,
            r.dataset,
            r.state,
            percent(r.validation),
            percent(r.test),
            duration(r.seconds),
            r.architecture or "",
        )
        for r in found
    ]
    header = ("Run", "Kind", "Dataset", "State", "Validation", "Test", "Time", "Architecture")
    display.print_table(header, rows)


@cli.command()
def show(
    run: RunId,
    wait: Annotated[bool, typer.Option("--wait", help="Wait until the run ends.")] = False,
    to: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a run."""
    workspace = Workspace()
    display.report(
        display.follow(workspace.watch(run)) if wait else workspace.run(run), as_json, to
    )


@cli.command()
def cancel(run: RunId, as_json: AsJson = False) -> None:
    """Stop a run. Its finished trials are kept."""
    display.report(Workspace().cancel(run), as_json)


@cli.command()
def resume(run: RunId, detach: Detach = False, as_json: AsJson = False) -> None:
    """Carry on with a cancelled, interrupted or failed run."""
    workspace = Workspace()
    display.attend(workspace, workspace.resume(run), detach, as_json)


@cli.command()
def delete(run: RunId, as_json: AsJson = False) -> None:
    """Delete a run that has ended, with the trials and weights that no other run has."""
    Workspace().delete(run)
    if as_json:
        return display.print_json({"run": run, "deleted": True})
    print(f"Deleted run {run}.")
