"""The commands `serve` and `tag-shards`."""

from pathlib import Path
from typing import Annotated

import typer

import gritner
from gritner.cli import options

commands = typer.Typer()


@commands.command()
def serve(
    model: options.Model = None,
    host: Annotated[
        str, typer.Option(help="There is no login, so take care with other hosts.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 picks a free one.")] = 8000,
    max_bytes: Annotated[int, typer.Option(help="A larger request to /tag gets 413.")] = 1_000_000,
    max_scan_bytes: Annotated[int, typer.Option(help="The same for /scan.")] = 50_000_000,
    max_requests: Annotated[int, typer.Option(help="With so many in progress, the next gets 429.")] = 64,
    kb: options.KnowledgeBase = None,
    repair: options.Repair = None,
    scope: options.Scope = "document",
    language: options.LexiconLanguage = None,
    keep: options.Keep = None,
    min_confidence: options.MinConfidence = 0.0,
    threads: options.Threads = None,
) -> None:
    """Answer POST /tag, and show a page at / to try it on."""
    gritner.serve(**locals())


@commands.command()
def tag_shards(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="SHARD...", help="Parquet or JSONL files, or folders.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder that every machine can write to.")],
    address: Annotated[
        str | None, typer.Option(help="A Ray cluster's, or auto. Default: start one here.")
    ] = None,
    column: Annotated[str, typer.Option(help="The text's column in Parquet.")] = "text",
    workers: Annotated[int | None, typer.Option(help="Actors. Default: as many as fit.")] = None,
    threads: Annotated[int, typer.Option(help="Cores for each actor.")] = 1,
    model: options.Model = None,
    kb: options.KnowledgeBase = None,
    repair: options.Repair = None,
    scope: options.Scope = "document",
    language: options.LexiconLanguage = None,
    keep: options.Keep = None,
    min_confidence: options.MinConfidence = 0.0,
) -> None:
    """Tag shards on a Ray cluster. Run the same command again to resume."""
    gritner.tag_shards(**locals())
