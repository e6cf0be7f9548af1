"""The command line: parse, call the library, print."""

import logging
import os
import sys

import typer

from gritner.cli import files, knowledge, noise, tagging
from gritner.errors import GritnerError
from gritner.progress import log

app = typer.Typer(
    help="Named-entity recognition for text with typos and OCR errors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (tagging, files, noise, knowledge):
    app.add_typer(group.commands)


def _spread(arguments: list[str]) -> list[str]:
    """`--adapt A B` as `--adapt A --adapt B`. Otherwise B, which is noisy, would be indexed as clean text."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--adapt"] and not argument.startswith("-"):
            spread.append("--adapt")
        spread.append(argument)
    return spread


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app(_spread(sys.argv[1:]))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (GritnerError, OSError) as error:
        print(f"gritner: {error}", file=sys.stderr)
        sys.exit(2)
