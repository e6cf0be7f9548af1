"""The commands `tag` and `repair`."""

from pathlib import Path
from typing import Annotated

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()


@commands.command()
def tag(
    inputs: options.Inputs,
    output: options.Output = None,
    model: options.Model = None,
    kb: options.KnowledgeBase = None,
    repair: options.Repair = None,
    scope: options.Scope = "document",
    language: options.LexiconLanguage = None,
    keep: options.Keep = None,
    min_confidence: options.MinConfidence = 0.0,
    threads: options.Threads = None,
    workers: Annotated[int | None, typer.Option(help="Processes. With this and -o, a rerun resumes.")] = None,
    retrieve: Annotated[bool, typer.Option(help="Use the retriever that the model was trained with.")] = True,
    gold: Annotated[Path | None, typer.Option(help="The clean text, for a --retriever gold model.")] = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
) -> None:
    """Find people, places, organisations and other names."""
    gritner.tag(**locals())


@commands.command()
def repair(
    inputs: options.Inputs,
    output: options.Output = None,
    kb: options.KnowledgeBase = None,
    scope: options.Scope = "document",
    language: options.LexiconLanguage = None,
    keep: options.Keep = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
) -> None:
    """Write the text as it was probably meant."""
    gritner.repair(**locals())  # type: ignore[operator]
