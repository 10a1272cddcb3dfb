"""A run as one HTML file that needs no network."""

from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from egan_core.analysis import tables
from egan_core.analysis.leaderboard import leaderboard
from egan_core.export import provenance, templates
from egan_core.export.result import Result
from egan_core.figures import search as search_figures
from egan_core.figures.dag_svg import dag_svg
from egan_core.figures.predictions import confusion_matrix, embedding_map
from egan_core.figures.theme import Figure
from egan_core.spec.names import label
from egan_core.spec.runs import Run
from egan_core.spec.text import percent, settings
from egan_core.spec.trials import SearchTrial

_POINTS = 150


def report(result: Result) -> str:
    run, architecture = result.run, result.architecture
    models, histories = [_model(result, name) for name in result.models], _histories(result)
    return templates.render(
        "report.html",
        run=run,
        size=result.dataset.size,
        scores=leaderboard(run) if run.results else _scores(run),
        notes=[*run.notes, *filter(None, [result.why_no_code])],
        dag=dag_svg(architecture, run.task == "graph") if architecture else "",
        models=models,
        histories=histories,
        command=provenance.command(run),
        versions=provenance.versions(run),
        plotly=get_plotlyjs() if models or histories else None,
    )


def _scores(run: Run) -> pd.DataFrame:
    if run.single and run.ensemble:
        single = f"Best single architecture, mean of {len(run.single.trials)} trainings"
        found = {
            single: (run.single, "single"),
            f"Ensemble of {len(run.ensemble.trials)} networks": (run.ensemble, "ensemble"),
        }
        rows = [
            (
                title + " (the headline)" * (name == run.headline),
                *map(percent, (s.validation, s.test)),
            )
            for title, (s, name) in found.items()
        ]
    else:
        repeats = run.options["repeats"]
        title = {0: "The search's own score", 1: "One training"}.get(
            repeats, f"Mean of {repeats} trainings"
        )
        rows = [(title, percent(run.validation), percent(run.test, run.test_std))]
    metric = label(run.metric)
    return pd.DataFrame(rows, columns=["", f"Validation {metric}", f"Test {metric}"])


def _model(result: Result, name: str) -> dict[str, Any]:
    found, metric = result.predictions(name), result.run.metric
    networks = pd.DataFrame(
        {
            "Architecture": record.outcome.architecture,
            "Trained with": settings(record.trial.hyperparameters, record.outcome.architecture),
            "Seed": record.trial.seed,
            f"Validation {label(metric)}": percent(record.outcome.validation),
        }
        for record in result.networks(name)
        if record.outcome
    )
    classes = found.class_scores("test")
    for column in ("Precision", "Recall", "F1"):
        classes[column] = classes[column].map(percent, na_action="ignore").fillna(percent(None))
    return {
        "title": result.title(name),
        "networks": networks,
        "score": found.score(metric, "test"),
        "classes": classes,
        "confusion": None if found.is_multilabel else confusion_matrix(found.confusion("test")),
        "map": embedding_map(found.embedding_map(), found.names.classes),
        "about_map": result.about_map(name),
    }


def _histories(result: Result) -> dict[str, Figure]:
    """α in the search that found the architecture, and the single network's learning curve."""
    run, figures = result.run, {}
    for record in result.records if run.kind == "search" else []:
        trial, outcome = record.trial, record.outcome
        if isinstance(trial, SearchTrial) and outcome and outcome.architecture == run.architecture:
            if alphas := tables.alphas(trial.space, result.store.steps(record.key, _POINTS)):
                figures["α in the search that found it"] = search_figures.alpha_history(
                    alphas, trial.epochs, trial.options.warmup_epochs
                )
            break
    for record in result.models.get("single", []):
        curves = {"Single network": tables.curves(result.store.steps(record.key, _POINTS))}
        figures["Training from scratch"] = search_figures.score_curves(curves, run.metric)
    return figures
