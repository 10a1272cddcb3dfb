"""Writes the tables as Markdown, the DAGs as SVG, and everything as one HTML file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from plotly.offline import get_plotlyjs

from egan_core.analysis.leaderboard import markdown, ranked
from egan_core.api import Workspace
from egan_core.export import templates
from egan_core.figures import comparison
from egan_core.figures.dag_svg import dag_svg
from egan_core.figures.theme import Figure
from egan_core.reproduction import tables
from egan_core.reproduction.experiments import PARTS
from egan_core.spec.errors import writing
from egan_core.spec.findings import Entry
from egan_core.spec.models import parse_model
from egan_core.spec.runs import Run
from egan_core.spec.trials import Step


def _searches(workspace: Workspace, run: Run, entry: Entry) -> list[list[Step]]:
    return [workspace.steps(t) for t in workspace.trials(run, entry) if t.stage == "search"]


def _figures(workspace: Workspace, part: str, run: Run) -> Iterator[tuple[str, Figure]]:
    entries = [entry for entry in workspace.entries(run) if entry.turn == 0 and not entry.error]
    if part == "methods":
        title = f"Figure {3 if run.dataset == 'Cora' else 5}: test score against search time"
        yield title, comparison.incumbents(run.results, entries, run.metric)
    elif part == "depth":
        yield "Figure 4: test score against K", comparison.scores(ranked(run), run.metric, True)
    elif part in ("supernets", "gradient"):
        steps = {entry.method: _searches(workspace, run, entry)[0] for entry in entries}
        title = "Figure 8: supernets" if part == "supernets" else "Supernets under each gradient"
        yield title, comparison.supernets(run.results, steps, run.metric)


def _dags(compared: Mapping[str, Run]) -> Iterator[tuple[str, str]]:
    for name, run in compared.items():
        number = 2 if name in ("Cora", "CiteSeer") else 7 if run.task == "graph" else 6
        if run.architecture:
            drawing = dag_svg(parse_model(run.architecture), run.task == "graph")
            yield f"Figure {number} {name}", drawing


def _curves(workspace: Workspace, run: Run) -> dict[str, list[list[float]]]:
    curves: dict[str, list[list[float]]] = {row.method: [] for row in run.results}
    for entry in workspace.entries(run):
        searches = _searches(workspace, run, entry)
        curves[entry.method] += [[step.validation for step in steps] for steps in searches]
    return curves


def write(workspace: Workspace, ended: Sequence[tuple[str, Run]], folder: Path) -> list[Path]:
    """`ended` has each run with its part. One that is not done is only listed."""
    done = [(part, run) for part, run in ended if run.state == "done"]
    parts = {part: {run.dataset: run for own, run in done if own == part} for part in PARTS}
    curves = {name: _curves(workspace, run) for name, run in parts["gradient"].items()}
    found = tables.every(parts)
    found["Supernets' validation scores in each quarter of a search"] = tables.convergence(curves)
    values = {
        "runs": ended,
        "tables": {title: table for title, table in found.items() if not table.empty},
    }
    dags = dict(_dags(parts["baselines"] | parts["methods"]))
    figures = {
        f"{title}, {run.dataset}": figure
        for part, run in done
        for title, figure in _figures(workspace, part, run)
    }
    files = {
        "tables.md": templates.render("paper.md", **values, markdown=markdown),
        "report.html": templates.render(
            "paper.html", **values, dags=dags, figures=figures, plotly=get_plotlyjs()
        ),
    } | {f"{title.lower().replace(' ', '-')}.svg": drawing for title, drawing in dags.items()}
    with writing(folder):
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files]
