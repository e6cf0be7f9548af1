"""The XML files in a tar or zip archive, unpacked within limits. No name in it leads outside the folder."""

import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath
from typing import IO

from gritner.formats.archives import ZIP_START
from gritner.formats.limits import MAX_WHOLE_FILE_BYTES, expanded_bytes
from gritner.formats.source import Source

MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 10_000_000_000
SUFFIXES = (".tar", ".zip")


def is_archive(source: Source) -> bool:
    return source.head[257:262] == b"ustar" or source.head.startswith(ZIP_START)


def _members(source: Source) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each entry's name, its size and, if it is an XML file, its content."""
    if source.head.startswith(ZIP_START):
        with zipfile.ZipFile(source.path()) as archive:
            for entry in archive.infolist():
                with archive.open(entry) if _is_xml(entry.filename) else nullcontext() as content:
                    yield entry.filename, entry.file_size, content
    else:
        with source.open() as stream, tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as tar:
            for member in tar:
                is_wanted = member.isfile() and _is_xml(member.name)
                yield member.name, member.size, tar.extractfile(member) if is_wanted else None


def _is_xml(name: str) -> bool:
    is_resource_fork = PureWindowsPath(name).name.startswith("._")
    return name.lower().endswith((".xml", ".alto", ".mets", ".xml.gz")) and not is_resource_fork


def _unpack(source: Source, folder: Path) -> None:
    packed = (source.path() if source.is_pipe else Path(source.name)).stat().st_size
    allowed, total = min(expanded_bytes(packed), MAX_UNPACKED_BYTES), 0
    for count, (name, size, content) in enumerate(_members(source), 1):
        if count > MAX_MEMBERS:
            raise source.error(f"it has more than {MAX_MEMBERS:,} entries; unpack it first")
        parts = [
            one for one in PureWindowsPath(name).parts if one != ".." and not PureWindowsPath(one).anchor
        ]
        if content is None:
            continue
        if size > MAX_WHOLE_FILE_BYTES:
            raise source.error(
                f"{name} is larger than the limit of {MAX_WHOLE_FILE_BYTES:,} bytes; divide it"
            )
        if (total := total + size) > allowed:
            raise source.error(f"it expands to more than {allowed:,} bytes; if you trust it, unpack it first")
        path = folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.read(size))


@contextmanager
def unpacked(source: Source) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="gritner-") as folder:
        try:
            _unpack(source, Path(folder))
        except (
            tarfile.TarError,
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            reason = getattr(error, "strerror", None) or error
            raise source.error(f"this archive cannot be unpacked ({reason}); unpack it yourself") from error
        yield Path(folder)
