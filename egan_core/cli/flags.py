"""Turns an options model into a command's flags, so that names and help are written once."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from egan_core.spec.errors import UserError
from egan_core.spec.options import Options
from egan_core.spec.text import TABLE_FORMATS

Command = Callable[..., None]

DatasetName = Annotated[str, typer.Argument(help="A name from: egan datasets")]
RunId = Annotated[str, typer.Argument(help="An id from: egan runs")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Detach = Annotated[bool, typer.Option("--detach", help="Print the run and return at once.")]


def _table_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in TABLE_FORMATS:
        raise UserError(f"Give --to a file that ends in one of {', '.join(TABLE_FORMATS)}.")
    return path


TableFile = Annotated[
    Path | None,
    typer.Option(help="Write the results to a .csv, .md or .tex file.", callback=_table_file),
]


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    kind, text = field.annotation, field.description or ""
    listed = get_origin(kind) is tuple
    named = get_args(kind)[0] if listed else kind
    if get_origin(named) is Literal:
        text += f" {'With commas, from' if listed else 'One of'}: {', '.join(get_args(named))}."
    plain = kind if kind in (int, float, bool) else str
    usual = ",".join(field.default) if listed else field.default
    shown = not field.is_required() and plain is not bool and (str(usual) or False)
    option = typer.Option(f"--{name.replace('_', '-')}", help=text, show_default=shown)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=... if field.is_required() else None,
        annotation=Annotated[plain | None, option],
    )


def with_flags(model: type[Options], without: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Replace a command's `**options` by one flag per field. Only the given ones are passed on."""

    def decorate(command: Command) -> Command:
        def call(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if value is not None})

        *fixed, _ = inspect.signature(command).parameters.values()
        taken = {*without, *(each.name for each in fixed)}
        flags = [_flag(n, field) for n, field in model.model_fields.items() if n not in taken]
        call.__name__, call.__doc__ = command.__name__, command.__doc__
        call.__annotations__ = {each.name: each.annotation for each in (*fixed, *flags)}
        call.__signature__ = inspect.Signature([*fixed, *flags])  # type: ignore[attr-defined]
        return call

    return decorate
