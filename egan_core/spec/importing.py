"""What an import takes, what it reports and how much it accepts."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from egan_core.spec.datasets import DatasetInfo
from egan_core.spec.errors import UserError
from egan_core.spec.options import Options

MAX_BYTES = 2_000_000_000  # Of all the files together.
MAX_UNPACKED_BYTES = 4_000_000_000
MAX_FILES = 1000
MAX_NODES = 20_000_000
MAX_EDGES = 200_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 2_000_000_000
MAX_CLASSES = 1000


def within(count: int, limit: int, things: str, where: str) -> None:
    if count > limit:
        raise UserError(f"{where} has more than the limit of {limit:,} {things}. Import a part.")


def _several(value: Any) -> Any:
    return (value,) if isinstance(value, str | int) else value


def _option(title: str, description: str, default: Any = None) -> Any:
    return Field(default, title=title, description=description)


_Column = Annotated[str, Field(coerce_numbers_to_str=True)]
_Columns = Annotated[tuple[_Column, ...], BeforeValidator(_several)]


class ImportOptions(Options):
    """Which column is which, by name or by number from 1. What is left out is worked out."""

    label: _Column | None = _option("Class", "The column to predict.")
    id: _Column | None = _option("Node id", "The column that names each node.")
    source: _Column | None = _option("Edge source", "The column with one end of each edge.")
    target: _Column | None = _option("Edge target", "The column with the other end.")
    split_column: _Column | None = _option(
        "Split", "A column that says train, validation or test. Without one, splits are drawn."
    )
    graph: _Column | None = _option(
        "Graph id", "The column that says which graph a node is in, to classify whole graphs."
    )
    drop: _Columns = _option("Leave out", "A column to leave out.", ())
    category: _Columns = _option("Categories", "A column to read as categories.", ())
    text: _Columns = _option("Free text", "A column to read as free text.", ())
    missing: _Columns = _option("Means missing", "A text that stands for no value, as NA may.", ())
    header: bool | None = _option("Header", "Whether the tables start with column names.")
    separator: Literal[",", ";", "|", "tab", "space"] | None = _option(
        "Separator", "What separates the cells of a text file."
    )
    decimal: Literal[".", ","] | None = _option("Decimal mark", "The decimal mark of numbers.")


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def in_form(message: str) -> str:
    """A message for the page, where a field's title stands for each flag."""
    titles = {flag(name): field.title for name, field in ImportOptions.model_fields.items()}
    return re.sub(
        rf"(?<= )({'|'.join(titles)})\b(=\S+(?=\.$))?", lambda m: f"“{titles[m[1]]}”", message
    )


class UnclearError(UserError):
    """An option has to be given. `candidates` are its likely values, the likeliest first."""

    def __init__(self, cause: str, option: str, candidates: list[str]) -> None:
        self.cause, self.option, self.candidates = cause, option, candidates
        more = ", ..." if len(candidates) > 12 else ""
        listed = ", ".join(map(repr, candidates[:12])) + more
        super().__init__(f"{cause} Choose with {flag(option)}, from: {listed}.")


@dataclass(frozen=True)
class Names:
    """What people call a dataset's nodes (its graphs, if those have the classes) and classes."""

    ids: list[str]
    classes: list[str]


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """`roles` maps options to the columns found for them, and `columns` each other one to its use.

    `warnings` is the data check.
    """

    info: DatasetInfo
    labelled: int
    roles: dict[str, str]
    columns: dict[str, str]
    warnings: list[str]

    def summary(self) -> dict[str, Any]:
        """The import as the command line prints it with `--json`."""
        info, size = self.info, self.info.size
        assert size is not None
        return {
            "dataset": info.name,
            "task": info.task,
            "graphs": size.graphs,
            "nodes": size.nodes,
            "edges": size.edges,
            "features": size.features,
            "classes": size.classes,
            "labelled": self.labelled,
            "metric": info.metric,
            "fingerprint": info.fingerprint,
            "roles": self.roles,
            "columns": self.columns,
            "warnings": self.warnings,
        }
