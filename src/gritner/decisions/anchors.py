"""Finding the place of a decision again, wherever its file has gone and however it was converted."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from gritner.document import Document

CONTEXT = 48  # Characters kept on each side of a place. Format 1 depends on this number.
MIN_SIDE = 20  # One side alone finds a place only if it has this many letters.
_EDGE = "\n"  # Stands for the start and the end of a text, among letters that have no white space.

Offsets = tuple[int, int]


def letters(text: str) -> str:
    """Conversions change white space, so texts are compared without it."""
    return "".join(text.split())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class Identity(NamedTuple):
    text_digest: str
    letters_digest: str
    name: str
    length: int

    @classmethod
    def of(cls, document: Document) -> "Identity":
        name = "" if document.id is None else str(document.id).encode(errors="replace").decode()
        return cls(_digest(document.text), _digest(letters(document.text)), name, len(document.text))

    def aliases(self) -> tuple[str, ...]:
        """Another version of this document has one of these too: it was moved, or else its text changed."""
        return (self.letters_digest, self.name) if self.name else (self.letters_digest,)


class Place(NamedTuple):
    document: Identity
    start: int
    end: int
    before: str
    text: str
    after: str

    @classmethod
    def of(cls, document: Identity, text: str, start: int, end: int) -> "Place":
        before = text[max(start - CONTEXT, 0) : start]
        return cls(document, start, end, before, text[start:end], text[end : end + CONTEXT])


class Finder:
    """Finds places in one text."""

    def __init__(self, identity: Identity, text: str) -> None:
        self._identity, self._text = identity, text

    def find(self, place: Place) -> Offsets | None:
        if place.document.text_digest == self._identity.text_digest:
            return place.start, place.end
        before = _EDGE * (len(place.before) < CONTEXT) + letters(place.before)
        after = letters(place.after) + _EDGE * (len(place.after) < CONTEXT)
        name = letters(place.text)
        starts = list(self._starts(before, name, after))
        if not starts:  # The text has changed close by.
            sides = [
                (one, other) for one, other in [(before, ""), ("", after)] if len(one + other) >= MIN_SIDE
            ]
            starts = [start for one, other in sides for start in self._starts(one, name, other)]
            starts = starts if len(starts) == 1 else []
        if not (starts and name):
            return None
        expected = place.start * len(self._text) / place.document.length
        start = min(starts, key=lambda start: abs(self._offset(start) - expected))
        return self._offset(start), self._offset(start + len(name) - 1) + 1

    def _starts(self, before: str, name: str, after: str) -> Iterator[int]:
        at, quote = -1, before + name + after
        while (at := self._letters.find(quote, at + 1)) >= 0:
            yield at + len(before) - len(_EDGE)

    @cached_property
    def _letters(self) -> str:
        return _EDGE + letters(self._text) + _EDGE

    @cached_property
    def _words(self) -> tuple[list[int], list[int]]:
        """Where each word starts, among the letters and in the text."""
        words, offsets, end = self._text.split(), [], 0
        for word in words:
            offsets.append(self._text.index(word, end))
            end = offsets[-1] + len(word)
        return list(accumulate(map(len, words), initial=0)), offsets

    def _offset(self, letter: int) -> int:
        firsts, offsets = self._words
        word = bisect_right(firsts, letter) - 1
        return offsets[word] + letter - firsts[word]
