"""Everything that can be trained: an architecture of any space, or a published network."""

from dataclasses import dataclass
from typing import Self

from egan_core.spec.design import Design, DesignSpace
from egan_core.spec.macro import Macro, MacroSpace
from egan_core.spec.names import Task
from egan_core.spec.space import Architecture, SearchSpace

# The baselines that lie in no space, with the tasks that each can learn.
PUBLISHED: dict[str, tuple[Task, ...]] = {
    "lgcn": ("node", "multilabel"),
    "geom_gcn": ("node",),
    "diffpool": ("graph",),
    "sagpool": ("graph",),
    "asap": ("graph",),
}


@dataclass(frozen=True)
class Published:
    """One of `PUBLISHED`. It leaves nothing to choose, so it stands for its own space."""

    name: str
    layers: int = 3

    def __str__(self) -> str:
        return self.name

    @property
    def space(self) -> Self:
        return self


Model = Architecture | Macro | Design | Published
Searchable = SearchSpace | MacroSpace | DesignSpace
Space = Searchable | Published


def parse_model(text: str) -> Model:
    if (name := text.strip().lower()) in PUBLISHED:
        return Published(name)
    if name.partition("/")[0].strip() == "design":
        return Design.parse(text)
    return Macro.parse(text) if ":" in text else Architecture.parse(text)


def misfit(model: Model, task: Task) -> str | None:
    """Why `model` cannot learn a task, if it cannot."""
    if isinstance(model, Published) and task not in PUBLISHED[model.name]:
        if PUBLISHED[model.name] == ("graph",):
            return "it pools whole graphs, and this dataset labels nodes"
        if task == "graph":
            return "it labels nodes, and this dataset labels whole graphs"
        return "it embeds one fixed graph, and this dataset tests on unseen ones"
    if isinstance(model, Architecture) and model.readout != "sum" and task != "graph":
        return "a readout pools whole graphs, and this dataset labels nodes"
    return None
