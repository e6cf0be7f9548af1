"""Deciding whether an existing file may be replaced. It may if nobody's work would go with it.

The cache keeps a hash of each file that we write, so that a later run can tell its own untouched output
from a file that was edited, or that came from elsewhere.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from gritner.errors import InputError, option
from gritner.formats.options import ReadOptions
from gritner.formats.source import STDIN, Source
from gritner.formats.streams import open_binary
from gritner.storage import cache_path, replacing

FileId = tuple[int, int]


def _file_id(file: Path | IO[Any]) -> FileId | None:
    """The same for every name and link of one file. A pipe or a terminal has none."""
    with suppress(OSError, ValueError, AttributeError):  # A notebook's streams have no descriptor.
        place = file if isinstance(file, Path) else file.fileno()
        if os.path.isfile(place):  # noqa: PTH113 (it may be a descriptor)
            status = os.stat(place)  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Guard:
    """Watches over one output: a file, a folder, or with None, standard output."""

    def __init__(self, output: Path | None, overwrite: bool = False, inputs: Iterable[Source] = ()) -> None:
        self._overwrite = overwrite
        self._inputs = {_file_id(sys.stdin if one.name == STDIN else Path(one.name)) for one in inputs} - {
            None
        }
        self._ledger = cache_path("written", output and str(output.resolve()))
        self._written: dict[str, list[str]] = {}  # By file name: hashes of its content and of its origin.
        with suppress(OSError, ValueError):
            self._written = json.loads(self._ledger.read_bytes())
        if output is None and _file_id(sys.stdout) in self._inputs:
            raise InputError("standard output", "it goes into one of the inputs; choose another output")

    def is_input(self, path: Path | None) -> bool:
        return path is not None and _file_id(path) in self._inputs

    def may_replace(
        self, path: Path, origin: str = "", is_disposable: Callable[[Source], bool] | None = None
    ) -> bool:
        """False for a file of which we know nothing. One that is known to matter is refused here."""
        if self._overwrite or not path.is_file():
            return True
        if self.is_input(path):
            raise self.refusal(path, "this is also an input")
        if not path.stat().st_size:
            return True
        if path.name not in self._written:
            return bool(is_disposable and is_disposable(Source(str(path), ReadOptions())))
        digest, earlier_origin = self._written[path.name]
        if digest != _digest(path):
            raise self.refusal(path, "it has been changed since gritner wrote it")
        if earlier_origin != origin:
            raise self.refusal(path, "it was written from another source")
        return True

    def check(self, path: Path, content: bytes, origin: str = "") -> None:
        """Writing the same bytes again loses nothing."""
        is_same = path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
        if (self.is_input(path) or not is_same) and not self.may_replace(path, origin):
            raise self.refusal(path)

    def only_if_same(self, chunks: Iterable[bytes], path: Path) -> Iterator[bytes]:
        """The chunks, for as long as they repeat the file."""
        with open_binary(path) as file:
            for chunk in chunks:
                if file.read(len(chunk)) != chunk:
                    raise self.refusal(path)
                yield chunk
            if file.read(1):
                raise self.refusal(path)

    def refusal(self, path: Path, reason: str = "it exists, and may hold a person's work") -> InputError:
        return InputError(
            path,
            f"{reason}, so it is not overwritten; choose another output, or pass {option('overwrite', True)}",
        )

    def remember(self, origins: dict[Path, str]) -> None:
        """These files have just been written. Without a cache, they are as safe as any stranger's."""
        with suppress(OSError):
            self._written |= {path.name: [_digest(path), origin] for path, origin in origins.items()}
            with replacing(self._ledger) as draft:
                draft.write_text(json.dumps(self._written))
