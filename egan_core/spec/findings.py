"""What workflows find. Scores run from 0 to 1, and times are in seconds."""

from typing import Literal

from pydantic import BaseModel

from egan_core.spec.options import Hyperparameters


class Scored(BaseModel):
    """Stored trainings, by their keys, and what they score together."""

    trials: list[str]
    validation: float
    test: float | None = None


class Findings(BaseModel):
    """The result of one selection on one split.

    `validation` and `test` are means over the final trainings, and `test_std` is the spread
    over their seeds. A search without repeats has the supernet's `validation`. After a race they
    are those of the `headline`: the `single` architecture or the `ensemble`.
    """

    architecture: str | None = None
    hyperparameters: Hyperparameters | None = None
    parameters: int | None = None
    validation: float | None = None
    test: float | None = None
    test_std: float | None = None
    search_seconds: float | None = None
    single: Scored | None = None
    ensemble: Scored | None = None
    headline: Literal["single", "ensemble"] | None = None


class Incumbent(BaseModel):
    """A search's answer after `seconds`, retrained from scratch once the search had ended."""

    seconds: float
    architecture: str
    validation: float
    test: float


class Trust(BaseModel):
    """Validation scores from scratch of a search's `result` and of a random `sample`, and the
    same sample's scores in the supernet, if there was one."""

    result: float
    sample: list[float]
    supernet: list[float] = []


class Entry(Findings):
    """One method on one split of a comparison. `turn` counts the splits from 0.

    If all turns share one test set, `jackknife` has the test score without each part of it in turn.
    """

    method: str
    turn: int
    split: int | Literal["public"]
    seed: int
    seconds: float | None = None
    error: str | None = None
    incumbents: list[Incumbent] = []
    trust: Trust | None = None
    jackknife: list[float] = []


class Difference(BaseModel):
    """A mean paired difference of test scores, with its 95% interval if it has two pairs."""

    pairs: int
    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


class Standing(BaseModel):
    """A method's row: means over the `splits` that it has finished, and the spread over them.

    `lead` is by how much the comparison's first searcher beats it. A study's rows have a value's
    mean `rank` over its setups, or the task that one is `like` and Kendall's `tau` with it.
    """

    method: str
    title: str
    kind: str
    splits: int = 0
    architecture: str | None = None
    validation: float | None = None
    test: float | None = None
    test_std: float | None = None
    parameters: int | None = None
    search_seconds: float | None = None
    seconds: float | None = None
    lead: Difference | None = None
    rank: float | None = None
    like: str | None = None
    tau: float | None = None
    error: str | None = None
