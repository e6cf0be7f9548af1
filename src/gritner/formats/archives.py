"""Opening formats that are zip files, such as Excel's and Word's, within limits."""

import zipfile
import zlib
from collections.abc import Callable

from gritner.formats.limits import MAX_ZIP_BYTES, MAX_ZIP_MEMBERS, expanded_bytes
from gritner.formats.source import Source

ZIP_START = b"PK\x03\x04"


def check_zip(source: Source, inspect: Callable[[str, bytes], None] | None = None) -> None:
    """Unpack it once, to nowhere, as its stated sizes may lie. `inspect` sees each member, block by block."""
    path = source.path()
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            room = min(MAX_ZIP_BYTES, expanded_bytes(path.stat().st_size))
            if len(members) > MAX_ZIP_MEMBERS:
                raise source.error(f"it has more than the limit of {MAX_ZIP_MEMBERS:,} parts")
            if size > room:
                raise source.error(f"it expands to more than the limit of {room:,} bytes; divide it")
            for member in members:
                with archive.open(member) as file:
                    while block := file.read(1 << 20):
                        if inspect:
                            inspect(member.filename, block)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise source.error(f"it is damaged or locked with a password ({error}); save it again") from error
