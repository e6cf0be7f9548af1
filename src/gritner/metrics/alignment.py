"""Placing gold and predicted entities on their text without its white space.

The two sides may then differ in format, tokenisation and document marks.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate

from gritner.document import Document, Span, Token
from gritner.errors import GritnerError, option
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.formats.reading import documents_in
from gritner.segment import sentences_of
from gritner.settings import ScoreSettings


class _Positions:
    """Turns a document's offsets into counts of the visible characters before them, and back."""

    def __init__(self, document: Document, before: int) -> None:
        words = list(re.finditer(r"\S+", document.text))
        self.document, self.start = document, before
        self.visible = "".join(word[0] for word in words)
        self._starts = [word.start() for word in words]
        self._counts = list(accumulate((len(word[0]) for word in words), initial=before))

    def __call__(self, offset: int) -> int:
        word = bisect_right(self._starts, offset) - 1
        if word < 0:
            return self._counts[0]
        return min(self._counts[word] + offset - self._starts[word], self._counts[word + 1])

    def offset(self, position: int) -> int:
        """That of the visible character at this position."""
        position = min(position, self._counts[-1] - 1)
        word = bisect_right(self._counts, position) - 1
        return self._starts[word] + position - self._counts[word]


class Side:
    def __init__(self, documents: Iterable[Document], label_map: Mapping[str, str | None]) -> None:
        self.parts: list[_Positions] = []
        self.entities: set[Span] = set()
        size = 0
        for document in documents:
            if (position := _Positions(document, size)).visible:
                size += len(position.visible)
                self.parts.append(position)
            for entity in document.entities:
                if (label := label_map.get(entity.label, entity.label)) and label != "O":
                    self.entities.add(Span(position(entity.start), position(entity.end), label))
        self.visible = "".join(part.visible for part in self.parts)

    @cached_property
    def sentences(self) -> list[list[Token]]:
        return [
            [Token(at(start), at(end)) for start, end in tokens]
            for at in self.parts
            for tokens in sentences_of(at.document)
            if tokens
        ]

    def place(self, start: int, end: int) -> tuple[Document, int, int]:
        """The document in which these positions begin, and their offsets there."""
        part = self.parts[bisect_right(self.parts, start, key=lambda part: part.start) - 1]
        return part.document, part.offset(start), part.offset(max(end - 1, start)) + 1

    def describe(self, difference: int) -> str:
        for position in self.parts:
            document = position.document
            if position(len(document.text)) <= difference:
                continue
            for sentence, tokens in enumerate(sentences_of(document), 1):
                for number, (start, end) in enumerate(tokens, 1):
                    if position(end) > difference:
                        place = f"document {document.id}, sentence {sentence}, token {number}"
                        return f"has {document.text[start:end][:60]!r} ({place})"
        return "has ended"


def aligned(
    gold: LabelledInputs, predictions: list[LabelledInputs], settings: ScoreSettings, reading: ReadOptions
) -> tuple[Side, list[set[Span]]]:
    """The gold, and each prediction's entities at the gold's positions."""
    label_map = dict(settings.label_map or {})
    truth, *guesses = (Side(documents_in(side, reading), label_map) for side in (gold, *predictions))
    return truth, [_predictions_on(truth, guess, settings.subset) for guess in guesses]


def _predictions_on(truth: Side, guess: Side, is_subset: bool) -> set[Span]:
    if truth.visible == guess.visible:
        return guess.entities
    if is_subset:
        return _within_gold_sentences(truth, guess)
    difference = len(os.path.commonprefix([truth.visible, guess.visible]))  # noqa: RUF071 (not paths)
    raise GritnerError(
        f"The texts do not line up: the gold {truth.describe(difference)} where the prediction "
        f"{guess.describe(difference)}. Tag the gold file itself, and score that output. If the gold has "
        f"only some of the sentences, add {option('subset', True)}."
    )


def _within_gold_sentences(truth: Side, guess: Side) -> set[Span]:
    starts: dict[str, list[int]] = defaultdict(list)
    for tokens in guess.sentences:
        starts[guess.visible[tokens[0].start : tokens[-1].end]].append(tokens[0].start)
    entities, found, previous = sorted(guess.entities), set[Span](), -1
    for tokens in truth.sentences:
        text = truth.visible[tokens[0].start : tokens[-1].end]
        twins = starts.get(text) or [guess.visible.find(text)]  # The other side may cut sentences otherwise.
        previous = twins[bisect_right(twins, previous) % len(twins)]  # Of twins, the next in order.
        if previous < 0:
            raise GritnerError(
                f"The prediction lacks the sentence in which the gold {truth.describe(tokens[0].start)}."
            )
        first, last = (bisect_left(entities, (edge,)) for edge in (previous, previous + len(text)))
        shift = tokens[0].start - previous
        found.update(Span(start + shift, end + shift, label) for start, end, label in entities[first:last])
    return found
