"""A collection in the compact form that the app needs, which is quick to open again.

Word boxes are most of a scanned collection, and are needed for one page at a time. So they stay in a file.
"""

import io
import os
import pickle
import shutil
import struct
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import IO, Any, NamedTuple

from gritner.decisions.anchors import Identity
from gritner.decisions.groups import Link
from gritner.document import Box, Candidate, Document, Page, PageWord, Repair, Span
from gritner.errors import InputError
from gritner.linking.mentions import titles_before
from gritner.linking.names import PERSON, kind_of
from gritner.report.sheets import Sheet, share, sheets_of
from gritner.reviewing.queues import Passage, Queue, Suggestion
from gritner.storage import replacing

VERSION = 2  # Raise it when what is stored changes, and when grouping or the default model does.
_WORD = struct.Struct("<2q4f")  # Its offsets and its edges.
_POSITION = struct.Struct("<q")

# Start, end, type, confidence, repaired spelling, group, and the titles before a person's name.
StoredMention = tuple[int, int, str, float | None, str | None, str | None, str]


class Stored(NamedTuple):
    identity: Identity
    text: str
    sheets: list[Sheet]
    words: list[tuple[int, int]]  # For each sheet, the position and the size of its words in the file.
    repairs: list[Repair]
    mentions: list[StoredMention]


class Contents(NamedTuple):
    links: dict[str, Link]  # By group.
    queues: list[Queue]


_KINDS = (Contents, Link, Candidate, Queue, Passage, Suggestion, Span, Stored, Identity, Sheet, Page, Repair)


class _OnlyData(pickle.Unpickler):
    """A cache may be shared, so a file in it must not be able to run code."""

    def find_class(self, module: str, name: str) -> type:
        for kind in _KINDS:
            if (module, name) == (kind.__module__, kind.__name__):
                return kind
        raise pickle.UnpicklingError(f"it names {module}.{name}")


def titles_at(text: str, start: int, label: str) -> str:
    return titles_before(text, start) if kind_of(label) == PERSON else ""


def stored_mentions(document: Document) -> list[StoredMention]:
    return [
        (
            one.start,
            one.end,
            one.label,
            share(one.confidence),
            one.normalized,
            one.group,
            titles_at(document.text, one.start, one.label),
        )
        for one in document.entities
    ]


class Shelf:
    def __init__(self, saved: Path | None = None) -> None:
        self._file: IO[bytes] = saved.open("rb") if saved else tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self.is_saved = saved is not None

    def close(self) -> None:
        self._file.close()

    def store(self, document: Document) -> Stored:
        packed: dict[int | None, list[bytes]] = defaultdict(list)
        for word in document.words or [PageWord(one.start, one.end, one.boxes) for one in document.entities]:
            for page, left, top, right, bottom in word.boxes:
                packed[page].append(_WORD.pack(word.start, word.end, left, top, right, bottom))
        sheets = sheets_of(document)
        words = [self._append(b"".join(packed[sheet.page and sheet.page.number])) for sheet in sheets]
        return Stored(
            Identity.of(document), document.text, sheets, words, document.repairs, stored_mentions(document)
        )

    def words(self, stored: Stored, sheet: int) -> list[PageWord]:
        rows = _WORD.iter_unpack(self._read(*stored.words[sheet]))
        return [PageWord(start, end, (Box(0, *edges),)) for start, end, *edges in rows]

    def save(self, contents: Contents, documents: list[Stored], path: Path) -> None:
        """After the words come the documents, then their positions, then the position of those."""
        positions = [self._append(pickle.dumps(one)) for one in documents]
        last, _ = self._append(pickle.dumps((contents, positions)))
        self._append(_POSITION.pack(last))
        with replacing(path, tidy=True) as draft, draft.open("wb") as copy, self._lock:
            self._file.seek(0)
            shutil.copyfileobj(self._file, copy)

    def load(self) -> tuple[Contents, Iterator[Stored]]:
        end = self._file.seek(-_POSITION.size, os.SEEK_END)
        [last] = _POSITION.unpack(self._file.read())
        contents, positions = self._unpickled(last, end - last)
        return contents, starmap(self._unpickled, positions)

    def _unpickled(self, position: int, size: int) -> Any:
        try:
            return _OnlyData(io.BytesIO(self._read(position, size))).load()
        except (pickle.UnpicklingError, EOFError, ValueError, OSError) as error:
            raise InputError(
                self._file.name, f"this file of the cache is damaged ({error}); delete it"
            ) from error

    def _append(self, content: bytes) -> tuple[int, int]:
        with self._lock:
            return self._file.seek(0, os.SEEK_END), self._file.write(content)

    def _read(self, position: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(position)
            return self._file.read(size)
