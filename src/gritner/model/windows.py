"""Cutting words into windows that fit the encoder, and windows into batches."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from gritner.model.subwords import Subwords

PAD_TO = 4


class Window(NamedTuple):
    ids: list[int]
    picks: list[int]  # Where in `ids` each word that this window answers for begins.
    first_word: int  # That first word's row in the scores.


class Batch(NamedTuple):
    ids: np.ndarray  # [windows, length]
    lengths: np.ndarray  # [windows]
    picks: np.ndarray  # [words], positions in the flattened ids
    rows: np.ndarray  # [words], their rows in the scores


def cut_windows(
    words: Sequence[str], subtokens: Mapping[str, list[int]], subwords: Subwords, size: int, first_word: int
) -> Iterator[Window]:
    """Overlapping windows. Each word is answered for by one, which shows it context on both sides."""
    pieces = [subtokens[word] for word in words]
    offsets = [0, *accumulate(map(len, pieces))]
    room = size - len(subwords.opening) - len(subwords.closing)
    margin, answered = room // 6, 0
    while answered < len(words):
        start = bisect_left(offsets, offsets[answered] - margin)
        end = max(bisect_right(offsets, offsets[start] + room) - 1, answered + 1)
        until = end if end == len(words) else bisect_right(offsets, offsets[end] - margin) - 1
        until = max(until, answered + 1)
        ids = [*subwords.opening, *[*chain.from_iterable(pieces[start:end])][:room], *subwords.closing]
        shift = len(subwords.opening) - offsets[start]
        yield Window(ids, [offset + shift for offset in offsets[answered:until]], first_word + answered)
        answered = until


def batch_windows(windows: Sequence[Window], batch_subtokens: int) -> Iterator[Batch]:
    """Longest first. A window's padding follows from its own length, so its neighbours change nothing."""
    by_length: dict[int, list[Window]] = defaultdict(list)
    for window in windows:
        by_length[len(window.ids) + -len(window.ids) % PAD_TO].append(window)
    for length, alike in sorted(by_length.items(), reverse=True):
        count = max(batch_subtokens // length, 1)
        for first in range(0, len(alike), count):
            yield _batch(alike[first : first + count], length)


def _batch(windows: Sequence[Window], length: int) -> Batch:
    ids = np.zeros((len(windows), length), np.int32)
    picks: list[int] = []
    rows: list[int] = []
    for index, window in enumerate(windows):
        ids[index, : len(window.ids)] = window.ids
        picks += [index * length + pick for pick in window.picks]
        rows += range(window.first_word, window.first_word + len(window.picks))
    lengths = np.array([len(window.ids) for window in windows], np.int32)
    return Batch(ids, lengths, np.array(picks, np.int32), np.array(rows))
