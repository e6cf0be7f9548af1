"""Serving a tagger over HTTP, and running it on a Ray cluster."""

import ipaddress
import os
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gritner.api.tagging import job_key, load, text_language
from gritner.errors import GritnerError, InputError, check_positive, require
from gritner.formats import Inputs
from gritner.formats.reading import paths_in
from gritner.formats.streams import suffix_of
from gritner.progress import log
from gritner.storage import StrPath

SHARD_SUFFIXES = (".parquet", ".jsonl", ".ndjson")
JOB, DONE = "_JOB", "_SUCCESS"  # Readers of Parquet folders pass over names that start so.


def serve(
    model: StrPath | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    max_bytes: int = 1_000_000,
    max_scan_bytes: int = 50_000_000,
    max_requests: int = 64,
    **options: Any,
) -> None:
    """Answer requests until interrupted. `options` are those of `load`. With port 0, a free one is chosen."""
    check_positive(max_bytes=max_bytes, max_scan_bytes=max_scan_bytes, max_requests=max_requests)
    uvicorn = require("uvicorn", "serve")
    require("fastapi", "serve")
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from gritner.serving.server import make_app

    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise GritnerError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        tagger = load(model, **options)
        list(tagger.pipe(["The first requets should not wait for compilation."] * 50))
        app = make_app(
            tagger, text_language(options | {"model": model}), max_bytes, max_scan_bytes, max_requests
        )
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        if ipaddress.ip_address(address).is_loopback:  # Or any web page could reach it, by DNS rebinding.
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", name, host])
        log.info(f"Listening on http://{name}:{port}")
        with suppress(KeyboardInterrupt):  # Uvicorn raises it again once it has answered what was asked.
            uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def tag_dataset(
    dataset: Any, *, column: str = "text", workers: int | None = None, threads: int = 1, **options: Any
) -> Any:
    """A Ray Dataset with the columns `entities` and `repairs` added. `options` are those of `load`."""
    check_positive(workers=workers, threads=threads)
    require("ray.data", "ray")
    from gritner.serving.cluster import tagged_dataset

    return tagged_dataset(dataset, _loader(options, threads), column, workers, threads)


def tag_shards(
    inputs: Inputs,
    output: StrPath,
    *,
    address: str | None = None,
    column: str = "text",
    workers: int | None = None,
    threads: int = 1,
    **options: Any,
) -> None:
    """Tag Parquet or JSONL files on Ray, each into a file of the same name in the folder `output`.

    A rerun skips the shards that are done. `column` is for Parquet, and `options` are those of `load`.
    """
    check_positive(workers=workers, threads=threads)
    require("pyarrow", "ray")
    from gritner.serving import cluster

    folder = Path(output).resolve()
    shards = _shards(inputs, folder)
    make_tagger = _loader(options, threads)
    sizes = [
        (str(source.resolve()), source.stat().st_size, source.stat().st_mtime_ns)
        for source in shards.values()
    ]
    _claim(folder, job_key(options, column, sizes))
    if waiting := [
        (source, folder / name) for name, source in shards.items() if not (folder / name).exists()
    ]:
        with cluster.connected(address):
            problems = cluster.tag_shards(waiting, make_tagger, column, workers, threads)
        if problems:
            raise GritnerError(
                f"{len(problems)} of {len(shards)} shards failed, the first with: {problems[0]}"
            )
    (folder / DONE).touch()


def _loader(options: dict[str, Any], threads: int) -> partial[Any]:
    """Tried here once, where a mistake makes a clear message. Actors have another working folder."""
    whole = {
        name: os.path.abspath(value) if name in ("model", "kb", "keep") and _is_path(value) else value  # noqa: PTH100
        for name, value in options.items()
    }
    load(**whole)
    return partial(load, **whole, threads=threads)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and Path(value).exists()


def _shards(inputs: Inputs, output: Path) -> dict[Path, Path]:
    """Each shard, by its name in the output."""
    shards: dict[Path, Path] = {}
    for given in map(Path, paths_in(inputs)):
        if output.is_relative_to(given.resolve()) or given.resolve().is_relative_to(output):
            raise InputError(
                output, f"this and the input {given} lie one inside the other; choose another output"
            )
        found = [one for one in (sorted(given.rglob("*")) if given.is_dir() else [given]) if one.is_file()]
        names = {one.relative_to(given if given.is_dir() else given.parent): one for one in found}
        names = {
            name: one
            for name, one in names.items()
            if suffix_of(one) in SHARD_SUFFIXES
            and not any(part.startswith((".", "_")) for part in name.parts)
        }
        if not names:
            raise InputError(
                given, f"expected a file that ends in {', '.join(SHARD_SUFFIXES)}, or a folder of them"
            )
        if twins := names.keys() & shards.keys():
            raise InputError(given, f"another input is also named {min(twins)}; give their common folder")
        shards |= names
    return shards


def _claim(folder: Path, job: str) -> None:
    """Only the same job may go on in a folder, or old results would pass for new ones."""
    if folder.exists() and any(folder.iterdir()):
        if not (folder / JOB).is_file() or (folder / JOB).read_text() != job:
            raise InputError(
                folder, "it holds other files, or those of other inputs or options; choose another output"
            )
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / JOB).write_text(job)
