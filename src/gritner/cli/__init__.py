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


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (GritnerError, OSError) as error:
        print(f"gritner: {error}", file=sys.stderr)
        sys.exit(2)
