"""Precision, recall and F1 of entities, in percent.

Both sides are placed on their text without its white space, so that they may differ in format,
tokenisation and document marks.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import TypedDict

from gritner.document import Document
from gritner.errors import GritnerError, option
from gritner.progress import log
from gritner.segment import sentences_of

LabelMap = Mapping[str, str | None]
_Labelled = set[tuple[int, int, str]]


class TypeScores(TypedDict):
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int


class Scores(TypeScores):
    token_f1: float
    types: dict[str, TypeScores]


class _Positions:
    """Turns a document's offsets into counts of the visible characters before them."""

    def __init__(self, document: Document, before: int) -> None:
        words = list(re.finditer(r"\S+", document.text))
        self.document = document
        self.visible = "".join(word[0] for word in words)
        self._starts = [word.start() for word in words]
        self._counts = list(accumulate((len(word[0]) for word in words), initial=before))

    def __call__(self, offset: int) -> int:
        word = bisect_right(self._starts, offset) - 1
        if word < 0:
            return self._counts[0]
        return min(self._counts[word] + offset - self._starts[word], self._counts[word + 1])


class _Side:
    def __init__(self, documents: Iterable[Document], label_map: LabelMap) -> None:
        self.parts: list[_Positions] = []
        self.entities: _Labelled = set()
        size = 0
        for document in documents:
            position = _Positions(document, size)
            size += len(position.visible)
            self.parts.append(position)
            for entity in document.entities:
                if (label := label_map.get(entity.label, entity.label)) and label != "O":
                    self.entities.add((position(entity.start), position(entity.end), label))
        self.visible = "".join(part.visible for part in self.parts)

    def token_edges(self) -> tuple[list[int], list[int]]:
        tokens = [
            (at, token) for at in self.parts for tokens in sentences_of(at.document) for token in tokens
        ]
        return [at(token.start) for at, token in tokens], [at(token.end) for at, token in tokens]

    def labelled_tokens(self, starts: list[int], ends: list[int]) -> _Labelled:
        return {
            (token, token + 1, label)
            for start, end, label in self.entities
            for token in range(bisect_right(ends, start), bisect_left(starts, end))
        }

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


def tally(gold: int, predicted: int, correct: int) -> TypeScores:
    return {
        "precision": 100 * correct / predicted if correct else 0.0,
        "recall": 100 * correct / gold if correct else 0.0,
        "f1": 200 * correct / (gold + predicted) if correct else 0.0,
        "gold": gold,
        "predicted": predicted,
        "correct": correct,
    }


def _overall(gold: _Labelled, predicted: _Labelled) -> TypeScores:
    return tally(len(gold), len(predicted), len(gold & predicted))


def score_documents(
    gold: Iterable[Document], predicted: Iterable[Document], label_map: LabelMap | None = None
) -> Scores:
    """Micro-averaged scores of exact spans and types. `token_f1` compares the types of the gold's tokens.

    `label_map` renames types on both sides, and drops those that it maps to None.
    """
    truth, guess = _Side(gold, label_map or {}), _Side(predicted, label_map or {})
    if truth.visible != guess.visible:
        difference = len(os.path.commonprefix([truth.visible, guess.visible]))  # noqa: RUF071 (not paths)
        raise GritnerError(
            f"The texts do not line up: the gold {truth.describe(difference)} where the prediction "
            f"{guess.describe(difference)}. Tag the gold file itself, and score that output."
        )
    counts = [
        Counter(label for _, _, label in entities)
        for entities in (truth.entities, guess.entities, truth.entities & guess.entities)
    ]
    edges = truth.token_edges()
    return {
        **_overall(truth.entities, guess.entities),
        "token_f1": _overall(truth.labelled_tokens(*edges), guess.labelled_tokens(*edges))["f1"],
        "types": {
            label: tally(*(count[label] for count in counts)) for label in sorted(counts[0] + counts[1])
        },
    }


def warn_of_unlike_types(scores: Scores) -> None:
    gold_types = [label for label, row in scores["types"].items() if row["gold"]]
    predicted_types = [label for label, row in scores["types"].items() if row["predicted"]]
    if not gold_types:
        log.warning("The gold has no entities, so every score is 0.")
    elif predicted_types and set(gold_types).isdisjoint(predicted_types):
        log.warning(
            f"The gold has the types {gold_types} and the prediction {predicted_types}. "
            f"Pair them with {option('label_map')}."
        )
