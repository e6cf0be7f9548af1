"""Arguments and options that several commands share. Each command gives the default."""

from pathlib import Path
from typing import Annotated, Any

import typer

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", help="Where to write; its name gives the format. Default: standard output."
    ),
]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="The input's format, if its name and content mislead."),
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="The output's format: jsonl, json, conll, text, csv, names, html, tei, alto, page, brat, "
        "doccano, prodigy, label-studio, hf, uner, hipe, spacy or terminal.",
    ),
]
Lines = Annotated[bool, typer.Option("--lines", help="Take each line of plain text as a document.")]
Language = Annotated[str, typer.Option("--language", metavar="CODE", help="The text's language: en, de, ...")]
LabelList = Annotated[
    str | None,
    typer.Option("--label-list", metavar="O,B-PER,...", help="The names of integer tags, in order."),
]
KnowledgeBase = Annotated[
    str | None, typer.Option("--kb", metavar="FOLDER", help="A knowledge base for repair to draw on.")
]
Scope = Annotated[
    str,
    typer.Option(metavar="document|sentence", help="How much of the text informs the reading of a word."),
]
LexiconLanguage = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The text's language: en, de, ... Default: that of --kb, else en."),
]
Keep = Annotated[Path | None, typer.Option(metavar="FILE", help="Words that repair must never change.")]
Model = Annotated[
    str | None,
    typer.Option(
        help="A trained model's folder, or a Hugging Face token classifier. Default: dslim/bert-base-NER."
    ),
]
Encoder = Annotated[
    str | None,
    typer.Option(help="A Hugging Face encoder. Default: RoBERTa, or XLM-R with another --language."),
]
Repair = Annotated[
    bool | None,
    typer.Option(help="Read each word as it was probably meant. Default: on, or as the model was trained."),
]
MinConfidence = Annotated[float, typer.Option(help="Leave out entities less likely than this.")]
Threads = Annotated[int | None, typer.Option(help="Default: one for each core.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def given(arguments: dict[str, Any], **parsed: Any) -> dict[str, Any]:
    """A command's arguments for its function, which supplies the defaults of those not given."""
    return {name: value for name, value in (arguments | parsed).items() if value is not None}


def split_list(value: str | None) -> list[str] | None:
    return None if value is None else [item.strip() for item in value.split(",")]


def mean_and_deviation(summary: dict[str, Any]) -> str:
    return f"{summary['mean']:.2f}" + (
        "" if summary["deviation"] is None else f" ± {summary['deviation']:.2f}"
    )
