"""Stretches of text to check as a whole: pages, and the sentences of a queue."""

from typing import NamedTuple

from gritner.document import Span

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


class Queue(NamedTuple):
    name: str
    passages: list[Passage]
