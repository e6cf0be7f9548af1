"""Stretches of text to check as a whole: pages, and the sentences of a queue."""

from typing import NamedTuple

from gritner.document import Span, Token

PAGE = "page"  # As `picked_by`: the person chose to check this page.


class Suggestion(NamedTuple):
    """Other labels for a stretch of text. All offsets count characters."""

    start: int
    end: int
    names: list[Span]
    kind: str
    score: float


class Passage(NamedTuple):
    document: int
    start: int
    end: int
    picked_by: str
    suggestions: list[Suggestion]

    @classmethod
    def of(cls, document: int, tokens: list[Token], picked_by: str) -> "Passage":
        return cls(document, tokens[0].start, tokens[-1].end, picked_by, [])


class Queue(NamedTuple):
    name: str
    passages: list[Passage]
