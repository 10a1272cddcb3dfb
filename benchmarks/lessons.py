"""Does the playground's search find the planted answers? Each against every candidate trained."""

from collections.abc import Iterator
from itertools import product
from statistics import fmean

from benchmarks.harness import finish, fresh_workspace, table, warm
from egan_core import Workspace
from egan_core.spec.playground import Playground


def exhaustive(workspace: Workspace, settings: Playground, layers: int) -> dict[str, float]:
    """Each candidate's validation score, trained as the search's winner is."""
    given = {name: settings.search[name] for name in ("dropout", "learning_rate", "repeats")}
    texts = map(",".join, product(settings.search["aggregators"], repeat=layers))
    runs = [workspace.train(settings.name, text, **given) for text in texts]
    return {run.architecture: run.validation for run in (finish(workspace, r) for r in runs)}


def rows(workspace: Workspace) -> Iterator[list[str]]:
    for puzzle in ("count", "extreme", "distant"):
        settings = Playground(puzzle=puzzle)
        scores = exhaustive(workspace, settings, settings.search["layers"])
        best = max(scores, key=scores.__getitem__)
        others = exhaustive(workspace, settings, 2) if puzzle == "distant" else scores
        runner_up = max(score for text, score in others.items() if text != best)
        runs = [
            finish(workspace, workspace.search(settings.name, **settings.search, seed=seed))
            for seed in range(10)
        ]
        hits = sum(scores[run.architecture] >= scores[best] - 0.02 for run in runs)
        seconds = f"{fmean(run.seconds for run in runs):.1f} s"
        yield [puzzle, f"`{best}` {scores[best]:.1%}", f"{runner_up:.1%}", f"{hits} of 10", seconds]


if __name__ == "__main__":
    with fresh_workspace() as workspace:
        warm(workspace)
        header = [
            "Puzzle",
            "Best candidate",
            "Next (distant: best at K = 2)",
            "Within 2 points",
            "A search",
        ]
        table(header, rows(workspace))
