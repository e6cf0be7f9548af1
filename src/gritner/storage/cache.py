"""The cache, which stays within its bounds while any number of processes share it.

An entry is `KIND/DIGEST`, with any suffix. `DIGEST.used` is as old as its last use, and lists the files that
the entry cannot outlive. A process names the folders that it may yet open in `holds/`, beside a lock that
ends with it. Entries are marked and evicted under one lock, so none goes just as it is asked for.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from gritner.errors import GritnerError
from gritner.storage.files import StrPath, replacing

LIMIT, DEFAULT_GIGABYTES = "GRITNER_CACHE_GB", 5
UNUSED_SECONDS = 30 * 24 * 3600
IN_USE_SECONDS = 600  # A file is read soon after it is asked for.
SWEEP_SECONDS = 60
# Notes of a few bytes, which go only by age. Without them a run needs the network, or leave to overwrite.
NOTE_SECONDS = {"hub": float("inf"), "written": 365 * 24 * 3600}
SHAREABLE = (
    "fonts",
    "graphs",
    "hub",
    "languages",
    "lexicons",
)  # Any other kind may give away the user's text.
_ENTRY = re.compile(r"\.?([0-9a-f]{24})(\..+)?")  # Nothing else is deleted, whatever folder the cache is in.

_holds: dict[Path, tuple[Any, set[str]]] = {}  # For each cache, this process's lock and folders.


def cache_path(kind: str, *key: object) -> Path:
    """Where the cache keeps the thing of this kind that is made from `key`. Asking counts as using it."""
    from platformdirs import user_cache_dir

    root = Path(os.environ.get("GRITNER_CACHE") or user_cache_dir("gritner")).absolute()
    entry = root / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    with suppress(OSError):  # A cache that is only read, as in a container's image, needs no upkeep.
        entry.parent.mkdir(0o777 if kind in SHAREABLE else 0o700, parents=True, exist_ok=True)
        with _locked(root):
            entry.with_suffix(".used").touch()
            if root not in _holds:
                _hold(root)
                _evict_orphans(root)
            if not (root / "swept").exists() or _age(root / "swept") > SWEEP_SECONDS:
                _sweep(root)
    return entry


def build_once(folder: Path, build: Callable[[Path], None], made_from: Iterable[StrPath] = ()) -> Path:
    """Fill a folder in the cache unless it is there. Of two processes, the second waits for the first.

    It stays while this process lives. Later it is evicted once a file in `made_from` is gone or changed.
    """
    from filelock import FileLock

    root = folder.parents[1]
    with suppress(OSError), _locked(root):
        _hold(root, folder)
        origins = [_stamp(Path(path).absolute()) for path in made_from]
        folder.with_suffix(".used").write_text(json.dumps(origins) if origins else "")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                with replacing(folder, tidy=True) as draft:
                    draft.mkdir()
                    build(draft)
        with suppress(OSError), _locked(root):
            _sweep(root)
    return folder


def _locked(root: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(root / "upkeep.lock")


def _age(path: Path) -> float:
    return time.time() - path.lstat().st_mtime


def _stamp(path: Path) -> list[Any]:
    status = path.stat()
    return [str(path), status.st_size, status.st_mtime_ns]


def _hold(root: Path, *folders: Path) -> None:
    from filelock import FileLock

    (root / "holds").mkdir(exist_ok=True)
    if root not in _holds:
        lock = FileLock(root / "holds" / f"{secrets.token_hex(8)}.lock", thread_local=False)
        lock.acquire()
        _holds[root] = lock, set()
    lock, digests = _holds[root]
    digests.update(folder.name for folder in folders)
    Path(lock.lock_file).with_suffix(".held").write_text("\n".join(digests))


def _held(root: Path) -> set[str]:
    """The digests of the folders that living processes hold."""
    from filelock import FileLock, Timeout

    digests: set[str] = set()
    for path in (root / "holds").glob("*.held"):
        try:
            with FileLock(path.with_suffix(".lock"), blocking=False):
                path.unlink()
            path.with_suffix(".lock").unlink(missing_ok=True)
        except (Timeout, PermissionError):
            digests.update(path.read_text().split())
    return digests


def _evict_orphans(root: Path) -> None:
    """A model that was deleted or trained again does not live on here."""
    held = _held(root)
    for folder in root.glob("*/*/"):
        mark = folder.with_suffix(".used")
        if _ENTRY.fullmatch(folder.name) and folder.name not in held and mark.exists() and _is_orphan(mark):
            _evict(list(folder.parent.glob(f"{folder.name}*")))


def _is_orphan(mark: Path) -> bool:
    origins = mark.read_bytes() or b"[]"
    try:
        return any(_stamp(Path(stamp[0])) != stamp for stamp in json.loads(origins))
    except PermissionError:  # Another user's model.
        return False
    except (OSError, ValueError):
        return True


def _sweep(root: Path) -> None:
    """Evict what has lain unused for long, and then the least recently used, until the rest fits."""
    room, held = _limit(), _held(root)
    (root / "swept").touch()
    entries: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in root.glob("*/*"):
        if match := _ENTRY.fullmatch(path.name):
            entries[path.parent.name, match[1]].append(path)
    idle = []
    for (kind, digest), paths in entries.items():
        with suppress(FileNotFoundError):  # Another process is writing it.
            age, size = min(map(_age, paths)), sum(map(_size, paths))
            room -= size
            if kind in NOTE_SECONDS:
                if age > NOTE_SECONDS[kind]:
                    _evict(paths)
            elif digest not in held and age > IN_USE_SECONDS:
                idle.append((age, size, paths))
    for age, size, paths in sorted(idle, reverse=True):
        if room < 0 or age > UNUSED_SECONDS:
            _evict(paths)
            room += size


def _limit() -> float:
    setting = os.environ.get(LIMIT) or DEFAULT_GIGABYTES
    with suppress(ValueError):
        if (gigabytes := float(setting)) >= 0:
            return gigabytes * 1e9
    raise GritnerError(f"{LIMIT} must be a number of gigabytes, such as 5, not {setting!r}.")


def _size(path: Path) -> int:
    return sum(one.lstat().st_size for one in (path.rglob("*") if path.is_dir() else [path]))


def _evict(paths: list[Path]) -> None:
    for path in sorted(paths):  # A folder goes before its mark.
        with suppress(OSError):
            if not path.is_dir():
                path.unlink()
            elif path.name.startswith("."):
                shutil.rmtree(path)
            else:  # Half a folder must never pass for a whole one.
                shutil.rmtree(path.rename(path.with_name(f".{path.name}.{secrets.token_hex(4)}.evicted")))
