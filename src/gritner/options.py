"""How a setting describes itself, so that each interface can offer it."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Help:
    """Goes with a type, as in `Annotated[int, Help("How many.")]`. Only such settings are offered.

    On the command line, a `metavar` like `FILE...` takes several words, and one like `A,B,...` one list.
    """

    text: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()  # In place of the one that its name gives.
    repeats: bool = False  # It may be given several times, and its value is a list.
    parse: Callable[[str], Any] | None = None  # For each word, if it is neither a number nor a string.


class Argument(Help):
    """Known by its place on the command line. A `metavar` in square brackets may be left out."""


def help_of(parameter: Parameter) -> Help | None:
    return next(
        (one for one in getattr(parameter.annotation, "__metadata__", ()) if isinstance(one, Help)), None
    )


def keywords_of(settings: Any) -> dict[str, Parameter]:
    """The fields of a dataclass that users set."""
    fields = signature(settings).parameters.values()
    return {one.name: one.replace(kind=Parameter.KEYWORD_ONLY) for one in fields if help_of(one)}


def with_settings(function: Callable[..., Result]) -> Callable[..., Result]:
    """For a function whose parameters include dataclasses. Its callers give their fields, as keywords."""
    declared = signature(function)
    own = {name: one for name, one in declared.parameters.items() if not is_dataclass(one.annotation)}
    groups = {name: one.annotation for name, one in declared.parameters.items() if name not in own}
    keywords = {name: keywords_of(kind) for name, kind in groups.items()}
    offered = dict(own)
    for fields in keywords.values():
        offered |= {name: one for name, one in fields.items() if name not in offered}
    flat = declared.replace(parameters=list(offered.values()))

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Result:
        given = flat.bind(*arguments, **options).arguments
        settings = {
            name: kind(**{key: given[key] for key in keywords[name] if given.get(key) is not None})
            for name, kind in groups.items()
        }
        return function(**{name: given[name] for name in own if name in given}, **settings)

    call.__signature__ = flat  # type: ignore[attr-defined]
    return call
