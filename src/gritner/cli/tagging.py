"""The commands `tag` and `repair`."""

from pathlib import Path
from typing import Annotated

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()

KnowledgeBase = Annotated[
    str | None, typer.Option("--kb", metavar="FOLDER", help="A knowledge base for repair to draw on.")
]
Scope = Annotated[
    str,
    typer.Option(metavar="document|sentence", help="How much of the text informs the reading of a word."),
]
Language = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The text's language: en, de, ... Default: that of --kb, else en."),
]
Keep = Annotated[Path | None, typer.Option(metavar="FILE", help="Words that repair must never change.")]


@commands.command()
def tag(
    inputs: options.Inputs,
    output: options.Output = None,
    model: Annotated[
        str | None,
        typer.Option(help="A Hugging Face token classifier's name or folder. Default: dslim/bert-base-NER."),
    ] = None,
    kb: KnowledgeBase = None,
    repair: Annotated[bool, typer.Option(help="Read each word as it was probably meant.")] = True,
    scope: Scope = "document",
    language: Language = None,
    keep: Keep = None,
    min_confidence: Annotated[float, typer.Option(help="Leave out entities less likely than this.")] = 0.0,
    threads: Annotated[int | None, typer.Option(help="Default: one for each core.")] = None,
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
    kb: KnowledgeBase = None,
    scope: Scope = "document",
    language: Language = None,
    keep: Keep = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
) -> None:
    """Write the text as it was probably meant."""
    gritner.repair(**locals())  # type: ignore[operator]
