"""Precision, recall and F1 of entities, in percent."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Collection
from itertools import chain
from typing import Any, NotRequired, TypedDict

import numpy as np

from gritner.document import Span
from gritner.errors import option
from gritner.metrics.alignment import Side
from gritner.metrics.bootstrap import interval, resampled_f1
from gritner.metrics.mistakes import KINDS, Disagreement, disagreements
from gritner.progress import log

MIN_RESAMPLED_DOCUMENTS = 30  # Errors gather in documents, but fewer than this are too few to draw from.


class TypeScores(TypedDict):
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int
    low: NotRequired[float]  # The ends of F1's interval.
    high: NotRequired[float]


class Scores(TypeScores):
    token_f1: float
    types: dict[str, TypeScores]
    errors: dict[str, int]  # By kind.
    mistakes: NotRequired[list[dict[str, Any]]]


def tally(gold: int, predicted: int, correct: int) -> TypeScores:
    return {
        "precision": 100 * correct / predicted if correct else 0.0,
        "recall": 100 * correct / gold if correct else 0.0,
        "f1": 200 * correct / (gold + predicted) if correct else 0.0,
        "gold": gold,
        "predicted": predicted,
        "correct": correct,
    }


def pairs(gold: set[Span], predicted: set[Span], by_overlap: bool) -> list[tuple[Span, Span]]:
    """Gold and predicted spans that count as the same. No span is in two pairs."""
    found = [(span, span) for span in gold & predicted]
    waiting: dict[str, deque[Span]] = defaultdict(deque)
    for span in sorted(gold - predicted) if by_overlap else ():
        waiting[span.label].append(span)
    for span in sorted(predicted - gold):
        others = waiting[span.label]
        while others and others[0].end <= span.start:
            others.popleft()
        if others and others[0].start < span.end:
            found.append((others.popleft(), span))
    return found


def unit_starts(truth: Side) -> np.ndarray:
    """Where each of the units begins that the bootstrap draws."""
    if len(truth.parts) >= MIN_RESAMPLED_DOCUMENTS:
        return np.array([part.start for part in truth.parts])
    return np.array([0, *(tokens[0].start for tokens in truth.sentences[1:])])


def unit_counts(starts: np.ndarray, *sides: Collection[Span]) -> np.ndarray:
    """[units, sides]"""
    units = (np.searchsorted(starts, [span.start for span in side], "right") - 1 for side in sides)
    return np.stack([np.bincount(one, minlength=len(starts)) for one in units], axis=1)


def _with_interval(starts: np.ndarray, *sides: Collection[Span]) -> TypeScores:
    scores = tally(*map(len, sides))
    scores["low"], scores["high"] = interval(resampled_f1(unit_counts(starts, *sides)[:, None]))
    return scores


def _token_f1(truth: Side, predicted: set[Span]) -> float:
    starts, ends = ([token[edge] for token in chain(*truth.sentences)] for edge in (0, 1))
    gold, found = (
        {
            (at, label)
            for start, end, label in side
            for at in range(bisect_right(ends, start), bisect_left(starts, end))
        }
        for side in (truth.entities, predicted)
    )
    return tally(len(gold), len(found), len(gold & found))["f1"]


def _mistake(truth: Side, one: Disagreement) -> dict[str, Any]:
    def shown(spans: list[Span]) -> list[dict[str, Any]]:
        places = ((*truth.place(start, end), label) for start, end, label in spans)
        return [{"text": document.text[start:end], "label": label} for document, start, end, label in places]

    document, start, end = truth.place(one.start, one.end)
    sides = {"gold": shown(one.right), "predicted": shown(one.wrong)}
    return {"kind": one.kind, "document": document.id, "start": start, "end": end, **sides}


def scores_of(
    truth: Side, predicted: set[Span], by_overlap: bool = False, list_errors: bool = False
) -> Scores:
    """Micro-averaged. `token_f1` compares the types of the gold's tokens."""
    gold, starts = truth.entities, unit_starts(truth)
    same = pairs(gold, predicted, by_overlap)
    sides = gold, predicted, [ours for ours, _ in same]
    wrong = list(disagreements(gold.difference(sides[2]), predicted.difference(found for _, found in same)))
    kinds = Counter(one.kind for one in wrong)
    scores: Scores = {
        **_with_interval(starts, *sides),
        "token_f1": _token_f1(truth, predicted),
        "types": {
            label: _with_interval(starts, *([span for span in side if span.label == label] for side in sides))
            for label in sorted({span.label for span in gold | predicted})
        },
        "errors": {kind: kinds[kind] for kind in KINDS},
    }
    if list_errors:
        scores["mistakes"] = [_mistake(truth, one) for kind in KINDS for one in wrong if one.kind == kind]
    return scores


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
