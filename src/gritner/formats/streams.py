"""Opening files that may be compressed, with every failure as an InputError."""

import bz2
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gritner.errors import InputError
from gritner.formats.encoding import UTF8, encoding_of
from gritner.formats.limits import MAX_EXPANSION, expanded_bytes
from gritner.storage import StrPath

COMPRESSORS: dict[str, Any] = {".gz": gzip, ".tgz": gzip, ".bz2": bz2}
MIXED_ENCODINGS = "some bytes are damaged, or in another encoding than the rest"


def plain_name(path: StrPath) -> Path:
    """The path without its .gz or .bz2."""
    path = Path(path)
    if path.suffix.lower() == ".tgz":
        return path.with_suffix(".tar")
    return path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path


def suffix_of(path: StrPath) -> str:
    return plain_name(path).suffix.lower()


class _Expander(io.RawIOBase):
    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self._packed, self._path, self._size = packed, path, 0
        self._expanded = COMPRESSORS[path.suffix.lower()].open(packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._expanded.readinto1(buffer)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(self._path, f"this is not a whole {self._path.suffix} file ({error})") from error
        self._size += count
        if self._size > expanded_bytes(self._packed.tell()):
            raise InputError(
                self._path, f"it expands more than {MAX_EXPANSION}-fold; if you trust it, unpack it first"
            )
        return count


@contextmanager
def open_binary(path: StrPath) -> Iterator[IO[bytes]]:
    """A file's bytes, expanded if its name ends in .gz or .bz2."""
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(path, f"cannot open it ({error.strerror})") from error
    with file:
        yield io.BufferedReader(_Expander(file, path), 1 << 16) if path != plain_name(path) else file


@contextmanager
def decoding(
    stream: IO[bytes], name: StrPath, encoding: str | None, errors: str = "strict"
) -> Iterator[IO[str]]:
    """Bytes as text, with line ends left as they are."""
    if encoding is None:
        raise InputError(name, "this is binary data, not text")
    text = io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline="")
    try:
        yield text
    except UnicodeDecodeError as error:
        context = error.object[max(error.start - 20, 0) : error.end + 10]
        raise InputError(name, f"{MIXED_ENCODINGS} (near {repr(context)[1:]}); save it as UTF-8") from error
    finally:
        if not stream.closed:
            text.detach()


@contextmanager
def open_text(path: StrPath) -> Iterator[IO[str]]:
    """A file's text, expanded if its name ends in .gz or .bz2. Line ends are left as they are."""
    encoding: str | None = UTF8
    if Path(path).is_file():  # A pipe cannot be read twice.
        with open_binary(path) as stream:
            encoding = encoding_of(stream)
    with open_binary(path) as stream, decoding(stream, path, encoding) as text:
        yield text
