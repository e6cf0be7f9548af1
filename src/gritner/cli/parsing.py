"""Making a command of a public function, from its signature."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, getdoc, signature
from typing import Any, NamedTuple, get_args

from gritner.errors import option
from gritner.options import Argument, Help, help_of

ABOUT = "Named-entity recognition for text with typos and OCR errors, and for wrong labels."


class Command(NamedTuple):
    function: Callable[..., Any]
    show: Callable[..., None] = lambda _: None  # It gets the result, and may have options of its own.
    defaults: Mapping[str, Any] = {}  # Where they differ from the function's.

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def summary(self) -> str:
        return (getdoc(self.function) or "").partition("\n")[0]


def run_command(commands: Sequence[Command], words: list[str]) -> None:
    chooser = ArgumentParser("gritner", description=ABOUT)
    choices = chooser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    for one in commands:
        choices.add_parser(one.name, help=one.summary)
    name = chooser.parse_args(words[:1] or ["--help"]).name
    command = next(one for one in commands if one.name == name)
    # A parser of its own, since a subparser cannot take options between its arguments.
    parser = ArgumentParser(f"gritner {name}", description=command.summary, allow_abbrev=False)
    for function in (command.function, command.show):
        for parameter in signature(function).parameters.values():
            if help := help_of(parameter):
                _add(parser, parameter, help)
    given = {**command.defaults, **vars(parser.parse_intermixed_args(words[1:]))}
    shown = {key: given.pop(key) for key in signature(command.show).parameters if key in given}
    command.show(command.function(**given), **shown)


def _add(parser: ArgumentParser, parameter: Parameter, help: Help) -> None:
    [declared, *_], default = get_args(parameter.annotation), parameter.default
    kinds, metavar = {declared, *get_args(declared)}, help.metavar or parameter.name.upper()
    flags = help.flags or [option(parameter.name)]
    is_shown = default not in (None, (), parameter.empty) and not isinstance(default, bool | tuple)
    settings: dict[str, Any] = {
        "help": help.text + (f" Default: {default}." if is_shown else ""),
        "default": SUPPRESS,
    }
    if bool in kinds:
        action = "store_true" if default is False else BooleanOptionalAction
        parser.add_argument(*flags, dest=parameter.name, action=action, **settings)
        return
    parse = help.parse or next((kind for kind in (int, float) if kind in kinds), str)
    settings |= {"type": parse, "metavar": metavar, "action": "append" if help.repeats else "store"}
    if metavar.endswith(",..."):
        settings |= {"type": lambda word: [parse(one.strip()) for one in word.split(",")], "action": "extend"}
    elif "..." in metavar:
        settings |= {"nargs": "+", "metavar": metavar.strip("[]."), "action": "extend"}
    if not isinstance(help, Argument):
        parser.add_argument(*flags, dest=parameter.name, required=default is parameter.empty, **settings)
        return
    if metavar.startswith("["):
        settings |= (
            {"nargs": "*", "default": []} if "..." in metavar else {"nargs": "?", "metavar": metavar[1:-1]}
        )
    settings["action"] = "store"
    parser.add_argument(parameter.name, **settings)
