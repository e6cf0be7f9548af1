"""The commands `index` and `search`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()


@commands.command()
def index(
    output: Annotated[
        str, typer.Option("--output", "-o", help="A folder, or an index's URL on an OpenSearch server.")
    ],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE...", help="Clean text in any readable file, or MediaWiki dumps."),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option(metavar="[TYPE=]FILE", help="A list or a folder of lists of names.")
    ] = None,
    adapt: Annotated[
        list[Path] | None, typer.Option(metavar="NOISY...", help="Noisy text to fit repair to.")
    ] = None,
    dense: Annotated[bool, typer.Option("--dense", help="Also train and build the dense retriever.")] = False,
    encoder: Annotated[
        str | None, typer.Option(help="A transformer, or a knowledge base whose encoder to use.")
    ] = None,
    noise: Annotated[
        str, typer.Option(metavar="typos|ocr", help="What the encoder is trained on.")
    ] = "typos",
    pairs: Annotated[int | None, typer.Option(help="How many noisy and clean pairs to train on.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Pairs in each step of that training.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="For that training.")] = None,
    language: options.Language = "en",
    seed: options.Seed = 0,
    from_: options.From = None,
    lines: options.Lines = False,
) -> None:
    """Build a knowledge base for repair and for sentence retrieval."""
    gritner.index(**options.given(locals(), sources=sources or []))


@commands.command()
def search(
    kb: Annotated[str, typer.Argument(help="A knowledge base's folder or URL.")],
    query: Annotated[str, typer.Argument(help="Plain text.")],
    retriever: Annotated[str, typer.Option(metavar="bm25|dense|self")] = "bm25",
    k: Annotated[int, typer.Option("-k", help="How many sentences.")] = 10,
    context: Annotated[
        str | None, typer.Option(metavar="para|sent|sent-link", help="Add each hit in this form.")
    ] = None,
    whole_words: Annotated[bool, typer.Option("--whole-words", help="The paper's BM25.")] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Self retrieval with no shortlist.")] = False,
    encoder: Annotated[str | None, typer.Option(help="The encoder for self retrieval.")] = None,
    as_json: options.Json = False,
) -> None:
    """Print the sentences most like a query, best first."""
    from gritner.formats.terminal import printable

    hits = gritner.search(
        kb, query, retriever=retriever, k=k, whole_words=whole_words, exact=exact, encoder=encoder
    )
    for hit in hits:
        record = hit.record() | ({"context": hit.context(context)} if context else {})
        if as_json or not sys.stdout.isatty():
            print(json.dumps(record))
        else:
            print(printable(f"{hit.score:7.3f}  {hit.context(context or 'sent-link')}"))
