"""A first reading of some tables for a person to correct. It guesses where a command asks."""

from dataclasses import dataclass

from egan_core.data.importing import pipeline
from egan_core.data.importing.layout import Layout, arrange, with_headers
from egan_core.data.importing.pipeline import Draft
from egan_core.data.importing.table import Table
from egan_core.spec.errors import UserError
from egan_core.spec.importing import ImportOptions, UnclearError


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """`columns` lists what each option may name. `draft` is None if the proposal does not work."""

    tables: list[Table]
    columns: dict[str, list[str]]
    roles: dict[str, str]
    guesses: dict[str, str]
    draft: Draft | None


def propose(tables: list[Table], options: ImportOptions) -> Proposal:
    tables, guesses = with_headers(tables), dict[str, str]()
    layout, draft = None, None
    while draft is None:
        try:
            guessed = options.model_copy(update=guesses)
            layout = arrange(tables, guessed)
            draft = pipeline.draft(tables, guessed)
        except UnclearError as unclear:
            if unclear.option in (*guesses, "decimal") or not unclear.candidates:
                break
            asked = ("source", "target") if unclear.option == "source" else (unclear.option,)
            guesses |= dict(zip(asked, unclear.candidates, strict=False))
        except UserError:
            break
    roles = draft.roles if draft else (pipeline.roles(layout, None) if layout else {}) | guesses
    return Proposal(
        tables=tables, columns=_offered(tables, layout), roles=roles, guesses=guesses, draft=draft
    )


def _offered(tables: list[Table], layout: Layout | None) -> dict[str, list[str]]:
    def columns(among: list[Table]) -> list[str]:
        return list(dict.fromkeys(column for table in among for column in table.columns))

    nodes = [*(each.table for each in layout.nodes), *layout.graphs] if layout else []
    edges = [each.table for each in layout.edges] if layout else []
    about_nodes = dict.fromkeys(
        ("id", "split_column", "drop", "category", "text"), columns(nodes or tables)
    )
    return about_nodes | {
        "label": columns(nodes + edges if layout and layout.graph else nodes or tables),
        "graph": columns(nodes + edges or tables),
        "source": columns(edges + tables),
        "target": columns(edges + tables),
    }
