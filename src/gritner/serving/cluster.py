"""The tagger as a Ray Data actor, over a Dataset or over files of shards."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyarrow as pa
from pyarrow import parquet

from gritner.document import Document
from gritner.errors import GritnerError, InputError, require
from gritner.formats import jsonl
from gritner.formats.options import ReadOptions
from gritner.formats.reading import find_sources, read_sources
from gritner.formats.source import BadRecord
from gritner.formats.writing import write_documents
from gritner.progress import track
from gritner.serving.shards import skipped_in
from gritner.serving.tables import tagged_table
from gritner.storage import replacing
from gritner.tagger import Tagger

BATCH_ROWS = 256


class _Actor:
    def __init__(self, load: Callable[[], Tagger], column: str) -> None:
        self._tagger, self._column = load(), column


class BatchActor(_Actor):
    def __call__(self, table: pa.Table) -> pa.Table:
        return tagged_table(self._tagger, table, self._column)


class ShardActor(_Actor):
    """Each output appears whole or not at all, so a task that Ray repeats doubles nothing."""

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        source, target = Path(row["source"]), Path(row["target"])
        try:
            if source.suffix.lower() == ".parquet":
                self._tag_parquet(source, target)
            else:
                write_documents(self._tagger.pipe(_records(row)), target, jsonl.FORMAT)
        except InputError as error:
            return {"problem": str(error)}
        except (GritnerError, pa.ArrowException, OSError) as error:
            return {"problem": f"{source}: {error}"}
        return {"problem": ""}

    def _tag_parquet(self, source: Path, target: Path) -> None:
        with parquet.ParquetFile(source) as shard, replacing(target, tidy=True) as draft:
            schema = tagged_table(self._tagger, shard.schema_arrow.empty_table(), self._column).schema
            with parquet.ParquetWriter(draft, schema) as writer:
                for batch in shard.iter_batches(16 * BATCH_ROWS):
                    writer.write_table(
                        tagged_table(self._tagger, pa.Table.from_batches([batch]), self._column)
                    )


def _records(row: dict[str, str]) -> Iterator[Document]:
    skipped: list[InputError] = []

    def skip(error: InputError) -> None:
        if not isinstance(error, BadRecord):
            raise error
        skipped.append(error)

    sources = find_sources(row["source"], ReadOptions(from_="jsonl", ignore_labels=True))
    for document in read_sources(sources, skip):
        yield _named_as_given(document, row)
    if skipped:  # Before the output appears.
        with replacing(skipped_in(Path(row["target"]))) as draft:
            draft.write_text("".join(f"{error}\n" for error in skipped), "utf-8", "backslashreplace")


def _named_as_given(document: Document, row: dict[str, str]) -> Document:
    """A record with no id is named after its file, which the actor knows by its full path."""
    if isinstance(document.id, str) and document.id.startswith(f"{row['source']}#"):
        document.id = row["name"] + document.id.removeprefix(row["source"])
    return document


def _actors(load: Callable[[], Tagger], column: str, workers: int | None, threads: int) -> dict[str, Any]:
    """Ray Data's defaults restart an actor that dies, and repeat its task."""
    pool = require("ray.data", "ray").ActorPoolStrategy
    compute = pool(min_size=1, max_size=workers, initial_size=workers, max_tasks_in_flight_per_actor=1)
    return {"compute": compute, "fn_constructor_args": (load, column), "num_cpus": threads}


def tagged_dataset(
    dataset: Any, load: Callable[[], Tagger], column: str, workers: int | None, threads: int
) -> Any:
    ray = require("ray", "ray")
    if not ray.is_initialized():  # Or Ray would start in its own way, when the result is read.
        is_running = os.environ.get("RAY_ADDRESS") or ray._private.services.find_bootstrap_address(None)
        _start(None if is_running else "local")
    actors = _actors(load, column, workers, threads)
    return dataset.map_batches(BatchActor, batch_size=BATCH_ROWS, batch_format="pyarrow", **actors)


def tag_shards(
    shards: list[tuple[Path, Path]],
    load: Callable[[], Tagger],
    column: str,
    workers: int | None,
    threads: int,
) -> list[str]:
    """Tags each source into its target, and returns the problems."""
    ray = require("ray", "ray")
    room = max(int(ray.cluster_resources().get("CPU", 0)) // threads, 1)
    actors = _actors(load, column, min(workers or room, room, len(shards)), threads)
    rows = [
        {"name": str(source), "source": str(source.resolve()), "target": str(target)}
        for source, target in shards
    ]
    dataset = require("ray.data", "ray").from_items(rows, override_num_blocks=len(rows))
    dataset.context.enable_progress_bars = False
    done = track(dataset.map(ShardActor, **actors).iter_rows(), "Tagging", "shards", len(rows))
    return sorted(row["problem"] for row in done if row["problem"])


@contextmanager
def connected(address: str | None = None) -> Iterator[None]:
    """To the cluster at this address, or the one that the program has joined, or a new one on loopback."""
    ray = require("ray", "ray")
    if ray.is_initialized():
        yield
        return
    _start(address or "local", logging_level="warning", log_to_driver=False)
    require("ray.data", "ray")  # It sets up its own logger.
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        yield
    finally:
        ray.shutdown()


def _start(address: str | None, **options: Any) -> None:
    """The address is one that `ray.init` takes. A cluster that this starts never leaves loopback.

    It gets no API server. Without a dashboard, that process only gathers usage statistics, and it queries
    the clouds' metadata services even when those are off. Ray has no setting that prevents this.
    """
    ray = require("ray", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system, 0 means loopback.
        ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # This process has read the variable already.
        options |= {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        options["resources"] = {"TPU": 0}  # Ray would ask a metadata service about any that it found.
    with patch.object(ray._private.services, "start_api_server", return_value=("", None)):
        ray.init(address, **options)
