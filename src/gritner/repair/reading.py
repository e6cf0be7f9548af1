"""What repair hands to a tagger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gritner.document import Document, Repair, Token


class Word(NamedTuple):
    """A word for the tagger to read, and the source text that it stands for."""

    start: int
    end: int
    text: str
    traits: tuple[int, ...] = ()  # Bands of repair's certainty, the word's frequency and its usual case.

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.text))


@dataclass
class Reading:
    sentences: list[list[Word]]
    repairs: list[Repair] = field(default_factory=list)
    noise: float = 0.0  # Edits a character, as estimated.
    foreign_words: int = 0  # Words other than names, in sentences of another language.


Reader = Callable[[Document, Sequence[Sequence[Token]]], Reading]


def as_written(document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
    text = document.text
    return Reading([[Word(start, end, text[start:end]) for start, end in tokens] for tokens in sentences])
