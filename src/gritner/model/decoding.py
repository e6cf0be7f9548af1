"""The best valid tags for a sentence, and each span's probability over all valid tag sequences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from gritner.document import split_tag


class ScoredSpan(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float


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

    def spans(self, scores: np.ndarray, temperature: float = 1.0) -> list[ScoredSpan]:
        """`scores` is [words, tags], in log space. The temperature changes confidences, but no decision."""
        weights = self._weights ** (1 / temperature)
        found = _decode(scores / np.float32(temperature), weights, self._continues, self._is_entity)
        return [ScoredSpan(start, end, self._labels[tag], chance) for start, end, tag, chance in found]


@njit(cache=True, nogil=True)
def _decode(
    scores: np.ndarray, weights: np.ndarray, continues: np.ndarray, is_entity: np.ndarray
) -> list[tuple[int, int, int, float]]:
    words, edge = scores.shape
    states = edge + 1
    odds = np.zeros((words + 2, states))  # Row t + 1 is word t, between a row for each edge.
    odds[0, edge] = odds[words + 1, edge] = 1.0
    for word in range(words):
        peak = scores[word].max()
        for tag in range(edge):
            odds[word + 1, tag] = np.exp(max(np.float64(scores[word, tag] - peak), -60.0))

    forward, best, backward = np.zeros(odds.shape), np.zeros(odds.shape), np.zeros(odds.shape)
    came_from = np.zeros(odds.shape, np.int64)
    totals = np.zeros(words + 2)  # Each row is divided by its total, which keeps long sentences in range.
    forward[0, edge] = best[0, edge] = backward[words + 1, edge] = 1.0
    for row in range(1, words + 2):
        for tag in range(states):
            for before in range(states):
                step = weights[before, tag] * odds[row, tag]
                forward[row, tag] += forward[row - 1, before] * step
                if best[row - 1, before] * step > best[row, tag]:
                    best[row, tag], came_from[row, tag] = best[row - 1, before] * step, before
            totals[row] += forward[row, tag]
        top = best[row].max()
        for tag in range(states):
            forward[row, tag] /= totals[row]
            best[row, tag] /= top
    path = np.full(words + 2, edge)
    for row in range(words, 0, -1):
        path[row] = came_from[row + 1, path[row + 1]]
        for tag in range(states):
            for after in range(states):
                step = weights[tag, after] * odds[row + 1, after] / totals[row + 1]
                backward[row, tag] += step * backward[row + 1, after]

    spans = []
    first, chance = 0, 0.0
    for row in range(1, words + 1):
        tag = path[row]
        if not is_entity[tag]:
            continue
        if not continues[path[row - 1], tag]:
            first, chance = row, 0.0
            for before in range(states):
                if not continues[before, tag]:
                    chance += forward[row - 1, before] * weights[before, tag]
        else:
            chance *= weights[path[row - 1], tag]
        chance *= odds[row, tag] / totals[row]
        if not continues[tag, path[row + 1]]:
            ending = 0.0
            for after in range(states):
                if not continues[tag, after]:
                    ending += weights[tag, after] * odds[row + 1, after] * backward[row + 1, after]
            spans.append((first - 1, row, tag, min(chance * ending / totals[row + 1], 1.0)))
    return spans
