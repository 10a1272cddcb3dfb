"""The flags that say how to read a user's files, for `import` and `predict`."""

from typing import Annotated, Any

import typer

from egan_core.spec.importing import ImportOptions, flag

_FIELDS = ImportOptions.model_fields


def _option(name: str, metavar: str = "COL") -> Any:
    return typer.Option(flag(name), help=_FIELDS[name].description, metavar=metavar)


Label = Annotated[str | None, _option("label")]
Id = Annotated[str | None, _option("id")]
Source = Annotated[str | None, _option("source")]
Target = Annotated[str | None, _option("target")]
SplitColumn = Annotated[str | None, _option("split_column")]
Graph = Annotated[str | None, _option("graph")]
Drop = Annotated[list[str] | None, _option("drop")]
Category = Annotated[list[str] | None, _option("category")]
Text = Annotated[list[str] | None, _option("text")]
Missing = Annotated[list[str] | None, _option("missing", "TEXT")]
Separator = Annotated[str | None, _option("separator", ",|;|tab|space")]
Decimal = Annotated[str | None, _option("decimal", ".|,")]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help=_FIELDS["header"].description)
]


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """Of a command's arguments, the `ImportOptions` that the user set."""
    return {k: v for k, v in arguments.items() if k in _FIELDS and v is not None}
