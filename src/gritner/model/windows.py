"""Cutting words into windows that fit the encoder, and windows into batches."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from gritner.model.source import ModelSource
from gritner.model.subwords import Subwords

WINDOW_SUBTOKENS = 192
PAD_TO = 4


class Window(NamedTuple):
    """Words are known by their rows: their places among the words of all the passages."""

    ids: list[int]
    starts: list[int]  # Where in `ids` each word that it shows begins.
    shown: range
    answered: range  # The words that are scored in this window, and in no other.
    passage: int


class Batch(NamedTuple):
    ids: np.ndarray  # [windows, length]
    lengths: np.ndarray  # [windows]
    picks: np.ndarray  # [answered words], positions in the flattened ids
    rows: np.ndarray  # [answered words]
    starts: np.ndarray  # [shown words], positions in the flattened ids
    shown: np.ndarray  # [shown words], their rows
    hints: np.ndarray | None = None  # [windows * length, size]

    @property
    def mask(self) -> np.ndarray:
        return np.arange(self.ids.shape[1]) < self.lengths[:, None]


class WindowCutter:
    def __init__(self, source: ModelSource) -> None:
        self.subwords = Subwords(source)
        self.longest = source.max_subtokens // PAD_TO * PAD_TO

    def cut(self, passages: Sequence[Sequence[str]]) -> list[Window]:
        subtokens = self.subwords.of(chain.from_iterable(passages))
        windows: list[Window] = []
        first_row = 0
        for number, words in enumerate(passages):
            windows += self._cut([subtokens[word] for word in words], first_row, number)
            first_row += len(words)
        return windows

    def _cut(self, pieces: list[list[int]], first_row: int, passage: int) -> Iterator[Window]:
        """Overlapping windows. Each word is answered for by one, which shows it context on both sides."""
        opening, closing = self.subwords.opening, self.subwords.closing
        offsets = [0, *accumulate(map(len, pieces))]
        room = min(WINDOW_SUBTOKENS, self.longest) - len(opening) - len(closing)
        margin, answered = room // 6, 0
        while answered < len(pieces):
            start = bisect_left(offsets, offsets[answered] - margin)
            end = max(bisect_right(offsets, offsets[start] + room) - 1, answered + 1)
            until = end if end == len(pieces) else bisect_right(offsets, offsets[end] - margin) - 1
            until = max(until, answered + 1)
            yield Window(
                [*opening, *[*chain.from_iterable(pieces[start:end])][:room], *closing],
                [offset + len(opening) - offsets[start] for offset in offsets[start:end]],
                range(first_row + start, first_row + end),
                range(first_row + answered, first_row + until),
                passage,
            )
            answered = until


def batch_windows(windows: Sequence[Window], batch_subtokens: int) -> Iterator[Batch]:
    """Longest first. A window's padding follows from its own length, so its neighbours change nothing."""
    by_length: dict[int, list[Window]] = defaultdict(list)
    for window in windows:
        by_length[len(window.ids) + -len(window.ids) % PAD_TO].append(window)
    for length, alike in sorted(by_length.items(), reverse=True):
        count = max(batch_subtokens // length, 1)
        for first in range(0, len(alike), count):
            yield batch_of(alike[first : first + count], length)


def batch_of(windows: Sequence[Window], length: int) -> Batch:
    ids = np.zeros((len(windows), length), np.int32)
    starts: list[int] = []
    picks: list[int] = []
    for index, window in enumerate(windows):
        ids[index, : len(window.ids)] = window.ids
        first = len(starts) + window.answered.start - window.shown.start
        starts += [index * length + start for start in window.starts]
        picks += starts[first : first + len(window.answered)]
    return Batch(
        ids,
        np.array([len(window.ids) for window in windows], np.int32),
        np.array(picks, np.int32),
        np.fromiter(chain.from_iterable(window.answered for window in windows), int),
        np.array(starts),
        np.fromiter(chain.from_iterable(window.shown for window in windows), int),
    )
