"""Text in bytes that name their own encoding, as web pages and mail do."""

import io
from contextlib import suppress

import webencodings

from gritner.formats.encoding import UTF8, encoding_of


def decoded(content: bytes, label: str | None = None) -> str:
    """Labels mean what they mean to a browser. Valid UTF-8 outranks one, since it is never so by chance."""
    declared = webencodings.lookup(label) if label and label.isascii() else None
    if declared is None or not content.isascii():
        with suppress(UnicodeDecodeError):
            if b"\0" not in content:
                return content.decode(UTF8)
    if declared and declared.name not in ("utf-8", "replacement"):
        return str(webencodings.decode(content, declared)[0])
    return content.decode(encoding_of(io.BytesIO(content)) or UTF8, "replace")
