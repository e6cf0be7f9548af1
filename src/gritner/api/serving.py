"""Serving a tagger over HTTP, and running it on a Ray cluster."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from gritner.api.arguments import OUTPUT_FLAGS
from gritner.api.tagging import make_tagger
from gritner.errors import check_positive, require
from gritner.formats.options import Inputs
from gritner.options import Argument, Help, with_settings
from gritner.research.settings import ContextSettings
from gritner.settings import DEFAULT_MODEL, Model, TagSettings
from gritner.storage import StrPath

if TYPE_CHECKING:
    from gritner.serving.jobs import Job

Column = Annotated[str, Help("The text's column in Parquet.", "NAME")]
Actors = Annotated[int | None, Help("Actors. Default: as many as fit.", "N")]
ActorThreads = Annotated[int, Help("Cores for each actor.", "N")]


@with_settings
def serve(
    model: Model = None,
    *,
    host: Annotated[str, Help("There is no login, so take care with other hosts.")] = "127.0.0.1",
    port: Annotated[int, Help("0 picks a free one.")] = 8000,
    max_bytes: Annotated[int, Help("A larger request to /tag gets 413.", "N")] = 1_000_000,
    max_scan_bytes: Annotated[int, Help("The same for /scan.", "N")] = 50_000_000,
    max_requests: Annotated[int, Help("With so many in progress, the next gets 429.", "N")] = 64,
    tagging: TagSettings,
    context: ContextSettings,
) -> None:
    """Answer POST /tag, and show a page at / to try it on."""
    check_positive(max_bytes=max_bytes, max_scan_bytes=max_scan_bytes, max_requests=max_requests)
    require("uvicorn", "serve"), require("fastapi", "serve"), require("prometheus_client", "serve")
    from gritner.language import tagged_language
    from gritner.model.source import public_name
    from gritner.serving import listening, server
    from gritner.serving.variants import Variants

    def make_app() -> Any:
        taggers = Variants(make_tagger(tagging, context), tagging)
        list(taggers.usual.pipe(["The first requets should not wait for compilation."] * 50))
        name, limits = (
            public_name(model or DEFAULT_MODEL),
            server.Limits(max_bytes, max_scan_bytes, max_requests),
        )
        return server.make_app(taggers, name, tagged_language(tagging), limits)

    listening.run(make_app, host, port)


@with_settings
def tag_dataset(
    dataset: Any,
    *,
    column: Column = "text",
    workers: Actors = None,
    threads: ActorThreads = 1,
    tagging: TagSettings,
    context: ContextSettings,
) -> Any:
    """A Ray Dataset with the columns `entities` and `repairs` added."""
    job = _ray_job(replace(tagging, threads=threads), context, workers)
    from gritner.serving.cluster import tagged_dataset

    return tagged_dataset(dataset, job.load, column, workers, threads)


@with_settings
def tag_shards(
    inputs: Annotated[Inputs, Argument("Parquet or JSONL files, or folders.", "SHARD...", parse=Path)],
    output: Annotated[StrPath, Help("A folder that every machine can write to.", "FOLDER", OUTPUT_FLAGS)],
    *,
    address: Annotated[str | None, Help("A Ray cluster's, or auto. Default: start one here.")] = None,
    column: Column = "text",
    workers: Actors = None,
    threads: ActorThreads = 1,
    tagging: TagSettings,
    context: ContextSettings,
) -> None:
    """Tag shards on a Ray cluster. Run the same command again to resume."""
    from gritner.serving.shards import Shards

    shards, job = Shards(inputs, output), _ray_job(replace(tagging, threads=threads), context, workers)
    from gritner.serving import cluster

    def tag(waiting: list[tuple[Path, Path]]) -> list[str]:
        with cluster.connected(address):
            return cluster.tag_shards(waiting, job.load, column, workers, threads)

    shards.finish(job.key(context, column, shards.fingerprint()), tag)


def _ray_job(tagging: TagSettings, context: ContextSettings, workers: int | None) -> "Job":
    from gritner.serving.jobs import Job

    check_positive(workers=workers)
    require("pyarrow", "ray")
    job = Job(partial(make_tagger, context=context), tagging)
    job.load()  # Here, a mistake makes a clear message.
    return job
