"""A document's text, put together from the pieces that lie between its markup."""

import re
from collections.abc import Mapping
from typing import Any

from gritner.document import Document
from gritner.formats.source import Source

# What may stand between two pieces, from the weakest to the strongest. No name crosses the last three.
NOTHING, SPACE, LINE, CELL, ROW, PARAGRAPH = range(6)
_GAPS = ("", " ", "\n", "\t", "\n", "\n\n")

LANGUAGE = "declared_language"  # Templates declare English whatever the text, so this is only passed on.

_SPACES = " \t\r\n\f\xa0"
_RUN_OF_SPACES = re.compile(f"[{_SPACES}]+")
_INVISIBLE = re.compile("[\0\xad\u200b\ufeff]")  # They mark where a line may be broken, or nothing at all.


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


def is_note_mark(raised: str) -> bool:
    """Whether raised text stands apart from the word before it, unlike the end of 4th or Mlle."""
    return not raised.isalpha()


def given(fields: Mapping[str, str | None]) -> dict[str, str]:
    """The fields that have a value, each on one line."""
    return {key: " ".join(value.split()) for key, value in fields.items() if value and not value.isspace()}


class TextBuilder:
    """Of all the gaps that are asked for between two pieces, the strongest is written."""

    def __init__(self) -> None:
        self.length = 0
        self._pieces: list[str] = []
        self._breaks: list[int] = []
        self._gap = NOTHING
        self._in_cell = 0

    def __str__(self) -> str:
        return "".join(self._pieces)

    @property
    def last_character(self) -> str:
        return self._pieces[-1][-1] if self._pieces else " "

    def gap(self, gap: int) -> None:
        if self._in_cell and gap == PARAGRAPH:  # A cell's own paragraphs do not end its row.
            gap = CELL
        self._gap = PARAGRAPH if gap == self._gap == LINE else max(self._gap, gap)

    def new_line(self) -> None:
        """Unlike two gaps of a line, two of these leave no blank line."""
        self._gap = max(self._gap, LINE)

    def cell(self, opens: bool) -> None:
        self._in_cell += 1 if opens else -1
        self.gap(CELL)

    def join(self) -> None:
        """The word goes on after a line's end. Repair judges whether a hyphen there belongs to it."""
        if self._gap <= LINE:
            self._gap = LINE if self.last_character in "-‐¬⸗" else NOTHING

    def add(self, text: str | None) -> None:
        """Text in which any run of white space is one space."""
        if text := text and _INVISIBLE.sub("", text):
            if text[0] in _SPACES:
                self.gap(SPACE)
            self._write(_RUN_OF_SPACES.sub(" ", text).strip(" "))
            if text[-1] in _SPACES:
                self.gap(SPACE)

    def add_verbatim(self, text: str | None) -> None:
        """Text whose spaces and line ends mean something."""
        self._write(_INVISIBLE.sub("", text or ""))

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._pieces and self._gap:
            self._pieces.append(_GAPS[self._gap])
            self.length += len(self._pieces[-1])
            if self._gap >= CELL:
                self._breaks.append(self.length)
        self._pieces.append(text)
        self.length += len(text)
        self._gap = NOTHING

    def document(self, source: Source, meta: Mapping[str, Any], part: int | str | None = None) -> Document:
        source.check_size(self.length)
        return Document(str(self), breaks=self._breaks, meta=dict(meta), **source.identity(part))
