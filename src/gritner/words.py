"""The words that repair reads in a text, the spans found among them, and the way back to the text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gritner.document import Document, Repair, Token, overlapping


class Word(NamedTuple):
    """A word for a recogniser to read, and the source text that it stands for."""

    start: int
    end: int
    text: str
    traits: tuple[int, ...] = ()  # Bands of repair's certainty, the word's frequency and its usual case.

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.text))


class ScoredSpan(NamedTuple):
    """A run of one sentence's words; `end` is exclusive."""

    start: int
    end: int
    label: str
    confidence: float
    normalized: str | None = None  # In place of the repaired spelling, such as a date in ISO 8601.
    ref: str | None = None
    place: Token | None = None  # Its offsets, if it need not begin and end with its words.


@dataclass
class Reading:
    sentences: list[list[Word]]
    repairs: list[Repair] = field(default_factory=list)
    noise: float = 0.0  # Edits a character, as estimated.

    @property
    def texts(self) -> list[list[str]]:
        return [[word.text for word in words] for words in self.sentences]


Passage = tuple[Document, Sequence[Sequence[Token]]]
RepairFunction = Callable[[Document, Sequence[Sequence[Token]]], Reading]


def as_written(document: Document, sentences: Sequence[Sequence[Token]]) -> Reading:
    text = document.text
    return Reading([[Word(start, end, text[start:end]) for start, end in tokens] for tokens in sentences])


def tokens_under(tokens: Sequence[Token], words: Sequence[Word]) -> slice:
    """Which of a sentence's tokens these words were read from. Repair may divide tokens, or join them."""
    return overlapping(tokens, words[0].start, words[-1].end)
