"""Text with its entities highlighted, for a person at a terminal."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from gritner.document import Document, Entity
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.spans import outermost

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"PER": 36, "LOC": 32, "ORG": 33, "MISC": 35}


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROL.sub("\ufffd", re.sub(r"\r\n?|\f", "\n", text))


def _highlighted(entity: Entity) -> str:
    text, note = printable(entity.text), printable(entity.label)
    if entity.correction:
        note = f"→ {printable(entity.correction)} {note}"
    if os.environ.get("NO_COLOR"):
        return f"[{text} {note}]"
    colour = _COLOURS.get(entity.label) or 31 + zlib.crc32(entity.label.encode()) % 6
    return f"\x1b[{colour}m[\x1b[1m{text}\x1b[22m {note}]\x1b[0m"


def write(documents: Iterable[Document], notes: Notes) -> Iterator[bytes]:
    documents = iter(documents)
    first = list(islice(documents, 2))
    source = first[0].source if len(first) == 1 else None
    for document in chain(first, documents):
        pieces, position = [], 0
        if document.source != source:
            source = document.source
            pieces.append(f"==> {printable(str(source))} <==\n")
        for entity in outermost(document.entities, notes):
            pieces += [printable(document.text[position : entity.start]), _highlighted(entity)]
            position = entity.end
        pieces.append(printable(document.text[position:]).rstrip("\n") + "\n")
        # As bytes, so that our own escapes are not taken for the user's.
        yield "".join(pieces).encode(errors="replace")


FORMAT = Format("terminal", (), write=write)
