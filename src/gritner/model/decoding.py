"""From a sentence's scores to spans, each with its probability over all valid tag sequences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from gritner.document import split_tag
from gritner.words import ScoredSpan

_Found = list[tuple[int, int, int, float]]  # Start, end, last tag and probability.


class Decoder:
    def __init__(
        self, tags: Sequence[str], opens_with_inside: bool = False, transitions: np.ndarray | None = None
    ) -> None:
        """With `opens_with_inside` (IOB1), an I may open an entity. So may one whose type has no B.

        `transitions` are a CRF's, laid out like `allowed`: [before, after], with the edge last.
        """
        parts = [*map(split_tag, tags), ("O", "")]  # The last stands for the sentence's two edges.
        self._labels = [label for _, label in parts]
        self._is_entity = np.array([prefix != "O" for prefix, _ in parts])
        self.allowed = np.zeros((len(parts), len(parts)))
        self._continues = np.zeros(self.allowed.shape, bool)
        for before, (prefix, label) in enumerate(parts):
            must_continue = prefix in "BI" and ("E", label) in parts
            for after, (next_prefix, next_label) in enumerate(parts):
                continues = prefix in "BI" and next_prefix in "IE" and label == next_label
                may_open = next_prefix in "OBS" or opens_with_inside or ("B", next_label) not in parts
                self._continues[before, after] = continues
                self.allowed[before, after] = continues or (may_open and not must_continue)
        self._weights = self.allowed if transitions is None else self.allowed * np.exp(transitions)
        self._last = 1.0, self._weights  # A temperature and its weights, which a stretch's sentences share.

    def spans(
        self, scores: np.ndarray, temperature: float = 1.0, threshold: float | None = None
    ) -> list[ScoredSpan]:
        """Those of the best tag sequence, which the temperature does not change. `scores` is [words, tags].

        With a threshold, those that reach it instead, and of two that overlap the likelier. That finds a
        name which is probably there, although no one type or extent of it is as likely as no name at all.
        """
        problem = (
            scores / np.float32(temperature),
            self._tempered(temperature),
            self._continues,
            self._is_entity,
        )
        found = _without_overlaps(_likely_spans(*problem, threshold)) if threshold else _best_spans(*problem)
        return [ScoredSpan(start, end, self._labels[tag], chance) for start, end, tag, chance in found]

    def _tempered(self, temperature: float) -> np.ndarray:
        last = self._last
        if last[0] != temperature:
            last = self._last = temperature, self._weights ** (1 / temperature)
        return last[1]

    def marginals(self, scores: np.ndarray) -> np.ndarray:
        """[words, tags]: each tag's probability at each word."""
        trellis = _trellis(scores, self._weights, self._continues)
        return (trellis.forward * trellis.backward)[1:-1, :-1]


def _without_overlaps(spans: _Found) -> _Found:
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: -span[3]):
        if taken.isdisjoint(words := range(*span[:2])):
            taken.update(words)
            kept.append(span)
    return sorted(kept)


class _Trellis(NamedTuple):
    """Row t + 1 of the last three is word t, between a row for each edge."""

    weights: np.ndarray
    continues: np.ndarray
    odds: np.ndarray  # Scaled so that each row of `forward` sums to 1, which keeps long sentences in range.
    forward: np.ndarray
    backward: np.ndarray


@njit(cache=True, nogil=True)
def _trellis(scores: np.ndarray, weights: np.ndarray, continues: np.ndarray) -> _Trellis:
    words, edge = scores.shape
    states = edge + 1
    odds = np.zeros((words + 2, states))
    odds[0, edge] = odds[words + 1, edge] = 1.0
    for word in range(words):
        peak = scores[word].max()
        for tag in range(edge):
            odds[word + 1, tag] = np.exp(max(np.float64(scores[word, tag] - peak), -60.0))

    forward, backward = np.zeros(odds.shape), np.zeros(odds.shape)
    forward[0, edge] = backward[words + 1, edge] = 1.0
    for row in range(1, words + 2):
        total = 0.0
        for tag in range(states):
            for before in range(states):
                forward[row, tag] += forward[row - 1, before] * weights[before, tag] * odds[row, tag]
            total += forward[row, tag]
        for tag in range(states):
            forward[row, tag] /= total
            odds[row, tag] /= total
    for row in range(words, 0, -1):
        for tag in range(states):
            for after in range(states):
                backward[row, tag] += weights[tag, after] * odds[row + 1, after] * backward[row + 1, after]
    return _Trellis(weights, continues, odds, forward, backward)


@njit(cache=True, nogil=True)
def _opening(trellis: _Trellis, row: int, tag: int) -> float:
    """The weight of all paths up to this row, on which a span starts here with this tag."""
    weight = 0.0
    for before in range(len(trellis.weights)):
        if not trellis.continues[before, tag]:
            weight += trellis.forward[row - 1, before] * trellis.weights[before, tag] * trellis.odds[row, tag]
    return weight


@njit(cache=True, nogil=True)
def _closing(trellis: _Trellis, row: int, tag: int) -> float:
    """The weight of all paths on from this row, on which a span ends here with this tag."""
    weight = 0.0
    for after in range(len(trellis.weights)):
        if not trellis.continues[tag, after]:
            step = trellis.weights[tag, after] * trellis.odds[row + 1, after]
            weight += step * trellis.backward[row + 1, after]
    return weight


@njit(cache=True, nogil=True)
def _best_path(odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Viterbi."""
    rows, states = odds.shape
    best, came_from = np.zeros(odds.shape), np.zeros(odds.shape, np.int64)
    best[0, states - 1] = 1.0
    for row in range(1, rows):
        for tag in range(states):
            for before in range(states):
                weight = best[row - 1, before] * weights[before, tag] * odds[row, tag]
                if weight > best[row, tag]:
                    best[row, tag], came_from[row, tag] = weight, before
        top = best[row].max()
        for tag in range(states):
            best[row, tag] /= top
    path = np.full(rows, states - 1)
    for row in range(rows - 2, 0, -1):
        path[row] = came_from[row + 1, path[row + 1]]
    return path


@njit(cache=True, nogil=True)
def _best_spans(
    scores: np.ndarray, weights: np.ndarray, continues: np.ndarray, is_entity: np.ndarray
) -> _Found:
    trellis = _trellis(scores, weights, continues)
    path = _best_path(trellis.odds, weights)
    spans = []
    first, weight = 0, 0.0
    for row in range(1, len(path) - 1):
        tag = path[row]
        if not is_entity[tag]:
            continue
        if continues[path[row - 1], tag]:
            weight *= weights[path[row - 1], tag] * trellis.odds[row, tag]
        else:
            first, weight = row, _opening(trellis, row, tag)
        if not continues[tag, path[row + 1]]:
            spans.append((first - 1, row, tag, min(weight * _closing(trellis, row, tag), 1.0)))
    return spans


@njit(cache=True, nogil=True)
def _likely_spans(
    scores: np.ndarray, weights: np.ndarray, continues: np.ndarray, is_entity: np.ndarray, threshold: float
) -> _Found:
    """A span is extended only while it can still reach the threshold, so at most 1/threshold cross a word."""
    trellis = _trellis(scores, weights, continues)
    spans, growing = [], []
    rows, states = trellis.odds.shape
    for row in range(1, rows - 1):
        for tag in range(states):
            if is_entity[tag] and trellis.forward[row, tag] * trellis.backward[row, tag] >= threshold:
                growing.append((row, row, tag, _opening(trellis, row, tag)))
    while growing:
        first, last, final, weight = growing.pop()
        chance = weight * _closing(trellis, last, final)
        if chance >= threshold:
            spans.append((first - 1, last, final, min(chance, 1.0)))
        for after in range(states):
            longer = weight * weights[final, after] * trellis.odds[last + 1, after]
            if continues[final, after] and longer * trellis.backward[last + 1, after] >= threshold:
                growing.append((first, last + 1, after, longer))
    return spans
