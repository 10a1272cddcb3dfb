"""A study's trials as tables of scores, and the library of known tasks that they add to."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

from egan_core.analysis import design_space
from egan_core.analysis.design_space import DIVERGED
from egan_core.spec.design import DIMENSIONS, Design
from egan_core.spec.runs import Run
from egan_core.spec.studies import StudyOptions
from egan_core.spec.trials import Outcome, TrialRecord

LIBRARY = files("egan_core.analysis") / "library.csv"
LIBRARY_BUDGET = StudyOptions(datasets=("any",)).training_budget


def score(outcome: Outcome) -> float:
    return DIVERGED if outcome.diverged else outcome.validation


def _finished(records: Iterable[TrialRecord]) -> Iterable[tuple[list[str], str, float]]:
    for each in records:
        if each.outcome and each.stage == "study":
            yield each.lane.split(" ", 2), each.outcome.architecture, score(each.outcome)


def setups(dimensions: Sequence[str], records: Iterable[TrialRecord]) -> dict[str, pd.DataFrame]:
    """For each dimension, a row of validation scores for each setup, by number and task."""
    rows: dict[str, dict[tuple[int, str], dict[str, float]]] = {name: {} for name in dimensions}
    for (number, name, task), text, value in _finished(records):
        rows[name].setdefault((int(number), task), {})[Design.parse(text)[name]] = value
    return {
        name: pd.DataFrame(list(found.values()), list(found), DIMENSIONS[name].values, float)
        for name, found in rows.items()
    }


def scores(records: Iterable[TrialRecord]) -> pd.DataFrame:
    """The validation score of each design on each task."""
    rows: dict[str, dict[str, float]] = {}
    for (*_, task), text, value in _finished(records):
        rows.setdefault(task, {})[text] = value
    return pd.DataFrame(rows, dtype=float).T.sort_index()  # The records' order is a race.


@cache
def shipped() -> pd.DataFrame:
    with LIBRARY.open(encoding="utf-8") as file:
        return pd.read_csv(file, index_col="design").T


def anchors() -> list[str]:
    """They come from the shipped tasks alone, so that every study trains the same ones."""
    return design_space.anchors(shipped())


def beside(known: pd.DataFrame, records: Iterable[TrialRecord]) -> pd.DataFrame:
    """The known tasks, with a study's own scores for those whose anchors it has finished."""
    own = scores(records).reindex(columns=known.columns).dropna(subset=anchors())
    return pd.concat([known.drop(own.index, errors="ignore"), own])


def library(
    budget: tuple[int, int], runs: Sequence[Run], trials: Callable[[str], Sequence[TrialRecord]]
) -> pd.DataFrame:
    """Every task whose anchors have been scored at `budget`: shipped, or in `runs`, newest first.

    A task's scores all come from one study: the one with the most designs, or the latest.
    """
    known = dict(shipped().iterrows()) if budget == LIBRARY_BUDGET else {}
    data: dict[str, str | None] = {}
    for run in reversed(runs):
        setting = tuple(
            run.options[name] for name in ("hidden", "epochs", "split", "class_weights")
        )
        if setting == (*budget, 0, False):
            for task, own in scores(trials(run.id)).iterrows():
                pinned = run.options["fingerprints"].get(task)  # A name may have been reused.
                is_fuller = task not in known or own.count() >= known[task].count()
                if set(anchors()) <= set(own.dropna().index) and (
                    is_fuller or data.get(task) != pinned
                ):
                    known[task], data[task] = own.dropna(), pinned
    return pd.DataFrame(known, dtype=float).T.reindex(columns=shipped().columns)
