"""What the commands that start a run share. Their options' model gives them their flags."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from egan_core.api import Workspace
from egan_core.cli import display
from egan_core.cli.flags import AsJson, Detach, Ray, RunName, TableFile
from egan_core.spec.comparisons import PairedOptions
from egan_core.spec.errors import UserError
from egan_core.spec.options import Options
from egan_core.spec.runs import Run


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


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
    return _keyword(name, Annotated[plain | None, option], ... if field.is_required() else None)


def starts(
    model: type[Options], without: Sequence[str] = ()
) -> Callable[[Callable[..., Run]], Callable[..., None]]:
    """Make a command of `start(workspace, ..., **options)`, which gets only the flags given."""

    def decorate(start: Callable[..., Run]) -> Callable[..., None]:
        def call(
            ray: str | None, detach: bool, as_json: bool, to: Any = None, **flags: Any
        ) -> None:
            if detach and to:
                raise UserError("A detached run has no table yet. Use: egan show RUN --wait --to")
            workspace = Workspace(ray=ray)
            run = start(workspace, **{k: value for k, value in flags.items() if value is not None})
            display.attend(workspace, run, detach, as_json, to)

        _, *fixed, _ = inspect.signature(start).parameters.values()
        taken = {*without, *(each.name for each in fixed)}
        parameters = [
            *fixed,
            *([_keyword("to", TableFile, None)] if issubclass(model, PairedOptions) else []),
            _keyword("name", RunName, None),
            _keyword("ray", Ray, None),
            _keyword("detach", Detach, False),
            _keyword("as_json", AsJson, False),
            *(
                _flag(name, field)
                for name, field in model.model_fields.items()
                if name not in taken
            ),
        ]
        call.__name__, call.__doc__ = start.__name__, start.__doc__
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return call

    return decorate
