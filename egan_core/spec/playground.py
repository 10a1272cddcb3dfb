"""The playground's graphs. A name such as play-count-n1000-d6-h50-e20 holds all of a graph."""

import re
from contextlib import suppress
from typing import Any, Literal, Self

from egan_core.spec.errors import UserError
from egan_core.spec.options import Options, option

PUZZLES = {
    "classes": "Noisy features, and edges that join nodes of one class as often as the homophily "
    "says. With high homophily, expect any averaging to help. With low homophily, expect "
    "GraphSAGE, which keeps a node's own features apart.",
    "count": "A node's class is whether it touches many marked nodes. Expect SAGE-SUM: a mean or a "
    "maximum cannot count, and GCN divides most of the count away.",
    "extreme": "A node's class is whether the largest value around it is high. Expect SAGE-MAX: "
    "in a sum or a mean, the other values drown it.",
    "distant": "A node's class is written on a node three steps away. Expect chance up to K = 2, "
    "and a perfect score from K = 3 on.",
}
_LETTERS = {"n": "nodes", "d": "degree", "h": "homophily", "e": "noise"}


class Playground(Options):
    puzzle: Literal["classes", "count", "extreme", "distant"] = option(
        "count", "Puzzle", "What decides a node's class."
    )
    nodes: int = option(1000, "Nodes", "The size of the graph.", ge=200, le=4000)
    degree: int = option(6, "Mean degree", "How many neighbours a node has.", ge=2, le=20)
    homophily: int = option(
        50, "Homophily (%)", "The share of edges that join two nodes of one kind.", ge=0, le=100
    )
    noise: int = option(
        10, "Feature noise (%)", "The noise's spread, beside the features' own.", ge=0, le=200
    )

    @classmethod
    def named(cls, name: str) -> Self | None:
        if found := re.fullmatch(r"play-([a-z]+)((?:-[ndhe]\d{1,4})*)", name):
            values = {_LETTERS[part[0]]: int(part[1:]) for part in found[2].split("-")[1:]}
            with suppress(UserError):
                return cls.checked(puzzle=found[1], **values)
        return None

    @property
    def name(self) -> str:
        changed = self.model_dump(exclude_defaults=True)
        parts = (f"{letter}{changed[name]}" for letter, name in _LETTERS.items() if name in changed)
        return "-".join(["play", self.puzzle, *parts])

    @property
    def search(self) -> dict[str, Any]:
        """The search for which the expectation holds. Deeper networks find ways round a puzzle,
        and dropout would hide a single value from a maximum."""
        return {
            "layers": 3 if self.puzzle == "distant" else 1,
            "aggregators": ("sage_sum", "sage_mean", "sage_max", "gcn"),
            "layer_aggregators": ("none",),
            "dropout": 0,
            "learning_rate": 0.01,
            "searches": 2,
            "tune": 0,
            "repeats": 2,
        }
