"""Ranking the spans whose labels are most likely wrong."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gritner.document import Span
from gritner.labels.tokens import Tokens
from gritner.metrics.mistakes import disagreements
from gritner.model.calibration import softmax
from gritner.model.decoding import Decoder

MIXED_ODDS = 5.0  # How much likelier an error is in a run of name-like words that is not one name.
MARGIN = 7.0  # A rival to the given labels is reported even if it is this much less likely, in log odds.


class Suspect(NamedTuple):
    sentence: int
    start: int
    end: int
    given: list[Span]
    suggested: list[Span]
    kind: str
    score: float


def suspects(tokens: Tokens, scores: np.ndarray, is_plain: bool) -> list[Suspect]:
    """Worst first. `scores` is [tokens, tags] in log space. The plain ranking is cleanlab's."""
    decoder, scores = Decoder(tokens.tag_set.tags), scores.astype(np.float32)
    handicapped = scores - np.float32(MARGIN) * np.eye(scores.shape[1], dtype=np.float32)[tokens.given]
    doubts, found = _doubts(tokens, scores, is_plain), []
    rows = zip(tokens.sentences, *map(tokens.split, (doubts, scores, handicapped)), strict=True)
    for number, (sentence, doubt, *sides) in enumerate(rows):
        best, rivals = (
            list(
                _disagreements(number, sentence.spans, [Span(*one[:3]) for one in decoder.spans(side)], doubt)
            )
            for side in sides
        )
        found += best + [one for one in rivals if not any(_overlap(one, other) for other in best)]
    return sorted(found, key=lambda suspect: -suspect.score)


def _doubts(tokens: Tokens, scores: np.ndarray, is_plain: bool) -> np.ndarray:
    """The chance that each label is wrong. Errors gather in sentences, and in mixed runs."""
    right = softmax(scores.astype(float))[np.arange(len(tokens)), tokens.given]
    wrong = 1 - right
    if is_plain:
        return wrong
    elsewhere = np.bincount(tokens.sentence, wrong)[tokens.sentence] - wrong
    wrong *= (1 + elsewhere) * np.where(tokens.is_in_mixed_run, MIXED_ODDS, 1)
    return wrong / (wrong + right)


def _overlap(one: Suspect, other: Suspect) -> bool:
    return one.start < other.end and other.start < one.end


def _disagreements(
    number: int, given: list[Span], suggested: list[Span], doubt: np.ndarray
) -> Iterator[Suspect]:
    """Each is as suspect as its most doubtful token."""
    for one in disagreements(suggested, given):
        score = float(doubt[one.start : one.end].max())
        yield Suspect(number, one.start, one.end, one.wrong, one.right, one.kind, score)
