"""Writing files and folders whole or not at all."""

import glob
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from gritner.errors import InputError
from gritner.storage.signals import stopping_cleanly

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(target: StrPath, tidy: bool = False) -> Iterator[Path]:
    """A path at which to make a file or folder. It takes `target`'s place only if the block succeeds.

    With `tidy`, what a killed run left of this target is cleared away first.
    """
    target = Path(target).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    staging = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    draft = staging / target.name
    with stopping_cleanly(), ExitStack() as stack:
        staging.mkdir()
        stack.callback(_clear, staging, target)
        if tidy:
            stack.enter_context(_tidied(staging, target))
        yield draft
        _obey_umask(draft)
        if target.exists() and draft.is_dir() == target.is_dir():
            shutil.copymode(target, draft)
        if draft.is_dir() and target.is_dir():  # A folder that has content cannot be renamed over.
            target.rename(staging / f"{target.name}.earlier")
        draft.replace(target)


def _obey_umask(draft: Path) -> None:
    """Safetensors and Tantivy write through temporary files, which only their owner may read."""
    usual = draft.parent.stat().st_mode & 0o666  # A new folder shows the umask, which has no getter.
    for path in draft.rglob("*") if draft.is_dir() else [draft]:
        if path.lstat().st_mode == stat.S_IFREG | 0o600:
            with suppress(OSError):  # Some file systems have no modes to set.
                path.chmod(usual)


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
