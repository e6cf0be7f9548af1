"""The results so far of a long job, kept beside its output so that a rerun need not find them again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from gritner.errors import InputError


class Journal:
    """One line for each task, in order, with a hash of all that its result depends on."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._is_replaying = file, True

    def recall(self, key: str) -> Any:
        """The next result, if it is this task's. From the first that is not, the rest are dropped."""
        if self._is_replaying:
            place = self._file.tell()
            saved, _, result = self._file.readline().partition(b" ")
            try:
                if saved == key.encode() and result.endswith(b"\n"):
                    return json.loads(result)
            except ValueError:
                pass
            self._file.truncate(place)
            self._is_replaying = False
        return None

    def note(self, key: str, result: Any) -> None:
        self._file.write(f"{key} {json.dumps(result)}\n".encode())
        self._file.flush()


@contextmanager
def journal_for(output: Path) -> Iterator[Journal]:
    """It is deleted when the block succeeds."""
    output = output.resolve()
    path, lock = (output.with_name(f".{output.name}.{kind}") for kind in ("journal", "lock"))
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock, blocking=False).acquire()
    except Timeout as error:
        raise InputError(
            output, "another run is writing this; wait for it, or choose another output"
        ) from error
    path.touch(0o600)  # It holds the user's names.
    with held, path.open("a+b") as file:
        file.seek(0)
        try:
            yield Journal(file)
        finally:
            if not file.seek(0, 2):
                path.unlink()
            lock.unlink(missing_ok=True)
    path.unlink(missing_ok=True)
