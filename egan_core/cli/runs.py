"""The commands that look after runs."""

from typing import Annotated

import typer

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import AsJson, Detach, Ray, RunId, RunName, TableFile
from egan_core.spec.errors import UserError
from egan_core.spec.text import duration, percent, size

commands = typer.Typer()


@commands.command()
def runs(
    words: Annotated[
        list[str] | None,
        typer.Argument(help="Parts of an id, name, kind, dataset, state or architecture."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the runs, newest first: all, or those that have each of some words."""
    found = [run for run in Workspace().runs() if run.matches(" ".join(words or []))]
    if as_json:
        return display.print_json([run.summary() for run in found])
    rows = [
        (
            *(run.id, run.kind, run.dataset, run.placed_state),
            *(percent(run.validation), percent(run.test), duration(run.seconds)),
            *(run.architecture or "", run.name),
        )
        for run in found
    ]
    header = "Run", "Kind", "Dataset", "State", "Validation", "Test", "Time", "Architecture", "Name"
    display.print_table(header, rows)


@commands.command()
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


@commands.command()
def cancel(run: RunId, as_json: AsJson = False) -> None:
    """Stop a run. Its finished trials are kept."""
    display.report(Workspace().cancel(run), as_json)


@commands.command()
def resume(run: RunId, ray: Ray = None, detach: Detach = False, as_json: AsJson = False) -> None:
    """Carry on with a cancelled, interrupted or failed run."""
    workspace = Workspace(ray=ray)
    display.attend(workspace, workspace.resume(run), detach, as_json)


@commands.command()
def clone(
    run: RunId,
    changes: Annotated[
        list[str] | None, typer.Argument(help="Options to change, as in seed=1 train-epochs=500.")
    ] = None,
    name: RunName = None,
    ray: Ray = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Start a run like another, with some options changed."""
    pairs = [change.partition("=") for change in changes or []]
    if bare := [
        option for option, sign, _ in pairs if not sign or option in ("self", "run", "name")
    ]:
        raise UserError(f"Give each change as OPTION=VALUE, as in seed=1, not {bare[0]}.")
    workspace = Workspace(ray=ray)
    given = {option.replace("-", "_"): value for option, _, value in pairs}
    display.attend(workspace, workspace.clone(run, name or "", **given), detach, as_json)


@commands.command()
def rename(
    run: RunId,
    name: Annotated[str, typer.Argument(help="What to call it.")],
    as_json: AsJson = False,
) -> None:
    """Name a run."""
    display.report(Workspace().rename(run, name), as_json)


@commands.command()
def delete(run: RunId, as_json: AsJson = False) -> None:
    """Delete a run that has ended, with the trials and weights that no other run has."""
    Workspace().delete(run)
    if as_json:
        return display.print_json({"run": run, "deleted": True})
    print(f"Deleted run {run}.")


@commands.command("workspace")
def describe_workspace(as_json: AsJson = False) -> None:
    """Show where runs and datasets are kept, and the disk that they use."""
    workspace = Workspace()
    home, data, used = str(workspace.home), str(workspace.library.raw), workspace.bytes_used()
    if as_json:
        return display.print_json({"home": home, "data": data, "bytes": used})
    display.print_table(("Workspace", home), [("Raw data", data), ("Disk used", size(used))])
