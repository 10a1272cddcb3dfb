"""The runs behind the paper's tables and figures."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from egan_core.analysis import paper
from egan_core.api import Workspace
from egan_core.spec import presets
from egan_core.spec.comparisons import METHODS
from egan_core.spec.datasets import PROXY_FRACTION, DatasetInfo
from egan_core.spec.errors import UserError
from egan_core.spec.runs import Kind, Run

PARTS = ("methods", "baselines", "supernets", "layer-aggregators", "depth", "gradient", "proxy")
USUAL_PARTS = tuple(part for part in PARTS if part != "baselines")


class Experiment(NamedTuple):
    info: DatasetInfo
    part: str
    kind: Kind
    options: dict[str, Any]


def _own_options(info: DatasetInfo, part: str) -> dict[str, Any] | None:
    """None if the paper has no such experiment for a dataset of this kind."""
    if part == "methods":
        scored = [name for name in METHODS if paper.reported(info.name, name)]
        return {"methods": ["egan", *scored]}
    if part == "baselines":
        return {"methods": "egan,gcn_jk,sage_jk,gat_jk"}
    if info.is_large:
        return None
    if part == "supernets":
        brief = {"splits": 1, "searches": 1, "tune": 0, "repeats": 1}
        return {"methods": "egan,snas,darts"} | brief if info.task != "graph" else None
    if part == "proxy":
        return {"methods": "egan", "proxy": PROXY_FRACTION} if info.task == "node" else None
    return {"ablation": part}


def plan(
    workspace: Workspace, datasets: Sequence[str], parts: Sequence[str], **given: Any
) -> list[Experiment]:
    """Without `datasets`, for those of the paper's that are present. `given` sets the budget."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise UserError(f"Unknown part {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    present = [name for name in paper.DATASETS if workspace.library.state(name) == "downloaded"]
    if not (datasets or present):
        raise UserError(
            "None of the paper's datasets is here. Name some to have them downloaded, from "
            f"{', '.join(paper.DATASETS)}."
        )
    experiments = []
    for info in map(workspace.library.info, datasets or present):
        if info.name not in paper.DATASETS:
            raise UserError(f"The paper has only {', '.join(paper.DATASETS)}, not {info.name}.")
        for part in parts:
            if (own := _own_options(info, part)) is not None:
                kind: Kind = "ablate" if "ablation" in own else "compare"
                options = presets.COMPLETE[kind](info, **given | own).model_dump(mode="json")
                experiments.append(Experiment(info, part, kind, options))
    return experiments


def started(workspace: Workspace, experiments: Sequence[Experiment]) -> Iterator[Run]:
    """Each one's run, when it is asked for: found, resumed or new. Wait for one before the next,
    so that its times are its own."""
    for info, part, kind, options in experiments:
        alike = (r for r in workspace.runs(kinds=[kind]) if r.dataset == info.name)
        run = next((each for each in alike if each.options == options), None)
        if run is None:
            name = f"The paper on {info.name}: {part}"
            yield getattr(workspace, kind)(info.name, name=name, **options)
        else:
            yield run if run.active or run.state == "done" else workspace.resume(run)
