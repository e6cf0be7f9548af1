"""Writing files and folders whole or not at all, versioned folders, and the cache."""

import glob
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from gritner.errors import InputError

StrPath = str | os.PathLike[str]
MANIFEST = "gritner.json"


@contextmanager
def replacing(target: StrPath, tidy: bool = False) -> Iterator[Path]:
    """A path at which to make a file or folder. It takes `target`'s place only if the block succeeds.

    With `tidy`, what a killed run left of this target is cleared away first.
    """
    target = Path(target).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    staging = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    staging.mkdir()
    draft = staging / target.name
    with ExitStack() as stack:
        stack.callback(_clear, staging, target)
        if tidy:
            stack.enter_context(_tidied(staging, target))
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(
                staging / f"{target.name}.earlier"
            )  # A folder that has content cannot be renamed over.
        elif target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)


def _clear(staging: Path, target: Path) -> None:
    if (earlier := staging / f"{target.name}.earlier").exists() and not target.exists():
        earlier.rename(target)
    shutil.rmtree(staging, ignore_errors=True)


def _tidied(staging: Path, target: Path) -> AbstractContextManager[object]:
    """A live run holds the lock in its staging folder, which is what this returns."""
    from filelock import FileLock, Timeout

    for lock in target.parent.glob(f".{glob.escape(target.name)}.????????.partial/*.lock"):
        with suppress(Timeout, OSError), FileLock(lock, blocking=False):
            _clear(lock.parent, target)
    return FileLock(staging / f"{target.name}.lock")


@contextmanager
def writing_tensors(path: StrPath) -> Iterator[None]:
    """Safetensors reports a full disk as an error of its own."""
    from safetensors import SafetensorError

    try:
        yield
    except SafetensorError as error:
        raise InputError(path, f"it could not be written ({error}); make room, and run this again") from error


def write_manifest(folder: Path, kind: str, version: int, fields: Mapping[str, Any]) -> None:
    manifest = {"kind": kind, "format": version, **fields}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def read_manifest(folder: StrPath, kind: str, version: int) -> dict[str, Any]:
    """The manifest of a folder of this kind, whose format is no newer than `version`."""
    try:
        manifest: dict[str, Any] = json.loads((Path(folder) / MANIFEST).read_bytes())
        found_kind, is_newer = manifest["kind"], manifest["format"] > version
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(folder, f"this is not a {kind}: there is no {MANIFEST} in it") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(folder, f"its {MANIFEST} is damaged; build the {kind} again") from error
    if found_kind != kind:
        raise InputError(folder, f"this is a {found_kind}, not a {kind}")
    if is_newer:
        raise InputError(folder, f"this {kind} has format {manifest['format']}; upgrade gritner to open it")
    return manifest


def check_replaceable(folder: StrPath, kind: str, parts: Container[str], inputs: Iterable[StrPath]) -> None:
    """A folder is replaced only if it holds just the parts of an earlier one, and none of the inputs."""
    path = Path(folder).resolve()
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not (path / MANIFEST).is_file():
        raise InputError(folder, f"this is not a {kind}, so it is not replaced; choose another output")
    names = (one.name for one in path.iterdir() if one.name not in (MANIFEST, ".DS_Store"))
    if stranger := next((name for name in names if name not in parts), None):
        raise InputError(
            folder, f"it also holds {stranger}, which would be lost; move that, or choose another output"
        )
    if inside := next((one for one in inputs if Path(one).resolve().is_relative_to(path)), None):
        raise InputError(folder, f"it holds the input {inside}, which would be lost; choose another output")


def cache_path(kind: str, *key: object) -> Path:
    """Where the cache keeps the thing of this kind that is made from `key`."""
    from platformdirs import user_cache_dir

    root = Path(os.environ.get("GRITNER_CACHE") or user_cache_dir("gritner"))
    return root / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:24]


def build_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Fill a folder in the cache unless it is there. Of two processes, the second waits for the first."""
    if not folder.exists():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                with replacing(folder, tidy=True) as draft:
                    draft.mkdir()
                    build(draft)
    return folder
