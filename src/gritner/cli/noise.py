"""The commands `corrupt` and `describe`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()


@commands.command()
def corrupt(
    inputs: options.Inputs,
    output: options.Output = None,
    typos: Annotated[float | None, typer.Option(help="The level of typos, such as 0.2.")] = None,
    ocr: Annotated[
        int | None,
        typer.Option(help="Print and recognise: 1 clean, 2 distorted, 3 on a noisy backdrop, 4 both."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="uniform|single-flip|multi-flip", help="Make labels wrong instead.")
    ] = None,
    level: Annotated[float | None, typer.Option(help="The chance that a token's label changes.")] = None,
    flip: Annotated[list[str] | None, typer.Option(metavar="TRUE=GIVEN", help="Such as PER=O.")] = None,
    seed: options.Seed = 0,
    language: options.Language = "en",
    workers: Annotated[int | None, typer.Option(help="Tesseract processes. Default: one a core.")] = None,
    from_: options.From = None,
    to: options.To = None,
    lines: options.Lines = False,
    label_list: options.LabelList = None,
) -> None:
    """Add typos or OCR errors to text and keep its labels, or make its labels wrong."""
    gritner.corrupt(**options.given(locals(), label_list=options.split_list(label_list)))


@commands.command()
def describe(
    noisy: Annotated[Path, typer.Argument(help="The noisy text.")],
    clean: Annotated[Path, typer.Argument(help="The same sentences without the noise.")],
    bertscore: Annotated[bool, typer.Option("--bertscore", help="Also compare them by BERTScore.")] = False,
    encoder: Annotated[str | None, typer.Option(help="The encoder for BERTScore.")] = None,
    as_json: options.Json = False,
) -> None:
    """Print how noisy a text is, in percent."""
    figures = gritner.describe(noisy, clean, bertscore=bertscore, encoder=encoder)
    print(json.dumps(figures) if as_json else "\n".join(f"{key:16}{figures[key]:6.2f}" for key in figures))
