"""What the commands print. Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from egan_core.api import Workspace
from egan_core.spec import machine
from egan_core.spec.errors import UserError
from egan_core.spec.findings import Entry
from egan_core.spec.names import ONE_SHOT, label
from egan_core.spec.runs import Run
from egan_core.spec.text import duration, percent, settings
from egan_core.workflows.planner import Estimate


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def announce(text: str, share: float | None) -> None:
    """A download's progress: a line for each step, kept up to date on a terminal."""
    if share is None:
        print(text, file=sys.stderr)
    elif sys.stderr.isatty():
        print(f"{share:.0%}", end="\r", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain columns. A rich table takes a second for a thousand rows, and folds long cells."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def _scores(run: Run) -> dict[str, object]:
    metric = label(run.metric)
    if run.single and run.ensemble:
        seeds, members = len(run.single.trials), len(run.ensemble.trials)
        return {
            name.capitalize(): f"{metric} {percent(found.validation)} on validation, "
            f"{percent(found.test)} on test ({what}{', the headline' * (name == run.headline)})"
            for name, found, what in [
                ("single", run.single, f"mean of {seeds} trainings"),
                ("ensemble", run.ensemble, f"{members} networks"),
            ]
        }
    repeats = run.options.get("repeats")
    seeds_text = "one seed" if repeats == 1 else f"over {repeats} seeds"
    shared = " (with the supernet's shared weights)" * (
        repeats == 0 and run.options["strategy"] in ONE_SHOT
    )
    test = f"{metric} {percent(run.test, run.test_std)} ({seeds_text})"
    return {
        "Validation": run.validation is not None and f"{metric} {percent(run.validation)}{shared}",
        "Test": run.test is not None and test,
    }


def print_run(run: Run) -> None:
    found = {
        "Architecture": run.architecture,
        "Trained with": run.hyperparameters and settings(run.hyperparameters, run.architecture),
    } | _scores(run)
    lines = {
        "Name": run.name,
        "Dataset": f"{', '.join(run.options.get('datasets', [run.dataset]))}, {run.splits}",
        "Model of": run.options.get("source"),
        "State": f"{run.activity}, {run.progress:.0%}" if run.active else run.state,
        "Device": run.device,
        **({"Verdict": run.verdict} if run.results else found),
        "Time": run.started and duration(run.seconds),
        "Error": run.error,
    }
    rows = [(name, str(text)) for name, text in lines.items() if text]
    for name, graph in run.profiles.items():
        facts = (
            f"{graph.nodes:,} nodes, mean degree {graph.mean_degree:.1f}, "
            f"clustering {graph.clustering:.2f}, homophily {percent(graph.homophily)}"
        )
        rows.append((name.capitalize(), facts))
    print_table(("Run", run.id), [*rows, *(("Note", note) for note in run.notes)])
    if run.results:
        from egan_core.analysis.leaderboard import leaderboard  # pandas is slow to import.

        table = leaderboard(run)
        print()
        print_table(list(table), table.to_numpy().tolist())


def _print_trust(entry: Entry) -> None:
    if found := entry.trust:
        from egan_core.analysis import trust

        tau = trust.kendall_tau(found)
        print(
            f"\nOn the first split, {label(entry.method)}'s result is at percentile "
            f"{trust.percentile(found):.0f} of {len(found.sample)} random architectures."
            + (
                ""
                if tau is None
                else f" Its supernet ranks them with a Kendall's tau of {tau:.2f}."
            )
        )


def write_table(run: Run, path: Path) -> None:
    from egan_core.analysis.leaderboard import as_file

    if not run.results:
        raise UserError(f"Run {run.id} has no table: only comparisons, ablations and studies do.")
    try:
        path.write_text(as_file(run, path.suffix.lower()), encoding="utf-8")
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error}. Use egan show {run.id} --to FILE."
        ) from None


def follow(snapshots: Iterator[Run]) -> Run:
    """Show a run's progress until it ends: as a bar on a terminal, else a line for each stage."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console, said = Console(stderr=True), ""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        for run in snapshots:
            left = f", {duration(run.seconds_left)} left" if run.seconds_left else ""
            bar.update(task, description=run.activity + left, completed=run.progress)
            if bar.disable and run.active and (stage := run.activity.partition(":")[0]) != said:
                print(said := stage, file=sys.stderr)
    return run


def report(run: Run, as_json: bool, to: Path | None = None) -> None:
    entries = Workspace().entries(run) if run.results else []
    if as_json:
        listed = [each.model_dump(mode="json") for each in entries]
        print_json(run.summary() | ({"entries": listed} if entries else {}))
    else:
        print_run(run)
        for entry in entries:
            _print_trust(entry)
    if to:
        write_table(run, to)


def follow_own(workspace: Workspace, run: Run, as_json: bool = False) -> Run:
    """Follow a run that this command started. Ctrl-C cancels it, and lets the service exit."""
    try:
        return follow(workspace.watch(run))
    except KeyboardInterrupt:
        report(workspace.cancel(run), as_json)
        workspace.close()
        raise typer.Exit(130) from None


def attend(
    workspace: Workspace, run: Run, detach: bool, as_json: bool, to: Path | None = None
) -> None:
    if detach:
        return report(run, as_json)
    run = follow_own(workspace, run, as_json)
    if as_json or not run.error:
        report(run, as_json, None if run.error else to)
    if run.error:
        raise UserError(run.error)
    raise typer.Exit(0 if run.state == "done" else 1)


def announce_cost(estimate: Estimate | None) -> None:
    if estimate:
        print(f"Roughly {duration(estimate.seconds(machine.cores()))} on the CPU.", file=sys.stderr)
