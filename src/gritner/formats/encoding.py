"""Telling how bytes hold text, or what they are instead."""

import codecs
from typing import IO

UTF8 = "utf-8-sig"
_BLOCK_BYTES = 1 << 16
_WINDOWS = [*(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))), "gb18030", "big5hkscs"]
_OTHERS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", *_WINDOWS]


def encoding_of(stream: IO[bytes]) -> str | None:
    """None if it is not text. The first block beyond ASCII decides, since all of them agree until there."""
    block = stream.read(_BLOCK_BYTES)
    is_wide = block.count(0) > len(block) / 100
    while not is_wide and block and block.isascii():
        block = stream.read(_BLOCK_BYTES)
    block += stream.read(_BLOCK_BYTES)
    # UTF-8 with a few damaged bytes would pass for a Windows encoding, and every accent would be garbled.
    whole = codecs.getincrementaldecoder("utf-8")("ignore").decode(block)
    damaged = len(block) - len(whole.encode())
    if not is_wide and damaged <= len(whole) - len(whole.encode("ascii", "ignore")):
        return UTF8
    import chardet

    return chardet.detect(block, include_encodings=_OTHERS)["encoding"]


def media_type(head: bytes) -> str | None:
    """Of a file that is not text, if its first bytes tell."""
    import chardet

    kind = chardet.detect(head)["mime_type"]
    return None if kind in ("application/octet-stream", "text/plain") else kind
