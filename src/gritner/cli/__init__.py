"""The command line: parse, call the library, print."""

import logging
import os
import sys

import typer

from gritner.cli import files, knowledge, labels, noise, serving, tagging, training
from gritner.errors import GritnerError, on_command_line
from gritner.progress import log

app = typer.Typer(
    help="Named-entity recognition for text with typos and OCR errors, and for wrong labels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (tagging, files, noise, knowledge, training, labels, serving):
    app.add_typer(group.commands)

SPREAD = {"index": "--adapt", "harden": "--text", "compare": "--against", "label": "--names"}


def _spread(arguments: list[str]) -> list[str]:
    """`--adapt A B` as `--adapt A --adapt B`. Otherwise B, which is noisy, would be indexed as clean text."""
    option = SPREAD.get(arguments[0]) if arguments else None
    spread: list[str] = []
    for argument in arguments:
        goes_on = option is not None and spread[-2:-1] == [option] and not argument.startswith("-")
        if option and goes_on and (option != "--names" or "=" in argument):
            spread.append(option)
        spread.append(argument)
    return spread


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        with on_command_line():
            app(_spread(sys.argv[1:]))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (GritnerError, OSError) as error:
        print(f"gritner: {error}", file=sys.stderr)
        sys.exit(2)
